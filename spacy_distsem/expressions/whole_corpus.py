"""A large corpus in memory at four bytes a token, and the expressions in all of it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.progress import track
from spacy_distsem.corpus.corpus import Corpus, join_offsets
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.expressions.matching import ExpressionMatcher
from spacy_distsem.expressions.occurrences import Occurrences

_BLOCK_TOKENS = 1_000_000


def read_tokens(reader: CorpusReader, *, processes: int | None = None) -> Corpus:
    """The tokens, sentences and any lemmas as one document, which cannot be quoted."""
    sentences = []
    lemmas = []

    def tokens() -> Iterator[Coded]:
        for batch in reader.map_batches(_without_text, processes=processes):
            sentences.append(batch.sentence_offsets)
            lemmas.append(batch.lemmas or len(batch))
            yield batch.tokens

    joined = Coded.concatenate(tokens())
    corpus = Corpus(
        reader.lang,
        [],
        joined,
        np.zeros(0, np.int64),
        join_offsets(sentences),
        np.array([0, len(joined)]),
    )
    if all(isinstance(each, int) for each in lemmas):
        return corpus
    filled = (
        Coded([""], np.zeros(each, np.int32)) if isinstance(each, int) else each for each in lemmas
    )
    return replace(corpus, lemmas=Coded.concatenate(filled))


def _without_text(batch: Corpus) -> Corpus:
    return replace(batch, documents=[], starts=np.zeros(0, np.int64), pos=None, tags=None)


def find_throughout(matcher: ExpressionMatcher, corpus: Corpus) -> Occurrences:
    """`matcher.find_all` on what `read_tokens` gave, a block at a time to save memory."""
    offsets = corpus.sentence_offsets
    cuts = np.searchsorted(offsets, [*range(0, len(corpus), _BLOCK_TOKENS), len(corpus)])
    found = []
    for low, high in track(list(pairwise(cuts.tolist())), "Matching"):
        span = slice(offsets[low], offsets[high])
        block = replace(
            corpus,
            tokens=corpus.tokens.take(span),
            lemmas=corpus.lemmas and corpus.lemmas.take(span),
            sentence_offsets=offsets[low : high + 1] - span.start,
            document_offsets=np.array([0, span.stop - span.start]),
        )
        part = matcher.find_all(block)
        found.append(replace(part, words=part.words + span.start))
    return Occurrences.concatenate(found)
