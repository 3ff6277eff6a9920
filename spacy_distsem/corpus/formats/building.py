"""A document from the tokens that a corpus brings."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, offsets_of
from spacy_distsem.corpus.document import Annotation, Document
from spacy_distsem.language.pos import UNIVERSAL_TAGS, universal_pos

UNIVERSAL = frozenset({*UNIVERSAL_TAGS, ""})
# Other tagsets share a few tags with the English ones by chance, and mean other things by them.
_KNOWN_SHARE = 0.9


def join_tokens(words: Sequence[str], gaps: Sequence[str]) -> tuple[str, Positions]:
    """The text of words that are each followed by a gap, and where each word starts."""
    pieces = list(chain.from_iterable(zip(words, gaps, strict=True)))
    return "".join(pieces), offsets_of(np.fromiter(map(len, pieces), np.int64))[:-1:2]


def is_known_tagset(tags: Coded) -> bool:
    """Whether these are tags that `universal_pos` knows: UD, Penn, TreeTagger or CLAWS."""
    lettered = tags.apply(lambda tag: any(map(str.isalpha, tag)), bool)
    known = tags.apply(universal_pos, bool)[lettered]
    return bool(len(known) and known.mean() >= _KNOWN_SHARE)


def universal_layer(tags: Coded, words: Coded) -> Coded:
    """The UD tag for each tag. `PRP` differs between tagsets, so its word decides."""
    pos = tags.map(universal_pos)
    unsure = np.flatnonzero(tags.apply(lambda tag: tag.upper().startswith("PRP"), bool))
    decided = words.take(unsure).map(lambda word: universal_pos("PRP", word))
    pos.ids[unsure] = decided.ids + len(pos.values)
    return Coded(pos.values + decided.values, pos.ids).map(str)


def annotated(
    start: Document,
    text: str,
    words: Coded,
    starts: Positions,
    *,
    sentence_starts: Sequence[int] | Positions | None = None,
    lemmas: Coded | None = None,
    pos: Coded | None = None,
    tags: Coded | None = None,
    derive_pos: bool = True,
) -> Document:
    """Fill an empty document. A layer that is blank throughout counts as missing.

    A `pos` layer that is not in UD tags is taken as the corpus's own tags.
    """
    if not len(words):
        return replace(start, text=text)
    lemmas, pos, tags = (
        layer if layer is not None and any(layer.values) else None for layer in (lemmas, pos, tags)
    )
    source = tags
    if pos is not None and not UNIVERSAL.issuperset(pos.values):
        source, pos, tags = pos, None, tags or pos
    if pos is None and source is not None and derive_pos and is_known_tagset(source):
        pos = universal_layer(source, words)
    firsts = None
    if sentence_starts is not None:
        firsts = np.asarray(sentence_starts, np.int64)
        firsts = firsts[firsts < len(words)]
    annotation = Annotation(words, starts, firsts, lemmas, pos, tags)
    return replace(start, text=text, annotation=annotation)


def known_values(layer: Sequence[str], missing: Sequence[str] = ("_",)) -> Coded:
    """A layer with "" in place of the marks for a missing value."""
    return Coded.of(layer).map(lambda value: "" if value in missing else value)
