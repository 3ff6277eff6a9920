"""Read CSV and tab-separated text in whichever dialect it was saved."""

import codecs
import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from spacy_distsem.core.decoding import detect_encoding, require_encoding, undecodable
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.header import HEAD_ROWS, find_header, is_remark
from spacy_distsem.tables.table import Row

if TYPE_CHECKING:
    import _csv

# A list has one cell a line. Its delimiter is a character that no one types.
LIST_DELIMITER = "\x1f"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


@dataclass(frozen=True)
class TextFile:
    """The bytes of a table and the way to read them."""

    path: Path
    data: bytes = field(repr=False)
    encoding: str
    delimiter: str = LIST_DELIMITER
    quoted: bool = True
    spaced: bool = False
    escape: str | None = None

    def lines(self) -> Iterator[str]:
        """The lines with their own line ends."""
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline="")

    def parse(self, lines: Iterable[str], *, strict: bool = False) -> "_csv.Reader":
        """A reader of `lines` in this file's dialect."""
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            escapechar=self.escape,
            strict=strict,
        )

    def records(self) -> Iterator[tuple[int, str, list[str]]]:
        """Each record's first line number, its text as written, and its cells."""
        taken: list[str] = []

        def feed() -> Iterator[str]:
            for line in self.lines():
                taken.append(line)
                yield line

        line = 1
        for cells in self.parse(feed()):
            yield line, "".join(taken), cells
            line += len(taken)
            taken.clear()


def read_delimited(
    path: Path, data: bytes, *, encoding: str | None, expect: Sequence[str]
) -> tuple[TextFile, list[Row], Sequence[int]]:
    """The file's dialect, all its rows, and the line on which each starts."""
    encoding = encoding or detect_encoding(data, str(path))
    require_encoding(encoding)
    encoding = codecs.lookup(encoding).name
    if encoding == "utf-8" and data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    try:
        file = find_dialect(TextFile(path, data, encoding), expect)
        if file.delimiter in ("\t", LIST_DELIMITER):
            return _read_maybe_quoted(file)
        rows, lines = _read_rows(file)
        _require_closed_quotes(file, rows, lines)
    except UnicodeError as error:
        raise undecodable(path, error) from None
    return file, rows, lines


def find_dialect(file: TextFile, expect: Sequence[str]) -> TextFile:
    """Choose the delimiter that gives known column names, or else rows of equal length."""
    head = list(islice(file.lines(), HEAD_ROWS))
    if head and (declared := _SEPARATOR_LINE.fullmatch(head[0])):
        return replace(file, delimiter=declared[1])
    candidates = [
        replace(file, delimiter="\t", quoted=False),
        replace(file, delimiter="\t"),
        *(
            replace(file, delimiter=delimiter, spaced=_is_spaced(head, delimiter))
            for delimiter in ";,|"
        ),
        replace(file, quoted=False),
    ]
    return max(candidates, key=lambda candidate: _fit(candidate, head, expect))


def _is_spaced(head: list[str], delimiter: str) -> bool:
    """Whether a space follows every delimiter, as in a table typed by hand."""
    gaps = [re.findall(rf"{re.escape(delimiter)}(\s|$)?", line) for line in head]
    starts = [bool(found[0]) for found in gaps if found]
    return bool(starts) and all(starts) and all(next(filter(None, gaps)))


def _fit(file: TextFile, head: list[str], expect: Sequence[str]) -> tuple[float, ...]:
    """How well a dialect explains the first lines: known names, evenness, then columns."""
    try:
        rows = list(map(tuple, file.parse(head)))
    except csv.Error:
        rows = []
    if not any("".join(row).strip() for row in rows):
        # Separators with nothing between them are an empty table, not a list of words.
        return (0, 1 if rows else 0)
    header = find_header(rows, expect)
    width = len(header.names)
    if file.delimiter == LIST_DELIMITER:
        return (header.known, 0.5)
    if width == 1 or (file.delimiter == "|" and not header.known):
        return (0, 0)
    body = [len(row) for row in rows[header.start :] if not is_remark(row, width)]
    # Rows above the header count against it, lest a real header pass for a title.
    titles = sum(not is_remark(row, width) for row in rows[: header.start]) - (
        header.row is not None
    )
    even = (max(Counter(body).values(), default=0) + 1) / (len(body) + 1 + min(titles, 1))
    if not header.known and body and body.count(1) > len(body) / 2:
        return (0, 0)
    # Prose is full of commas and semicolons, but has no tabs.
    return (header.known, even + 0.25 * (file.delimiter == "\t"), width)


def _read_rows(file: TextFile, *, strict: bool = False) -> tuple[list[Row], Sequence[int]]:
    reader = file.parse(file.lines(), strict=strict)
    rows: list[Row] = []
    lines = array("q", [1])
    try:
        for cells in reader:
            rows.append(tuple(cells))
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        raise DistsemError(
            f"{file.path}, line {lines[-1]}: {error}. Look there for a quotation mark that is "
            f"never closed; a cell may hold {csv.field_size_limit():,} characters."
        ) from None
    if rows and _SEPARATOR_LINE.fullmatch(file.delimiter.join(rows[0])):
        rows[0] = ()
    return rows, lines


def _read_maybe_quoted(file: TextFile) -> tuple[TextFile, list[Row], Sequence[int]]:
    """Spreadsheets quote cells in tab files. Concordancers don't, and their `"` is just text."""
    if b'"' not in file.data:
        file = replace(file, quoted=file.path.suffix.lower() == ".csv")
        return file, *_read_rows(file)
    # R's write.table puts a backslash before a quotation mark, where spreadsheets double it.
    for escape in (None, "\\") if file.data.startswith(b'"') else (None,):
        quoted = replace(file, quoted=True, escape=escape)
        with suppress(DistsemError):
            rows, lines = _read_rows(quoted, strict=True)
            if not _quotes_swallow_cells(quoted, rows, lines):
                return quoted, rows, lines
            rows.clear()
    file = replace(file, quoted=False)
    return file, *_read_rows(file)


def _quotes_swallow_cells(file: TextFile, rows: list[Row], lines: Sequence[int]) -> bool:
    """Whether two unrelated quotation marks have passed for the ends of one quoted cell."""
    if file.delimiter == LIST_DELIMITER:
        return lines[-1] - 1 > len(rows)
    width = Counter(map(len, filter(None, rows))).most_common(1)[0][0]
    for index, row in enumerate(rows):
        if len(row) > width and lines[index + 1] - lines[index] > 1:
            return True
        if "\t" in "".join(row):
            tabbed = "".join(cell for cell in row if "\t" in cell)
            spans_lines = lines[index + 1] - lines[index] > 1
            if len(row) < max(width, 2) or (spans_lines and ("\n" in tabbed or "\r" in tabbed)):
                return True
    return False


def _require_closed_quotes(file: TextFile, rows: list[Row], lines: Sequence[int]) -> None:
    """Refuse a stray `"` that has swallowed the end of its line, and with it other rows."""
    last = "".join(rows[-1]) if rows else ""
    if lines[-1] - 1 == len(rows) and not last.endswith(("\n", "\r")):
        return
    for line, text, cells in file.records():
        if any("\n" in cell or "\r" in cell for cell in cells):
            try:
                list(file.parse([text.rstrip()], strict=True))
            except csv.Error:
                raise DistsemError(
                    f"{file.path}, line {line}: a cell opens a quotation mark and does not close "
                    'it. Put the whole cell in quotation marks and double those inside: """He is".'
                ) from None
