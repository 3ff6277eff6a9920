"""The reader for each kind of corpus file."""

from collections.abc import Iterator

from spacy_distsem.text.document import Document
from spacy_distsem.text.formats.plain import read_plain
from spacy_distsem.text.sources import CorpusFile


def read_file(file: CorpusFile, encoding: str | None = None) -> Iterator[Document]:
    """A file's documents, in pieces if they are long."""
    return read_plain(file, encoding)
