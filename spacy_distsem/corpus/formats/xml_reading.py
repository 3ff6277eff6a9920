"""TEI and BNC-XML. No entity is ever expanded, and no other file is opened."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from xml.etree.ElementTree import TreeBuilder
from xml.parsers import expat

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.opening import open_text
from spacy_distsem.corpus.formats.parts import (
    LONGEST_RECORD,
    CorpusFile,
    Part,
    ReadPart,
    new_document,
)
from spacy_distsem.corpus.formats.xml_body import Body
from spacy_distsem.corpus.formats.xml_header import header_metadata
from spacy_distsem.corpus.formats.xml_runs import INSTRUCTION, tokens_in, wrap_runs

ROOTS = frozenset({"TEI", "TEI.2", "teiCorpus", "bncDoc", "text"})
DEEPEST_NESTING = 200

# A file up to this size goes to a worker whole. A longer one is parsed where it is read.
_WHOLE_CHARACTERS = 8_000_000
_BLOCK_CHARACTERS = 1_000_000

# White space before the declaration is an error to the parser, and no reason to stop.
_BEFORE_XML = re.compile(r"\ufeff?(?:\s+(?=<\?xml))?")
_DOCUMENTS = frozenset({"TEI", "TEI.2", "bncDoc"})
_TEXTS = frozenset({"text", "wtext", "stext"})


@dataclass(frozen=True)
class XmlPart(Part):
    """A whole file."""

    origin: Document
    text: str

    @property
    def size(self) -> int:
        return 6 * self.text.count("</w>") or len(self.text)

    def documents(self) -> list[Document]:
        return list(_Parser(self.origin).parse([self.text]))


def read_xml(file: CorpusFile, encoding: str | None = None) -> Iterator[Part]:
    """A `teiCorpus` gives a document for each of its texts, and any other file gives one."""
    with open_text(file.path, encoding) as stream:
        start = _BEFORE_XML.sub("", stream.read(_WHOLE_CHARACTERS), count=1)
        blocks = iter(partial(stream.read, _BLOCK_CHARACTERS), "")
        if more := next(blocks, ""):
            yield from map(ReadPart, _Parser(file.origin()).parse(chain([start, more], blocks)))
        else:
            yield XmlPart(file.origin(), start)


class _Parser:
    """Finds the documents, and hands each one's header and text to what reads them."""

    def __init__(self, origin: Document) -> None:
        self._origin = origin
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.ProcessingInstructionHandler = self._instruction
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        self._finished: list[Document] = []
        self._has_documents = False
        self._line = 1
        self._metadata: dict[str, str] = {}
        self._depth = 0
        self._target: TreeBuilder | Body | None = None
        self._target_depth = 0

    def parse(self, blocks: Iterable[str]) -> Iterator[Document]:
        fed = 0
        try:
            for block in wrap_runs(blocks):
                self._expat.Parse(block, False)
                fed += len(block.encode())
                if fed - self._expat.CurrentByteIndex > LONGEST_RECORD:
                    raise self._error(f"a tag runs past {LONGEST_RECORD:,} bytes. Close it.")
                yield from self._finished
                self._finished.clear()
            self._expat.Parse("", True)
        except expat.ExpatError as error:
            remedy = "Mend it in an XML editor."
            if "entity" in (cause := expat.ErrorString(error.code)):
                remedy = "Write the character itself in place of the name between & and ;."
            raise self._error(f"this is not well-formed XML ({cause}). {remedy}") from None
        if not self._has_documents:
            raise self._error("the file has no <text>. Take it out of the corpus.")
        yield from self._finished

    def _error(self, message: str) -> DistsemError:
        return DistsemError(f"{self._origin.name}, line {self._expat.CurrentLineNumber}: {message}")

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._error(
            f"the entity {name!r} is not expanded, since entities can pull in other files. Save "
            "the file with the characters themselves, and without its <!DOCTYPE>."
        )

    def _instruction(self, name: str, content: str) -> None:
        if name != INSTRUCTION or self._target is None or not (tokens := tokens_in(content)):
            return
        if isinstance(self._target, Body) and self._target.add_run(tokens):
            return
        for element, tag, lemma, word, space in tokens:
            self._start(element, {"c5": tag, "hw": lemma})
            self._target.data(word + space)
            self._end(element)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if ":" in name:
            name = name.rpartition(":")[2]
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise self._error(f"elements are nested over {DEEPEST_NESTING} deep. Flatten them.")
        if name == "include" and "href" in attributes and not isinstance(self._target, TreeBuilder):
            raise self._error("included files are not opened. Give those files as the corpus.")
        if self._target is None:
            self._start_outside(name, attributes)
        if self._target is not None:
            self._target.start(name, attributes)

    def _start_outside(self, name: str, attributes: dict[str, str]) -> None:
        if name in _DOCUMENTS or self._depth == 1:
            self._line = self._expat.CurrentLineNumber
            identifier = attributes.get("xml:id") or attributes.get("id")
            self._metadata = {"id": identifier} if identifier else {}
            if name == "text":
                self._metadata |= {key: attributes[key] for key in attributes if ":" not in key}
        if name == "teiHeader":
            self._target = TreeBuilder()
        elif name in _TEXTS:
            if name != "text":
                self._metadata["mode"] = "written" if name == "wtext" else "spoken"
                self._metadata["type"] = attributes.get("type", "")
            place = self._line if self._has_documents else None
            start = new_document(self._origin, place, self._metadata)
            self._target = Body(start, self._finished.append, is_bnc=name != "text")
            self._has_documents = True
        else:
            return
        self._target_depth = self._depth
        self._expat.CharacterDataHandler = self._target.data

    def _end(self, name: str) -> None:
        if self._target is not None:
            self._target.end(name.rpartition(":")[2] if ":" in name else name)
            if self._depth == self._target_depth:
                if (header := self._target.close()) is not None:
                    self._metadata |= header_metadata(header)
                self._target = self._expat.CharacterDataHandler = None
        self._depth -= 1
