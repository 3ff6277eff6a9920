"""The sentences in which terms occur, which is all that the learners see of a corpus."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from spacy_distsem.core.coded import Coded, Ids, Positions, offsets_of, ranges
from spacy_distsem.core.defaults import PRESET, Preset
from spacy_distsem.corpus.corpus import Corpus, join_offsets
from spacy_distsem.corpus.keyed import keyed_text
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.terms import TermMatcher, forms_found
from spacy_distsem.vectors.contexts import around

# Words on each side of a term. Only text without punctuation has longer sentences.
REACH = 200


@dataclass(frozen=True, eq=False)
class Contexts:
    """One context for each sentence that holds a term, with the term left out.

    Attributes:
        words: The contexts' keys, end to end. Other terms stay as their separate words.
        distances: Each word's signed distance from the nearest use of the term.
        offsets: Where each context starts in `words`, and where the last one ends.
        term: Each context's term.
    """

    words: Coded
    distances: Ids
    offsets: Positions
    term: Ids

    def __len__(self) -> int:
        return len(self.term)

    def take(self, chosen: Positions) -> "Contexts":
        """The chosen contexts, in that order."""
        lengths = np.diff(self.offsets)[chosen]
        slots = ranges(self.offsets[chosen], lengths)
        return Contexts(
            self.words.take(slots), self.distances[slots], offsets_of(lengths), self.term[chosen]
        )

    def by_term(self, terms: int) -> list[Positions]:
        """The numbers of each term's contexts."""
        order = np.argsort(self.term, kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.term, minlength=terms))[:-1])

    def spell(self, context: int, name: str) -> list[str]:
        """A context's keys, with `name` where its term stood."""
        first, last = self.offsets[context : context + 2]
        words, before = [], -1
        for slot in range(first, last):
            if self.distances[slot] == 1:
                words.append(name)
            words.append(self.words[slot])
            before = self.distances[slot]
        return [*words, name] if before == -1 else words


@dataclass(frozen=True, eq=False)
class FoundContexts:
    """The contexts that were kept, each term's number of contexts, and all words' counts.

    Attributes:
        forms: See `forms_found`.
    """

    contexts: Contexts
    counts: Positions
    corpus_words: Counter[str]
    forms: Counter[tuple[int, str]]
    words: int


def join_contexts(parts: Sequence[Contexts]) -> Contexts:
    """One or more sets of contexts, end to end."""
    return Contexts(
        Coded.concatenate(part.words for part in parts),
        np.concatenate([part.distances for part in parts]),
        join_offsets([part.offsets for part in parts]),
        np.concatenate([part.term for part in parts]),
    )


def slotted_contexts(sentences: Iterable[tuple[int, list[str]]], slot: str) -> Contexts:
    """Contexts from (term number, keys) in which `slot` marks the term."""
    words: list[str] = []
    distances: list[int] = []
    lengths, terms = [], []
    for term, keys in sentences:
        slots = [place for place, key in enumerate(keys) if key == slot]
        others = [place for place, key in enumerate(keys) if key != slot]
        words += [keys[place] for place in others]
        distances += [min((place - at for at in slots), key=abs) for place in others]
        lengths.append(len(others))
        terms.append(term)
    return Contexts(
        Coded.of(words),
        np.array(distances, np.int32),
        offsets_of(lengths),
        np.array(terms, np.int32),
    )


def find_contexts(
    corpus: Corpus, matcher: TermMatcher, *, preset: Preset = PRESET
) -> FoundContexts:
    """Every context in one batch. A sentence that holds only the term is no context."""
    text = keyed_text(corpus, preset=preset)
    assert text.positions is not None
    matches = matcher.find(corpus)
    order = np.argsort(matches.term, kind="stable")
    term, sentence = matches.term[order], corpus.sentence_of(matches.start[order])
    start = np.searchsorted(text.positions, matches.start[order])
    end = np.searchsorted(text.positions, matches.end[order])

    # Each use takes the words that are nearer to it than to the term's next or previous use.
    follows = np.zeros(len(term), bool)
    follows[1:] = (term[1:] == term[:-1]) & (sentence[1:] == sentence[:-1])
    follows[1:] &= start[1:] - end[:-1] <= REACH
    first = np.maximum(text.sentence_offsets[sentence], start - REACH)
    last = np.minimum(text.sentence_offsets[sentence + 1], end + REACH)
    later = np.flatnonzero(follows)
    first[later] = last[later - 1] = (end[later - 1] + start[later] + 1) // 2
    slots, distances, offsets = around(start, end, first, last)
    heads = np.flatnonzero(~follows)
    offsets = offsets[np.append(heads, len(term))]
    contexts = Contexts(text.keys.take(slots), distances.astype(np.int32), offsets, term[heads])
    contexts = contexts.take(np.flatnonzero(np.diff(offsets)))
    counts = np.bincount(contexts.term, minlength=len(matcher.terms))
    tally, forms = Counter(text.keys.tally()), forms_found(corpus, matches)
    return FoundContexts(contexts, counts, tally, forms, text.words)


def term_random(key: str, seed: int) -> np.random.Generator:
    """A term's own random numbers, so that no other term or its place in a list affects them."""
    digest = hashlib.sha256(key.encode("utf-8", "surrogatepass")).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:8])])


def collect_contexts(
    reader: CorpusReader,
    matcher: TermMatcher,
    *,
    most: int,
    preset: Preset = PRESET,
    processes: int | None = None,
    seed: int,
) -> FoundContexts:
    """Stream a corpus, keeping a fair sample of at most `most` contexts for each term.

    The contexts come grouped by term, and each term's in corpus order.
    """
    randoms = [term_random(term.key, seed) for term in matcher.terms]
    counts = np.zeros(len(randoms), np.int64)
    cutoffs = np.ones(len(randoms))
    parts: list[Contexts] = []
    lots: list[np.ndarray] = []
    corpus_words: Counter[str] = Counter()
    forms: Counter[tuple[int, str]] = Counter()
    total = 0

    def thin() -> None:
        contexts, lot = join_contexts(parts), np.concatenate(lots)
        kept = []
        for term, own in enumerate(contexts.by_term(len(randoms))):
            if len(own) > most:
                cutoffs[term] = np.partition(lot[own], most - 1)[most - 1]
            kept.append(own[lot[own] <= cutoffs[term]])
        chosen = np.concatenate(kept)
        parts[:], lots[:] = [contexts.take(chosen)], [lot[chosen]]

    work = partial(find_contexts, matcher=matcher, preset=preset)
    for found in reader.map_batches(work, processes=processes):
        counts += found.counts
        corpus_words.update(found.corpus_words)
        forms.update(found.forms)
        total += found.words
        draws = [randoms[term].random(found.counts[term]) for term in np.flatnonzero(found.counts)]
        lot = np.concatenate([np.zeros(0), *draws])
        drawn = np.flatnonzero(lot <= cutoffs[found.contexts.term])
        parts.append(found.contexts.take(drawn))
        lots.append(lot[drawn])
        if sum(map(len, parts)) > 2 * np.minimum(counts, most).sum():
            thin()
    thin()
    words = parts[0].words.in_order_of_appearance()
    return FoundContexts(replace(parts[0], words=words), counts, corpus_words, forms, total)
