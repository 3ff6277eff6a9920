"""How a run reads its inputs, and what it remembers of them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, cast

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import LANG
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.outputs import Outputs, content_hash
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.sources import CorpusSource, is_corpus, open_corpus
from spacy_distsem.language.language import Language, language_for
from spacy_distsem.language.pos import universal_tags
from spacy_distsem.tables.concordance import Concordance, read_concordance
from spacy_distsem.tables.header import may_be_entry
from spacy_distsem.tables.reading import TableSource, read_table
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.loading import SpaceSource, is_built_in, load_space
from spacy_distsem.vectors.space import Space

if TYPE_CHECKING:
    from spacy_distsem.corpus.terms import Term
    from spacy_distsem.terms.lists import TermsSource

DataSource: TypeAlias = TableSource | CorpusSource
SpaceSources: TypeAlias = SpaceSource | Sequence[SpaceSource] | Mapping[str, SpaceSource]
_MOST_NAMED = 20
_option = partial(Option, panel="Reading the input")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The options that say how to read the input. A command takes those that apply to it."""

    lang: Annotated[
        str | None,
        _option(
            "The text's language code, such as de.", shown="that of the space or classes, or en"
        ),
    ] = None
    encoding: Annotated[
        str | None, _option("Needed only if the input is not in UTF-8, UTF-16 or Windows-1252.")
    ] = None
    metadata: Annotated[
        TableSource | None,
        _option("A table with a `file` column that describes the corpus's files."),
    ] = None
    sheet: Annotated[str | None, _option("The workbook's sheet to read.")] = None
    word: Annotated[
        str | None, _option("The word under study, in a table of sentences that do not mark it.")
    ] = None
    word_column: Annotated[str | None, _option("The column of words.")] = None
    left_column: Annotated[str | None, _option("The left context's column.")] = None
    right_column: Annotated[str | None, _option("The right context's column.")] = None
    node_words: Annotated[
        int,
        _option(
            "The node's length, where it shares a cell with the right context (AntConc 3).", least=1
        ),
    ] = 1

    @property
    def columns(self) -> list[str | None]:
        """The columns that the user named as holding the lines."""
        return [self.word_column, self.left_column, self.right_column]


TEXT = ("lang", "encoding")
TABLE = (*TEXT, "sheet", "word", "word_column", "left_column", "right_column", "node_words")
TABLE_OR_CORPUS = (*TABLE, "metadata")


@dataclass(frozen=True)
class Dataset:
    """A user's table, its hits, and its file if it has one."""

    table: Table
    rows: Concordance
    path: Path | None


@dataclass
class Run:
    """One run of a command. All that it opens is recorded, and safe from its outputs.

    Attributes:
        doubts: What may have been misread.
        own_lang: The language of the classes or space, which holds unless the user names one.
    """

    reading: Reading
    outputs: Outputs
    doubts: list[str] = field(default_factory=list)
    own_lang: str | None = None
    _data: list[list[Path]] = field(default_factory=list)
    _aids: list[list[Path]] = field(default_factory=list)
    _spared: list[Path] = field(default_factory=list)

    @property
    def lang(self) -> str:
        """The language in force."""
        return (self.reading.lang or self.own_lang or LANG).lower()

    @property
    def language(self) -> Language:
        """The object for `lang`."""
        return language_for(self.lang)

    def writes(self, path: str | Path, *, folder: bool = False, beside: Path | None = None) -> None:
        """Reserve an output; see `Outputs.claim`."""
        self.outputs.claim(path, folder=folder, beside=beside, inputs=self._spared)

    def reads(self, *sources: object, aid: bool = False) -> None:
        """Note inputs, which may be anything. An `aid`, such as a space, is listed after data."""
        for source in sources:
            paths = self.spare(source)
            groups = [paths] if len(paths) > _MOST_NAMED else [[path] for path in paths]
            (self._aids if aid else self._data).extend(groups)

    def spare(self, source: object) -> list[Path]:
        """Keep the outputs from replacing the paths in `source`, and give those."""
        paths = list(_paths(source))
        self.outputs.spare(paths)
        self._spared += paths
        return paths

    def space(self, source: SpaceSource) -> Space:
        """Load a space. The first one sets the language, unless the user has."""
        self.reads(None if is_built_in(source) else source, aid=True)
        space = load_space(source)
        self.own_lang = self.own_lang or space.lang
        self.doubts += space.meta.get("skipped", [])
        return space

    def terms(self, source: "TermsSource") -> "list[Term]":
        """Read a list of terms."""
        from spacy_distsem.corpus.terms import distinct_terms
        from spacy_distsem.terms.lists import read_terms

        self.reads(None if isinstance(source, list | tuple) else source, aid=True)
        return distinct_terms(read_terms(source, encoding=self.reading.encoding), self.lang)

    def corpus(self, source: CorpusSource, *, against: Space | None = None) -> CorpusReader:
        """Find a corpus. A file in another language than that of `against` will be refused."""
        reading = self.reading
        reader = open_corpus(
            source, metadata=reading.metadata, lang=self.lang, encoding=reading.encoding
        )
        self.spare(source)
        self.reads(reader.paths, reading.metadata)
        self.doubts += reader.doubts
        return reader if against is None else screened(reader, against)

    def table(self, source: TableSource, *, expect: Iterable[str | None] = ()) -> Table:
        """Read a table, whose header may be known by the columns to `expect`."""
        reading = self.reading
        self.reads(source)
        expect = [*reading.columns, *expect]
        return read_table(source, encoding=reading.encoding, sheet=reading.sheet, expect=expect)

    def dataset(self, source: TableSource, *, expect: Iterable[str | None] = ()) -> Dataset:
        """Read a table of words or concordance lines."""
        reading, table = self.reading, self.table(source, expect=expect)
        if not len(table):
            raise DistsemError(
                f"{table.name} has a header but no rows. Give a table with hits in it."
            )
        rows = read_concordance(
            table,
            word=reading.word,
            forms=self.language.forms(reading.word) if reading.word else (),
            word_column=reading.word_column,
            left_column=reading.left_column,
            right_column=reading.right_column,
            node_words=reading.node_words,
            lang=self.lang,
        )
        if rows.pos is not None:
            tags = universal_tags(Coded.of(rows.pos), Coded.of(rows.node))
            rows = replace(rows, pos=tags.tolist())
        path = Path(source) if isinstance(source, str | Path) else None
        self.doubts += rows.doubts
        if path and not (reading.word_column or reading.word) and may_be_entry(table):
            self.doubts.append(
                f"{table.columns[0]!r} in line {table.header_line} was taken for a heading. If it "
                "is one of your words, put a line that says `word` above it."
            )
        return Dataset(table, rows, path)

    def data(
        self, source: DataSource, *, against: Space | None = None, expect: Iterable[str | None] = ()
    ) -> Dataset | CorpusReader:
        """Read a table, or find a corpus. Naming the word or its column settles it for a table."""
        is_one = isinstance(source, str | Path | Document) or hasattr(source, "user_data")
        given: list[Any] = (
            [source]
            if is_one or hasattr(source, "columns")
            else list(cast("Iterable[Any]", source))
        )
        paths = [Path(item) for item in given if isinstance(item, str | Path)]
        strings = len(given) > 1 and all(isinstance(item, str) for item in given)
        if strings and not any(map(os.path.exists, given)):
            raise DistsemError(
                f"There is no file or folder {given[0][:80]!r}. A list holds paths. Give words as "
                'pd.DataFrame({"word": words}), and texts as Document(name, text).'
            )
        reading = self.reading
        if len(given) != 1:
            tables = (p for p in paths if p.suffix != ".txt" and not is_corpus(p))
            if table := next(tables, None):
                raise DistsemError(f"{table} is a table. Give one table at a time.")
        elif reading.word_column or reading.word or not is_corpus(given, encoding=reading.encoding):
            if reading.metadata is not None:
                raise DistsemError(
                    "--metadata describes a corpus's files. Add its columns to the table itself."
                )
            return self.dataset(given[0], expect=expect)
        return self.corpus(given, against=against)

    def settings(self) -> dict[str, object]:
        """The language, and the reading options that were given."""
        given = {each.name: (getattr(self.reading, each.name), each) for each in fields(Reading)}
        return {
            name: name_of(value) if name == "metadata" else value
            for name, (value, each) in given.items()
            if value is not each.default
        } | {"lang": self.lang}

    def hashes(self) -> tuple[dict[str, str], dict[str, Path]]:
        """The SHA-256 of each input and where it lies, by a name without the user's folders.

        Many files of one corpus get one hash together, and no place.
        """
        hashes: dict[str, str] = {}
        places = {}
        for group in self._data + self._aids:
            name, digest = group[0].absolute().name, content_hash(*group)
            name += f" and {len(group) - 1} more files" if group[1:] else ""
            name += "" if hashes.get(name, digest) == digest else f" ({digest[:6]})"
            hashes[name] = digest
            if not group[1:]:
                places[name] = group[0]
        return hashes, places


def screened(reader: CorpusReader, space: Space) -> CorpusReader:
    """The reader, refusing any file that is not in the language of a space."""
    from spacy_distsem.vectors.health import require_language

    def screen(name: str, text: str) -> None:
        try:
            require_language(space, [], [text], None)
        except DistsemError as error:
            raise DistsemError(f"{name}: {error} Or take it out of the corpus.") from None

    return reader.screened_by(screen)


def _paths(inputs: object) -> Iterator[Path]:
    if isinstance(inputs, list | tuple):
        for item in inputs:
            yield from _paths(item)
    elif isinstance(inputs, str | Path) and os.path.exists(inputs):  # noqa: PTH110 (never raises)
        yield Path(inputs)


def name_of(source: object) -> str | None:
    """How a record names an input: without the user's folders, since reports are shared."""
    if source is None:
        return None
    if isinstance(source, str | Path):
        return next((path.absolute().name for path in _paths(source or None)), str(source))
    return f"a {type(source).__name__} in memory"


def described(source: object, data: Dataset | CorpusReader | None = None) -> str:
    """What a reader calls an input: `hits.csv`, or `the corpus novels (12 files)`."""
    sources = source if isinstance(source, list | tuple) else [source]
    names = listed((name_of(each) for each in sources if isinstance(each, str | Path)), 3)
    if not isinstance(data, CorpusReader):
        return names or "the table"
    size = counted(len(data.items), "file" if data.paths else "text")
    return f"the corpus “{names}” ({size})" if names else f"a corpus of {size}"


def named_spaces(sources: SpaceSources) -> dict[str, SpaceSource]:
    """Give each space a short name of its own, unless the caller's mapping does."""
    if isinstance(sources, Mapping):
        named = dict(sources)
    else:
        given: list[Any] = list(sources) if isinstance(sources, list | tuple) else [sources]
        names = [str(name_of(source)) for source in given]
        named = {
            f"{name} ({number})" if names.count(name) > 1 else name: source
            for number, (name, source) in enumerate(zip(names, given, strict=True), 1)
        }
    if not named:
        raise DistsemError("Give at least one space, such as `en`.")
    return named
