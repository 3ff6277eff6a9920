"""Clustering a table's hits or a text's words, by word or by use."""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from spacy_distsem.classes.clustered.base import Clusters
from spacy_distsem.classes.clustered.by_use import cluster_uses
from spacy_distsem.classes.clustered.vocabulary import table_vocabulary, text_vocabulary
from spacy_distsem.classes.clustered.word_fitting import cluster_words
from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import BY, LANG, SEED, By
from spacy_distsem.core.errors import DistsemError, require_at_least, require_choice
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.layers import distinct_readings, with_pos
from spacy_distsem.corpus.uses import Uses, context_sample, uses_from_rows, word_uses
from spacy_distsem.language.language import language_for
from spacy_distsem.language.pos import universal_pos
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.vectors.encoder.reading import load_encoder
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.space import Space

# Uses are clustered, and the contexts of unknown words read, in a sample of this size.
MOST_USES = 20_000


@dataclass(frozen=True, kw_only=True)
class Clusterer:
    """The settings of a clustering; `cluster` documents them."""

    space: Space
    k: int | None = None
    by: By = BY
    encoder: str | None = None
    pos: str | None = None
    min_count: int | None = None
    lang: str = LANG
    seed: int = SEED

    def __post_init__(self) -> None:
        require_choice("--by", self.by, get_args(By))
        require_at_least(1, k=self.k, min_count=self.min_count)
        if self.encoder and self.by == "word":
            raise DistsemError("An encoder reads words in context, so --encoder needs --by use.")
        if self.pos and not universal_pos(self.pos):
            raise DistsemError(f"Unknown part of speech {self.pos!r}. Try NOUN, VERB, ADJ or ADV.")

    @property
    def _pos(self) -> str | None:
        return universal_pos(self.pos) if self.pos else None

    def fit_rows(self, rows: Concordance) -> Clusters:
        """Cluster the hits of a table."""
        vocabulary = table_vocabulary(uses_from_rows(rows, self.lang, context=False), pos=self._pos)
        words = [word for word, _ in vocabulary.counts]
        require_usable(self.space, words, context=context_sample(rows), lang=self.lang)
        nodes = Coded.of(rows.node).map(language_for(self.lang).key)

        def contexts(keys: Collection[str]) -> list[Uses]:
            chosen = rows.take(np.flatnonzero(nodes.apply(keys.__contains__, bool)))
            has_context = any(chosen.left) or any(chosen.right)
            return [uses_from_rows(_sample(chosen), self.lang, context=has_context)]

        if self.by == "word":
            return cluster_words(
                vocabulary, self.space, lang=self.lang, k=self.k, seed=self.seed, contexts=contexts
            )
        if not any(rows.left) and not any(rows.right):
            raise DistsemError(
                "--by use needs contexts, and the table has none. Name them with --left-column and "
                "--right-column, or cluster by word."
            )
        return self._fit_uses(contexts(set(words))[0])

    def fit_text(self, batches: Callable[[], Iterable[Corpus]]) -> Clusters:
        """Cluster the content words of running text, which `batches` reads anew on each call."""
        tokens: list[str] = []

        def all_uses() -> Iterator[Uses]:
            for uses in map(word_uses, batches()):
                if len(tokens) < MOST_USES:
                    tokens.extend(uses.nodes.take(slice(MOST_USES)).tolist())
                yield with_pos(uses)

        vocabulary = text_vocabulary(
            all_uses(), language=language_for(self.lang), pos=self._pos, min_count=self.min_count
        )
        words = [word for word, _ in vocabulary.counts]
        require_usable(self.space, words, context=tokens, lang=self.lang)

        def contexts(keys: Collection[str]) -> Iterator[Uses]:
            wanted = {each: key for each, (key, _) in vocabulary.readings.items() if key in keys}
            nodes = {node for node, _, _ in wanted}
            for uses in map(word_uses, batches()):
                uses = uses.take(np.flatnonzero(uses.nodes.apply(nodes.__contains__, bool)))
                readings, ids = distinct_readings(with_pos(uses))
                lemmas = Coded.of(wanted.get(reading, "") for reading in readings).take(ids)
                rows = np.flatnonzero(lemmas.apply(bool, bool))
                yield Uses(uses.corpus, uses.start[rows], uses.end[rows], lemmas.take(rows))

        if self.by == "word":
            fitted = cluster_words(
                vocabulary, self.space, lang=self.lang, k=self.k, seed=self.seed, contexts=contexts
            )
            return replace(fitted, pos_in_context=True)
        step = -(-sum(vocabulary.counts.values()) // MOST_USES)
        left, node, right = [], [], []
        for uses in contexts(set(words)):
            sample = uses.take(slice(None, None, step))
            first, last = sample.sentence_bounds()
            left += sample.corpus.quote(first, sample.start)
            node += sample.corpus.quote(sample.start, sample.end)
            right += sample.corpus.quote(sample.end, last)
        return self._fit_uses(uses_from_rows(Concordance(left, node, right, None, None), self.lang))

    def _fit_uses(self, uses: Uses) -> Clusters:
        encoder = load_encoder(self.encoder, self.lang) if self.encoder else None
        return cluster_uses(uses, self.space, encoder=encoder, k=self.k, seed=self.seed)


def _sample(rows: Concordance) -> Concordance:
    """Up to `MOST_USES` rows, chosen and ordered by their content alone."""
    lines = map("\t".join, zip(rows.left, rows.node, rows.right, strict=True))
    checksums = np.array([zlib.crc32(line.encode(errors="replace")) for line in lines], np.int64)
    return rows.take(np.argsort(checksums, kind="stable")[:MOST_USES])
