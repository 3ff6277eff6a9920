"""Writing an annotated corpus: workers render the shards, and one process joins them."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats import docbin, vertical
from spacy_distsem.corpus.formats.conllu import conllu_segments
from spacy_distsem.corpus.formats.detection import SUFFIXES
from spacy_distsem.corpus.formats.dispatch import UNTAGGED
from spacy_distsem.corpus.formats.docbin import DocBinPart
from spacy_distsem.corpus.formats.jsonl import jsonl_segments
from spacy_distsem.corpus.formats.marked import Marked, Segment
from spacy_distsem.corpus.formats.opening import format_suffix, open_text
from spacy_distsem.corpus.formats.parts import CorpusFile, Format, Part
from spacy_distsem.corpus.formats.vertical import VerticalPart

# A shard as it will be written, in values that msgpack can store.
Rendered: TypeAlias = dict[str, Any]

# All three formats allow streams that were compressed apart to stand end to end.
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=3, mtime=0),
    ".bz2": bz2.compress,
    ".xz": partial(lzma.compress, preset=1),
}


def writes_folder(output: str | Path) -> bool:
    """Whether an annotated corpus of this name is a folder, with a DocBin for each shard."""
    return not Path(output).suffix


@dataclass(frozen=True)
class CorpusWriter:
    """How one corpus is written to one file, or to a folder of DocBins.

    Attributes:
        is_same_format: Whether all the input is in the output's format.
        is_one_file: Whether, besides, it is a single file, whose encoding then stays.
        has_annotation: Whether any of the input may have lemmas and parts of speech.
    """

    format: Format
    compression: str
    encoding: str
    is_same_format: bool
    is_one_file: bool
    has_annotation: bool
    is_folder: bool

    @classmethod
    def plan(
        cls, output: Path, items: Sequence[CorpusFile | Document], encoding: str | None
    ) -> "CorpusWriter":
        """Choose the format by the output's extension."""
        is_folder = writes_folder(output)
        written = "docbin" if is_folder else SUFFIXES.get(format_suffix(output))
        compression = output.suffix.lower() if output.suffix.lower() in _COMPRESSORS else ""
        if written is None or (written == "docbin" and compression):
            raise DistsemError(
                f"An annotated corpus cannot be written as {output.name}. End the name with .vrt, "
                ".conllu, .jsonl (each perhaps with .gz) or .spacy, or leave out the extension "
                "for a folder of .spacy files. For a spreadsheet, make a table with "
                "`distsem extract` and annotate that."
            )
        files = [item for item in items if isinstance(item, CorpusFile)]
        is_same = {file.format for file in files} == {written}
        is_one_file = is_same and len(files) == 1
        kept_encoding = "utf-8"
        if is_one_file and written == "vertical":
            with open_text(files[0].path, encoding) as stream:
                # A codec that adds a byte order mark would add one to every shard.
                kept_encoding = "utf-8" if "".encode(stream.encoding) else stream.encoding
        has_annotation = any(
            item.format not in UNTAGGED if isinstance(item, CorpusFile) else item.annotation
            for item in items
        )
        return cls(
            written, compression, kept_encoding, is_same, is_one_file, has_annotation, is_folder
        )

    def render(
        self, parts: Sequence[tuple[Part, list[Document]]], corpus: Corpus, added: dict[str, Coded]
    ) -> Rendered:
        """A shard's output. `corpus` holds the parts' documents, and `added` is as in `Marked`."""
        shard = []
        first = 0
        for part, documents in parts:
            shard.append(Marked(part, documents, corpus, first, added))
            first += len(documents)
        if self.format == "docbin":
            if self.is_same_format:
                stored = [part for part, _ in parts if isinstance(part, DocBinPart)]
                docs = docbin.amended_docbin(shard, stored)
            else:
                docs = docbin.new_docbin(shard, has_annotation=self.has_annotation)
            if self.is_folder:
                return {"file": docs.to_bytes() if len(docs) else b""}
            return docbin.packed_docbin(docs)
        header = ""
        widths = {}
        segments: Iterable[Segment]
        if self.format == "conllu":
            segments = conllu_segments(shard, is_one_file=self.is_one_file)
        elif self.format == "jsonl":
            segments = jsonl_segments(shard, is_one_file=self.is_one_file)
        elif self.is_same_format:
            segments = []
            for marked in shard:
                if isinstance(part := marked.part, VerticalPart):
                    segments.append(
                        vertical.amended_segment(marked, part, is_one_file=self.is_one_file)
                    )
                    if part.parsed[1]:
                        widths[part.origin.name] = len(vertical.kept_columns(part.layout))
        else:
            header = vertical.new_header(shard[0], has_annotation=self.has_annotation)
            segments = vertical.new_segments(shard, has_annotation=self.has_annotation)
        return {"header": self._bytes(header), "widths": widths, **self._joined(list(segments))}

    def _joined(self, segments: list[Segment]) -> Rendered:
        """One body. Only the next and the last shard can tell whether its edges are needed."""
        if not segments:
            return {}
        texts = [segments[0].body]
        for before, segment in pairwise(segments):
            if segment.name != before.name:
                texts += [before.closing, segment.opening]
            texts.append(segment.body)
        return {
            "first": segments[0].name,
            "opening": self._bytes(segments[0].opening),
            "body": self._bytes("".join(texts)),
            "closing": self._bytes(segments[-1].closing),
            "last": segments[-1].name,
        }

    def _bytes(self, text: str) -> bytes:
        # Each format reads its own kind of escape as the character again.
        errors = "xmlcharrefreplace" if self.format == "vertical" else "backslashreplace"
        data = text.encode(self.encoding, errors)
        return _COMPRESSORS[self.compression](data) if self.compression and data else data

    def write(self, shards: Iterable[Rendered], path: Path) -> None:
        """Join what `render` gave. A folder must be there already."""
        if self.is_folder:
            for number, data in enumerate(filter(None, (shard["file"] for shard in shards)), 1):
                (path / f"{number:06}.spacy").write_bytes(data)
            return
        if self.format == "docbin":
            docbin.write_docbin(shards, path)
            return
        name, closing = None, b""
        widths: dict[int, str] = {}
        with path.open("wb") as file:
            for number, shard in enumerate(shards):
                widths = {width: source for source, width in shard["widths"].items()} | widths
                if len(widths) > 1:
                    listed = " and ".join(f"{source} has {n}" for n, source in widths.items())
                    raise DistsemError(
                        f"The files differ in their number of columns: {listed}. Annotate them one "
                        "at a time, or write .conllu."
                    )
                if number == 0:
                    file.write(shard["header"])
                if "body" in shard:
                    if shard["first"] != name:
                        file.writelines((closing, shard["opening"]))
                    file.write(shard["body"])
                    name, closing = shard["last"], shard["closing"]
            file.write(closing)
