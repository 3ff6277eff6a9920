"""Add semantic classes to a table or a corpus."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd

from spacy_distsem.classes import table_tagging
from spacy_distsem.classes.base import FAR_WORD, NEW_WORD, Classes
from spacy_distsem.classes.clustered.base import Clusters
from spacy_distsem.classes.clustered.fitting import Clusterer
from spacy_distsem.classes.loading import SUPERSENSES, ClassesSource, load_classes
from spacy_distsem.classes.table_tagging import CLASS, CONFIDENCE, EVIDENCE, Columns
from spacy_distsem.commands import options
from spacy_distsem.commands.cluster import class_charts, cluster_data, clustering_methods
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import applying
from spacy_distsem.commands.run import TABLE_OR_CORPUS, Dataset, Run, described
from spacy_distsem.core.defaults import BY, SEED, SPACE
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.outputs import companion
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.formats.writing import CorpusWriter, writes_folder
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.uses import context_sample
from spacy_distsem.expressions.lists import ExpressionSource, read_expressions
from spacy_distsem.tables import writing
from spacy_distsem.tables.corrections import leave_marks
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.health import require_language
from spacy_distsem.vectors.space import Space

_FIT_OPTIONS = ("k", "by", "encoder", "seed")


def _methods(record: Record) -> str:
    settings, figures = record.settings, record.figures
    unit = "row" if "rows" in figures else "word"
    tagged = f"{figures['tagged']:,} of {counted(figures[f'{unit}s'], unit)}"
    if "by" in settings:
        text = f"{clustering_methods(record)} The classes were assigned to {tagged}."
    elif settings["classes"] == SUPERSENSES:
        text = (
            f"Nouns and verbs, in {tagged}, were tagged with WordNet's supersenses (Miller 1995), "
            "chosen for each use by its part of speech, its word's vector and its context. Words "
            "that WordNet lacks took the vote of the nearest words that it lists."
        )
    else:
        text = f"The classes of “{settings['classes']}” were assigned to {tagged}."
    if least := settings.get("min_confidence"):
        text += f" Uses with a confidence under {least:g} were left untagged."
    if kept := figures.get("kept"):
        text += f" In {counted(kept, 'row')}, our own label was kept."
    return text


@Command(title="Tagging", methods=_methods, charts=class_charts, reads=TABLE_OR_CORPUS)
def annotate(
    run: Run,
    data: options.Data,
    *,
    output: Annotated[
        options.Place,
        options.output(
            "For a table .csv, .tsv or .xlsx; for a corpus .spacy, .jsonl, .conllu or .vrt, or a "
            "folder without an extension for a .spacy file from each shard.",
            None,
        ),
    ] = None,
    classes: Annotated[
        ClassesSource | None,
        Option(
            "A folder that `cluster` or `teach` wrote, or `supersenses`.", shown="cluster first"
        ),
    ] = None,
    min_confidence: Annotated[
        float, Option("Taught classes leave less certain uses untagged.", least=0, most=1)
    ] = 0.0,
    label_column: Annotated[
        str | None, Option("Your own labels, which are kept.", shown="the one that was taught")
    ] = None,
    keep_na: options.KeepNa = False,
    vectors: Annotated[bool, Option("Add each word's vector too.")] = False,
    phrases: Annotated[
        ExpressionSource | None,
        Option("For a corpus: expressions to tag as units, or `builtin`.", "FILE"),
    ] = None,
    k: options.K = None,
    by: options.By = BY,
    space: options.Space = SPACE,
    encoder: options.Encoder = None,
    seed: options.Seed = SEED,
    processes: options.Processes = None,
    scheduler: options.Scheduler = None,
) -> Result[Any]:
    """Add a semantic class to each row of a table, or to each word of a corpus.

    Without --classes, the words are clustered first, and the classes saved beside the output.

    Example: `distsem annotate hits.xlsx -o tagged.xlsx`

    Returns:
        For a table, `value` is a frame of the kind that came in, with columns added. The table
        `classes` has `class` and `uses`; clustered classes add what `cluster` gives.
    """
    if classes is not None and (k is not None or by != BY or encoder):
        raise DistsemError(
            "--k, --by and --encoder shape new classes, so they do not go with --classes. Leave "
            "out one or the other."
        )
    if classes is not None and space != SPACE and not vectors:
        raise DistsemError(
            "Classes keep the vectors that they were made with, so --space would have no effect. "
            "Leave it out, or make classes from that space with `cluster` or `teach`."
        )
    if output is not None:
        run.writes(output, folder=writes_folder(output))
    tagger = None if classes is None else _open_classes(run, classes)
    if min_confidence and (tagger is None or isinstance(tagger, Clusters)):
        raise DistsemError(
            "Only taught classes have a confidence. Leave out --min-confidence, and filter on the "
            "column distsem_stability instead."
        )
    loaded = run.space(space) if tagger is None or vectors else None
    opened = run.data(data, against=tagger.known_words if tagger else loaded, expect=[label_column])
    _check_kind(opened, output, vectors=vectors, phrases=phrases is not None)

    fit, folder = None, None
    if tagger is None:
        assert loaded is not None
        if output is not None:
            run.writes(folder := companion(output, "classes"), folder=True, beside=Path(output))
        clusterer = Clusterer(space=loaded, k=k, by=by, encoder=encoder, seed=seed, lang=run.lang)
        fit = cluster_data(opened, clusterer, folder)
        tagger = fit.value

    result: Result[Any]
    if isinstance(opened, Dataset):
        added = _tag_rows(opened, tagger, min_confidence)
        result = _keep_own(opened, added, tagger, label_column, keep_na)
        _finish_table(result, opened, added, loaded if vectors else None, output, tagger.lang)
    else:
        result = _tag_corpus(
            run, opened, tagger, output, min_confidence, phrases, processes, scheduler
        )
    unit = "row" if isinstance(opened, Dataset) else "word"
    result.question = f"What is the semantic class of each {unit} of {described(data, opened)}?"
    if isinstance(tagger, Clusters):
        details = tagger.class_table().drop(columns=["uses", "words"])
        result.tables["classes"] = result.tables["classes"].merge(details, "left", on="class")
        result.tables["words"] = tagger.word_table()
    if fit is None:
        result.unused = [*_FIT_OPTIONS, *["space"] * (not vectors)]
    else:
        _add_fit(result, fit, folder)
    return result


def _open_classes(run: Run, source: ClassesSource) -> Classes:
    classes = load_classes(source)
    run.reads(source, aid=True)
    run.own_lang = classes.lang
    if classes.lang != run.lang:
        raise DistsemError(
            f"These classes are for the language {classes.lang!r}, not {run.lang!r}. Give classes "
            f"that were made with --lang {run.lang}."
        )
    return classes


def _check_kind(
    opened: Dataset | CorpusReader, output: options.Place, *, vectors: bool, phrases: bool
) -> None:
    """Refuse an output or an option that does not suit the input, before classes are fitted."""
    is_table = isinstance(opened, Dataset)
    if phrases and is_table:
        raise DistsemError("--phrases is for a corpus. In a table, each node is one unit already.")
    if vectors and not is_table:
        raise DistsemError("--vectors adds columns to a table. For a corpus, run `extract` first.")
    if output is not None and isinstance(opened, Dataset):
        writing.check_output(output, opened.table)
    elif output is not None and isinstance(opened, CorpusReader):
        CorpusWriter.plan(Path(output), opened.items, opened.encoding)


def _tag_rows(dataset: Dataset, classes: Classes, min_confidence: float) -> Columns:
    rows = dataset.rows
    if (known := classes.known_words) is not None:
        require_language(known, list(dict.fromkeys(rows.node)), context_sample(rows), None)
    return table_tagging.tag_columns(rows, classes, min_confidence)


def _keep_own(
    dataset: Dataset, added: Columns, classes: Classes, label_column: str | None, keep_na: bool
) -> Result[Any]:
    """Put the user's corrections and labels into the `added` columns, and say so."""
    table, result = dataset.table, Result[Any](value=None)
    labels = [""] * len(table)
    if label_column := label_column or _taught_column(table, classes, result.doubts):
        labels = table.labels(label_column, keep_na=keep_na)
        result.settings["label_column"] = label_column
    corrected = table_tagging.keep_own(table, dataset.rows, dataset.path, added, labels)
    if corrected.any():
        lines = listed(map(table.line, np.flatnonzero(corrected).tolist()))
        result.details.append(f"Your corrections of {CLASS} were kept: line {lines}.")
    if coded := sum(map(bool, labels)):
        result.details.append(f"Your own labels were kept in {counted(coded, 'row')}.")
    result.figures["kept"] = coded + int(corrected.sum())
    return result


def _taught_column(table: Table, classes: Classes, doubts: list[str]) -> str | None:
    """The column that taught the classes, unless in this table it holds another scheme."""
    if not (column := classes.label_column and table.find(classes.label_column)):
        return None
    typed = {label.casefold() for label in table.labels(column) if label}
    if typed and typed.isdisjoint(label.casefold() for label in classes.labels):
        doubts.append(
            f"No label in {column!r} is one of the classes, so those rows were tagged too. To "
            f'copy your labels instead, add: --label-column "{column}"'
        )
        return None
    return column


def _finish_table(
    result: Result[Any],
    dataset: Dataset,
    added: Columns,
    space: Space | None,
    output: options.Place,
    lang: str,
) -> None:
    """Write the table, with vectors if there is a `space`, and say what was tagged."""
    table, rows, labels = dataset.table, dataset.rows, added[CLASS]
    evidence = added.get(EVIDENCE, [""] * len(rows))
    sizes = Counter(labels)
    untagged = sizes.pop("", 0)
    result.answers.append(f"Tagged {len(rows) - untagged:,} of {counted(len(rows), 'row')}.")
    if untagged:
        gaps = [row for row, label in enumerate(labels) if not label]
        words = Counter(rows.node[row] or "(an empty cell)" for row in gaps)
        sure = added.get(CONFIDENCE, [None] * len(rows))
        reasons = Counter(evidence[r] if sure[r] is None else "too little confidence" for r in gaps)
        why = listed((f"{reason} ({n:,})" for reason, n in reasons.most_common() if reason), 3)
        (result.details if sizes else result.answers).append(
            f"Left {counted(untagged, 'row')} untagged: "
            f"{listed(word for word, _ in words.most_common())}." + f" Why: {why}." * bool(why)
        )
    if (new := evidence.count(NEW_WORD) + evidence.count(FAR_WORD)) > len(rows) / 2:
        result.doubts.append(
            f"In {counted(new, 'row')} the word was not among those that were clustered, so the "
            "classes may not suit this table. Cluster it anew, or together with the first."
        )
    added |= {} if space is None else table_tagging.vector_columns(rows, space, lang)
    # What an earlier run said of its own tags or space would pass for being about ours.
    stale = "distsem_(confidence|stability|evidence" + (r"|v\d+)" if space else ")")
    earlier = {name for name in table.columns if re.fullmatch(stale, name)} - added.keys()
    added |= {name: [None] * len(rows) for name in earlier}
    if output is not None:
        writing.write_table(table, added, output)
    result.value = writing.with_columns(table, added)
    result.marks = leave_marks(rows, CLASS, labels, output)
    result.figures |= {"rows": len(rows), "tagged": len(rows) - untagged, "untagged": untagged}
    result.tables["classes"] = pd.DataFrame(sizes.most_common(), columns=["class", "uses"])
    result.shown = ["classes"]


def _tag_corpus(
    run: Run,
    reader: CorpusReader,
    classes: Classes,
    output: options.Place,
    min_confidence: float,
    phrases: ExpressionSource | None,
    processes: int | None,
    scheduler: str | None,
) -> Result[pd.DataFrame]:
    from spacy_distsem.classes.corpus_tagging import ShardTagger, tag_corpus
    from spacy_distsem.expressions.finder import ExpressionFinder

    if (known := classes.known_words) is not None:
        require_language(known, [], reader.sample(), None)
    finder, skipped = None, list[str]()
    if isinstance(phrases, str) and phrases == "builtin":
        finder = ExpressionFinder(lang=run.lang, builtin=True)
    elif phrases is not None:
        run.reads(phrases, aid=True)
        expressions, skipped = read_expressions(phrases, run.lang, encoding=reader.encoding)
        finder = ExpressionFinder(expressions, run.lang)
    path = None if output is None else Path(output)
    writer = CorpusWriter.plan(path, reader.items, reader.encoding) if path else None
    work = ShardTagger(classes, reader.lang, min_confidence, finder, writer)
    totals = tag_corpus(reader, work, path, processes=processes, scheduler=scheduler)

    tagged, resumed = totals.uses.total(), totals.resumed
    ranked = sorted(totals.uses.items(), key=lambda pair: (-pair[1], pair[0]))
    table = pd.DataFrame(ranked, columns=["class", "uses"])
    return Result(
        value=table,
        answers=[
            f"Tagged {tagged:,} of {counted(totals.words, 'word')} in "
            f"{counted(len(reader.items), 'file' if reader.paths else 'text')}."
        ],
        advice=applying(
            {f"Took over {counted(resumed, 'finished shard')} from an interrupted run.": resumed}
        ),
        doubts=applying(
            {
                "No word got a class. Check that the classes suit this corpus.": not tagged,
                f"These are not expressions, and were left out: {listed(skipped)}.": skipped,
            }
        ),
        figures={"words": totals.words, "tagged": tagged, "untagged": totals.words - tagged}
        | {"resumed_shards": resumed},
        tables={"classes": table},
        shown=["classes"],
    )


def _add_fit(result: Result[Any], fit: Result[Clusters], folder: Path | None) -> None:
    result.answers += fit.answers
    result.details += fit.details
    result.doubts += fit.doubts
    result.advice += fit.advice
    result.figures = fit.figures | result.figures
    if folder:
        result.settings["classes"] = folder.name
        result.advice.append(
            "Other data would give other classes. To tag it with these, or to apply your edits, "
            f'add: --classes "{folder}"'
        )
