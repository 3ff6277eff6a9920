"""CoNLL-U, the format of Universal Dependencies. Our values go in the MISC column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.marked import (
    ADDED,
    Marked,
    Segment,
    cell_matrix,
    identity,
    joined,
    one_line,
    touches_next,
)
from spacy_distsem.corpus.formats.opening import open_text
from spacy_distsem.corpus.formats.parts import (
    LONGEST_RECORD,
    CorpusFile,
    TokenLines,
    annotated,
    join_tokens,
    known_values,
    lines_of,
    new_document,
    stretches,
)

COLUMNS = 10
NO_SPACE = "SpaceAfter=No"

_PART_CHARACTERS = 4_000_000
_CUTS = (r"\n\r?\n(?=(?:#.*\n){0,50}?# ?newdoc\b)", r"\n\r?\n")
_NEW_DOCUMENT = re.compile(r"# ?newdoc(?:[ _]id)?\s*(?:=(.*))?")
_METADATA = re.compile(r"# ?(?:meta::|newdoc[ _])([^=]+)=(.*)")
_OTHER_ID = re.compile(r"(\d+)([-.])(\d+)")
_STARTS_WITH_DOCUMENT = re.compile(r"\ufeff?\s*(?:#.*\n)*?# ?newdoc\b")
_OURS = tuple(f"{name}=" for name in ADDED)
# As Universal Dependencies escapes the values in MISC.
_ESCAPES = str.maketrans({"\\": "\\\\", "|": "\\p"})


def read_conllu(file: CorpusFile, encoding: str | None = None) -> Iterator["ConlluPart"]:
    """A file in parts that end with a document if possible, or else with a sentence."""

    def too_long(line: int) -> str:
        return (
            f"{file.name}, line {line}: the sentence runs past {LONGEST_RECORD:,} characters. In "
            "CoNLL-U a blank line follows each sentence."
        )

    start = origin = file.origin()
    with open_text(file.path, encoding) as stream:
        size = file.part_size(_PART_CHARACTERS)
        for stretch in stretches(stream, size, _CUTS, LONGEST_RECORD, too_long):
            part = ConlluPart(stretch, origin, start)
            start = part.next_start()
            yield part


def _gap_after(misc: str) -> str:
    """Only the whole entry counts: `CorrectSpaceAfter=No` says what the author should have done."""
    return "" if NO_SPACE in misc and NO_SPACE in map(str.strip, misc.split("|")) else " "


@dataclass
class _Pending:
    """The document that is being read."""

    place: int | None
    metadata: dict[str, str]
    # Those of all words in one list, since a list for each keeps the garbage collector busy.
    cells: list[str] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    # The first word, the number of words and the row of each token that is several words.
    multiwords: list[tuple[int, int, list[str]]] = field(default_factory=list)


class ConlluPart(TokenLines):
    """Whole sentences. The tokens are the syntactic words; empty nodes are left out."""

    def parse(self) -> tuple[list[Document], list[int]]:
        pending = [current := _Pending(None, {})]
        token_lines = []
        known = current.cells
        for index, line in enumerate(lines_of(self.stretch.text)):
            cells = line.split("\t")
            if len(cells) == COLUMNS and cells[0].isdigit() and cells[1]:
                if cells[0] == "1":
                    current.sentence_starts.append(len(known) // COLUMNS)
                known += cells
                token_lines.append(index)
            elif not line.strip():
                current.sentence_starts.append(len(known) // COLUMNS)
            elif new := _NEW_DOCUMENT.fullmatch(line):
                if known or current.place is not None:
                    pending.append(current := _Pending(None, {}))
                    known = current.cells
                current.place = self.stretch.first_line + index
                current.metadata |= {"id": new[1].strip()} if new[1] else {}
            elif line.startswith("#"):
                if not known and (entry := _METADATA.fullmatch(line)):
                    current.metadata[entry[1].strip()] = entry[2].strip()
            elif len(cells) == COLUMNS and (other := _OTHER_ID.fullmatch(cells[0])):
                if other[2] == "-":
                    words = int(other[3][:9]) - int(other[1][:9]) + 1
                    current.multiwords.append((len(known) // COLUMNS, words, cells))
            else:
                raise DistsemError(
                    f"{self.origin.name}, line {self.stretch.first_line + index}: a CoNLL-U line "
                    f"has a number, a word and 8 more columns, separated by tabs, but this is "
                    f"{line[:60]!r}. Mend the line."
                )
        documents = [self._document(each, number == 0) for number, each in enumerate(pending)]
        return documents, token_lines

    def _document(self, pending: _Pending, is_first: bool) -> Document:
        if is_first and self.stretch.first_line == 1:
            start = new_document(self.origin, None, pending.metadata)
        elif pending.place is None:
            start = self.start
        else:
            start = new_document(self.origin, pending.place, pending.metadata)
        if not pending.cells:
            return start
        words, lemmas, pos, tags = (pending.cells[n::COLUMNS] for n in (1, 2, 3, 4))
        gaps = list(map(_gap_after, pending.cells[COLUMNS - 1 :: COLUMNS]))
        for first, count, row in pending.multiwords:
            last = min(first + count, len(words)) - 1
            if last >= first:
                # `didn't` is `did` and `n't`, but `du` cannot be spelled with `de` and `le`.
                gap = "" if "".join(words[first : last + 1]) == row[1] else " "
                gaps[first:last] = [gap] * (last - first)
                gaps[last] = _gap_after(row[-1])
        text, starts = join_tokens(words, gaps)
        return annotated(
            start,
            text,
            Coded.of(words),
            starts,
            sentence_starts=pending.sentence_starts,
            lemmas=known_values(lemmas),
            pos=known_values(pos),
            tags=known_values(tags),
        )


def conllu_segments(shard: Sequence[Marked], *, is_one_file: bool) -> Iterator[Segment]:
    """CoNLL-U lines stay as they are, apart from our entries. Other text is laid out anew."""
    entries = _entries(shard[0].added)
    lines = None
    for marked in shard:
        if isinstance(marked.part, ConlluPart):
            yield _amended(marked.part, entries.take(marked.tokens()), is_one_file)
            continue
        if lines is None:
            lines = _new_lines(marked.corpus, entries)
        for document, tokens in marked.each():
            if tokens.stop > tokens.start:
                yield Segment(document.name, joined(lines[tokens]), _opening(document))


def _entries(added: dict[str, Coded]) -> Coded:
    """Our part of each token's MISC."""
    return _with_bars([layer.map(partial(_entry, name)) for name, layer in added.items()])


def _entry(name: str, value: str) -> str:
    return value and f"{name}={one_line(value).translate(_ESCAPES)}"


def _with_bars(layers: Sequence[Coded]) -> Coded:
    """Join layers token by token, once for each combination that occurs."""
    result, *others = layers
    for other in others:
        width = len(other.values)
        pairs, ids = np.unique(result.ids.astype(np.int64) * width + other.ids, return_inverse=True)
        both = (
            (result.values[pair // width], other.values[pair % width]) for pair in pairs.tolist()
        )
        result = Coded(["|".join(filter(None, each)) for each in both], ids.astype(np.int32))
    return result


def _amended(part: ConlluPart, entries: Coded, is_one_file: bool) -> Segment:
    text = part.stretch.text
    lines = text.split("\n")
    was_annotated = any(name in text for name in _OURS)
    for index, ours in zip(part.parsed[1], entries.tolist(), strict=True):
        if ours or was_annotated:
            line = lines[index].rstrip("\r")
            columns, _, misc = line.rpartition("\t")
            theirs = [] if misc in ("_", "") else misc.split("|")
            kept = [entry for entry in theirs if not entry.startswith(_OURS)]
            if ours or kept != theirs:
                misc = "|".join([*kept, ours] if ours else kept) or "_"
                lines[index] = f"{columns}\t{misc}{lines[index][len(line) :]}"
    body = "\n".join(lines)
    if is_one_file:
        return Segment(part.origin.name, body)
    if not text.strip("\ufeff \r\n"):
        return Segment(part.origin.name, "")
    opening = "" if _STARTS_WITH_DOCUMENT.match(text) else _opening(part.origin)
    closing = "\n" * (2 - min(2, text[len(text.rstrip()) :].count("\n")))
    return Segment(part.origin.name, body.removeprefix("\ufeff"), opening, closing)


def _opening(document: Document) -> str:
    metadata = {one_line(key): one_line(value) for key, value in identity(document).items()}
    lines = [f"# newdoc id = {metadata.pop('id')}\n"]
    lines += [f"# meta::{key.replace('=', '_')} = {value}\n" for key, value in metadata.items()]
    return "".join(lines)


def _new_lines(corpus: Corpus, entries: Coded) -> NDArray[np.object_]:
    """Each token's cells. A sentence's comments go with its first, and the blank line last."""
    firsts, lasts = corpus.sentence_offsets[:-1], corpus.sentence_offsets[1:]
    places = np.arange(len(corpus)) - np.repeat(firsts, lasts - firsts)
    numbers = np.array([f"{n + 1}\t" for n in range(places.max(initial=0) + 1)], object)[places]
    documents = map(corpus.documents.__getitem__, corpus.document_of(firsts).tolist())
    numbers[firsts] = [
        f"# sent_id = {'_'.join(document.name.replace('/', ' ').split())}-{document.offset + start}"
        f"\n# text = {text}\n1\t"
        for document, start, text in zip(
            documents, corpus.starts[firsts].tolist(), corpus.quote(firsts, lasts), strict=True
        )
    ]
    blank = Coded.blank(len(corpus))
    layers = (corpus.tokens, corpus.lemmas, corpus.pos, corpus.tags)
    spacing = Coded(["", NO_SPACE], touches_next(corpus).astype(np.int32))
    cells = cell_matrix(
        [
            numbers,
            *(
                (layer or blank).map(lambda value: f"{one_line(value) or '_'}\t")
                for layer in layers
            ),
            _with_bars([spacing, entries]).map(lambda misc: f"_\t_\t_\t_\t{misc or '_'}\n"),
        ]
    )
    cells[lasts - 1, -1] += "\n"
    return cells
