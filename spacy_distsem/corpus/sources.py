"""Which files a corpus is made of, and what a metadata table says of each."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from spacy_distsem.core.decoding import require_encoding
from spacy_distsem.core.defaults import LANG
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import MANIFEST, RECORD_NAME
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.detection import FILE_COLUMNS, TABLE, Foreign, detect_format
from spacy_distsem.corpus.formats.opening import COMPRESSED, unreadable
from spacy_distsem.corpus.formats.parts import CorpusFile, Format
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.language.keys import word_key
from spacy_distsem.tables.reading import TableSource, read_table

CorpusSource: TypeAlias = str | Path | Document | Iterable[str | Path | Document]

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
    """Find a corpus's files, or take `Document`s that are already in memory."""
    given = [source] if isinstance(source, str | Path | Document) else list(source)
    documents = [item for item in given if isinstance(item, Document)]
    paths = [item for item in given if isinstance(item, str | Path)]
    if len(given) not in (len(documents), len(paths)):
        raise DistsemError(
            "A corpus is a list of paths, or a list of texts, each as "
            "spacy_distsem.Document(name, text)."
        )
    if encoding is not None:
        require_encoding(encoding)
    if not documents:
        files, doubts = corpus_files(paths, metadata)
        return CorpusReader([*files], lang.lower(), encoding, doubts)
    if len({document.name for document in documents}) < len(documents):
        raise DistsemError("Two documents share a name. Give each its own.")
    if metadata is not None:
        raise DistsemError("A metadata table describes files. Give each Document its own metadata.")
    return CorpusReader([*documents], lang.lower())


def corpus_files(
    paths: Sequence[str | Path], metadata: TableSource | None = None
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

    formats, left_out = _sort_out(list(names), {path.absolute() for path in given})
    _refuse_unread_text({names[file]: why for file, why in left_out.items()}, is_all=not formats)
    files = list(formats)
    rows = [{} for _ in files] if metadata is None else _metadata_rows(files, metadata)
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
    files: list[Path], named: set[Path]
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
            kind = detect_format(file)
        if isinstance(kind, Foreign):
            left_out[file] = kind
        else:
            formats[file] = kind
    # An annotated copy that was saved into the corpus's folder would count every word twice.
    outputs = [
        file
        for file in formats
        if file not in named and file.with_name(f"{file.name}.{RECORD_NAME}") in left_out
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
    return formats, left_out


def _refuse_unread_text(left_out: dict[str, Foreign], *, is_all: bool) -> None:
    faults = [f"{name} is {why.kind}: {why.remedy}" for name, why in left_out.items() if why.remedy]
    if faults:
        more = f"; and so for {len(faults) - 8:,} more" if len(faults) > 8 else ""
        raise DistsemError(f"{'; '.join(faults[:8])}{more}, or take it out of the corpus.")
    if is_all:
        reasons = listed(f"{name} ({why.kind})" for name, why in left_out.items())
        remedy = "Give files of running text"
        if TABLE in left_out.values():
            remedy += "; save the texts of a table as one text file each, or as JSON Lines"
        raise DistsemError(f"The corpus is empty: it has only {reasons}. {remedy}.")


def _metadata_rows(files: list[Path], source: TableSource) -> list[dict[str, str]]:
    """Pair each file with the row that shares the longest end of its path."""
    table = read_table(source, expect=FILE_COLUMNS)
    file_column = table.find(*FILE_COLUMNS) or "file"
    file_names = table.values(file_column)
    columns = {name: table.values(name) for name in table.columns if name != file_column}
    rows_by_name = defaultdict(list)
    for row, name in enumerate(file_names):
        parts = _parts(name)
        rows_by_name[parts[-1] if parts else ""].append((row, parts))
    matched = []
    for file in files:
        parts = _parts(file.as_posix())
        candidates = rows_by_name[parts[-1]] or rows_by_name[PurePosixPath(parts[-1]).stem]
        if not candidates:
            raise DistsemError(
                f"{table.name} has no row for {file.name}. Add one, or take the file out of the "
                "corpus."
            )
        shared = [_shared_folders(parts, other) for _, other in candidates]
        best = [row for (row, _), n in zip(candidates, shared, strict=True) if n == max(shared)]
        values = [{name: cells[row] for name, cells in columns.items()} for row in best]
        if any(other != values[0] for other in values):
            lines = " and ".join(str(table.line(row)) for row in best)
            raise DistsemError(
                f"In {table.name}, lines {lines} all fit {file}. Keep one, or add the folder to "
                "each file's name."
            )
        matched.append(values[0])
    return matched


def _shared_folders(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, first[-2::-1], second[-2::-1]))))


def _parts(name: str) -> list[str]:
    key = word_key(name.replace("\\", "/"))
    for suffix in COMPRESSED:
        key = key.removesuffix(suffix)
    return list(PurePosixPath(key).parts)
