"""spaCy Docs as a corpus, so that components run the same code as commands."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, Positions, offsets_of
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.sentences import find_sentence_starts, sentence_offsets

if TYPE_CHECKING:
    from spacy.tokens import Doc


def corpus_from_docs(docs: Sequence["Doc"], lang: str | None = None) -> tuple[Corpus, Positions]:
    """One or more Docs as a corpus, and each corpus token's index in its Doc.

    The Docs' tokens, lemmas, parts of speech and sentences are kept. Whitespace tokens are left
    out, and a Doc without sentence boundaries is split as a file would be. `lang` is the language
    of whatever will read the corpus, where that may differ from the pipeline's.
    """
    vocab = docs[0].vocab
    attributes: list[int | str] = ["ORTH", "IDX", "SPACY", "SENT_START", "LEMMA", "POS"]
    orth, starts, spaced, marked, lemma, pos = np.concatenate(
        [doc.to_array(attributes) for doc in docs]
    ).T

    def coded(hashes: NDArray[Any]) -> Coded:
        distinct, ids = np.unique(hashes, return_inverse=True)
        return Coded([vocab.strings[key] for key in distinct.tolist()], ids.astype(np.int32))

    tokens = coded(orth)
    doc_offsets = offsets_of([len(doc) for doc in docs])
    texts = _texts(tokens, spaced.astype(np.int32), doc_offsets)
    kept = np.flatnonzero(~tokens.apply(str.isspace, bool))
    tokens, starts = tokens.take(kept), starts[kept].astype(np.int64)
    offsets = np.searchsorted(kept, doc_offsets)

    # spaCy marks the first token of every Doc, so only a later mark shows real boundaries.
    is_marked = marked != 0
    is_marked[doc_offsets[:-1][np.diff(doc_offsets) > 0]] = False
    has_sentences = np.diff(offsets_of(is_marked)[doc_offsets]) > 0
    given = np.zeros(len(kept) + 1, bool)
    given[np.searchsorted(kept, np.flatnonzero(marked == 1))] = given[offsets] = True
    begins = given[:-1]
    if not has_sentences.all():
        found = find_sentence_starts(tokens, starts, offsets, texts)
        begins = np.where(np.repeat(has_sentences, np.diff(offsets)), begins, found)

    corpus = Corpus(
        lang or vocab.lang or "xx",
        [Document(str(number), text) for number, text in enumerate(texts)],
        tokens,
        starts,
        sentence_offsets(begins),
        offsets,
        lemmas=coded(lemma[kept]) if lemma.any() else None,
        pos=coded(pos[kept]) if pos.any() else None,
    )
    return corpus, kept - np.repeat(doc_offsets[:-1], np.diff(offsets))


def _texts(tokens: Coded, spaced: NDArray[np.int32], offsets: Positions) -> list[str]:
    """What `doc.text` gives, without making a Token object for each word."""
    values = tokens.values + [f"{value} " for value in tokens.values]
    strings = Coded(values, tokens.ids + spaced * len(tokens.values)).tolist()
    bounds = offsets.tolist()
    return ["".join(strings[first:last]) for first, last in pairwise(bounds)]
