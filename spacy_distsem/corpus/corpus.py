"""A tokenised corpus: integer arrays over the original text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, offsets_of, run_of
from spacy_distsem.corpus.document import Annotation, Document
from spacy_distsem.corpus.sentences import find_sentence_starts, sentence_offsets
from spacy_distsem.language.keys import is_word
from spacy_distsem.language.language import Language, language_for

_BATCH_CHARACTERS = 2_000_000


@dataclass(frozen=True, eq=False)
class Corpus:
    """Tokens, sentences and documents. Positions count tokens from the start of the corpus.

    Attributes:
        documents: The texts as written.
        tokens: Every token as written, punctuation included and whitespace left out.
        starts: Each token's character offset in its document's `text`.
        sentence_offsets: The first token of each sentence, then the number of tokens.
        document_offsets: The first token of each document, then the number of tokens.
        lemmas, pos, tags: The corpus's own annotation, if it has any; see `Annotation`.
    """

    lang: str
    documents: list[Document]
    tokens: Coded
    starts: Positions
    sentence_offsets: Positions
    document_offsets: Positions
    lemmas: Coded | None = None
    pos: Coded | None = None
    tags: Coded | None = None

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def language(self) -> Language:
        """The object for `lang`."""
        return language_for(self.lang)

    def count_words(self) -> int:
        """The one count that every command gives: tokens with a letter or a digit in them."""
        return int(self.tokens.apply(is_word, bool).sum())

    def sentence_of(self, positions: Positions) -> Positions:
        """The sentence that holds each token."""
        return run_of(self.sentence_offsets, positions)

    def document_of(self, positions: Positions) -> Positions:
        """The document that holds each token."""
        return run_of(self.document_offsets, positions)

    def ends(self, positions: Positions) -> Positions:
        """The character offset just past each token."""
        ends: Positions = self.starts[positions] + self.tokens.take(positions).apply(len, np.int64)
        return ends

    def quote(self, start: Positions, end: Positions) -> list[str]:
        """Each stretch of tokens as written, on one line. A stretch lies within one document."""
        quotes = [""] * len(start)
        filled = np.flatnonzero(end > start)
        for row, document, first, last in zip(
            filled.tolist(),
            self.document_of(start[filled]).tolist(),
            self.starts[start[filled]].tolist(),
            self.ends(end[filled] - 1).tolist(),
            strict=True,
        ):
            quotes[row] = " ".join(self.documents[document].text[first:last].split())
        return quotes


def encode(documents: Sequence[Document], lang: str) -> Corpus:
    """Tokenise documents and split their sentences, keeping any annotation that they bring."""
    sizes = offsets_of([len(document.text) for document in documents]) // _BATCH_CHARACTERS
    parts = []
    # Plain documents are tokenised many at a time, which matters for the rows of a table.
    for (_, plain), group in groupby(
        zip(sizes.tolist(), documents, strict=False),
        key=lambda pair: (pair[0], pair[1].annotation is None),
    ):
        batch = [document for _, document in group]
        parts.append(_tokenise(batch, lang) if plain else _adopt(batch, lang))
    return concatenate(parts) if parts else _tokenise([], lang)


def _tokenise(documents: list[Document], lang: str) -> Corpus:
    texts = [document.text for document in documents]
    tokens, starts = language_for(lang).tokenize("\n".join(texts))
    text_starts = offsets_of([len(text) + 1 for text in texts])
    document_offsets = np.searchsorted(starts, text_starts)
    starts -= np.repeat(text_starts[:-1], np.diff(document_offsets))
    begins = find_sentence_starts(tokens, starts, document_offsets, texts)
    return Corpus(lang, documents, tokens, starts, sentence_offsets(begins), document_offsets)


def _adopt(documents: list[Document], lang: str) -> Corpus:
    given = [document.annotation for document in documents if document.annotation]
    tokens = Coded.concatenate(annotation.tokens for annotation in given)
    starts = np.concatenate([annotation.starts for annotation in given]).astype(np.int64)
    offsets = offsets_of([len(annotation.tokens) for annotation in given])
    begins = np.zeros(len(tokens), bool)
    if any(annotation.sentence_starts is None for annotation in given):
        begins = find_sentence_starts(tokens, starts, offsets, [each.text for each in documents])
    for annotation, first, last in zip(given, offsets, offsets[1:], strict=False):
        if annotation.sentence_starts is not None and last > first:
            begins[first:last] = False
            begins[first] = begins[first + annotation.sentence_starts] = True
    bare = [replace(document, annotation=None) for document in documents]
    return Corpus(lang, bare, tokens, starts, sentence_offsets(begins), offsets, *_layers(given))


def _layers(parts: Sequence[Corpus] | Sequence[Annotation]) -> list[Coded | None]:
    """The lemmas, parts of speech and tags of joined parts, blank where a part has none."""
    layers: list[Coded | None] = []
    for name in ("lemmas", "pos", "tags"):
        if all(getattr(part, name) is None for part in parts):
            layers.append(None)
        else:
            filled = (getattr(part, name) or Coded.blank(len(part.tokens)) for part in parts)
            layers.append(Coded.concatenate(filled))
    return layers


def join_offsets(parts: Sequence[Positions]) -> Positions:
    """The offsets of runs that were counted apart, end to end."""
    return offsets_of(np.concatenate([np.diff(offsets) for offsets in parts]))


def concatenate(parts: Sequence[Corpus]) -> Corpus:
    """One corpus from one or more, in order."""
    if len(parts) == 1:
        return parts[0]
    return Corpus(
        parts[0].lang,
        [document for part in parts for document in part.documents],
        Coded.concatenate(part.tokens for part in parts),
        np.concatenate([part.starts for part in parts]),
        join_offsets([part.sentence_offsets for part in parts]),
        join_offsets([part.document_offsets for part in parts]),
        *_layers(parts),
    )


def join_pieces(corpus: Corpus) -> Corpus:
    """Make one document of the pieces in which a long one was streamed."""
    documents = []
    first_pieces = []
    shifts = []
    for _, group in groupby(enumerate(corpus.documents), key=lambda pair: pair[1].name):
        numbers, pieces = zip(*group, strict=True)
        texts: list[str] = []
        length = 0
        for piece in pieces:
            # Boilerplate between two pieces becomes blank, so that offsets stay true.
            gap = max(piece.offset - pieces[0].offset - length, 0)
            texts += ["\n" * gap, piece.text]
            shifts.append(length + gap)
            length += gap + len(piece.text)
        documents.append(replace(pieces[0], text="".join(texts)))
        first_pieces.append(numbers[0])
    return replace(
        corpus,
        documents=documents,
        starts=corpus.starts + np.repeat(shifts, np.diff(corpus.document_offsets)),
        document_offsets=corpus.document_offsets[[*first_pieces, -1]],
    )
