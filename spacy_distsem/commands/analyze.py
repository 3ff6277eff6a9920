"""Map a tagged table, and relate its classes to its other columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from spacy_distsem.commands.analyze_findings import Finding, describe, finding_tables
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.tagged_tables import TaggedTable, map_table, open_tagged
from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.core.defaults import (
    FIGURE_FORMAT,
    LANG,
    MAPPED_POINTS,
    MOST_CATEGORIES,
    PERMUTATIONS,
    SEED,
    By,
    FigureFormat,
)
from spacy_distsem.core.errors import DistsemError, require_at_least, require_choice
from spacy_distsem.core.progress import track
from spacy_distsem.core.storage import MANIFEST, RECORD_NAME, atomic_folder
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.layers import words_of
from spacy_distsem.reporting.analysis_figures import association_figures, map_figures
from spacy_distsem.stats.association import association_test, cross_table
from spacy_distsem.tables import names
from spacy_distsem.tables.categories import (
    CLASS_COLUMNS,
    case_doubts,
    commonest_first,
    copied_labels,
    read_categories,
)
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.tables.texts import NO_TEXTS, Texts, read_texts
from spacy_distsem.tables.writing import write_frame
from spacy_distsem.vectors.loading import SpaceSource
from spacy_distsem.vectors.projection import PointMap

_MOST_PERMUTATIONS = 100_000
_USUAL = ("construction", "label")
_MOST_CHOSEN, _MOST_CHOSEN_VALUES = 4, 20


def analyze(
    table: TableSource,
    *,
    output: str | Path | None = None,
    against: str | Sequence[str] = (),
    class_column: str | None = None,
    document_column: str | None = None,
    by: By | None = None,
    space: SpaceSource | None = None,
    format: FigureFormat | Sequence[FigureFormat] = FIGURE_FORMAT,
    permutations: int = PERMUTATIONS,
    keep_na: bool = False,
    seed: int = SEED,
    lang: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    word_column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
) -> Result[pd.DataFrame]:
    """Draw the t-SNE map, and test and plot the classes against other columns.

    Args:
        table: A file or data frame with a column of classes, as `annotate` writes.
        output: The folder for the figures and tables.
        against: Columns such as a construction, a genre or manual classes. By default
            `construction` and `label`, or else the first columns that hold a few categories.
        class_column: By default distsem_class, distsem_sense, label or class.
        document_column: The column that says which text a row is from. Those of concordancers
            are found without it.
        by: Map each word or each use. By default words, unless there are under 30.
        space: For the map. By default the space that tagged the table, or "en".
        keep_na: Count `NA` and the like as a value rather than as missing.

    Returns:
        `value` is the table `tests`. The figures repeat its first row. The tables are:

        - `tests`: column, rows, words, texts, p_value, p_holm, adjusted_v, chance_v, and Pearson's
          chi2, df, p_rows, cramers_v
        - `residuals`: column, class, value, count, expected, residual, p_value, row_residual
        - `correspondence`: column, kind, label, count, x, y
        - `inertia`: column, dimension, inertia, share
        - `map`: point, word, count, x, y, and `row` on a map of uses
        - `map_values`: column, point, value, count
    """
    formats = [format] if isinstance(format, str) else list(format)
    for each in formats:
        require_choice("format", each, get_args(FigureFormat))
    require_choice("by", by or "word", get_args(By))
    require_at_least(99, permutations=permutations)
    if permutations > _MOST_PERMUTATIONS:
        raise DistsemError(
            f"permutations is {permutations:,}; the limit is {_MOST_PERMUTATIONS:,}."
        )
    check_output(output, table, space, folder=True)
    _spare_other_results(output)
    asked = [against] if isinstance(against, str) else list(against)
    options = {"word_column": word_column, "left_column": left_column, "right_column": right_column}
    tagged = open_tagged(
        table,
        options | {"encoding": encoding, "sheet": sheet},
        expect=(class_column, document_column, *asked),
    )
    texts = read_texts(
        tagged.table, document_column, taken=[class_column, *tagged.options.values()]
    )
    class_column, columns = _choose_columns(tagged, class_column, asked, texts.column)
    result = Result(command="analyze", value=pd.DataFrame(), shown=["tests"])
    cells = {}
    for column in [class_column, *columns]:
        [values], notes = read_categories(tagged.table, [column], keep_na=keep_na)
        cells[column] = commonest_first(Coded.of(values), column)
        result.doubts += notes + case_doubts(cells[column].values, column)
    if cells[class_column].values == [""]:
        raise DistsemError(
            f"The column {class_column!r} is empty. Name another with --class-column."
        )

    if counts := tagged.table.find(*names.FREQUENCY, "n"):
        result.doubts.append(
            f"Each row counts once, whatever {counts!r} says. If a row stands for several hits, "
            "analyse a table with a row for each."
        )
    points, source, why = map_table(tagged, tagged.rows, space, by=by, lang=lang, seed=seed)
    _add_tests(result, tagged, cells, texts, permutations, seed)
    if not asked and columns:
        result.summary.append(f"Looked at {listed(columns)}; --against chooses the columns.")
    elif not columns:
        result.summary.append("No column of categories was found to test; --against names one.")
    if points is None:
        result.doubts.append(why)
    else:
        _add_map(result, points, cells)
    result.settings = {
        "table": name_of(table),
        "class_column": class_column,
        "against": columns,
        "document_column": texts.column,
        "by": points and points.by,
        "space": name_of(source),
        "lang": lang,
        "permutations": permutations,
        "keep_na": keep_na,
        "seed": seed,
        **tagged.options,
    }
    result.inputs = input_hashes(table, source)
    if output is not None:
        _write(result, Path(output), formats)
    return result.keep_with(output)


def _spare_other_results(output: str | Path | None) -> None:
    """Classes and spaces are folders of ours too, and an analysis would replace them."""
    if output is not None and (Path(output) / MANIFEST).exists():
        raise DistsemError(f"{output} holds saved classes or vectors. Choose another folder.")


def _choose_columns(
    tagged: TaggedTable, class_column: str | None, asked: list[str], texts: str | None
) -> tuple[str, list[str]]:
    table = tagged.table
    for column in filter(None, [class_column, *asked]):
        table.position(column)
    class_column = table.find(*([class_column] if class_column else CLASS_COLUMNS))
    if class_column is None:
        raise DistsemError(
            f"{table.name} has no column of classes. Run `distsem annotate` on it first, or name "
            f"your own with --class-column. Its columns are: {listed(table.columns, 20)}."
        )
    columns = list(dict.fromkeys(filter(None, map(table.find, asked))))
    if class_column in columns:
        raise DistsemError(f"{class_column!r} holds the classes. Give --against another column.")
    if columns:
        return class_column, columns
    roles = {*map(names.fold, names.KNOWN), *map(names.fold, map(str, tagged.options.values()))}
    suitable = []
    for column in dict.fromkeys(table.columns):
        if (
            names.fold(column) in roles
            or column.startswith("distsem_")
            or column in (class_column, texts)
        ):
            continue
        if table.columns.count(column) == 1:
            cells = zip(
                table.labels(column), copied_labels(table, class_column, column), strict=True
            )
            filled = [label for label, copied in cells if label and not copied]
            most = MOST_CATEGORIES if names.fold(column) in _USUAL else _MOST_CHOSEN_VALUES
            if 1 < len(set(filled)) <= min(most, len(filled) / 2):
                suitable.append(column)
    usual = [column for column in suitable if names.fold(column) in _USUAL]
    return class_column, usual or suitable[:_MOST_CHOSEN]


def _add_tests(
    result: Result[pd.DataFrame],
    tagged: TaggedTable,
    cells: dict[str, Coded],
    texts: Texts,
    permutations: int,
    seed: int,
) -> None:
    (class_column, classes), *others = cells.items()
    words, sources = _ranks(words_of(tagged.rows, LANG)), _ranks(Coded.of(texts.names))
    findings = []
    for column, values in track(others, "Testing"):
        filled = classes.apply(bool, bool) & values.apply(bool, bool)
        copied = filled & np.array(copied_labels(tagged.table, class_column, column))
        kept = np.flatnonzero(filled & ~copied)
        for left_out, why in (~filled, "no class or no value"), (copied, "your label as the class"):
            if count := int(left_out.sum()):
                result.doubts.append(
                    f"The test of {column} leaves out {counted(count, 'row')} with {why}."
                )
        tested, groups = classes.take(kept), values.take(kept)
        if min(len(tested.values), len(groups.values)) < 2:
            result.doubts.append(f"{column} was not tested: that takes two classes and two values.")
            continue
        types, units = np.unique(words[kept], return_inverse=True)
        if len(types) > 1 and cross_table(tested.ids, units).nnz == len(tested.values):
            result.doubts.append(
                f"{column} was not tested: each class belongs to one word, so there is nothing to "
                "generalise. `distsem compare --by` tests each word's uses on their own."
            )
            continue
        named, of_row = np.unique(sources[kept], return_inverse=True)
        test = association_test(
            units, tested.ids, groups.ids, of_row, permutations=permutations, seed=seed
        )
        known = len(named) if texts.column else None
        findings.append(Finding(column, tested, groups, len(types), known, test))
    result.tables |= finding_tables(findings)
    result.value = result.tables["tests"]
    result.figures = dict(*result.value.head(1).to_dict("records"))
    for finding, p_holm in zip(findings, result.value["p_holm"], strict=True):
        sentence, doubts = describe(finding, p_holm)
        result.summary.append(sentence)
        result.doubts += doubts
    if findings and texts.column:
        result.summary.append(f"The column {texts.column!r} says which text each row is from.")
        result.doubts += texts.doubts
    elif findings:
        result.doubts.append(NO_TEXTS)


def _ranks(cells: Coded) -> Positions:
    """Codes in alphabetical order, so that the order of the rows cannot change a p-value."""
    return np.argsort(np.argsort(np.array(cells.values, object)))[cells.ids]


def _add_map(result: Result[pd.DataFrame], found: PointMap, cells: dict[str, Coded]) -> None:
    mapped = np.flatnonzero(found.of_row >= 0)
    parts = [
        pd.DataFrame(
            {"column": name, "point": found.of_row[mapped], "value": c.take(mapped).tolist()}
        )
        for name, c in cells.items()
    ]
    result.tables["map"] = found.points.reset_index(names="point")
    counts = pd.concat(parts).groupby(["column", "point", "value"]).size().reset_index(name="count")
    result.tables["map_values"] = counts.set_index("column").loc[list(cells)].reset_index()
    sentence = f"The map shows {counted(len(found.points), found.by)}."
    if left_out := len(found.of_row) - len(mapped):
        sentence += (
            f" It leaves out {counted(left_out, 'row')}, unknown to the space or beyond its "
            f"{MAPPED_POINTS:,} points."
        )
    result.summary.append(sentence)


def _write(result: Result[pd.DataFrame], output: Path, formats: list[FigureFormat]) -> None:
    with atomic_folder(output) as folder:
        for name, table in result.tables.items():
            write_frame(table, folder / f"{name}.csv")
        taken: set[str] = set()
        for figure in track([*map_figures(result), *association_figures(result)], "Drawing"):
            name = figure.name + f"_{len(taken)}" * (figure.name in taken)
            taken.add(name)
            for suffix in formats:
                figure.save(folder / f"{name}.{suffix}")
        result.save(folder / RECORD_NAME)
