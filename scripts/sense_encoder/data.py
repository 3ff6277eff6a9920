"""Sentences whose words are labelled with senses, and how they are stored."""

import json
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

INVENTORIES = ("wordnet", "dictionary", "framenet")
HELD_OUT_PERCENT = 7
# The commonest verbs behave like no other word, so training cannot do without them.
NEVER_HELD_OUT = frozenset({"be", "have", "do", "make", "take", "get", "go", "give", "come"})


class Use(NamedTuple):
    """The characters of a text that have a sense, given as a row of `Corpus.senses`."""

    start: int
    end: int
    sense: int


class Sentence(NamedTuple):
    text: str
    uses: list[Use]


class Sense(NamedTuple):
    """One sense of one word.

    Attributes:
        group: Shared by the senses of a word that a dictionary does not tell apart.
        gloss: A row of `Corpus.glosses`, or -1.
        supersense: A WordNet lexicographer file, or "".
    """

    inventory: str
    lemma: str
    pos: str
    group: str
    gloss: int
    supersense: str

    @property
    def word(self) -> tuple[str, str, str]:
        return self.inventory, self.lemma, self.pos

    @property
    def held_out(self) -> bool:
        """Whether the lemma is kept from training, in every inventory and part of speech."""
        drawn = zlib.crc32(self.lemma.encode()) % 100 < HELD_OUT_PERCENT
        return drawn and self.lemma not in NEVER_HELD_OUT


@dataclass(frozen=True)
class Corpus:
    sentences: list[Sentence]
    senses: list[Sense]
    glosses: np.ndarray

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "corpus.json").write_text(json.dumps([self.sentences, self.senses]))
        np.save(folder / "glosses.npy", self.glosses.astype(np.float16))

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        sentences, senses = json.loads((folder / "corpus.json").read_text())
        return cls(
            [Sentence(text, [Use(*use) for use in uses]) for text, uses in sentences],
            [Sense(*sense) for sense in senses],
            np.load(folder / "glosses.npy").astype(np.float32),
        )

    @property
    def supersenses(self) -> list[str]:
        return sorted({sense.supersense for sense in self.senses} - {""})

    def concordances(self, *, held_out: bool) -> dict[tuple, dict[int, list[tuple[Sentence, Use]]]]:
        """Return the uses of either the held-out or the other words, by word and then by sense."""
        wanted = [sense.held_out == held_out for sense in self.senses]
        words = defaultdict(lambda: defaultdict(list))
        for sentence in self.sentences:
            for use in sentence.uses:
                if wanted[use.sense]:
                    words[self.senses[use.sense].word][use.sense].append((sentence, use))
        return words


def window(text: str, focus: Use, context_words: int, others: list[Use] = ()) -> Sentence:
    """Cut a text to some words on each side of a use, which comes first among those kept."""
    before = [word.start() for word in re.finditer(r"\S+", text[: focus.start])]
    after = [focus.end + word.end() for word in re.finditer(r"\S+", text[focus.end :])]
    start = before[-context_words:][0] if before else focus.start
    end = after[:context_words][-1] if after else focus.end
    kept = [use for use in others if use != focus and start <= use.start and use.end <= end]
    uses = [Use(use.start - start, use.end - start, use.sense) for use in [focus, *kept]]
    return Sentence(text[start:end], uses)
