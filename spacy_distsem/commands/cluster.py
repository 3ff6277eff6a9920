"""Find semantic classes without labels."""

from pathlib import Path

import numpy as np

from spacy_distsem.classes.clustered.base import TABLE_NAME, Clusters
from spacy_distsem.classes.clustered.fitting import Clusterer
from spacy_distsem.classes.loading import earlier_clusters
from spacy_distsem.commands.datasets import Dataset, DataSource, open_data
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.core.defaults import BY, LANG, SEED, SPACE, By
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.vectors.loading import SpaceSource, load_space

_UNSTABLE = 0.6
_FEW_WORDS = 30


def cluster(
    data: DataSource,
    *,
    output: str | Path | None = None,
    k: int | None = None,
    by: By = BY,
    space: SpaceSource = SPACE,
    encoder: str | None = None,
    pos: str | None = None,
    min_count: int | None = None,
    seed: int = SEED,
    lang: str | None = None,
    encoding: str | None = None,
    metadata: TableSource | None = None,
    sheet: str | None = None,
    word_column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
    node_words: int = 1,
) -> Result[Clusters]:
    """Cluster the words of a table, or the content words of a corpus, into named classes.

    Args:
        data: A table (a file or a data frame) or a corpus.
        output: The folder to write. Edits to the classes already there are carried over.
        k: The number of classes; chosen from the data if left out.
        by: "word" gives each word one class; "use" clusters each use by its context too.
        encoder: With `by="use"`, an ONNX encoder's name or folder.
        pos: Cluster only this part of speech.
        min_count: For a corpus, leave out rarer words.
        lang: By default that of the space.

    Returns:
        The classes in `value`. The tables are `classes` (class, words, uses, stability,
        typical_words) and `words` (word, pos, class, count, stability, source).
    """
    loaded = load_space(space)
    clusterer = Clusterer(
        space=loaded,
        k=k,
        by=by,
        encoder=encoder,
        pos=pos,
        min_count=min_count,
        lang=(lang or loaded.lang or LANG).lower(),
        seed=seed,
    )
    opened = open_data(
        data,
        lang=clusterer.lang,
        encoding=encoding,
        metadata=metadata,
        sheet=sheet,
        word_column=word_column,
        left_column=left_column,
        right_column=right_column,
        node_words=node_words,
    )
    return cluster_data(opened, clusterer, output, space_source=space)


def cluster_data(
    data: Dataset | CorpusReader,
    clusterer: Clusterer,
    output: str | Path | None,
    *,
    space_source: SpaceSource,
) -> Result[Clusters]:
    """Fit, carry over the edits in `output`, and save there."""
    check_output(output, data.paths, space_source, folder=True)
    earlier = earlier_clusters(output)
    if isinstance(data, Dataset):
        classes = clusterer.fit_rows(data.rows)
    else:
        classes = clusterer.fit_text(data.batches)
    if earlier is not None:
        classes = classes.inheriting(earlier)
    if output is not None:
        classes.save(output)
    result = _describe(classes)
    result.doubts += data.doubts
    if clusterer.k is None:
        result.summary.append("The number of classes was chosen from the data; --k sets it.")
    if earlier is not None and (earlier.chosen_names or earlier.corrections):
        result.summary.append("Your names and corrections from the earlier fit were kept.")
    if output is not None:
        table = Path(output) / TABLE_NAME
        result.summary.append(f"To rename, merge or correct classes, edit {table}.")
    result.settings = vars(clusterer) | {
        "space": name_of(space_source),
        "encoder": name_of(clusterer.encoder),
    }
    result.settings |= data.settings if isinstance(data, Dataset) else {}
    result.inputs = input_hashes(data.paths, space_source)
    return result.keep_with(output)


def _describe(classes: Clusters) -> Result[Clusters]:
    """The classes and their words, and what deserves doubt."""
    words, table = classes.word_table(), classes.class_table()
    tagged = words[words["class"] != ""]
    unknown = words[words["source"] == "unknown word"].sort_values("count", ascending=False)
    estimated = tagged[~tagged["source"].isin(["space", "uses", "your correction"])]
    stability = float(np.mean(tagged["stability"])) if len(tagged) else float("nan")
    summary = [
        f"{counted(len(tagged), 'word')} fell into {counted(len(classes.labels), 'class')}, with "
        f"a mean stability of {stability:.2f} (1 is best)."
    ]
    if len(estimated):
        summary.append(
            f"The space lacks {counted(len(estimated), 'word')} that got a class from the lemma, "
            f"spelling or contexts: {listed(estimated['word'])}."
        )
    doubts = []
    if len(unknown):
        doubts.append(
            f"Too little is known of {counted(len(unknown), 'word')} "
            f"({counted(unknown['count'].sum(), 'use')}) to give a class: "
            f"{listed(unknown['word'])}."
        )
    if len(loose := table[table["stability"] < _UNSTABLE]):
        doubts.append(
            f"Stability is under {_UNSTABLE} in {counted(len(loose), 'class')}, whose words often "
            f"part company when the data changes a little: {listed(loose['class'])}."
        )
    if len(tagged) < _FEW_WORDS:
        doubts.append(f"With only {counted(len(tagged), 'word')}, the classes are rough.")
    return Result(
        command="cluster",
        value=classes,
        summary=summary,
        doubts=doubts,
        figures={
            "k": len(classes.labels),
            "words": len(tagged),
            "untagged_words": len(words) - len(tagged),
            "stability": stability,
        },
        tables={"classes": table, "words": words},
        shown=["classes"],
    )
