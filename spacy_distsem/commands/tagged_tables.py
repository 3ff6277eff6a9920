"""Opening a table that an earlier command wrote or read, as that command did."""

from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy_distsem.commands.inputs import input_hashes
from spacy_distsem.core.defaults import LANG, SPACE
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.results import Record, load_record, record_path
from spacy_distsem.corpus.uses import context_sample
from spacy_distsem.tables.concordance import Concordance, read_concordance
from spacy_distsem.tables.reading import TableSource, read_table
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import SpaceSource, load_space
from spacy_distsem.vectors.projection import PointMap, choose_unit, map_rows

_COLUMN_OPTIONS = ("word_column", "left_column", "right_column", "node_words")


@dataclass(frozen=True, eq=False)
class TaggedTable:
    """A table, its hits, the options it was read with, and the record of the run that used it."""

    table: Table
    rows: Concordance
    options: dict[str, Any]
    path: Path | None
    record: Record | None


def open_tagged(
    source: TableSource,
    options: Mapping[str, Any],
    *,
    record: Record | None = None,
    expect: tuple[str | None, ...] = (),
) -> TaggedTable:
    """Read a table. Options that are None come from `record`, or from the one beside the file."""
    path = Path(source) if isinstance(source, str | Path) else None
    if record is None and path is not None and record_path(path).is_file():
        record = load_record(record_path(path))
    earlier = {} if record is None else record.settings
    columns = {name: options.get(name) or earlier.get(name) for name in _COLUMN_OPTIONS}
    inherited = earlier if record and path and _same_format(path, record) else {}
    reading = {name: options.get(name) or inherited.get(name) for name in ("encoding", "sheet")}
    named = [name for name in columns.values() if isinstance(name, str)]
    table = read_table(source, expect=[*named, *expect, "distsem_class"], **reading)
    if not len(table):
        raise DistsemError(f"{table.name} has a header but no rows. Give a table with hits in it.")
    given: dict[str, Any] = {name: value for name, value in columns.items() if value}
    return TaggedTable(table, read_concordance(table, **given), columns | reading, path, record)


def _same_format(path: Path, record: Record) -> bool:
    """Whether a file has the encoding and sheet of the run's input. Converted text gets a BOM."""
    if path.suffix != Path(next(iter(record.inputs), "")).suffix or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(BOM_UTF8)) != BOM_UTF8


def find_input(record: Record, name: str, place: Path | None) -> Path | None:
    """One of a run's inputs, if it lies unchanged near `place` or in the working folder.

    Records hold only the names and hashes of inputs, so that they can be shared.
    """
    if name not in record.inputs:
        return None
    folders = [*(place.absolute().parents[:3] if place else ()), Path()]
    paths = (folder / Path(name).name for folder in folders)
    return next((path for path in paths if input_hashes(path) == {name: record.inputs[name]}), None)


def map_table(
    tagged: TaggedTable, rows: Concordance, space: SpaceSource | None, **options: Any
) -> tuple[PointMap | None, SpaceSource, str]:
    """The map of some of a table's rows and the space it came from, or else why there is none.

    Only a space that the user named is worth an error: the rest of the result stands without one.
    """
    source = _earlier_space(tagged) if space is None else space
    try:
        loaded = load_space(source)
        earlier = tagged.record.settings.get("lang") if tagged.record else None
        lang = options.pop("lang") or earlier
        options["by"] = options["by"] or choose_unit(rows, lang or loaded.lang or LANG)
        words = rows.node if options["by"] == "word" else []
        require_usable(loaded, words, context=context_sample(rows), lang=lang)
    except DistsemError as error:
        if space is not None:
            raise
        return None, source, f"There is no map. {error}"
    found = map_rows(rows, loaded, lang=(lang or loaded.lang or LANG).lower(), **options)
    if not len(found.points):
        return None, source, "There is no map: the space knows none of the words. Give --space."
    return found, source, ""


def _earlier_space(tagged: TaggedTable) -> SpaceSource:
    """The space that tagged the table, if it is at hand."""
    if tagged.record is not None:
        name = str(tagged.record.settings.get("space"))
        return find_input(tagged.record, name, tagged.path) or SPACE
    return SPACE
