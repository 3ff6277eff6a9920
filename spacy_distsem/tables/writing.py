"""Write a user's table with columns added, and the tables that we generate."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import atomic_file
from spacy_distsem.tables.cells import cell_text
from spacy_distsem.tables.delimited import LIST_DELIMITER, TextFile
from spacy_distsem.tables.delimited_writing import (
    delimiter_for,
    extend_delimited,
    generated_text,
    write_delimited,
)
from spacy_distsem.tables.escaping import escape_formula, unescape_column
from spacy_distsem.tables.table import Table
from spacy_distsem.tables.workbook import Sheet

if TYPE_CHECKING:
    import pandas as pd

Added = Mapping[str, Sequence[str | float | None]]

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")


def check_output(path: str | os.PathLike[str], table: Table | None = None) -> None:
    """Refuse, before any long work, an output of an unknown format or in `table`'s own place."""
    path = Path(path)
    origin = table.origin if table is not None else None
    allowed = [*TEXT_SUFFIXES, ".xlsx"]
    if isinstance(origin, TextFile | Sheet):
        if path.exists() and origin.path.exists() and path.samefile(origin.path):
            raise DistsemError(f"The output {path} is the input. Give the output another name.")
        if isinstance(origin, TextFile) or origin.path.suffix.lower() == ".xlsm":
            allowed.append(origin.path.suffix.lower())
    if path.suffix.lower() not in allowed:
        raise DistsemError(
            f"Cannot tell a table's format from the name {path}. End it in .csv, .tsv or .xlsx."
        )


def write_table(table: Table, added: Added, path: str | os.PathLike[str]) -> None:
    """Write `table` as it came, with the `added` columns, which have one value per data row.

    A column that the table already has under an added name is replaced. If the extension of
    `path` asks for another format, the header and the data rows are carried over.
    """
    path, origin = Path(path), table.origin
    check_output(path, table)
    columns = _checked(table, added)
    replaced = {name: table.position(name) for name in columns if table.find(name)}
    suffix = path.suffix.lower()
    with atomic_file(path) as temporary:
        if isinstance(origin, TextFile) and (delimiter := _kept_delimiter(origin, path)):
            extend_delimited(table, origin, columns, replaced, temporary, delimiter)
        elif (
            isinstance(origin, Sheet) and origin.amendable and suffix == origin.path.suffix.lower()
        ):
            from spacy_distsem.tables.workbook_amending import amend_workbook

            amend_workbook(table, origin, columns, replaced, temporary)
        else:
            _convert(table, columns, replaced, temporary, path)


def with_columns(table: Table, added: Added) -> Any:
    """The table with `added`, as a frame of the kind that came in; a file gives a pandas frame."""
    import narwhals as nw

    columns = {table.find(name) or name: cells for name, cells in _checked(table, added).items()}
    if isinstance(table.origin, TextFile | Sheet):
        import pandas as pd

        frame = table.to_frame()
        if isinstance(table.origin, TextFile):
            for index, place in enumerate(table.positions):
                typed = [row[place] for row in table.rows]
                if (meant := unescape_column(typed)) is not typed:
                    frame.isetitem(index, pd.array(list(meant), dtype=frame.dtypes.iloc[index]))
        for name in columns.keys() & table.columns:
            frame[name] = pd.Series(list(columns.pop(name)))
        return pd.concat([frame, pd.DataFrame(columns, index=frame.index)], axis="columns")
    native: Any = table.origin
    given = nw.from_native(native, eager_only=True)
    series = (nw.new_series(n, cells, backend=given.implementation) for n, cells in columns.items())
    return given.with_columns(*series).to_native()


def write_frame(frame: "pd.DataFrame", path: str | os.PathLike[str]) -> None:
    """Write a table that we generated, without its index, in the format of `path`'s extension."""
    rows = zip(*_frame_columns(frame), strict=True)
    write_rows([str(name) for name in frame.columns], rows, path, typed=True)


def write_rows(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    path: str | os.PathLike[str],
    *,
    typed: bool = False,
) -> None:
    """Write generated rows as they come. In a spreadsheet each is one row, and text stays text.

    Unless the values are `typed`, a workbook stores a column such as `"1850"` as numbers.
    """
    path = Path(path)
    check_output(path)
    with atomic_file(path) as temporary:
        if path.suffix.lower() == ".xlsx":
            from spacy_distsem.tables.workbook_writing import write_workbook

            write_workbook(columns, rows, temporary, typed=typed)
        else:
            texts = (map(generated_text, row) for row in chain([columns], rows))
            write_delimited(texts, temporary, delimiter_for(path))


def _frame_columns(native: Any) -> list[list[object]]:
    """Each column's values as Python objects, with None for every kind of missing value."""
    import narwhals as nw

    columns: list[list[object]] = []
    for series in nw.from_native(native, eager_only=True).iter_columns():
        values = _plain(series.to_numpy()) if series.dtype == nw.Float32 else series.to_list()
        missing = series.is_null().to_list()
        columns.append([None if gap else value for value, gap in zip(values, missing, strict=True)])
    return columns


def _plain(values: Any) -> Sequence[object]:
    """Python's values for NumPy's. A float32 keeps its short spelling: 0.1, not 0.10000000149."""
    if getattr(values, "dtype", None) == "float32":
        values = values.astype(str).astype(float)
    plain: Sequence[object] = values.tolist() if hasattr(values, "tolist") else values
    return plain


def _checked(table: Table, added: Added) -> dict[str, Sequence[object]]:
    for name, values in added.items():
        if len(values) != len(table):
            raise ValueError(f"Column {name!r} has {len(values)} values for {len(table)} rows.")
    return {name: _plain(values) for name, values in added.items()}


def _kept_delimiter(file: TextFile, path: Path) -> str | None:
    """The delimiter with which to extend `file`, or None if `path` asks for another format."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        return None
    if file.delimiter == LIST_DELIMITER:
        return delimiter_for(path)
    if suffix in (file.path.suffix.lower(), ".txt") or (suffix == ".csv") != (
        file.delimiter == "\t"
    ):
        return file.delimiter
    return None


def _convert(
    table: Table,
    added: dict[str, Sequence[object]],
    replaced: dict[str, int],
    temporary: Path,
    path: Path,
) -> None:
    """Write the table in a format other than its own."""
    to_workbook = path.suffix.lower() == ".xlsx"
    from_text = isinstance(table.origin, TextFile)
    own = _own_columns(table)
    if to_workbook and from_text:
        own = list(map(unescape_column, own))
    elif not to_workbook and not from_text:
        # What was text in a workbook or a frame must not become a formula.
        own = [
            [escape_formula(cell) if isinstance(cell, str) else cell_text(cell) for cell in cells]
            for cells in own
        ]
    columns = dict(zip(table.positions, own, strict=True))
    titles = dict(zip(table.positions, table.columns, strict=True))
    for name, values in added.items():
        place = replaced.get(name, max(titles, default=0) + 1)
        titles[place] = name
        columns[place] = values if to_workbook else list(map(generated_text, values))
    rows: Iterable[Any] = zip(*columns.values(), strict=True)
    if to_workbook:
        from spacy_distsem.tables.workbook_writing import write_workbook

        write_workbook(list(titles.values()), rows, temporary, typed=not from_text)
    else:
        header = map(escape_formula, titles.values())
        write_delimited(chain([header], rows), temporary, delimiter_for(path))


def _own_columns(table: Table) -> Sequence[Sequence[Any]]:
    """The user's cells, with the types that they came with."""
    if isinstance(table.origin, TextFile):
        return [[row[place] for row in table.rows] for place in table.positions]
    if isinstance(table.origin, Sheet):
        values = table.origin.values()
        return [[values[line - 1][place] for line in table.lines] for place in table.positions]
    return _frame_columns(table.origin)
