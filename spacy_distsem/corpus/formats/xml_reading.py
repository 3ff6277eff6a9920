"""TEI and BNC-XML: their documents and headers. No entity is expanded, and no other file opened."""

import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from lxml import etree

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.opening import open_text
from spacy_distsem.corpus.formats.parts import CorpusFile, Part, ReadPart, new_document
from spacy_distsem.corpus.formats.xml_body import READ_WHOLE, Body, Element, name_of

ROOTS = frozenset({"TEI", "TEI.2", "teiCorpus", "bncDoc", "text"})

# A file up to this size goes to a worker whole. A longer one is parsed where it is read.
_WHOLE_CHARACTERS = 8_000_000
# Larger blocks have so many elements that they set off the garbage collector.
_BLOCK_CHARACTERS = 12_000
_DOCUMENTS = frozenset({"TEI", "TEI.2", "bncDoc"})
_TEXTS = frozenset({"text", "wtext", "stext"})
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_YEAR = re.compile(r"(?<!\d)(?!0000)\d{4}(?!\d)")
_YEAR_VALUE = re.compile(rf"(?:^-)?{_YEAR.pattern}")
# The date in `publicationStmt` is that of the electronic edition, so it is never the text's year.
_DATES = (
    ".//creation",
    ".//sourceDesc//bibl[@type='firstEdition']//date",
    ".//settingDesc//date",
    ".//origDate",
    ".//origin",
    ".//correspAction[@type='sent']/date",
    ".//sourceDesc//date",
    ".//sourceDesc//recording",
)
_FIELDS = {
    "title": (".//titleStmt/title[@type='main']", ".//titleStmt/title"),
    "author": (".//titleStmt/author", ".//sourceDesc//author"),
    "genre": (".//classCode[@scheme='DLEE']", ".//classCode"),
}


@dataclass(frozen=True)
class XmlPart(Part):
    """A whole file."""

    origin: Document
    text: str

    @property
    def size(self) -> int:
        return 6 * self.text.count("</w>") or len(self.text)

    def documents(self) -> list[Document]:
        return list(_Reader(self.origin).read(io.StringIO(self.text)))


def read_xml(file: CorpusFile, encoding: str | None = None) -> Iterator[Part]:
    """A `teiCorpus` gives a document for each of its texts, and any other file gives one."""
    with open_text(file.path, encoding) as stream:
        text = "" if file.is_sampled else stream.read(_WHOLE_CHARACTERS)
        if 0 < len(text) < _WHOLE_CHARACTERS:
            yield XmlPart(file.origin(), text)
            return
        del text
        stream.seek(0)
        yield from map(ReadPart, _Reader(file.origin()).read(stream, is_sampled=file.is_sampled))


def root_name(start: str) -> str | None:
    """The name of the first element, if a file begins as XML does."""
    parser = _parser("start")
    with suppress(etree.XMLSyntaxError):
        for first in range(0, len(start) if start.startswith("<") else 0, 256):
            parser.feed(start[first : first + 256].encode())
            for _, element in parser.read_events():
                return name_of(element)
    return None


class _NoFiles(etree.Resolver):  # type: ignore[misc]
    """Without `collect_ids`, libxml2 would open a DTD that the file names."""

    def resolve(self, url: str, identifier: str, context: object) -> object:
        return self.resolve_string("", context)


def _parser(event: str) -> Any:
    """The parser behind `iterparse`, which itself would keep every `xml:id` in memory for good.

    Without `recover`, a harmless slip such as an undeclared prefix would stop it. The faults that
    matter are taken from its log.
    """
    parser = etree.XMLPullParser(
        (event,),
        encoding="utf-8",
        collect_ids=False,
        recover=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    parser.resolvers.add(_NoFiles())
    return parser


def _blocks(stream: IO[str]) -> Iterator[str]:
    """A file's text in blocks, of which the last is empty."""
    first = stream.read(_BLOCK_CHARACTERS)
    # White space before the declaration is an error to the parser, and no reason to stop.
    yield bare if (bare := first.lstrip("\ufeff \t\r\n")).startswith("<?xml") else first
    yield from iter(lambda: stream.read(_BLOCK_CHARACTERS), "")
    yield ""


class _Reader:
    """Follows the parser through its tree, and deletes what has been read."""

    def __init__(self, origin: Document) -> None:
        self._origin = origin
        self._pieces: list[Document] = []
        self._has_documents = False
        self._line = 1
        self._metadata: dict[str, str] = {}
        # The elements that are partly read, each with the text that it belongs to, if any.
        self._opened: dict[Element, Body | None] = {}

    def read(self, stream: IO[str], *, is_sampled: bool = False) -> Iterator[Document]:
        parser = _parser("end")
        for block in _blocks(stream):
            if not (ended := self._parse_on(parser, block)):
                continue
            root, *path = reversed([*ended, *ended[0].iterancestors()])
            whole = next((n for n, each in enumerate(path) if name_of(each) in READ_WHOLE), None)
            self._read(root, path if whole is None else path[: whole + 1])
            for body in filter(None, set(self._opened.values()) if is_sampled else ()):
                body.end_piece_at(0)
            yield from self._pieces
            self._pieces.clear()
        if self._opened:
            line = max(each.sourceline for each in self._opened)
            raise self._error(line, "this element is not well-formed XML. Mend it in an editor.")
        if not self._has_documents:
            raise self._error(1, "the file has no <text>. Take it out of the corpus.")

    def _parse_on(self, parser: Any, block: str) -> list[Element]:
        """Parse a block, and give the last element that ends in it, if there is one."""
        with suppress(etree.XMLSyntaxError):
            parser.feed(block.encode()) if block else parser.close()
        ended = [each for _, each in deque(parser.read_events(), maxlen=1)]
        for tree in (each.getroottree() for each in ended):
            if (dtd := tree.docinfo.internalDTD) is not None and (declared := dtd.entities()):
                raise self._error(
                    1,
                    f"the entity {declared[0].name!r} is not expanded, since entities can pull in "
                    "other files. Save the file with the characters themselves, and without its "
                    "<!DOCTYPE>.",
                )
            for include in tree.iter("{*}include", "xi:include"):
                if include.get("href") and "teiHeader" not in map(name_of, include.iterancestors()):
                    raise self._error(
                        include.sourceline,
                        "included files are not opened. Give those files as the corpus.",
                    )
        for fault in parser.feed_error_log:
            if "ENTITY" in fault.type_name:
                remedy = "Write the character itself in place of the name between & and ;."
            elif fault.level == etree.ErrorLevels.FATAL or fault.type_name == "ERR_RESOURCE_LIMIT":
                remedy = "Mend it in an XML editor."
            else:
                continue
            cause = fault.message.partition(", use XML")[0].partition(", try XML")[0].strip()
            raise self._error(fault.line, f"this is not well-formed XML ({cause}). {remedy}")
        return ended

    def _error(self, line: int, message: str) -> DistsemError:
        return DistsemError(f"{self._origin.name}, line {line}: {message}")

    def _read(self, element: Element, path: Sequence[Element] = ()) -> None:
        """Read an element up to the last of `path`, which leads down from it, or else whole."""
        outer = self._opened.get(element.getparent())
        if outer is None and name_of(element) == "teiHeader":
            self._metadata |= _header_metadata(element)
            return
        if element not in self._opened:
            body = self._opened[element] = outer or self._open_outside(element)
            if body:
                body.open(element)
        count = element.index(path[0]) if path else len(element)
        if body := self._opened[element]:
            is_begun = count > 0 and element[0] in self._opened
            if is_begun:
                self._read(element[0])
                body.add_text(element[0].tail)
            body.read(islice(element, is_begun, count))
        else:
            for child in islice(element, count):
                self._read(child)
        del element[:count]
        if len(path) > 1:
            self._read(path[0], path[1:])
        elif not path and (body := self._opened.pop(element)):
            body.close(element)
            if outer is None:
                body.finish()

    def _open_outside(self, element: Element) -> Body | None:
        """Take note of an element outside all texts. It may begin one."""
        name = name_of(element)
        if name in _DOCUMENTS or element.getparent() is None:
            self._line = element.sourceline
            identifier = element.get(_XML_ID) or element.get("id")
            self._metadata = {"id": identifier} if identifier else {}
            if name == "text":
                self._metadata |= {key: value for key, value in element.items() if "}" not in key}
        if name not in _TEXTS:
            return None
        if name != "text":
            self._metadata["mode"] = "written" if name == "wtext" else "spoken"
            self._metadata["type"] = element.get("type", "")
        place = self._line if self._has_documents else None
        self._has_documents = True
        start = new_document(self._origin, place, self._metadata)
        return Body(start, self._pieces, is_bnc=name != "text")


def _text(element: Element) -> str:
    # The parts of a name, such as <forename> and <surname>, often touch.
    return " ".join(" ".join(element.itertext()).split()).replace(" ,", ",")


def _year(element: Element) -> int | None:
    """The year of a date. Of a range it is the first, unless the wording names one within it."""

    def years(*names: str) -> list[int]:
        values = (
            each.get(name + calendar, "")
            for name in names
            for each in element.iter()
            for calendar in ("", "-iso", "-custom")
        )
        return [int(year) for value in values for year in _YEAR_VALUE.findall(value)]

    bounds = years("from", "notBefore", "to", "notAfter")
    worded = list(map(int, _YEAR.findall(_text(element))))
    within = [year for year in worded if bounds and min(bounds) <= year <= max(bounds)]
    return next(iter(years("when", "date", "value") + within + bounds + worded), None)


def _header_metadata(header: Element) -> dict[str, str]:
    """`title`, `author`, `genre` and `year`, where the header has them."""
    for element in header.iter():
        element.tag = name_of(element)
    metadata = {}
    for name, paths in _FIELDS.items():
        if values := next(filter(None, (_texts(header, path) for path in paths)), None):
            metadata[name] = "; ".join(values) if name == "author" else values[0]
    for path in _DATES:
        years = list(filter(None, map(_year, header.iterfind(path))))
        if years:
            return metadata | {"year": str(min(years))}
    return metadata


def _texts(header: Element, path: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_text, header.iterfind(path)))))
