"""Uses of words in context: the one input of every tagger, from tables, corpora and Docs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, offsets_of
from spacy_distsem.core.defaults import LANG
from spacy_distsem.corpus.corpus import Corpus, encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.language.keys import is_word
from spacy_distsem.language.language import Language
from spacy_distsem.tables.concordance import Concordance


@dataclass(frozen=True, eq=False)
class Uses:
    """Marked stretches of a corpus. Use `i` is the tokens from `start[i]` to `end[i]`.

    Attributes:
        nodes: Each use's word or words, as written. An empty cell gives "" and no tokens.
        pos: Each use's Universal part of speech, if known.
        lemmas: Each use's lemma, if known.
    """

    corpus: Corpus
    start: Positions
    end: Positions
    nodes: Coded
    pos: Coded | None = None
    lemmas: Coded | None = None

    def __len__(self) -> int:
        return len(self.start)

    @property
    def language(self) -> Language:
        """The corpus's language."""
        return self.corpus.language

    def take(self, rows: Positions | slice) -> "Uses":
        """The chosen uses, over the same corpus."""
        return Uses(
            self.corpus,
            self.start[rows],
            self.end[rows],
            self.nodes.take(rows),
            None if self.pos is None else self.pos.take(rows),
            None if self.lemmas is None else self.lemmas.take(rows),
        )

    def sentence_bounds(self) -> tuple[Positions, Positions]:
        """The first token of each use's sentence, and the token after its last."""
        return self._bounds(self.corpus.sentence_offsets)

    def document_bounds(self) -> tuple[Positions, Positions]:
        """The same for each use's document, which for a table is its row."""
        return self._bounds(self.corpus.document_offsets)

    def _bounds(self, offsets: Positions) -> tuple[Positions, Positions]:
        first = offsets[np.searchsorted(offsets, self.start, side="right") - 1]
        last = offsets[np.searchsorted(offsets, self.end)]
        has_node = self.end > self.start
        return np.where(has_node, first, self.start), np.where(has_node, last, self.end)

    def lines(self, width: int = 12) -> Concordance:
        """Concordance lines as written, with up to `width` tokens on each side."""
        first, last = self.document_bounds()
        return Concordance(
            left=self.corpus.quote(np.maximum(first, self.start - width), self.start),
            node=self.nodes.tolist(),
            right=self.corpus.quote(self.end, np.minimum(last, self.end + width)),
            pos=None if self.pos is None else self.pos.tolist(),
            lemma=None if self.lemmas is None else self.lemmas.tolist(),
        )


def uses_from_rows(rows: Concordance, lang: str = LANG, *, context: bool = True) -> Uses:
    """One use for each row of a table, and one document too.

    Without `context` nothing is tokenised, which serves taggers that need only the nodes.
    """
    layers = (
        Coded.of(rows.node),
        None if rows.pos is None else Coded.of(rows.pos),
        None if rows.lemma is None else Coded.of(rows.lemma),
    )
    if not context:
        nowhere, zero = np.zeros(len(rows), np.int64), np.zeros(1, np.int64)
        return Uses(Corpus(lang, [], Coded.of([]), zero[:0], zero, zero), nowhere, nowhere, *layers)
    texts = list(map(" ".join, zip(rows.left, rows.node, rows.right, strict=True)))
    corpus = encode([Document("", text) for text in texts], lang)
    text_starts = offsets_of(_lengths(texts))[:-1]
    starts = corpus.starts + np.repeat(text_starts, np.diff(corpus.document_offsets))
    node_starts = text_starts + _lengths(rows.left) + 1
    return Uses(
        corpus,
        np.searchsorted(starts, node_starts),
        np.searchsorted(starts, node_starts + _lengths(rows.node)),
        *layers,
    )


def uses_at(corpus: Corpus, start: Positions, end: Positions | None = None) -> Uses:
    """The uses at given tokens of a corpus; single tokens unless `end` is given.

    A longer use takes the part of speech of its last token, and its tokens' lemmas in a row.
    """
    lemmas = corpus.lemmas
    if end is None or (end == start + 1).all():
        end, nodes = start + 1, corpus.tokens.take(start)
        lemmas = None if lemmas is None else lemmas.take(start)
    else:
        nodes = Coded.of(corpus.quote(start, end))
        if lemmas is not None:
            stretches = map(range, start.tolist(), end.tolist())
            lemmas = Coded.of([" ".join(map(lemmas.__getitem__, each)) for each in stretches])
    pos = None if corpus.pos is None else corpus.pos.take(end - 1)
    return Uses(corpus, start, end, nodes, pos, lemmas)


def word_uses(corpus: Corpus) -> Uses:
    """A use for every token that has a letter or a digit."""
    return uses_at(corpus, np.flatnonzero(corpus.tokens.apply(is_word, bool)))


def context_sample(rows: Concordance, size: int = 200) -> list[str]:
    """Contexts from across a table, which show what language it is in."""
    step = max(len(rows) // size, 1)
    return rows.left[::step] + rows.right[::step]


def _lengths(strings: Sequence[str]) -> Positions:
    return np.fromiter(map(len, strings), np.int64, len(strings))
