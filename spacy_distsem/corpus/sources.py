"""What a corpus is made of: texts in memory, or files, and what a metadata table says of each."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, Any, TypeAlias

from spacy_distsem.core.decoding import require_encoding
from spacy_distsem.core.defaults import LANG
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import RECORD_NAME
from spacy_distsem.core.storage import MANIFEST
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.detection import FILE_COLUMNS, TABLE, Foreign, detect_format
from spacy_distsem.corpus.formats.dispatch import sampled_tagset, with_tagsets
from spacy_distsem.corpus.formats.docbin import doc_document
from spacy_distsem.corpus.formats.opening import COMPRESSED, unreadable
from spacy_distsem.corpus.formats.parts import CorpusFile, Format
from spacy_distsem.corpus.formats.text_table import (
    holds_texts,
    may_hold_texts,
    read_long_cells,
    table_documents,
)
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.language.keys import word_key
from spacy_distsem.language.pos import Tagset
from spacy_distsem.tables.reading import Frame, TableSource, is_frequency_list, is_table, read_table

if TYPE_CHECKING:
    from spacy.tokens import Doc

CorpusSource: TypeAlias = str | Path | Document | Frame | Iterable["str | Path | Document | Doc"]

_HIDDEN = re.compile(
    r"\..*|~\$.*|~.*\.tmp|(eh)?thumbs\.db|desktop\.ini|__macosx|icon\r", re.IGNORECASE | re.DOTALL
)
_BACKUP_NAME = re.compile(r".+(~|\.(bak|orig|wbk))|#.+#", re.IGNORECASE)
_ABOUT_THE_CORPUS = re.compile(
    r"(_?read[ _-]?me([ ._-].*)?|(licen[cs]e|copying|changelog|citation)(\.(txt|md|cff|bib|pdf))?)",
    re.IGNORECASE,
)
_DOCUMENTATION = Foreign("documentation")
_BACKUP = Foreign("a backup copy")
_OUR_OUTPUT = Foreign("written by distsem")
_CONVERTED = Foreign("a text file has the same name")


def open_corpus(
    source: CorpusSource,
    *,
    metadata: TableSource | None = None,
    lang: str = LANG,
    encoding: str | None = None,
) -> CorpusReader:
    """Find a corpus's files, or take `Document`s, spaCy Docs or a data frame of texts."""
    given = _listed(source)
    if encoding is not None:
        require_encoding(encoding)
    if all(isinstance(item, str | Path) for item in given):
        files, doubts = corpus_files(given, metadata, encoding)
        return CorpusReader([*with_tagsets(files, encoding)], lang.lower(), encoding, doubts)
    documents = _in_memory(given)
    if len({document.name for document in documents}) < len(documents):
        raise DistsemError("Two documents share a name. Give each its own.")
    if metadata is not None:
        raise DistsemError(
            "A metadata table describes files. Give each Document its own metadata, or put it in "
            "a Doc's user_data or in other columns of the data frame."
        )
    return CorpusReader([*documents], lang.lower())


def is_corpus(source: CorpusSource | TableSource, *, encoding: str | None = None) -> bool:
    """Whether to read this as a corpus, and not as a table of hits or words.

    A table is a corpus if it has running text in a column such as `text`, and no column of nodes.
    Give a list, not a generator, which this would use up.
    """
    given = _listed(source)
    if len(given) != 1:
        return True
    if isinstance(item := given[0], str | os.PathLike):
        if not os.path.isfile(item):  # noqa: PTH113 (Path.is_file raises on a long text)
            return not is_table(item)
        path = Path(item)
        kind = detect_format(path, encoding)
        # Vertical text and its like have tabs too, and may end in `.txt`.
        if kind in ("conllu", "vertical", "coca", "wlp") and path.suffix.lower() in (".txt", ""):
            return not is_frequency_list(path, encoding=encoding)
        if not is_table(path, encoding=encoding):
            return True
    elif not hasattr(item, "columns"):
        return True
    try:
        return may_hold_texts(item) and holds_texts(read_long_cells(item, encoding))
    except DistsemError:
        return False  # the reader of tables will say why, or do better with the user's options


def _listed(source: Any) -> list[Any]:
    is_one = isinstance(source, str) or hasattr(source, "columns") or hasattr(source, "user_data")
    return [source] if is_one or not isinstance(source, Iterable) else list(source)


def _in_memory(given: list[Any]) -> list[Document]:
    if all(isinstance(item, Document) for item in given):
        return given
    if len(given) == 1 and hasattr(given[0], "columns"):
        if documents := list(table_documents(read_table(given[0]))):
            return documents
        raise DistsemError("The corpus is empty: the data frame has no rows.")
    if not all(hasattr(item, "user_data") for item in given):
        raise DistsemError(
            "A corpus is a list of paths, or a list of texts, each as a spaCy Doc or as "
            "spacy_distsem.Document(name, text), or a data frame with a column `text`."
        )

    def converted(tagset: Tagset | None) -> Iterator[Document]:
        for number, doc in enumerate(given, 1):
            yield doc_document(doc, Document(str(number), "", {"id": str(number)}, tagset=tagset))

    return list(converted(sampled_tagset(converted(None))))


def corpus_files(
    paths: Sequence[str | Path], metadata: TableSource | None = None, encoding: str | None = None
) -> tuple[list[CorpusFile], list[str]]:
    """Every file once, in the order given and by name within a folder, and any doubts.

    A file that may hold text but cannot be read is an error. Tables, pictures, documentation and
    the like are left out and named in a doubt; only hidden and system files go unmentioned.
    """
    given = list(map(Path, paths))
    found: dict[Path, Path] = {}
    for path in given:
        for file in _files_below(path):
            found.setdefault(file.resolve(), file.absolute())
    if isinstance(metadata, str | Path):
        found.pop(Path(metadata).resolve(), None)
    if not found:
        raise DistsemError(
            f"The corpus is empty: there are no files in {listed(given) or 'the list'}."
        )
    folders = {p.absolute() if p.is_dir() else p.absolute().parent for p in given}
    root = os.path.commonpath([os.path.normpath(folder) for folder in folders])
    names = {file: Path(os.path.relpath(file, root)).as_posix() for file in found.values()}

    formats, left_out = _sort_out(list(names), {path.absolute() for path in given}, encoding)
    _refuse_unread_text({names[file]: why for file, why in left_out.items()}, is_all=not formats)
    files = list(formats)
    rows = (
        [{} for _ in files]
        if metadata is None
        else _metadata_rows({file: names[file] for file in files}, metadata)
    )
    doubts = []
    if left_out:
        reasons = listed((f"{names[file]} ({why.kind})" for file, why in left_out.items()), 20)
        doubts.append(f"Left out of the corpus, {counted(len(left_out), 'file')}: {reasons}.")
    pairs = zip(files, rows, strict=True)
    return [CorpusFile(file, names[file], formats[file], row) for file, row in pairs], doubts


def _files_below(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a text given as a path)
        yield path
    elif not os.path.isdir(path):  # noqa: PTH112
        if above:
            raise unreadable(path, "it is a broken link, or not an ordinary file")
        raise DistsemError(
            f"There is no file or folder {str(path)[:200]}. Check the spelling, and put a name "
            "with spaces in quotes."
        )
    elif (path / MANIFEST).exists():
        yield path / MANIFEST
    elif (place := path.resolve()) not in above:  # a link may lead back up
        try:
            entries = sorted(path.iterdir(), key=lambda entry: entry.name)
        except OSError as error:
            raise unreadable(path, error.strerror) from None
        for entry in entries:
            if not _HIDDEN.fullmatch(entry.name):
                yield from _files_below(entry, (*above, place))


def _sort_out(
    files: list[Path], named: set[Path], encoding: str | None
) -> tuple[dict[Path, Format], dict[Path, Foreign]]:
    """The files to read and those to leave out. One that the user named is read if it can be."""
    formats: dict[Path, Format] = {}
    left_out: dict[Path, Foreign] = {}
    for file in files:
        kind: Format | Foreign
        if file.name == MANIFEST or file.name.endswith(RECORD_NAME):
            kind = _OUR_OUTPUT
        elif file not in named and _ABOUT_THE_CORPUS.fullmatch(file.name):
            kind = _DOCUMENTATION
        elif file not in named and _BACKUP_NAME.fullmatch(file.name):
            kind = _BACKUP
        else:
            kind = detect_format(file, encoding)
        if isinstance(kind, Foreign):
            left_out[file] = kind
        else:
            formats[file] = kind
    # An annotated copy that was saved into the corpus's folder would count every word twice.
    outputs = [
        file
        for file in formats
        if file not in named
        and (
            file.with_name(f"{file.name}.{RECORD_NAME}") in left_out
            or (formats[file] == "docbin" and file.with_name(RECORD_NAME) in left_out)
        )
    ]
    for file in outputs if len(outputs) < len(formats) else ():
        del formats[file]
        left_out[file] = _OUR_OUTPUT
    stems = {file.stem for file in formats}
    for file, why in left_out.items():
        if file.with_name(f"{file.name}.{RECORD_NAME}") in left_out:
            left_out[file] = _OUR_OUTPUT
        elif why.remedy and file.stem in stems:
            left_out[file] = _CONVERTED
    # Beside other files, a table that the user did not name is likelier to describe them.
    tables = [
        file for file, why in left_out.items() if why == TABLE and (file in named or not formats)
    ]
    is_alone = len(files) == 1 and files[0] in named
    for file in tables:
        if is_alone or _holds_texts(file, stems, encoding):
            formats[file] = "table"
            del left_out[file]
    return {file: formats[file] for file in files if file in formats}, left_out


def _holds_texts(file: Path, stems: set[str], encoding: str | None) -> bool:
    """Whether a table holds texts of its own, and does not list the files with these stems."""
    try:
        table = read_long_cells(file, encoding)
        listing = table.find(*FILE_COLUMNS)
        listed_stems = (
            {PureWindowsPath(name).stem for name in table.values(listing)} if listing else set()
        )
    except DistsemError:
        return False
    return stems.isdisjoint(listed_stems) and holds_texts(table)


def _refuse_unread_text(left_out: dict[str, Foreign], *, is_all: bool) -> None:
    faults = [f"{name} is {why.kind}: {why.remedy}" for name, why in left_out.items() if why.remedy]
    if faults:
        more = f"; and so for {len(faults) - 8:,} more" if len(faults) > 8 else ""
        raise DistsemError(f"{'; '.join(faults[:8])}{more}, or take it out of the corpus.")
    if is_all:
        reasons = listed(f"{name} ({why.kind})" for name, why in left_out.items())
        remedy = "Give files of running text"
        if TABLE in left_out.values():
            remedy += ", or a table whose texts are in a column called `text`"
        raise DistsemError(f"The corpus is empty: it has only {reasons}. {remedy}.")


def _metadata_rows(names: dict[Path, str], source: TableSource) -> list[dict[str, str]]:
    """Pair each file, which has a name within the corpus, with the one row that describes it."""
    table = read_table(source, expect=FILE_COLUMNS)
    file_column = table.find(*FILE_COLUMNS) or "file"
    file_names = table.values(file_column)
    columns = {name: table.values(name) for name in table.columns if name != file_column}
    index = _RowIndex(file_names)
    described: dict[int, Path] = {}
    matched = []
    for file, name in names.items():
        rows = index.find(file, name)
        if not rows:
            raise DistsemError(
                f"{table.name} has no row for {name}. Add one, or take the file out of the corpus. "
                "A row that names a folder fits only the file in that folder."
            )
        values = [{name: cells[row] for name, cells in columns.items()} for row in rows]
        if any(other != values[0] for other in values):
            lines = " and ".join(str(table.line(row)) for row in rows[:5])
            raise DistsemError(
                f"In {table.name}, lines {lines} all fit {file}. Keep one, or add the folder to "
                "each file's name."
            )
        if (other := described.setdefault(rows[0], file)).parent != file.parent:
            raise DistsemError(
                f"In {table.name}, line {table.line(rows[0])} fits both {names[other]} and {name}. "
                "Give each file a row, with its folder in the name."
            )
        matched.append(values[0])
    return matched


class _RowIndex:
    """The rows of a metadata table, by the paths that they give."""

    def __init__(self, file_names: list[str]) -> None:
        self._whole: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._ends: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for row, name in enumerate(file_names):
            parts = _parts(name)
            self._whole[parts].append(row)
            # The corpus may have moved since, but of `hume/essay.txt` the folder must be there.
            is_absolute = bool(PureWindowsPath(name).anchor)
            for first in range(1, len(parts) - (0 if is_absolute else 1)):
                self._ends[parts[first:]].append(row)

    def find(self, file: Path, name: str) -> list[int]:
        """The rows that share the longest end of a file's path, with or without its extension.

        A row may differ from the path only above the folders that are part of the file's `name`.
        """
        *folders, last = _parts(os.path.normpath(file))
        for first in range(len(folders) + 1):
            for end in ((*folders[first:], each) for each in (last, PurePosixPath(last).stem)):
                holds_name = len(end) > name.count("/")
                if rows := self._whole.get(end) or (self._ends.get(end) if holds_name else None):
                    return rows
        return []


def _parts(name: str) -> tuple[str, ...]:
    key = word_key(name.replace("\\", "/"))
    for suffix in COMPRESSED:
        key = key.removesuffix(suffix)
    return tuple(part for part in PurePosixPath(key).parts if part != "..")
