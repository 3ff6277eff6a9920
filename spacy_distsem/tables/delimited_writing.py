"""Write delimited text: new tables, and users' own with every byte of their cells kept."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from spacy_distsem.tables.cells import cell_text
from spacy_distsem.tables.delimited import LIST_DELIMITER, TextFile
from spacy_distsem.tables.escaping import escape_formula
from spacy_distsem.tables.table import Table

_LINE_BREAKS = re.compile(r"\s*[\t\n\r\v\f\x85\u2028\u2029]\s*")


def delimiter_for(path: Path) -> str:
    """Commas for `.csv`, and otherwise tabs."""
    return "," if path.suffix.lower() == ".csv" else "\t"


def generated_text(value: object, *, decimal: str = ".") -> str:
    """Spell one of our own values on one line, so that a spreadsheet does not run it."""
    if isinstance(value, str):
        return escape_formula(value if value.isprintable() else _LINE_BREAKS.sub(" ", value))
    return cell_text(value).replace(".", decimal)


def quote(text: str, delimiter: str) -> str:
    """Put a cell in quotation marks if it needs them."""
    if delimiter in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def write_delimited(rows: Iterable[Iterable[str]], path: Path, delimiter: str) -> None:
    """Write a new file. Without the byte-order mark, Excel would garble its accents."""
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(rows)


def extend_delimited(
    table: Table,
    file: TextFile,
    added: dict[str, Sequence[object]],
    replaced: dict[str, int],
    path: Path,
    delimiter: str,
) -> None:
    """Copy `file` with the `added` columns at the end, or in the places `replaced` gives."""
    decimal = "," if _has_decimal_commas(table, delimiter) else "."
    plain = not file.quoted and file.delimiter == "\t"

    def spell(value: object) -> str:
        text = generated_text(value, decimal=decimal)
        return text if plain else quote(text, delimiter)

    def spell_all(values: Sequence[object]) -> list[str]:
        spelt = {value: spell(value) for value in set(values) if isinstance(value, str)}
        return [spelt[value] if isinstance(value, str) else spell(value) for value in values]

    titles = [spell(name) for name in added]
    columns = [spell_all(values) for values in added.values()]
    places = [replaced.get(name) for name in added]
    encoding = _encoding_for(file, {*titles}.union(*columns))
    with path.open("w", encoding=encoding, newline="") as stream:
        if encoding in ("utf-16-le", "utf-16-be") and file.encoding == "utf-16":
            stream.write("\ufeff")
        stream.writelines(_extended_lines(table, file, titles, columns, places, delimiter))


def _extended_lines(
    table: Table,
    file: TextFile,
    titles: list[str],
    columns: list[list[str]],
    places: list[int | None],
    delimiter: str,
) -> Iterator[str]:
    width = table.width
    joiner = delimiter + " " * file.spaced
    is_list = file.delimiter == LIST_DELIMITER
    appending = all(place is None for place in places)
    new_cells = zip(*columns, strict=True)
    data_lines = iter(table.lines)
    next_line = next(data_lines, None)
    for line, record, cells in file.records():
        if line != next_line and line != table.header_line:
            yield record
            continue
        text = record.rstrip("\r\n")
        end = record[len(text) :]
        if table.header_line is None and line == table.lines[0]:
            names = dict(zip(table.positions, table.columns, strict=True))
            header = [quote(names.get(place, ""), delimiter) for place in range(width)]
            yield joiner.join([*header, *titles]) + (end or "\n")
        new: Sequence[str] = titles
        if line == next_line:
            new, next_line = next(new_cells), next(data_lines, None)
        if is_list:
            text = quote(cells[0], delimiter)
        if appending and len(cells) == width and not (is_list or text.count('"') % 2):
            yield joiner.join([text, *new]) + end
            continue
        fields = [text] if is_list else _fields(file, text, cells)
        # R leaves its column of row names out of the header.
        unnamed = width - len(fields) if line == table.header_line else 0
        fields = [""] * unnamed + fields
        fields = fields[:width] + [""] * (width - len(fields))
        for place, cell in zip(places, new, strict=True):
            cell = " " * file.spaced + cell
            if place is None:
                fields.append(cell)
            else:
                fields[place] = cell
        yield delimiter.join(fields[max(unnamed, 0) :]) + end


def _fields(file: TextFile, record: str, cells: list[str]) -> list[str]:
    """A record's cells as they are written, quotation marks included."""
    if not file.quoted or '"' not in record:
        return record.split(file.delimiter)
    rest = f"[^{re.escape(file.delimiter)}]*"
    field = re.compile(f'{" *" if file.spaced else ""}"(?:[^"]|"")*+"{rest}|{rest}')
    fields, start = [], 0
    while start <= len(record) and (found := field.match(record, start)):
        fields.append(found[0])
        start = found.end() + 1
    if next(file.parse([file.delimiter.join([*fields, "x"])])) == [*cells, "x"]:
        return fields
    # The file ends inside a quotation, which would swallow the cells that we add.
    return [quote(cell, file.delimiter) for cell in cells]


def _has_decimal_commas(table: Table, delimiter: str) -> bool:
    """Follow the table's own numbers; without any, semicolons mean a decimal-comma locale."""
    if delimiter == ",":
        return False
    cells = (cell for row in islice(table.rows, 1000) for cell in row)
    marks = {
        found[1] for cell in cells if (found := re.fullmatch(r"-?\d+([.,])(?!\d{3}$)\d+", cell))
    }
    return marks == {","} or (delimiter == ";" and marks != {"."})


def _encoding_for(file: TextFile, added: set[str]) -> str:
    """The file's own encoding, unless it cannot hold the added text or Excel would misread it."""
    text = "".join(added)
    if file.data.isascii() and b"\0" not in file.data[:100] and not text.isascii():
        return "utf-8-sig"
    try:
        text.encode(file.encoding)
    except UnicodeEncodeError:
        return "utf-8-sig"
    if file.encoding == "utf-16" and file.data.startswith(codecs.BOM_UTF16_BE):
        return "utf-16-be"
    if file.encoding == "utf-8-sig" and not file.data.startswith(codecs.BOM_UTF8):
        return "utf-8"
    return file.encoding
