"""Word analogies (Mikolov et al. 2013), scored as in Desagulier's Table 6."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spacy_distsem.core.coded import Coded, Ids, Mask
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.progress import track
from spacy_distsem.language.keys import word_key
from spacy_distsem.tables.lists import read_fields
from spacy_distsem.vectors.space import Space

_QUESTIONS_AT_ONCE = 2_000
_WORDS_AT_ONCE = 8_000
_HEADER = re.compile(r"(.*)a \1b \1c \1d|(.*)1 \2[2] \2[3] \2[4]", re.IGNORECASE)
_LAYOUT = "Each line needs four words, such as `man king woman queen`, or `: section name`."


@dataclass(frozen=True)
class Analogies:
    """Questions `a` is to `b` as `c` is to `d`; `words` lists the four of each in turn."""

    words: Coded
    sections: list[str]

    @property
    def is_syntactic(self) -> Mask:
        """By the standard file's convention, sections whose names start with `gram`; or `synt`."""
        return np.array([name.lower().startswith(("gram", "synt")) for name in self.sections])


def read_analogies(path: str | Path, *, encoding: str | None = None) -> Analogies:
    """Read the layout of word2vec's `questions-words.txt`."""
    section = "all"
    sections: list[str] = []
    words: list[str] = []
    for number, cells in read_fields(path, encoding):
        line = " ".join(cells)
        if line.startswith(":"):
            section = line[1:].strip()
        elif len(cells) != 4 or not all(cells):
            raise DistsemError(f"{path}, line {number}, is {line[:60]!r}. {_LAYOUT}")
        elif sections or not _HEADER.fullmatch(line):
            words += cells
            sections.append(section)
    if not sections:
        raise DistsemError(f"{path} holds no analogies. {_LAYOUT}")
    return Analogies(Coded.of(words), sections)


def answer_analogies(space: Space, analogies: Analogies, *, vocabulary: int) -> tuple[Mask, Mask]:
    """Which questions can be asked among the `vocabulary` commonest words, and which are right.

    The answer is the word nearest to b - a + c, other than those three in any case.
    """
    questions = space.rows(analogies.words.values)[analogies.words.ids].reshape(-1, 4)
    asked = np.all((questions >= 0) & (questions < vocabulary), axis=1)
    spellings = Coded.of(map(word_key, space.words[:vocabulary])).ids
    correct = np.zeros(len(questions), bool)
    askable = np.flatnonzero(asked)
    for start in track(range(0, len(askable), _QUESTIONS_AT_ONCE), "Answering"):
        batch = askable[start : start + _QUESTIONS_AT_ONCE]
        answers = _answers(space, questions[batch, :3], spellings)
        correct[batch] = spellings[answers] == spellings[questions[batch, 3]]
    return asked, correct


def _answers(space: Space, given: Ids, spellings: Ids) -> Ids:
    a, b, c = space.unit[given.T]
    targets = b - a + c
    # Each (question, row) that spells one of the question's own words.
    variants = np.flatnonzero(np.isin(spellings, spellings[given]))
    barred_question, barred = np.nonzero(
        (spellings[given, None] == spellings[variants]).any(axis=1)
    )
    barred = variants[barred]
    best = np.full(len(given), -np.inf)
    answers = np.zeros(len(given), np.int32)
    for start in range(0, len(spellings), _WORDS_AT_ONCE):
        end = min(start + _WORDS_AT_ONCE, len(spellings))
        scores = targets @ space.unit[start:end].T
        here = (barred >= start) & (barred < end)
        scores[barred_question[here], barred[here] - start] = -np.inf
        rows = scores.argmax(axis=1)
        top = scores[np.arange(len(given)), rows]
        answers[top > best] = start + rows[top > best]
        best = np.maximum(best, top)
    return answers
