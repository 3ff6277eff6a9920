"""Induced senses: one object that the command, the component and `train --senses` all run."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, Vectors
from spacy_distsem.core.outputs import companion
from spacy_distsem.core.progress import track
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.corpus.uses import Uses, uses_at
from spacy_distsem.language.keys import is_word
from spacy_distsem.language.language import language_for
from spacy_distsem.word_senses.induction import Division, divide
from spacy_distsem.word_senses.reader import SenseReader

KIND = "senses"
# A word's senses are induced from at most this many of its uses, spread evenly.
_MOST_READ = 3000
_BLOCK = 20_000


@dataclass(frozen=True, eq=False)
class Senses:
    """Each word's senses.

    Attributes:
        forms: The spellings in which each word was seen.
    """

    reader: SenseReader
    divisions: Mapping[str, Division]
    forms: Mapping[str, list[str]]
    lang: str

    def tag(self, uses: Uses, words: Coded) -> Coded:
        """Each use's sense, given its word. It is "" for a split word without any context."""
        labels = [""]
        ids = np.zeros(len(uses), np.int32)
        for word, rows in rows_by_value(words):
            if word in self.divisions:
                senses = assign(uses.take(rows), self.divisions[word], self.reader)
                ids[rows] = np.where(senses < 0, 0, len(labels) + senses)
                labels += self.divisions[word].labels(word)
        return Coded(labels, ids)

    def find(self, corpus: Corpus) -> tuple[Uses, Coded]:
        """The uses of the words in running text, and which word each is."""
        return term_uses(corpus, self._matcher)

    @cached_property
    def _matcher(self) -> TermMatcher:
        terms = []
        for word, forms in self.forms.items():
            inflected = language_for(self.lang).forms(word)
            terms += [Term(word, (*forms, *inflected))] if is_word(word) else []
        return TermMatcher(terms, self.lang)

    def to_bundle(self) -> Bundle:
        """The senses as they are stored."""
        words = [
            {"word": word, "forms": self.forms[word], "senses": division.senses.tolist()}
            for word, division in self.divisions.items()
        ]
        split = [each.prototypes for each in self.divisions.values() if each.count > 1]
        arrays = {"prototypes": np.vstack(split) if split else np.zeros((0, 0), np.float32)}
        meta = {"lang": self.lang, "words": words}
        return Bundle(KIND, meta, arrays, {"reader": self.reader.to_bundle()})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Senses":
        """The inverse of `to_bundle`."""
        divisions, forms, first = {}, {}, 0
        for entry in bundle.meta["words"]:
            senses = np.array(entry["senses"], np.int64)
            last = first + (len(senses) if senses.any() else 0)
            divisions[entry["word"]] = Division(bundle.arrays["prototypes"][first:last], senses)
            forms[entry["word"]], first = entry["forms"], last
        return cls(
            SenseReader.from_bundle(bundle.parts["reader"]), divisions, forms, bundle.meta["lang"]
        )


@dataclass(frozen=True, eq=False)
class Induced:
    """One word's senses.

    Attributes:
        rows, senses: All the word's uses, and the sense of each; -1 where it cannot be told.
        sample, vectors: The places in `rows` of the uses that were learned from, and their vectors.
    """

    word: str
    division: Division
    rows: Positions
    senses: Positions
    sample: Positions
    vectors: Vectors


def induce(uses: Uses, words: Coded, reader: SenseReader, *, seed: int) -> Iterator[Induced]:
    """The senses of each word in turn. Uses whose word is "" are passed over."""
    groups = [(word, rows) for word, rows in rows_by_value(words) if word]
    for word, rows in track(groups, "Finding senses"):
        sample = np.unique(
            np.linspace(0, len(rows) - 1, min(len(rows), _MOST_READ)).round().astype(int)
        )
        vectors = reader.read(uses.take(rows[sample]))
        division = divide(vectors, reader, seed=seed)
        is_all = len(sample) == len(rows)
        senses = division.assign(vectors) if is_all else assign(uses.take(rows), division, reader)
        yield Induced(word, division, rows, senses, sample, vectors)


def collect(induced: Iterable[Induced], uses: Uses, reader: SenseReader) -> tuple[Senses, Coded]:
    """The senses of all the words, and each use's label."""
    divisions: dict[str, Division] = {}
    forms: dict[str, list[str]] = {}
    labels = [""]
    ids = np.zeros(len(uses), np.int32)
    for each in induced:
        divisions[each.word] = each.division
        forms[each.word] = sorted(
            filter(is_word, uses.nodes.take(each.rows).map(uses.language.key).values)
        )
        ids[each.rows] = np.where(each.senses < 0, 0, len(labels) + each.senses)
        labels += each.division.labels(each.word)
    return Senses(reader, divisions, forms, uses.corpus.lang), Coded(labels, ids)


def assign(uses: Uses, division: Division, reader: SenseReader) -> Positions:
    """The senses of one word's uses, read a block at a time."""
    senses = np.zeros(len(uses), np.int64)
    for first in range(0, len(uses) if division.count > 1 else 0, _BLOCK):
        block = slice(first, first + _BLOCK)
        senses[block] = division.assign(reader.read(uses.take(block)))
    return senses


def rows_by_value(items: Coded) -> list[tuple[str, Positions]]:
    """Each value that occurs, with its positions."""
    runs = np.split(np.argsort(items.ids, kind="stable"), np.cumsum(items.counts())[:-1])
    return [(value, rows) for value, rows in zip(items.values, runs, strict=False) if len(rows)]


def term_uses(corpus: Corpus, matcher: TermMatcher) -> tuple[Uses, Coded]:
    """The uses of terms, and the name of each one's term."""
    matches = matcher.find(corpus)
    names = Coded([term.name for term in matcher.terms], matches.term)
    return uses_at(corpus, matches.start, matches.end), names


def senses_folder(table: Path) -> Path:
    """Where the senses are kept that tagged a table: `hits.csv` has `hits_senses`."""
    own = companion(table, KIND)
    return own if own.exists() else table.with_name(f"{table.stem}_{KIND}")
