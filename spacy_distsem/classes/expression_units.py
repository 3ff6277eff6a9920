"""Classing running text in which each expression is one unit."""

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.classes.base import Classes, Tags
from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.expressions.occurrences import Occurrences, expression_uses


def tag_units(classes: Classes, words: Uses, found: Occurrences) -> Tags:
    """`classes.tag_text(words)`, but the words of an expression all get the expression's tag.

    The words in its gaps keep their own.
    """
    own = classes.tag_text(words)
    if not len(found):
        return own
    whole = classes.tag_text(expression_uses(words.corpus, found))
    owners = np.full(len(words.corpus), -1)
    owners[found.words] = np.repeat(np.arange(len(found)), found.sizes)
    owners = owners[words.start]
    rows = np.where(owners < 0, np.arange(len(words)), len(words) + owners)

    def merged(
        first: NDArray[np.float32] | None, second: NDArray[np.float32] | None
    ) -> NDArray[np.float32] | None:
        return None if first is None or second is None else np.concatenate([first, second])[rows]

    return Tags(
        Coded.concatenate([own.labels, whole.labels]).take(rows),
        merged(own.confidence, whole.confidence),
        merged(own.stability, whole.stability),
    )
