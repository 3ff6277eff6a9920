"""Which files a corpus is made of, and what a metadata table says of each."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from spacy_distsem.errors import DistsemError
from spacy_distsem.tables.reading import TableSource, read_table
from spacy_distsem.text.keys import word_key

COMPRESSED = (".gz", ".bz2", ".xz")
_SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx"})


@dataclass(frozen=True)
class CorpusFile:
    """A file, its name within the corpus, and its row of the metadata table."""

    path: Path
    name: str
    metadata: dict[str, str] = field(default_factory=dict)


def corpus_files(
    paths: Sequence[str | Path], metadata: TableSource | None = None
) -> list[CorpusFile]:
    """Every file once, in the order given, and by name within a folder.

    Hidden and system files in a folder are not part of the corpus, nor is the metadata table.
    """
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        for file in _files_below(path):
            found.setdefault(file.resolve(), file.absolute())
    if isinstance(metadata, str | Path):
        found.pop(Path(metadata).resolve(), None)
    if not found:
        listed = ", ".join(map(str, paths))
        raise DistsemError(f"The corpus is empty: there are no files in {listed or 'the list'}.")
    folders = [p.absolute() if p.is_dir() else p.absolute().parent for p in map(Path, paths)]
    root = os.path.commonpath([os.path.normpath(folder) for folder in folders])
    files = list(found.values())
    rows = [{} for _ in files] if metadata is None else _metadata_rows(files, metadata)
    return [
        CorpusFile(file, Path(os.path.relpath(file, root)).as_posix(), row)
        for file, row in zip(files, rows, strict=True)
    ]


def _files_below(path: Path) -> list[Path]:
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a text given as a path)
        return [path]
    if not os.path.isdir(path):  # noqa: PTH112
        raise DistsemError(
            f"There is no file or folder {str(path)[:200]}. Check the spelling, and put a name "
            "with spaces in quotes."
        )
    return [
        file
        for entry in sorted(path.iterdir(), key=lambda entry: entry.name)
        if not entry.name.startswith((".", "~$")) and entry.name.lower() not in _SYSTEM_FILES
        for file in _files_below(entry)
    ]


def _metadata_rows(files: list[Path], source: TableSource) -> list[dict[str, str]]:
    """Pair each file with the row that shares the longest end of its path."""
    table = read_table(source, expect=("file",))
    file_column = table.find("file", "filename", "file name", "path") or "file"
    listed = table.column(file_column)
    columns = {name: table.column(name) for name in table.columns if name != file_column and name}
    rows_by_name = defaultdict(list)
    for row, name in enumerate(listed):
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
        shared = [
            len(os.path.commonprefix([parts[-2::-1], other[-2::-1]])) for _, other in candidates
        ]
        best = [row for (row, _), n in zip(candidates, shared, strict=True) if n == max(shared)]
        values = [{name: cells[row].strip() for name, cells in columns.items()} for row in best]
        if any(other != values[0] for other in values):
            lines = " and ".join(str(table.line(row)) for row in best)
            raise DistsemError(
                f"In {table.name}, lines {lines} all fit {file}. Keep one, or add the folder to "
                "each file's name."
            )
        matched.append(values[0])
    return matched


def _parts(name: str) -> list[str]:
    key = word_key(name.replace("\\", "/"))
    for suffix in COMPRESSED:
        key = key.removesuffix(suffix)
    return list(PurePosixPath(key).parts)
