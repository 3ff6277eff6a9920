"""spaCy's Docs and DocBins. `DocBin` reads, joins and writes the files.

We use its arrays directly: a `Doc` and a `Token` for each word would double the time.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import srsly
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, offsets_of, run_of
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.jsonl import plain_values
from spacy_distsem.corpus.formats.marked import ADDED, Marked, identity, python_values
from spacy_distsem.corpus.formats.opening import open_bytes, unreadable
from spacy_distsem.corpus.formats.parts import (
    PIECE_TOKENS,
    CorpusFile,
    Part,
    annotated,
    join_tokens,
    new_document,
)
from spacy_distsem.language.pos import find_tagset

if TYPE_CHECKING:
    from spacy.tokens import Doc, DocBin

# spaCy cannot read back a file whose tokens take more bytes.
LONGEST_ARRAY = 2**31 - 1
_WORDED = ("ORTH", "LEMMA", "POS", "TAG")
_READ = (*_WORDED, "SENT_START")
# A DocBin's lists that have an entry for each Doc.
_LISTS = ("tokens", "spaces", "cats", "flags", "span_groups", "user_data")


def doc_document(doc: "Doc", start: Document) -> Document:
    """A Doc as a document, with its own tokens, sentences, lemmas and tags."""
    spaces, *columns = doc.to_array(["SPACY", *_READ]).T
    named = dict(zip(_READ, columns, strict=True))
    return _document(start, doc.user_data, named, spaces > 0, doc.vocab.strings.__getitem__)


def _document(
    origin: Document,
    user_data: Mapping[Any, Any],
    columns: Mapping[str, NDArray[np.uint64]],
    spaces: NDArray[np.bool_],
    string: Callable[[int], str],
) -> Document:
    def coded(name: str) -> Coded:
        keys, ids = np.unique(columns[name], return_inverse=True)
        return Coded(list(map(string, keys.tolist())), ids.astype(np.int32))

    # A Doc extension is stored as ("._.", name, None, None).
    entries = {
        key[1] if isinstance(key, tuple) else key: value
        for key, value in user_data.items()
        if not isinstance(key, tuple) or key[2:] == (None, None)
    }
    start = replace(origin, metadata={**origin.metadata, **plain_values(entries)})
    words = coded("ORTH")
    text, starts = join_tokens(words.tolist(), Coded(["", " "], spaces.astype(np.int32)).tolist())
    kept = np.flatnonzero(words.apply(str.strip, bool))
    marks = columns["SENT_START"]
    return annotated(
        start,
        text,
        words.take(kept),
        starts[kept],
        # spaCy marks the first token of every Doc, so only a later mark shows real boundaries.
        sentence_starts=kept.searchsorted(np.flatnonzero(marks == 1)) if marks[1:].any() else None,
        lemmas=coded("LEMMA").take(kept),
        pos=coded("POS").take(kept).map(lambda pos: "X" if pos == "SPACE" else pos),
        tags=coded("TAG").take(kept),
    )


@dataclass(frozen=True, eq=False)
class DocBinPart(Part):
    """Some of a file's Docs.

    Attributes:
        first: The number of the first in the file, from 1.
        docbin: The Docs, with the strings that they use.
        strings: Those that we read, by hash.
    """

    origin: Document
    first: int
    docbin: "DocBin"
    strings: dict[int, str]

    @property
    def size(self) -> int:
        return 5 * sum(map(len, self.docbin.tokens))

    def documents(self) -> list[Document]:
        from spacy.attrs import IDS

        docbin, documents = self.docbin, []
        for number, (tokens, data) in enumerate(zip(docbin.tokens, self.user_data(), strict=True)):
            stored = dict(zip(docbin.attrs, tokens.T, strict=True))
            blank = np.zeros(len(tokens), np.uint64)
            columns = {name: stored.get(IDS[name], blank) for name in _READ}
            spaces = docbin.spaces[number].ravel()
            spaces = spaces | docbin.flags[number].get("has_unknown_spaces", False)
            place = self.first + number
            start = Document("", "", {"id": str(place)}, tagset=self.origin.tagset)
            read = _document(start, data, columns, spaces, self.strings.__getitem__)
            start = new_document(self.origin, place if place > 1 else None, read.metadata)
            documents.append(replace(start, text=read.text, annotation=read.annotation))
        return documents

    def user_data(self) -> Iterator[dict[Any, Any]]:
        """What each Doc's `user_data` holds."""
        unpack = partial(srsly.msgpack_loads, use_list=False)
        return (unpack(packed) if packed else {} for packed in self.docbin.user_data)


def read_docbin(file: CorpusFile, encoding: str | None = None) -> Iterator[DocBinPart]:
    """A file in parts of whole Docs. spaCy holds all of it in memory meanwhile."""
    from spacy.attrs import IDS
    from spacy.parts_of_speech import NAMES
    from spacy.strings import get_string_id
    from spacy.tokens import DocBin

    with open_bytes(file.path) as stream:
        try:
            whole = DocBin().from_bytes(stream.read())
        except (ValueError, KeyError, TypeError, AssertionError) as error:
            raise unreadable(file.path, "it is not a whole DocBin") from error
    strings = {get_string_id(string): string for string in whole.strings}
    strings |= {int(key): name for key, name in NAMES.items()} | {0: ""}
    worded = [whole.attrs.index(IDS[name]) for name in _WORDED if IDS[name] in whole.attrs]
    if file.tagset is None and len(whole) and IDS["TAG"] in whole.attrs:
        rows = np.concatenate([tokens[:1000] for tokens in whole.tokens[:1000]])[:1000]
        words, tags = (
            Coded.of(strings.get(key, "") for key in rows[:, whole.attrs.index(IDS[name])].tolist())
            for name in ("ORTH", "TAG")
        )
        file = replace(file, tagset=find_tagset(tags, words) if any(tags.values) else None)
    shares = offsets_of(list(map(len, whole.tokens)))[:-1] // file.part_size(PIECE_TOKENS)
    for first, last in pairwise([*np.unique(shares, return_index=True)[1].tolist(), len(whole)]):
        docbin = DocBin(store_user_data=True)
        docbin.attrs = whole.attrs
        for name in _LISTS:
            setattr(docbin, name, getattr(whole, name)[first:last])
        tokens = np.concatenate(docbin.tokens)
        keys = [0, *np.unique(tokens[:, worded]).tolist()]
        if not strings.keys() >= set(keys):
            raise unreadable(file.path, "some of its strings are missing")
        docbin.strings = set(filter(None, map(strings.get, np.unique(tokens).tolist())))
        # The labels of spans are not among the tokens' strings.
        if any(len(groups) > 1 for groups in docbin.span_groups):
            docbin.strings = whole.strings
        yield DocBinPart(file.origin(), first + 1, docbin, {key: strings[key] for key in keys})


def amended_docbin(shard: Sequence[Marked], parts: Sequence[DocBinPart]) -> "DocBin":
    """The Docs as they are, with our values in their `user_data`."""
    docbin = _merged(part.docbin for part in parts)
    theirs = (
        {key: value for key, value in data.items() if not _is_ours(key)}
        for part in parts
        for data in part.user_data()
    )
    docbin.user_data = _user_data(shard, theirs)
    return docbin


def _is_ours(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 4 and key[1] in ADDED


def _user_data(shard: Sequence[Marked], given: Iterable[dict[Any, Any]]) -> list[bytes | None]:
    """Each Doc's data, with our values under the keys that `token._` uses."""
    corpus = shard[0].corpus
    columns = []
    for name, layer in shard[0].added.items():
        filled = np.flatnonzero(layer.apply(bool, bool))
        values = python_values(name, layer, None)[filled]
        bounds = filled.searchsorted(corpus.document_offsets)
        columns.append((name, corpus.starts[filled].tolist(), values.tolist(), bounds.tolist()))
    pack = srsly.msgpack.Packer(use_bin_type=True).pack
    packed: list[bytes | None] = []
    for number, data in enumerate(given):
        for name, starts, values, bounds in columns:
            rows = slice(*bounds[number : number + 2])
            keys = zip(repeat("._."), repeat(name), starts[rows], repeat(None))
            data.update(zip(keys, values[rows], strict=True))
        packed.append(pack(data))
    return packed


def new_docbin(shard: Sequence[Marked], *, has_annotation: bool) -> "DocBin":
    """A Doc for each piece, whose text is the piece's own, white space included."""
    from spacy.attrs import IDS
    from spacy.strings import get_string_id
    from spacy.tokens import DocBin

    corpus = shard[0].corpus
    if not corpus.documents:
        return DocBin(store_user_data=True)
    spaces, blanks, places, owners = _white_space(corpus)

    def hashes(layer: Coded) -> NDArray[np.uint64]:
        return layer.apply(get_string_id, np.uint64)

    begins = np.full(len(corpus), -1, np.int64)
    begins[corpus.sentence_offsets[:-1]] = 1
    columns = {
        "ORTH": np.insert(hashes(corpus.tokens), places, hashes(blanks)),
        "SENT_START": np.insert(begins, places, -1),
    }
    own = {"POS": corpus.pos, "TAG": corpus.tags, "LEMMA": corpus.lemmas}
    for name, layer in own.items() if has_annotation else ():
        values = np.zeros(len(corpus), np.uint64) if layer is None else hashes(layer)
        columns[name] = np.insert(values, places, 0)
    lengths = np.diff(corpus.document_offsets) + np.bincount(
        owners, minlength=len(corpus.documents)
    )
    # White space at the start of a Doc belongs to its first sentence.
    firsts = offsets_of(lengths)[:-1]
    leading = firsts[owners[places == corpus.document_offsets[owners]]]
    columns["SENT_START"][leading[lengths[run_of(firsts, leading)] > 1] + 1] = -1
    columns["SENT_START"][leading] = 1

    described = ({**identity(each), "offset": each.offset} for each in corpus.documents)
    layers = (corpus.tokens, blanks, *own.values())
    docbin = DocBin(columns, store_user_data=True)
    by_id = {IDS[name]: column.astype(np.uint64) for name, column in columns.items()}
    docbin.tokens = list(np.split(np.stack([by_id[key] for key in docbin.attrs], 1), firsts[1:]))
    docbin.spaces = list(np.split(np.insert(spaces, places, False)[:, None], firsts[1:]))
    docbin.strings = {value for layer in layers if layer is not None for value in layer.values}
    docbin.cats, docbin.flags = [{}] * len(lengths), [{}] * len(lengths)
    docbin.span_groups = [b""] * len(lengths)
    docbin.user_data = _user_data(shard, described)
    return docbin


def _white_space(
    corpus: Corpus,
) -> tuple[NDArray[np.bool_], Coded, NDArray[np.int64], NDArray[np.int64]]:
    """Whether a space follows each token; and the tokens that spaCy makes of other white space.

    Of each such token, it also gives the corpus token before which it goes, and its document.
    """
    text = "".join(document.text for document in corpus.documents)
    text_starts = offsets_of([len(document.text) for document in corpus.documents])
    offsets = corpus.document_offsets
    starts = corpus.starts + np.repeat(text_starts[:-1], np.diff(offsets))
    ends = starts + corpus.tokens.apply(len, np.int64)
    # A document has a gap before each token, and one more at its end.
    gap_starts = np.insert(ends, offsets[:-1], text_starts[:-1])
    gap_ends = np.insert(starts, offsets[1:], text_starts[1:])
    gap_offsets = offsets + np.arange(len(offsets))
    characters = np.frombuffer(f"{text}.".encode("utf-32-le", "surrogatepass"), np.uint32)
    is_space = (gap_ends > gap_starts) & (characters[gap_starts] == ord(" "))
    is_space[gap_offsets[:-1]] = False
    gap_starts += is_space
    gaps = np.flatnonzero(gap_ends > gap_starts)
    blanks = Coded.of(
        map(text.__getitem__, map(slice, gap_starts[gaps].tolist(), gap_ends[gaps].tolist()))
    )
    owners = run_of(gap_offsets, gaps)
    return np.delete(is_space, gap_offsets[:-1]), blanks, gaps - owners, owners


def _merged(docbins: Iterable["DocBin"]) -> "DocBin":
    from spacy.tokens import DocBin

    whole = DocBin(store_user_data=True)
    size = 0
    for docbin in filter(len, docbins):
        if not len(whole):
            whole.attrs = docbin.attrs
        if whole.attrs != docbin.attrs:
            raise DistsemError(
                "The .spacy files store different token attributes, so they cannot become one. "
                "Annotate them one at a time."
            )
        if (size := size + sum(tokens.nbytes for tokens in docbin.tokens)) > LONGEST_ARRAY:
            raise DistsemError(
                f"spaCy cannot read over {LONGEST_ARRAY // (8 * len(whole.attrs)):,} tokens from "
                "one .spacy file. Give a folder as the output: a name without an extension."
            )
        whole.merge(docbin)
    return whole


def packed_docbin(docbin: "DocBin") -> dict[str, Any]:
    """A shard in values that msgpack can store. `to_bytes` would compress it for nothing."""
    return vars(docbin) | {"strings": sorted(docbin.strings)}


def write_docbin(shards: Iterable[dict[str, Any]], path: Path) -> None:
    """Join what `packed_docbin` gave into one file, in memory."""
    from spacy.tokens import DocBin

    def unpacked(shard: dict[str, Any]) -> DocBin:
        docbin = DocBin()
        vars(docbin).update(shard)
        return docbin

    _merged(map(unpacked, shards)).to_disk(path)
