"""Telling a table from a corpus, for the commands that take either."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.detection import detect_format
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.sources import CorpusSource, open_corpus
from spacy_distsem.tables.concordance import Concordance, read_concordance
from spacy_distsem.tables.header import may_be_entry
from spacy_distsem.tables.reading import TableSource, is_frequency_list, is_table, read_table
from spacy_distsem.tables.table import Table

DataSource: TypeAlias = TableSource | CorpusSource
_ANNOTATED = ("conllu", "vertical", "coca", "wlp")


@dataclass(frozen=True)
class Dataset:
    """A user's table, its hits, its file if it has one, and the options with which it was read."""

    table: Table
    rows: Concordance
    paths: list[Path]
    settings: dict[str, object]

    @property
    def doubts(self) -> list[str]:
        """What may have been misread."""
        if not self.paths or "word_column" in self.settings or not may_be_entry(self.table):
            return []
        return [
            f"{self.table.columns[0]!r} in line {self.table.header_line} was taken for a heading. "
            "If it is one of your words, put a line that says `word` above it."
        ]


def open_data(
    source: DataSource,
    *,
    lang: str,
    encoding: str | None = None,
    metadata: TableSource | None = None,
    sheet: str | None = None,
    word_column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
    node_words: int = 1,
) -> Dataset | CorpusReader:
    """Read a table, or find a corpus. Naming a word column settles that a file is a table."""
    single = hasattr(source, "columns") or isinstance(source, Document | str)
    given: list[Any] = list(source) if isinstance(source, Iterable) and not single else [source]
    paths = [Path(item) for item in given if isinstance(item, str | Path)]
    strings = len(given) > 1 and all(isinstance(item, str) for item in given)
    if strings and not any(map(os.path.exists, given)):
        raise DistsemError(
            f"There is no file or folder {given[0][:80]!r}. A list holds paths. Give words as "
            'pd.DataFrame({"word": words}), and texts as Document(name, text).'
        )
    if len(given) != 1:
        if spreadsheets := [path for path in paths if path.suffix != ".txt" and is_table(path)]:
            raise DistsemError(f"{spreadsheets[0]} is a table. Give one table at a time.")
    elif hasattr(given[0], "columns") or (paths and (word_column or _is_table(paths[0], encoding))):
        columns = word_column, left_column, right_column
        table = read_table(given[0], encoding=encoding, sheet=sheet, expect=columns)
        rows = read_concordance(
            table,
            word_column=word_column,
            left_column=left_column,
            right_column=right_column,
            node_words=node_words,
        )
        options = {
            "encoding": encoding,
            "sheet": sheet,
            "word_column": word_column,
            "left_column": left_column,
            "right_column": right_column,
            "node_words": node_words if node_words > 1 else None,
        }
        return Dataset(
            table, rows, paths, {name: value for name, value in options.items() if value}
        )
    return open_corpus(given, metadata=metadata, lang=lang, encoding=encoding)


def _is_table(path: Path, encoding: str | None) -> bool:
    """CoNLL-U and vertical text have tabs too, and may end in `.txt`."""
    annotated = path.is_file() and path.suffix == ".txt" and detect_format(path) in _ANNOTATED
    return (is_frequency_list if annotated else is_table)(path, encoding=encoding)
