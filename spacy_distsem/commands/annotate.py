"""Add semantic classes to a table or a corpus."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_distsem.classes.base import Classes
from spacy_distsem.classes.clustered.base import Clusters
from spacy_distsem.classes.loading import ClassesSource, load_classes
from spacy_distsem.commands.annotate_table import annotate_table, check_table_output
from spacy_distsem.commands.datasets import Dataset, DataSource, open_data
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.core.defaults import BY, LANG, SEED, SPACE, By
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import listed
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.vectors.loading import SpaceSource, load_space

if TYPE_CHECKING:
    from spacy_distsem.expressions.finder import ExpressionFinder
    from spacy_distsem.expressions.lists import ExpressionSource


def annotate(
    data: DataSource,
    *,
    output: str | Path | None = None,
    classes: ClassesSource | None = None,
    min_confidence: float = 0.0,
    label_column: str | None = None,
    vectors: bool = False,
    phrases: "ExpressionSource | None" = None,
    k: int | None = None,
    by: By = BY,
    space: SpaceSource = SPACE,
    encoder: str | None = None,
    seed: int = SEED,
    lang: str | None = None,
    encoding: str | None = None,
    metadata: TableSource | None = None,
    sheet: str | None = None,
    word_column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
    node_words: int = 1,
    processes: int | None = None,
    scheduler: str | None = None,
) -> Result[Any]:
    """Tag each row of a table, or each word of a corpus.

    Args:
        data: A table (a file or a data frame) or a corpus.
        output: For a table .csv, .tsv or .xlsx; for a corpus .spacy, .jsonl, .conllu or .vrt.
        classes: What `cluster` or `teach` made, or "supersenses". Without it the data is
            clustered first, with `k`, `by`, `space`, `encoder` and `seed`, and the classes are
            saved beside the output.
        min_confidence: Taught classes leave a use untagged below this probability.
        label_column: The column of the user's own labels, which are kept as they are. By default
            the one that taught the classes.
        vectors: Add each word's vector from `space`, a column for each dimension.
        phrases: For a corpus, expressions to tag as units: a list, a file, or "builtin".
        lang: By default that of the classes or the space.

    Returns:
        For a table, `value` is a frame of the kind that came in, with columns added. The table
        `classes` has `class` and `uses`; clustered classes add what `cluster` gives.
    """
    if not 0 <= min_confidence <= 1:
        raise DistsemError(f"--min-confidence is {min_confidence}. Give a number from 0 to 1.")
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
    tagger = None if classes is None else load_classes(classes)
    if min_confidence and (tagger is None or isinstance(tagger, Clusters)):
        raise DistsemError(
            "Only taught classes have a confidence. Leave out --min-confidence, and filter on the "
            "column distsem_stability instead."
        )
    loaded = cache(lambda: load_space(space))
    lang = (lang or (tagger or loaded()).lang or LANG).lower()
    if tagger is not None and tagger.lang != lang:
        raise DistsemError(
            f"These classes are for the language {tagger.lang!r}, not {lang!r}. Give classes that "
            f"were made with --lang {lang}."
        )
    opened = open_data(
        data,
        lang=lang,
        encoding=encoding,
        metadata=metadata,
        sheet=sheet,
        word_column=word_column,
        left_column=left_column,
        right_column=right_column,
        node_words=node_words,
    )
    check_output(output, opened.paths, metadata, phrases)
    _check_kind(opened, output, vectors=vectors, phrases=phrases is not None)
    finder, skipped = _expression_finder(phrases, lang, encoding)

    fit = None
    if tagger is None:
        from spacy_distsem.classes.clustered.fitting import Clusterer
        from spacy_distsem.commands.cluster import cluster_data

        folder = output and Path(output).with_name(f"{Path(output).stem}_classes")
        clusterer = Clusterer(space=loaded(), k=k, by=by, encoder=encoder, seed=seed, lang=lang)
        fit = cluster_data(opened, clusterer, folder, space_source=space)
        tagger = fit.value

    result: Result[Any]
    if isinstance(opened, Dataset):
        result = annotate_table(
            opened,
            tagger,
            output,
            min_confidence=min_confidence,
            label_column=label_column,
            space=loaded() if vectors else None,
        )
    else:
        from spacy_distsem.commands.annotate_corpus import annotate_corpus

        result = annotate_corpus(
            opened,
            tagger,
            output,
            min_confidence=min_confidence,
            phrases=finder,
            processes=processes,
            scheduler=scheduler,
        )
    _add_class_details(result, tagger)
    if skipped:
        result.doubts.append(f"These are not expressions, and were left out: {listed(skipped)}.")
    result.settings |= {"classes": name_of(classes), "min_confidence": min_confidence, "lang": lang}
    result.inputs = input_hashes(opened.paths, metadata, classes, phrases)
    if fit is not None:
        _add_fit(result, fit)
    return result.keep_with(output)


def _check_kind(
    opened: Dataset | CorpusReader, output: str | Path | None, *, vectors: bool, phrases: bool
) -> None:
    """Refuse an output that does not suit the input, before any classes are fitted."""
    if isinstance(opened, Dataset):
        if phrases:
            raise DistsemError(
                "--phrases is for a corpus. In a table, each node is one unit already."
            )
        check_table_output(output, opened)
        return
    from spacy_distsem.commands.annotate_corpus import check_corpus_output

    if vectors:
        raise DistsemError("--vectors adds columns to a table. For a corpus, run `extract` first.")
    check_corpus_output(output, opened)


def _expression_finder(
    phrases: "ExpressionSource | None", lang: str, encoding: str | None
) -> tuple["ExpressionFinder | None", list[str]]:
    """The finder, and the entries of the list that are no expressions."""
    if phrases is None:
        return None, []
    from spacy_distsem.expressions.finder import ExpressionFinder
    from spacy_distsem.expressions.lists import read_expressions

    if isinstance(phrases, str) and phrases == "builtin":
        return ExpressionFinder(lang=lang, builtin=True), []
    expressions, skipped = read_expressions(phrases, lang, encoding=encoding)
    return ExpressionFinder(expressions, lang), skipped


def _add_class_details(result: Result[Any], tagger: Classes) -> None:
    if isinstance(tagger, Clusters):
        details = tagger.class_table().drop(columns=["uses", "words"])
        result.tables["classes"] = result.tables["classes"].merge(details, "left", on="class")
        result.tables["words"] = tagger.word_table()


def _add_fit(result: Result[Any], fit: Result[Clusters]) -> None:
    result.summary += fit.summary
    result.doubts += [doubt for doubt in fit.doubts if doubt not in result.doubts]
    result.figures = fit.figures | result.figures
    result.settings |= fit.settings
    result.inputs |= fit.inputs
    for folder in fit.outputs:
        result.outputs.append(folder)
        result.settings["classes"] = name_of(folder)
        result.summary.append(
            "Other data would give other classes. To tag it with these, or to apply your edits, "
            f'add: --classes "{folder}"'
        )
