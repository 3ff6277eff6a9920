"""Pseudo-terms: two terms' contexts, mixed under one name (Meyer et al., section 3.3)."""

from dataclasses import dataclass, replace

import numpy as np

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.terms import Term
from spacy_distsem.language.keys import word_key
from spacy_distsem.terms.contexts import Contexts

# The wrong-pair control needs two pairs that share no term.
FEWEST_TERMS = 4
FEWEST_CONTEXTS = 4


def pseudo_key(first: str, second: str) -> str:
    """The key of a pair's pseudo-term: `contract_felony`."""
    return f"{word_key(first)}_{word_key(second)}"


@dataclass(frozen=True, eq=False)
class PseudoCorpus:
    """Equally many contexts for each term, and then for each pair's pseudo-term.

    Attributes:
        pairs: Numbers in `terms`. Pair p is term number `len(terms) + p` in `contexts`.
        size: The contexts of each. A pseudo-term has half of each of its terms', shuffled.
    """

    terms: list[Term]
    pairs: list[tuple[int, int]]
    contexts: Contexts
    size: int

    @property
    def units(self) -> list[Term]:
        """The terms, then the pseudo-terms. A pseudo-term's forms are its two terms."""
        names = [(self.terms[a].name, self.terms[b].name) for a, b in self.pairs]
        return self.terms + [Term(pseudo_key(*pair), pair) for pair in names]


def pseudo_corpus(
    terms: list[Term], contexts: Contexts, usable: list[int], *, size: int, pairs: int, seed: int
) -> PseudoCorpus:
    """Pair the `usable` terms that have `size` contexts, each as seldom as possible.

    If too few terms have so many, the size is lowered until enough do.
    """
    own = contexts.by_term(len(terms))
    counts = sorted((len(own[term]) for term in usable), reverse=True)
    if len(counts) < FEWEST_TERMS or counts[FEWEST_TERMS - 1] < FEWEST_CONTEXTS:
        found = ", ".join(f"{terms[term].name} {len(own[term])}" for term in usable[:20])
        raise DistsemError(
            f"Tuning needs {FEWEST_TERMS} terms with {FEWEST_CONTEXTS} contexts or more, and the "
            f"corpus has: {found or 'none'}. Give commoner terms, or a larger corpus."
        )
    plentiful = [count for count in counts if count >= FEWEST_CONTEXTS]
    needed = next(n for n in range(FEWEST_TERMS, pairs + 5) if n * (n - 1) // 2 >= pairs)
    size = min(size, plentiful[:needed][-1]) // 2 * 2
    random = np.random.default_rng(seed)
    enough = sorted((t for t in usable if len(own[t]) >= size), key=lambda t: terms[t].key)
    drawn = _draw_pairs(len(enough), pairs, random)
    paired = sorted({member for pair in drawn for member in pair})
    numbered = [(paired.index(a), paired.index(b)) for a, b in drawn]
    samples = [random.permutation(own[enough[member]])[:size] for member in paired]
    for pair in numbered:
        halves = [random.permutation(samples[member])[: size // 2] for member in pair]
        samples.append(random.permutation(np.concatenate(halves)))
    owners = np.repeat(np.arange(len(samples), dtype=np.int32), size)
    mixed = replace(contexts.take(np.concatenate(samples)), term=owners)
    return PseudoCorpus([terms[enough[member]] for member in paired], numbered, mixed, size)


def _draw_pairs(terms: int, wanted: int, random: np.random.Generator) -> list[tuple[int, int]]:
    pairs: dict[tuple[int, int], None] = {}
    wanted = min(wanted, terms * (terms - 1) // 2)
    while len(pairs) < wanted:
        order = random.permutation(terms).tolist()
        pairs |= {
            (min(pair), max(pair)): None for pair in zip(order[::2], order[1::2], strict=False)
        }
    return list(pairs)[:wanted]
