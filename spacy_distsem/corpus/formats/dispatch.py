"""The reader for each kind of corpus file."""

from collections.abc import Callable, Iterator

from spacy_distsem.corpus.formats.conllu import read_conllu
from spacy_distsem.corpus.formats.docbin import read_docbin
from spacy_distsem.corpus.formats.jsonl import read_jsonl
from spacy_distsem.corpus.formats.parts import CorpusFile, Format, Part
from spacy_distsem.corpus.formats.plain import read_plain
from spacy_distsem.corpus.formats.tagged import read_tagged
from spacy_distsem.corpus.formats.vertical import read_vertical
from spacy_distsem.corpus.formats.xml_reading import read_xml

_READERS: dict[Format, Callable[[CorpusFile, str | None], Iterator[Part]]] = {
    "plain": read_plain,
    "tagged": read_tagged,
    "xml": read_xml,
    "conllu": read_conllu,
    "vertical": read_vertical,
    "jsonl": read_jsonl,
    "docbin": read_docbin,
}


def read_parts(file: CorpusFile, encoding: str | None = None) -> Iterator[Part]:
    """A file in parts of a bounded size, however long it is."""
    return _READERS[file.format](file, encoding)
