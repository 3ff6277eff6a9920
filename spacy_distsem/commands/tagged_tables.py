"""Opening a table that an earlier command wrote or read, as that command did."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spacy_distsem.commands.run import Reading, Run
from spacy_distsem.core.defaults import LANG, SPACE
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import record_path
from spacy_distsem.core.results import Record, load_record
from spacy_distsem.corpus.uses import context_sample
from spacy_distsem.reporting.lineage import find_input
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import SpaceSource, load_space
from spacy_distsem.vectors.projection import PointMap, choose_unit, map_rows
from spacy_distsem.word_senses.reader import SenseReader

_COLUMN_OPTIONS = ("word", "word_column", "left_column", "right_column", "node_words")


@dataclass(frozen=True, eq=False)
class TaggedTable:
    """A table, its hits, the options it was read with, and the record of the run that used it."""

    table: Table
    rows: Concordance
    reading: Reading
    path: Path | None
    record: Record | None


def open_tagged(
    run: Run,
    source: TableSource,
    *,
    record: Record | None = None,
    expect: Sequence[str | None] = (),
) -> TaggedTable:
    """Read a table. Options that were not given come from `record`, or the one beside the file."""
    path = Path(source) if isinstance(source, str | Path) else None
    if record is None and path is not None and record_path(path).is_file():
        record = load_record(record_path(path))
    earlier = {} if record is None else record.settings
    names = ["lang", *_COLUMN_OPTIONS]
    names += ["encoding", "sheet"] if record and path and _same_format(path, record) else []
    default = Reading()
    unset = [name for name in names if getattr(run.reading, name) == getattr(default, name)]
    reading = replace(run.reading, **{name: earlier[name] for name in unset if earlier.get(name)})
    dataset = replace(run, reading=reading).dataset(source, expect=[*expect, "distsem_class"])
    return TaggedTable(dataset.table, dataset.rows, reading, path, record)


def _same_format(path: Path, record: Record) -> bool:
    """Whether a file has the encoding and sheet of the run's input. Converted text gets a BOM."""
    if path.suffix != Path(next(iter(record.inputs), "")).suffix or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(BOM_UTF8)) != BOM_UTF8


def map_table(
    tagged: TaggedTable,
    rows: Concordance,
    space: SpaceSource | None,
    class_column: str | None,
    **options: Any,
) -> tuple[PointMap | None, SpaceSource, str]:
    """The map of some of a table's rows and the space it came from, or else why there is none.

    Only a space that the user named is worth an error: the rest of the result stands without one.
    """
    source = _earlier_space(tagged) if space is None else space
    try:
        loaded = load_space(source)
        lang = tagged.reading.lang
        options["by"] = options["by"] or choose_unit(rows, lang or loaded.lang or LANG)
        words = rows.node if options["by"] == "word" else []
        require_usable(loaded, words, context=context_sample(rows), lang=lang)
    except DistsemError as error:
        if space is not None:
            raise
        return None, source, f"There is no map. {error}"
    lang = (lang or loaded.lang or LANG).lower()
    if class_column == "distsem_sense":
        encoder = tagged.record.settings.get("encoder") if tagged.record else None
        options["read"] = SenseReader.of(loaded, encoder, lang).read
    found = map_rows(rows, loaded, lang=lang, **options)
    if not len(found.points):
        return None, source, "There is no map: the space knows none of the words. Give --space."
    return found, source, ""


def _earlier_space(tagged: TaggedTable) -> SpaceSource:
    """The space that tagged the table, if it is at hand."""
    if tagged.record is not None:
        name = str(tagged.record.settings.get("space"))
        place = tagged.path and record_path(tagged.path)
        return find_input(tagged.record, name, place) or SPACE
    return SPACE
