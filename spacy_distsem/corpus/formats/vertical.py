"""Vertical text, as the Corpus Workbench, CQPweb, Sketch Engine and TreeTagger use it.

Our values go in columns after the others.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.errors import DistsemError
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
from spacy_distsem.corpus.formats.vertical_layout import (
    COLUMN_NAMES,
    LEMPOS,
    MISSING,
    Layout,
    find_layout,
    has_single_words,
    is_markup,
)

_PART_CHARACTERS = 2_500_000
_SAMPLE_CHARACTERS = 500_000
_ELEMENT = re.compile(r"\s*<(/?)([^\s/>]*)")
_ATTRIBUTE = re.compile(r"""\s([^\s=]+) ?= ?(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_BLOCKS = frozenset({"p", "head", "u", "div", "sp", "item", "paragraph"})
_CLOSING = "</text>\n"


def read_vertical(file: CorpusFile, encoding: str | None = None) -> Iterator["VerticalPart"]:
    """A file in parts that end with a document if possible, or else with a sentence."""

    def too_long(line: int) -> str:
        return (
            f"{file.name}, line {line}: the line runs past {LONGEST_RECORD:,} characters. "
            "Vertical text has one token on each line."
        )

    start = origin = file.origin()
    with open_text(file.path, encoding) as stream:
        sample = stream.read(_SAMPLE_CHARACTERS)
        lines = lines_of(sample)
        if len(sample) == _SAMPLE_CHARACTERS and len(lines) > 1:
            del lines[-1]  # half a tag would make its column look like another tagset
        layout = find_layout(lines)
        if "\r" in lines[0].strip() or not (
            layout.names or has_single_words(lines, layout) or layout.width > 1
        ):
            raise DistsemError(
                f"{file.name} is not vertical text, which has one token on each line and tabs "
                "between its columns. Save it so, or end its name with .txt if it is running text."
            )
        stream.seek(0)
        cuts = (
            rf"\n(?=<{layout.document}[\s>])" if layout.document else r"\n(?!)",
            r"\n</(?:s|sentence)>\r?\n(?!<g ?/>)",
            r"\n[.!?]?(?:\t.*)?\r?\n(?!<g ?/>)",
            r"\n",
        )
        size = file.part_size(_PART_CHARACTERS)
        for stretch in stretches(stream, size, cuts, LONGEST_RECORD, too_long):
            part = VerticalPart(stretch, origin, start, layout)
            start = part.next_start()
            yield part


def _unescaped(value: str) -> str:
    """Only references to characters are replaced: a bare `&` is common, and stays."""
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), value) if "&" in value else value


@dataclass
class _Pending:
    """The document that is being read. The other lists count its token lines."""

    start: Document
    lines: list[str] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    block_starts: list[int] = field(default_factory=list)
    glued: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class VerticalPart(TokenLines):
    """Whole lines. A document's attributes are its metadata, and `<g/>` means no space."""

    layout: Layout

    def parse(self) -> tuple[list[Document], list[int]]:
        pending = [current := _Pending(self.start)]
        token_lines = []
        for index, line in enumerate(
            lines_of(self.stretch.text.removesuffix("\n").removesuffix("\r"))
        ):
            if not line or line.isspace():
                current.block_starts.append(len(current.lines))
            elif line[0] not in "< \t" or not is_markup(line):
                current.lines.append(line)
                token_lines.append(index)
            elif element := _ELEMENT.match(line):
                closes, name = element.groups()
                if name in ("s", "sentence"):
                    current.sentence_starts.append(len(current.lines))
                elif name == "g":
                    current.glued.append(len(current.lines))
                elif name in _BLOCKS:
                    current.block_starts.append(len(current.lines))
                elif name == self.layout.document and not closes:
                    is_first = current.start is self.start and not current.lines
                    pending[len(pending) - is_first :] = [
                        current := self._begin(line, index, is_first)
                    ]
        self._require_width(pending, token_lines)
        # What stands before the first document, such as <corpus>, is no document itself.
        is_preamble = self.layout.document and pending[0].start is self.origin and not token_lines
        return [] if is_preamble else list(map(self._document, pending)), token_lines

    def _begin(self, line: str, index: int, is_first: bool) -> _Pending:
        metadata = {key: _unescaped("".join(value)) for key, *value in _ATTRIBUTE.findall(line)}
        starts_file = is_first and self.stretch.first_line == 1
        place = None if starts_file else self.stretch.first_line + index
        return _Pending(new_document(self.origin, place, metadata))

    def _require_width(self, pending: list[_Pending], token_lines: list[int]) -> None:
        """Fill up short lines, as the Corpus Workbench does, and refuse long ones."""
        tabs = self.layout.width - 1
        done = 0
        for each in pending:
            if set(map(str.count, each.lines, repeat("\t"))) - {tabs}:
                for number, line in enumerate(each.lines):
                    if line.count("\t") > tabs:
                        raise DistsemError(
                            f"{self.origin.name}, line "
                            f"{self.stretch.first_line + token_lines[done + number]}: the line has "
                            f"more columns than the {tabs + 1} at the start of the file. Remove "
                            "the stray tab, or put texts with other columns in their own file."
                        )
                    each.lines[number] += "\t" * (tabs - line.count("\t"))
            done += len(each.lines)

    def _document(self, pending: _Pending) -> Document:
        if not pending.lines:
            return pending.start
        layout = self.layout
        cells = "\t".join(pending.lines).split("\t")
        words = Coded.of(cells[layout.word :: layout.width])
        words = words.map(lambda word: _unescaped(word.strip()).strip() or "_")

        def layer(column: int | None) -> Coded | None:
            if column is None:
                return None
            values = known_values(cells[column :: layout.width], MISSING)
            return values.map(lambda value: _unescaped(value.strip()))

        lemmas, pos, tags = layer(layout.lemma), layer(layout.pos), layer(layout.tag)
        if lemmas is not None and layout.is_lempos:
            lemmas = lemmas.map(lambda lemma: lemma[:-2] if LEMPOS.fullmatch(lemma) else lemma)
        gaps = [" "] * (len(words) + 1)
        for first in pending.glued:
            gaps[first] = ""
        for first in () if pending.sentence_starts else pending.block_starts:
            gaps[first] = "\n\n"
        text, starts = join_tokens(words.tolist(), gaps[1:])
        return annotated(
            pending.start,
            text,
            words,
            starts,
            sentence_starts=pending.sentence_starts or None,
            lemmas=lemmas,
            pos=pos,
            tags=tags,
        )


def _cell(value: str) -> str:
    return html.escape(one_line(value), quote=False) or "_"


def _opening(document: Document) -> str:
    attributes = {
        re.sub(r"^(?=\d|$)|\W", "_", key): html.escape(one_line(value)).replace("&#x27;", "'")
        for key, value in identity(document).items()
    }
    listed = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return f"<text {listed}>\n"


def _own_layers(marked: Marked, has_annotation: bool) -> dict[str, Coded]:
    corpus = marked.corpus
    layers = (
        {"lemma": corpus.lemmas, "pos": corpus.pos, "tag": corpus.tags} if has_annotation else {}
    )
    blank = Coded.blank(len(corpus))
    return {"word": corpus.tokens, **{name: layer or blank for name, layer in layers.items()}}


def new_header(marked: Marked, *, has_annotation: bool) -> str:
    """The comment that names the columns."""
    names = " ".join([*_own_layers(marked, has_annotation), *marked.added])
    return f"<!-- #vrt positional-attributes: {names} -->\n"


def new_segments(shard: Sequence[Marked], *, has_annotation: bool) -> Iterator[Segment]:
    """`<text>` and `<s>` elements, with `<g/>` between tokens that have no space between them."""
    corpus = shard[0].corpus
    words, *others = (_own_layers(shard[0], has_annotation) | shard[0].added).values()
    begins = np.zeros(len(corpus) + 1, np.int32)
    begins[corpus.sentence_offsets] = 1
    ends = ["\n", "\n</s>\n", "\n<g/>\n", "\n</s>\n<g/>\n"]
    cells = cell_matrix(
        [
            Coded(["", "<s>\n"], begins[:-1]),
            words.map(_cell),
            *(layer.map(lambda value: f"\t{_cell(value)}") for layer in others),
            Coded(ends, begins[1:] + 2 * touches_next(corpus).astype(np.int32)),
        ]
    )
    for marked in shard:
        for document, tokens in marked.each():
            if tokens.stop > tokens.start:
                yield Segment(document.name, joined(cells[tokens]), _opening(document), _CLOSING)


def kept_columns(layout: Layout) -> list[int]:
    """The columns that stay: all but those that an earlier run added."""
    ours = {place for place, name in enumerate(layout.names) if name in ADDED}
    return [place for place in range(layout.width) if place not in ours]


def amended_segment(marked: Marked, part: VerticalPart, *, is_one_file: bool) -> Segment:
    """The lines as they are, with our columns at their ends."""
    layout = part.layout
    kept = kept_columns(layout)
    text = part.stretch.text
    lines = text.split("\n")
    added = [layer.take(marked.tokens()).map(_cell).tolist() for layer in marked.added.values()]
    for index, *ours in zip(part.parsed[1], *added, strict=True):
        line = lines[index].rstrip("\r")
        cells = line.split("\t")
        cells += [""] * (layout.width - len(cells))
        if len(kept) < layout.width:
            cells = [cells[place] for place in kept]
        lines[index] = "\t".join(cells + ours) + lines[index][len(line) :]
    body = "\n".join(lines)
    if layout.names:

        def renamed(found: re.Match[str]) -> str:
            names = [name for name in found[2].split() if name not in ADDED]
            names += [f"column{place + 1}" for place in range(len(names), len(kept))]
            return f"{found[1]}{' '.join([*names, *marked.added])}{found[3]}"

        body = COLUMN_NAMES.sub(renamed, body)
    if is_one_file:
        return Segment(part.origin.name, body)
    body = body.removeprefix("\ufeff")
    closing = "" if body.endswith("\n") or not body else "\n"
    if layout.document:
        return Segment(part.origin.name, body, "", closing)
    return Segment(part.origin.name, body, _opening(part.origin), closing + _CLOSING)
