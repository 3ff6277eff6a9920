"""What the elements of a TEI or BNC text mean for its running text."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeAlias

from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.parts import (
    PIECE_CHARACTERS,
    PIECE_TOKENS,
    annotated,
    continued,
    join_tokens,
)
from spacy_distsem.language.pos import universal_tags

_TOKENS = frozenset({"w", "pc", "c"})
_BLOCKS = frozenset(
    {"p", "ab", "head", "u", "sp", "speaker", "stage", "lg", "item", "label", "cell", "row"}
    | {"div", "div1", "div2", "div3", "div4", "front", "body", "back", "text", "titlePart"}
    | {"byline", "docImprint", "opener", "closer", "salute", "signed", "dateline", "trailer"}
    | {"epigraph", "castItem", "caption"}
)
_BREAKS = frozenset({"lb", "pb", "cb"})
_SPACES = frozenset({"l", "gap", "pause", "vocal", "event", "incident", "kinesic", "space"})
# What an editor says about the text, and what the author struck out.
_NOT_TEXT = frozenset(
    {"fw", "del", "desc", "figDesc", "linkGrp", "spanGrp", "interpGrp", "fs", "binaryObject"}
    | {"header", "listApp", "wit", "witDetail"}
)
_ORIGINAL_READINGS = frozenset({"sic", "orig", "abbr", "am"})
_ALTERNATIVES = frozenset({"choice", "app"})
# These are read only once the parser has come to their end.
READ_WHOLE = _TOKENS | _NOT_TEXT | _ALTERNATIVES | {"note", "teiHeader"}
# lxml has no public class for its elements.
Element: TypeAlias = Any

_HYPHENS = "-\u00ad¬‐"

_PARAGRAPH = "\n\n"
_LOOSE_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|\S")
_CLOSING = frozenset(",.;:!?)]")
_CLITIC = re.compile(r"['’]|n['’]t$")


def name_of(element: Element) -> str:
    """An element's name without its namespace."""
    return _local(element.tag)


@lru_cache(maxsize=1024)
def _local(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2]


class Body:
    """Turns the elements of one `<text>` into pieces of a document, which it adds to `pieces`."""

    def __init__(self, start: Document, pieces: list[Document], *, is_bnc: bool) -> None:
        self._pieces = pieces
        self._is_bnc = is_bnc
        self._text = _RunningText(start, is_bnc=is_bnc)
        self._sentence_depth = 0
        self._tokens: list[dict[str, str]] = []
        self._token_text = ""
        self._notes: list[Element] = []

    def read(self, elements: Iterable[Element]) -> None:
        """Read whole elements, each with the text that follows it."""
        rest = iter(elements)
        while True:
            element = next(rest, None) if self._tokens else self._text.add_words(rest)
            if element is None:
                break
            self._read_one(element)
            if tail := element.tail:
                self.add_text(tail)
        if not self._tokens:
            self.end_piece_at(2)

    def _read_one(self, element: Element) -> None:
        name = _local(element.tag)
        if name in _TOKENS:
            self._read_token(name, element)
        elif name == "note":
            # A footnote would break into its sentence, so it is read after the paragraph.
            self._notes.append(element)
        elif name in _ALTERNATIVES:
            if (reading := _the_reading(element)) is not None:
                self._read_one(reading)
            self._notes += element.iterchildren("{*}note")
        elif name not in _NOT_TEXT:
            self.open(element)
            self.read(element)
            self.close(element)

    def open(self, element: Element) -> None:
        """Read an element up to its first child."""
        name = _local(element.tag)
        if name == "s":
            self._sentence_depth += 1
            self._text.end_sentence()
        elif name in _BLOCKS or name == "note":
            self._text.end_block()
        elif name in _BREAKS and (
            element.get("break") == "no" or "hyphen" in element.get("rend", "")
        ):
            self._token_text = self._token_text.rstrip().rstrip(_HYPHENS)
            self._text.mend_word()
        elif (name in _BREAKS or name in _SPACES) and not self._tokens:
            self._text.add_space()
            self.end_piece_at(1.5)
        self.add_text(element.text)

    def close(self, element: Element) -> None:
        """Pass an element's end."""
        name = _local(element.tag)
        if name == "s":
            self._sentence_depth -= 1
            self._text.end_sentence()
            self.end_piece_at(1)
        elif name in _BLOCKS or name == "note":
            self._text.end_block()
            if not self._sentence_depth:
                self._read_notes()
                self.end_piece_at(1)

    def finish(self) -> None:
        """Pass the end of the text."""
        self._read_notes()
        self._pieces.append(self._text.document())

    def add_text(self, text: str | None) -> None:
        """Read the characters between two tags."""
        if text and self._tokens:
            self._token_text += text
        elif text:
            self._text.add_loose(text)

    def _read_token(self, name: str, element: Element) -> None:
        attributes = dict(element.items())
        is_word = name == "w" and "norm" not in attributes
        if is_word and self._tokens and self._token_text.strip():
            self._end_token(self._tokens[-1])
        self._tokens.append(attributes)
        self.add_text(element.text)
        self.read(element)
        attributes = self._tokens.pop()
        if is_word or not self._tokens:
            self._end_token(attributes)
        elif name == "w":
            # The words within a contraction have no text, and the first speaks for it.
            self._tokens[-1] = attributes | self._tokens[-1]

    def _end_token(self, attributes: dict[str, str]) -> None:
        self._text.add_token(self._token_text, attributes)
        self._token_text = ""

    def _read_notes(self) -> None:
        notes, self._notes = self._notes, []
        for note in notes:
            self.open(note)
            self.read(note)
            self.close(note)

    def end_piece_at(self, fullness: float) -> None:
        """Begin a new piece if this one is so full. The worse the place, the fuller it must be."""
        if self._text.fullness() >= fullness and (fullness < 2 or self._text.ends_with_space()):
            self._pieces.append(document := self._text.document())
            self._text = _RunningText(continued(document), is_bnc=self._is_bnc)


def _the_reading(element: Element) -> Element | None:
    """Of several readings, the editor's or the corrected or regular one, or else the first."""
    if name_of(element) == "choice":
        readings = [each for each in element if name_of(each) != "note"]
        preferred = [each for each in readings if name_of(each) not in _ORIGINAL_READINGS]
    else:
        # An entry that points at its place in the text repeats words that stand there already.
        readings = [] if element.get("from") else _variants(element)
        preferred = [each for each in readings if name_of(each) == "lem"]
    return next(iter(preferred + readings), None)


def _variants(element: Element) -> list[Element]:
    if name_of(element) in ("lem", "rdg"):
        return [element]
    children = element.iterchildren("{*}lem", "{*}rdg", "{*}rdgGrp")
    return [variant for child in children for variant in _variants(child)]


class _RunningText:
    """One piece of a document. Each entry is a marked-up token, or loose text between tokens."""

    def __init__(self, start: Document, *, is_bnc: bool) -> None:
        self._start = start
        self._is_bnc = is_bnc
        self._words: list[str] = []
        self._gaps: list[str] = []
        # The attributes of a token, or None for loose text.
        self._attributes: list[dict[str, str] | None] = []
        self._sentence_starts: list[int] = []
        self._loose_characters = 0
        self._joins_next = False
        self._after_line_end = False

    def fullness(self) -> float:
        """1 for a piece that has the size to end at the next good place."""
        return len(self._words) / PIECE_TOKENS + self._loose_characters / PIECE_CHARACTERS

    def ends_with_space(self) -> bool:
        """Whether what comes next is sure to be another word."""
        return bool(self._gaps and (self._gaps[-1] or self._attributes[-1] is not None))

    def add_token(self, text: str, attributes: dict[str, str]) -> None:
        """Add the content of a `<w>`, `<pc>` or `<c>`."""
        word = text.strip()
        if not word or text[0] != word[0]:
            if text:
                self.add_space()
            if not word:
                return
        if not self._is_bnc:
            self._join(word, attributes.get("join"))
        self._words.append(word if word.isalnum() else " ".join(word.split()))
        self._attributes.append(attributes)
        self._gaps.append("" if text[-1] == word[-1] or self._joins_next else " ")

    def add_words(self, elements: Iterable[Element]) -> Element | None:
        """Add simple tokens up to the first element that needs more care, and give that element.

        Nearly all of a tokenised corpus comes this way, which is twice as fast as `add_token`.
        """
        words, gaps, given, is_tei = self._words, self._gaps, self._attributes, not self._is_bnc
        if self._joins_next:
            return next(iter(elements), None)
        for element in elements:
            text, tail = element.text, element.tail
            if not text or len(element) or (tail and not tail.isspace()):
                return element
            if (simple := _simple_token(element.tag, text)) is None:
                return element
            word, gap = simple
            if is_tei or (tag := element.get(b"c5")) is None:
                attributes = dict(element.items())
                if "join" in attributes:
                    return element
                if is_tei and gaps and (not gaps[-1] or word in _CLOSING):
                    self._join(word, None)
                self._after_line_end = "\n" in tail if tail else False
            else:
                attributes = {"c5": tag, "hw": element.get(b"hw", "")}
            words.append(word)
            gaps.append(" " if tail else gap)
            given.append(attributes)
        return None

    def _join(self, word: str, join: str | None) -> None:
        """Settle the space before a TEI token, which the white space in the file may not show."""
        if self._words:
            # Editions with a token on each line do not mean a space before a comma.
            if join in ("left", "both") or (self._after_line_end and word in _CLOSING):
                self._gaps[-1] = self._gaps[-1].strip(" ")
            elif join == "no" or self._would_run_together(word):
                self.add_space()
        self._after_line_end = False
        self._joins_next = join in ("right", "both")

    def _would_run_together(self, word: str) -> bool:
        """Some editions put no space between the elements of two words."""
        after_word = self._attributes[-1] is not None and self._words[-1][-1].isalnum()
        return after_word and word[0].isalnum() and not _CLITIC.match(word)

    def add_loose(self, text: str) -> None:
        """Add text that is not marked up as a token."""
        self._after_line_end = "\n" in text
        if text[0].isspace():
            self.add_space()
        if words := " ".join(text.split()):
            self._words.append(words)
            self._attributes.append(None)
            self._gaps.append(" " if text[-1].isspace() else "")
            self._loose_characters += len(words)
            self._joins_next = False

    def add_space(self) -> None:
        """Part what came last from what comes next."""
        if self._gaps and not self._gaps[-1] and not self._joins_next:
            self._gaps[-1] = " "

    def mend_word(self) -> None:
        """Join the halves of a word that was broken at the end of a line."""
        if self._words and self._attributes[-1] is None:
            self._words[-1] = self._words[-1].rstrip(_HYPHENS) or self._words[-1]
            self._gaps[-1] = ""
            self._joins_next = True

    def end_sentence(self) -> None:
        """Mark a boundary that the document gives."""
        self._sentence_starts.append(len(self._words))
        self.add_space()

    def end_block(self) -> None:
        """Mark the edge of a paragraph, a heading or the like."""
        if self._gaps:
            self._gaps[-1] = _PARAGRAPH

    def document(self) -> Document:
        """The piece, with its own tokens if they make up most of it."""
        if 2 * self._loose_characters >= sum(map(len, self._words)):
            return replace(self._start, text=join_tokens(self._words, self._gaps)[0])
        words, gaps, attributes, sentence_starts = self._tokens()
        if sentence_starts:
            gaps = [gap and " " for gap in gaps]
        text, starts = join_tokens(words, gaps)
        keys = set().union(*attributes)

        def layer(*names: str) -> Coded | None:
            present = filter(keys.__contains__, names)
            layers = (Coded.of([each.get(name, "") for each in attributes]) for name in present)
            return next((layer for layer in layers if any(layer.values)), None)

        tags = layer("c5", "xpos", "tag", "ctag")
        tokens = Coded.of(words)
        if self._is_bnc:
            pos = tags and universal_tags(tags, tokens, "c5")
        else:
            pos = layer("upos", "pos") or _pos_from_features(layer("msd"))
        return annotated(
            self._start,
            text,
            tokens,
            starts,
            sentence_starts=sentence_starts or None,
            lemmas=layer("hw", "lemma"),
            pos=pos,
            tags=tags or (None if pos else layer("type", "ana")),
        )

    def _tokens(self) -> tuple[list[str], list[str], list[dict[str, str]], list[int]]:
        """The entries, with loose text split into tokens that have no annotation."""
        if not self._loose_characters:
            given_attributes = [each for each in self._attributes if each is not None]
            return self._words, self._gaps, given_attributes, self._sentence_starts
        words: list[str] = []
        gaps: list[str] = []
        attributes: list[dict[str, str]] = []
        firsts = []
        for word, gap, given in zip(self._words, self._gaps, self._attributes, strict=True):
            firsts.append(len(words))
            if given is not None:
                words.append(word)
                gaps.append(gap)
                attributes.append(given)
                continue
            for found in _LOOSE_TOKEN.finditer(word):
                words.append(found[0])
                gaps.append(" " if word.startswith(" ", found.end()) else "")
                attributes.append({})
            gaps[-1] = gap
        firsts.append(len(words))
        return words, gaps, attributes, [firsts[entry] for entry in self._sentence_starts]


@lru_cache(maxsize=1 << 15)
def _simple_token(tag: str, text: str) -> tuple[str, str] | None:
    """The word and the space after it, if the element is a token that holds no more than these."""
    word = text.removesuffix(" ")
    return (word, text[len(word) :]) if _local(tag) in _TOKENS and word.split() == [word] else None


def _pos_from_features(features: Coded | None) -> Coded | None:
    """Corpora such as ParlaMint keep the UD tag in `msd`, as `UPosTag=NOUN|Number=Sing`."""
    if features is None:
        return None
    pos = features.map(lambda value: value.partition("UPosTag=")[2].partition("|")[0])
    return pos if any(pos.values) else None
