"""Find semantic classes without labels."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np

from spacy_distsem.classes.base import YOUR_CORRECTION
from spacy_distsem.classes.clustered.base import TABLE_NAME, Clusters
from spacy_distsem.classes.clustered.fitting import Clusterer
from spacy_distsem.classes.loading import earlier_clusters
from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import vectors_named
from spacy_distsem.commands.run import TABLE_OR_CORPUS, Dataset, Run, described
from spacy_distsem.core.defaults import BY, CORPUS_MIN_COUNT, SEED, SPACE
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import Figure, first_rows, table_of

_UNSTABLE = 0.6
_FEW_WORDS = 30


def clustering_methods(record: Record) -> str:
    """How the classes were found."""
    settings, figures = record.settings, record.figures
    by_word, words = settings["by"] == "word", int((record.tables["words"]["class"] != "").sum())
    sentence = (
        f"The {counted(words, 'different word')} were grouped by their vectors (Desagulier 2019)"
        if by_word
        else f"The uses of {counted(words, 'word')} were grouped by the vectors of word and context"
    )
    if settings.get("encoder"):
        sentence += f", with those of the encoder {settings['encoder']},"
    chosen = "" if settings.get("k") else ", a number chosen from the data"
    graph = " on a spectral embedding of the nearest-neighbour graph (Ng et al. 2002)"
    return (
        f"{sentence} into {counted(figures['k'], 'class')}{chosen}. We used "
        f"{vectors_named(settings['space'])}, and took the consensus of many k-means runs (Fred "
        f"and Jain 2005){graph * (by_word and figures['k'] < words)}. In further runs on resampled "
        f"data, a {'word' if by_word else 'use'} stayed with its class {figures['stability']:.0%} "
        "of the time."
    )


def class_charts(record: Record) -> Iterator[Figure]:
    """The classes' sizes, and their stability if they were fitted in this run."""
    if (classes := table_of(record, "classes")).empty:
        return
    classes, note = first_rows(
        classes.sort_values("uses", ascending=False, kind="stable"), "largest"
    )
    spec = charts.bars(pick(classes, name="class", value="uses"), "Uses")
    yield Figure("class_sizes", "Size of each class", note, spec)
    if "by" in record.settings:
        spec = charts.intervals(pick(classes, name="class", value="stability"), "Stability")
        note = f"At 1, a class's words stay together whenever the data changes a little. {note}"
        yield Figure("class_stability", "Stability of each class", note, spec)


@Command(title="Clustering", methods=clustering_methods, charts=class_charts, reads=TABLE_OR_CORPUS)
def cluster(
    run: Run,
    data: options.Data,
    *,
    output: options.ClassesOutput = None,
    k: options.K = None,
    by: options.By = BY,
    space: options.Space = SPACE,
    encoder: options.Encoder = None,
    pos: Annotated[str | None, Option("Cluster only NOUN, VERB, ADJ or ADV.")] = None,
    min_count: Annotated[
        int | None,
        Option(
            "For a corpus: leave out rarer words.",
            shown=f"{CORPUS_MIN_COUNT}, or 1 in a short text",
            least=1,
        ),
    ] = None,
    seed: options.Seed = SEED,
) -> Result[Clusters]:
    """Group the words of a table, or the content words of a corpus, into named semantic classes.

    Edit classes.csv in the folder to rename, merge or correct them. Clustering into the same
    folder again keeps your edits.

    Example: `distsem cluster hits.xlsx -o adjective_classes --k 10`

    Returns:
        The classes in `value`. The tables are `classes` (class, words, uses, stability,
        typical_words) and `words` (word, pos, class, count, stability, source).
    """
    loaded = run.space(space)
    clusterer = Clusterer(
        space=loaded,
        k=k,
        by=by,
        encoder=encoder,
        pos=pos,
        min_count=min_count,
        lang=run.lang,
        seed=seed,
    )
    opened = run.data(data, against=loaded)
    result = cluster_data(opened, clusterer, output)
    result.question = f"Which semantic classes do the words of {described(data, opened)} form?"
    return result


def cluster_data(
    data: Dataset | CorpusReader, clusterer: Clusterer, output: str | Path | None
) -> Result[Clusters]:
    """Fit, carry over the edits in `output`, and save there."""
    earlier = earlier_clusters(output)
    if isinstance(data, Dataset):
        classes = clusterer.fit_rows(data.rows)
    else:
        classes = clusterer.fit_text(data.batches)
    if earlier is not None:
        classes = classes.inheriting(earlier)

    result = _describe(classes)
    if clusterer.k is None:
        result.advice.append("The number of classes was chosen from the data; --k sets it.")
    if earlier is not None and (earlier.chosen_names or earlier.corrections):
        result.details.append("Your names and corrections from the earlier fit were kept.")
    if output is not None:
        classes.save(output)
        table = Path(output) / TABLE_NAME
        result.advice.append(f"To rename, merge or correct classes, edit {table}.")
    return result


def _describe(classes: Clusters) -> Result[Clusters]:
    words, table = classes.word_table(), classes.class_table()
    tagged = words[words["class"] != ""]
    unknown = words[words["source"] == "unknown word"].sort_values("count", ascending=False)
    estimated = tagged[~tagged["source"].isin(["space", "uses", YOUR_CORRECTION])]
    stability = float(np.mean(tagged["stability"])) if len(tagged) else float("nan")
    answers = [
        f"{counted(len(tagged), 'word')} fell into {counted(len(classes.labels), 'class')}, with "
        f"a mean stability of {stability:.2f} (1 is best)."
    ]
    details = []
    if len(estimated):
        details.append(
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
        value=classes,
        answers=answers,
        details=details,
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
