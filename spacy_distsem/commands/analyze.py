"""Map a tagged table, and relate its classes to its other columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.analyze_findings import Finding, describe, finding_tables, outcome
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.run import TABLE, Run, described, name_of
from spacy_distsem.commands.tagged_tables import TaggedTable, map_table, open_tagged
from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.core.defaults import (
    FIGURE_FORMAT,
    LANG,
    MAPPED_POINTS,
    MOST_CATEGORIES,
    PERMUTATIONS,
    SEED,
    FigureFormat,
)
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.outputs import atomic_folder
from spacy_distsem.core.progress import track
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.layers import words_of
from spacy_distsem.reporting.analysis_figures import association_figures, map_figures
from spacy_distsem.reporting.methods import column_named, joined, map_methods
from spacy_distsem.stats.association import association_test, cross_table
from spacy_distsem.tables import names
from spacy_distsem.tables.categories import (
    CLASS_COLUMNS,
    case_doubts,
    commonest_first,
    copied_labels,
    read_categories,
)
from spacy_distsem.tables.texts import NO_TEXTS, Texts, read_texts
from spacy_distsem.tables.workbook import Sheet
from spacy_distsem.tables.writing import write_frame
from spacy_distsem.vectors.projection import PointMap

_MOST_PERMUTATIONS = 100_000
_FEWEST_UNITS = 10
_USUAL = ("construction", "label")
_MOST_CHOSEN, _MOST_CHOSEN_VALUES = 4, 20


def _methods(record: Record) -> str:
    settings, tests = record.settings, record.tables["tests"]
    text = [map_methods(record.tables["map"], settings["by"])] if "map" in record.tables else []
    if tests.empty:
        return " ".join(text)
    sizes = tests.reindex(columns=["words", "texts"]).astype(float)
    units = [unit for unit in ("word", "text") if (sizes[f"{unit}s"] > 1).any()]
    text.append(
        f"The association of {column_named(settings['class_column'])} with "
        f"{joined(map(column_named, tests['column']))} was tested by χ² with "
        f"{settings['permutations']:,} permutations."
    )
    if units:
        text.append(
            f"Since rows of the same {' or '.join(units)} are not independent, rows were weighted "
            f"{joined(f'by {unit}' for unit in units)} (the inverse of their design effect, Kish "
            "1965)."
        )
    if len(units) == 2:
        text.append(
            "Values were permuted among words, among texts, and among both together (after Cameron "
            "et al. 2011), and we report the largest of the three p-values."
        )
    else:
        text.append(f"Values were permuted among {(units or ['row'])[0]}s.")
    if few := [f"{unit}s" for unit in units if sizes[f"{unit}s"].min() < _FEWEST_UNITS]:
        text.append(
            f"Where values varied within fewer than {_FEWEST_UNITS} {' or '.join(few)}, they were "
            "permuted within those instead, and the result holds for those alone."
        )
    if "text" not in units:
        text.append("The test does not allow for several rows coming from one text.")
    # Only the answers tell too few texts from no association. Format version 1 knew no texts.
    text += record.answers if record.question else map(outcome, tests.to_dict("records"))
    if len(tests) > 1:
        holm = (f"{p:.2g} for {name}" for name, p in tests[["column", "p_holm"]].to_numpy())
        text.append(f"With Holm's correction for {len(tests)} tests, p was {joined(holm)}.")
    text.append(
        "Cells were judged against the largest residual of each permutation (Westfall and Young "
        "1993), and the unweighted counts plotted by correspondence analysis (Greenacre 2017)."
    )
    return " ".join(text)


@Command(
    title="Analysis",
    methods=_methods,
    charts=association_figures,
    notes={
        "tests": "p_value and adjusted_v allow for recurring words and texts. chi2, p_rows and "
        "cramers_v are the ordinary figures, which take every row as independent."
    },
    reads=TABLE,
)
def analyze(
    run: Run,
    table: options.Table,
    *,
    output: Annotated[
        options.Place, options.output("The folder for figures and tables.", "folder")
    ] = None,
    against: Annotated[
        str | Sequence[str],
        Option(
            "Relate the classes to this column, and colour a map by it. May be repeated.",
            "COLUMN",
            shown="construction and label, or columns with a few categories",
            typed=list[str],
        ),
    ] = (),
    class_column: Annotated[
        str | None, Option("The column of classes.", shown="distsem_class, distsem_sense or label")
    ] = None,
    document_column: options.DocumentColumn = None,
    by: options.MapBy = None,
    space: options.MapSpace = None,
    format: Annotated[
        FigureFormat | Sequence[FigureFormat],
        Option(
            "The figures' format. May be repeated.", "svg|pdf|png", typed=list[str], setting=False
        ),
    ] = FIGURE_FORMAT,
    permutations: Annotated[
        int, Option("Shuffles in each test.", least=99, most=_MOST_PERMUTATIONS)
    ] = PERMUTATIONS,
    keep_na: options.KeepNa = False,
    seed: options.Seed = SEED,
) -> Result[pd.DataFrame]:
    """Map a tagged table, and test its classes against other columns.

    The test allows for the same word, and the same text, recurring in many rows.

    Example: `distsem analyze tagged.xlsx -o analysis --against construction --format pdf`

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
    asked = [against] if isinstance(against, str) else list(against)
    tagged = open_tagged(run, table, expect=(class_column, document_column, *asked))
    run.reading = tagged.reading
    texts = read_texts(tagged.table, document_column, taken=[class_column, *tagged.reading.columns])
    class_column, columns = _choose_columns(tagged, class_column, asked, texts.column)
    result = Result(value=pd.DataFrame(), shown=["tests"])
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
    points, source, why = map_table(tagged, tagged.rows, space, class_column, by=by, seed=seed)
    _add_tests(result, tagged, cells, texts, permutations, seed)
    if not asked and columns:
        result.advice.append(f"Looked at {listed(columns)}; --against chooses the columns.")
    elif not columns:
        result.advice.append("No column of categories was found to test; --against names one.")
    if points is None:
        result.doubts.append(why)
    else:
        _add_map(result, points, cells)
    run.reads(source, aid=True)
    result.question = (
        f"Is {column_named(class_column)} associated with "
        f"{' or '.join(map(column_named, columns)) or 'any other column'} in the "
        f"{counted(len(tagged.rows), 'row')} of {described(table)}?"
    )
    result.answers = result.answers or ["No column could be tested."]
    result.settings = {
        "class_column": class_column,
        "against": columns,
        "document_column": texts.column,
        "by": points and points.by,
        "space": name_of(source),
        "encoder": tagged.record and tagged.record.settings.get("encoder"),
    }
    if output is not None:
        _write(result, Path(output), formats)
    return result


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
    roles = {*map(names.fold, names.KNOWN), *map(names.fold, map(str, tagged.reading.columns))}
    hidden = table.origin.hidden_places() if isinstance(table.origin, Sheet) else set()
    suitable = []
    for column in dict.fromkeys(table.columns):
        if (
            names.fold(column) in roles
            or column.startswith("distsem_")
            or column in (class_column, texts)
        ):
            continue
        if table.columns.count(column) == 1 and table.position(column) not in hidden:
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
    words, sources = (
        _ranks(words_of(tagged.rows, tagged.reading.lang or LANG)),
        _ranks(Coded.of(texts.names)),
    )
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
        result.answers.append(sentence)
        result.doubts += doubts
    if findings and texts.column:
        result.details.append(f"The column {texts.column!r} says which text each row is from.")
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
    result.details.append(sentence)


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
