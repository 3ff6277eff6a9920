"""The running text of an XML document, gathered from its tokens and from what lies between."""

import re
from dataclasses import replace

from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.building import annotated, join_tokens
from spacy_distsem.corpus.formats.parts import PIECE_CHARACTERS, PIECE_TOKENS
from spacy_distsem.corpus.formats.xml_runs import BncToken
from spacy_distsem.language.pos import universal_pos

HYPHENS = "-\u00ad¬‐"

_PARAGRAPH = "\n\n"
_LOOSE_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|\S")
_CLOSING = frozenset(",.;:!?)]")
_CLITIC = re.compile(r"['’]|n['’]t$")


class RunningText:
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

    def add_token(self, text: str, attributes: dict[str, str]) -> int:
        """Add the content of a `<w>`, `<pc>` or `<c>`, and give the number of entries."""
        word = text.strip()
        if not word or text[0] != word[0]:
            if text:
                self.add_space()
            if not word:
                return len(self._words)
        if not self._is_bnc:
            self._join(word, attributes.get("join"))
        self._words.append(word if word.isalnum() else " ".join(word.split()))
        self._attributes.append(attributes)
        self._gaps.append("" if text[-1] == word[-1] or self._joins_next else " ")
        return len(self._words)

    def add_run(self, tokens: list[BncToken]) -> None:
        """What `add_token` does with each of these."""
        _, tags, lemmas, words, spaces = zip(*tokens, strict=True)
        self._words += words
        self._gaps += [""] * len(words) if self._joins_next else spaces
        self._attributes += [
            {"c5": tag, "hw": lemma} for tag, lemma in zip(tags, lemmas, strict=True)
        ]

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
            self._words[-1] = self._words[-1].rstrip(HYPHENS) or self._words[-1]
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
        if self._is_bnc:
            pos = tags and tags.map(lambda tag: "ADP" if tag[:3] == "PRP" else universal_pos(tag))
        else:
            pos = layer("upos", "pos") or _pos_from_features(layer("msd"))
        return annotated(
            self._start,
            text,
            Coded.of(words),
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


def _pos_from_features(features: Coded | None) -> Coded | None:
    """Corpora such as ParlaMint keep the UD tag in `msd`, as `UPosTag=NOUN|Number=Sing`."""
    if features is None:
        return None
    pos = features.map(lambda value: value.partition("UPosTag=")[2].partition("|")[0])
    return pos if any(pos.values) else None
