"""Hits at the borders between batches, which are searched apart and perhaps on other machines."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.document import Document
from spacy_distsem.query.hits import Hits
from spacy_distsem.query.pieces import continues


def across_borders(
    batches: Iterable[Hits], search: Callable[[list[Document]], Hits]
) -> Iterator[Hits]:
    """The batches in order, with the text around each border within a document searched again.

    That search sees the end of one batch and the start of the next. Its hits replace theirs
    within `Hits.margin` of the border, where a match or a context may have been cut short.
    """
    earlier = None
    settled = ("", 0)
    for batch in batches:
        if earlier is not None:
            seam = None
            if continues(earlier.tail, batch.head):
                # A few pages, such as a list of names, can seem too foreign to tag by themselves.
                with suppress(DistsemError):
                    seam = search([earlier.tail, batch.head])
            if seam is None:
                yield earlier
            else:
                name, border = batch.head.name, batch.head.offset
                low = max(border - batch.margin, settled[1] if settled[0] == name else 0)
                high = border + batch.margin
                yield earlier.where(~earlier.starting(name, low, high))
                yield replace(seam.where(seam.starting(name, low, high)), words=0)
                batch = batch.where(~batch.starting(name, low, high))
                settled = name, high
        earlier = batch
    if earlier is not None:
        yield earlier
