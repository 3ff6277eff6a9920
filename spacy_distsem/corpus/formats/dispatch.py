"""The reader for each kind of corpus file, and the one tagset in which a corpus is read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.coca import read_coca
from spacy_distsem.corpus.formats.conllu import read_conllu
from spacy_distsem.corpus.formats.docbin import read_docbin
from spacy_distsem.corpus.formats.jsonl import read_jsonl
from spacy_distsem.corpus.formats.parts import CorpusFile, Format, Part
from spacy_distsem.corpus.formats.plain import read_plain, read_tagged
from spacy_distsem.corpus.formats.text_table import read_text_table
from spacy_distsem.corpus.formats.vertical import read_vertical
from spacy_distsem.corpus.formats.xml_reading import read_xml
from spacy_distsem.language.pos import Tagset, find_tagset

_READERS: dict[Format, Callable[[CorpusFile, str | None], Iterator[Part]]] = {
    "plain": read_plain,
    "tagged": read_tagged,
    "xml": read_xml,
    "conllu": read_conllu,
    "vertical": read_vertical,
    "jsonl": read_jsonl,
    "docbin": read_docbin,
    "coca": read_coca,
    "wlp": read_coca,
    "table": read_text_table,
}
UNTAGGED = ("plain", "coca", "table")
_SAMPLE_CHARACTERS = 5_000


def read_parts(file: CorpusFile, encoding: str | None = None) -> Iterator[Part]:
    """A file in parts of a bounded size, however long it is."""
    return _READERS[file.format](file, encoding)


def with_tagsets(files: Sequence[CorpusFile], encoding: str | None) -> list[CorpusFile]:
    """Decide the tagset once for all the files of a format, before they are cut into parts."""
    # A DocBin cannot be sampled without loading it, so one that is alone decides for itself.
    if [file.format for file in files] == ["docbin"]:
        return list(files)
    tagsets = {
        kind: sampled_tagset(
            document
            for file in files
            if file.format == kind
            for part in read_parts(replace(file, is_sampled=True), encoding)
            for document in part.documents()
        )
        for kind in dict.fromkeys(file.format for file in files)
        if kind not in UNTAGGED
    }
    return [replace(file, tagset=tagsets.get(file.format)) for file in files]


def sampled_tagset(documents: Iterable[Document]) -> Tagset | None:
    """The tagset of the first thousand words or so, if they have tags."""
    tags, words = [], []
    wanted = _SAMPLE_CHARACTERS
    for document in documents:
        if document.annotation and document.annotation.tags:
            tags.append(document.annotation.tags)
            words.append(document.annotation.tokens)
        if (wanted := wanted - len(document.text)) <= 0:
            break
    return find_tagset(Coded.concatenate(tags), Coded.concatenate(words)) if tags else None
