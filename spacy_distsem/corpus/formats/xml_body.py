"""What the elements of a TEI or BNC text mean for its running text."""

from collections.abc import Callable
from functools import partial

from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.parts import continued
from spacy_distsem.corpus.formats.xml_runs import BncToken
from spacy_distsem.corpus.formats.xml_text import HYPHENS, RunningText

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
    {
        "fw",
        "del",
        "desc",
        "figDesc",
        "linkGrp",
        "spanGrp",
        "interpGrp",
        "fs",
        "binaryObject",
        "header",
    }
)
_ORIGINAL_READINGS = frozenset({"sic", "orig", "abbr", "am"})
_ALTERNATIVES = frozenset({"choice", "app"})
_TOKENS_BETWEEN_CHECKS = 100


class Body:
    """Takes the events of one `<text>`, as a `TreeBuilder` does, and gives its pieces to `emit`."""

    def __init__(self, start: Document, emit: Callable[[Document], None], *, is_bnc: bool) -> None:
        self._emit = emit
        self._is_bnc = is_bnc
        self._text = RunningText(start, is_bnc=is_bnc)
        self._open: list[str] = []
        self._has_reading: list[bool] = []
        self._tokens: list[dict[str, str]] = []
        self._token_text = ""
        # Within an element that is left out or put off: its depth, and the events that are kept.
        self._aside_depth = 0
        self._aside: list[Callable[[], None]] | None = None
        self._notes: list[list[Callable[[], None]]] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        """An element opens."""
        parent = self._open[-1] if self._open else ""
        self._open.append(name)
        if self._aside_depth:
            if self._aside is not None:
                self._aside.append(partial(self.start, name, attributes))
        elif name == "note":
            # A footnote would break into its sentence, so it is read after the paragraph.
            self._aside_depth, self._aside = len(self._open), []
            self._notes.append(self._aside)
        elif name in _NOT_TEXT or (parent in _ALTERNATIVES and not self._is_the_reading(name)):
            self._aside_depth = len(self._open)
        elif name in _TOKENS:
            if (
                name == "w"
                and self._tokens
                and self._token_text.strip()
                and attributes.get("norm") is None
            ):
                self._end_token(self._tokens[-1])
            self._tokens.append(attributes)
        elif name == "s":
            self._text.end_sentence()
        elif name in _BLOCKS:
            self._text.end_block()
        elif name in _ALTERNATIVES:
            self._has_reading.append(False)
        elif name in _BREAKS and (
            attributes.get("break") == "no" or "hyphen" in attributes.get("rend", "")
        ):
            self._token_text = self._token_text.rstrip().rstrip(HYPHENS)
            self._text.mend_word()
        elif (name in _BREAKS or name in _SPACES) and not self._tokens:
            self._text.add_space()
            self._end_piece_at(1.5)

    def _is_the_reading(self, name: str) -> bool:
        """Of several readings, the corrected or regular one, or else the first."""
        if name in _ORIGINAL_READINGS or self._has_reading[-1]:
            return False
        self._has_reading[-1] = True
        return True

    def data(self, text: str) -> None:
        """Characters come."""
        if self._aside_depth:
            if self._aside is not None:
                self._aside.append(partial(self.data, text))
        elif self._open[-1] in _ALTERNATIVES:
            return
        elif self._tokens:
            self._token_text += text
        else:
            self._text.add_loose(text)
            if text[-1].isspace() and len(text) > 1:
                self._end_piece_at(2)

    def end(self, name: str) -> None:
        """An element closes."""
        self._open.pop()
        if self._aside_depth:
            if len(self._open) < self._aside_depth:
                self._aside_depth, self._aside = 0, None
            elif self._aside is not None:
                self._aside.append(partial(self.end, name))
        elif name in _TOKENS:
            attributes = self._tokens.pop()
            if not self._tokens or (name == "w" and "norm" not in attributes):
                self._end_token(attributes)
            elif name == "w":
                # The words within a contraction have no text, and the first speaks for it.
                self._tokens[-1] = attributes | self._tokens[-1]
        elif name == "s":
            self._text.end_sentence()
            self._end_piece_at(1)
        elif name in _BLOCKS:
            self._text.end_block()
            if "s" not in self._open:
                self._read_notes()
                self._end_piece_at(1)
        elif name in _ALTERNATIVES:
            self._has_reading.pop()

    def add_run(self, tokens: list[BncToken]) -> bool:
        """Take whole tokens at once, unless their place calls for their events one by one."""
        if not self._is_bnc or self._aside_depth or self._tokens or self._open[-1] in _ALTERNATIVES:
            return False
        self._text.add_run(tokens)
        self._end_piece_at(2)
        return True

    def _end_token(self, attributes: dict[str, str]) -> None:
        count = self._text.add_token(self._token_text, attributes)
        self._token_text = ""
        if count % _TOKENS_BETWEEN_CHECKS == 0:
            self._end_piece_at(2)

    def _read_notes(self) -> None:
        notes, self._notes = self._notes, []
        for events in notes:
            self.start("p", {})
            for event in events:
                event()
            self.end("p")

    def _end_piece_at(self, fullness: float) -> None:
        if self._text.fullness() >= fullness:
            self._emit(document := self._text.document())
            self._text = RunningText(continued(document), is_bnc=self._is_bnc)

    def close(self) -> None:
        """The text ends."""
        self._read_notes()
        self._emit(self._text.document())
