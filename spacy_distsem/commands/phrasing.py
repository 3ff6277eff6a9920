"""Phrases that the findings and methods of several commands share."""

from collections.abc import Iterable, Mapping
from typing import Any

from spacy_distsem.core.defaults import SPACE
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.vectors.space import Space

METHODS = {
    "skipgram": "skip-gram with negative sampling (Mikolov et al. 2013b)",
    "word2vec": "gensim's skip-gram (Mikolov et al. 2013b)",
    "cbow": "gensim's continuous bag of words (Mikolov et al. 2013a)",
    "fasttext": "fastText (Bojanowski et al. 2017)",
    "glove": "GloVe (Pennington et al. 2014)",
    "ppmi": "positive pointwise mutual information, reduced by SVD (Levy et al. 2015)",
    "lsa": "latent semantic analysis (Deerwester et al. 1990)",
    "nonce2vec": "Nonce2Vec (Herbelot and Baroni 2017)",
    "alacarte": "à la carte embedding (Khodak et al. 2018)",
    "additive": "the sum of their context words' vectors (Lazaridou et al. 2017)",
    "blend": "a blend of an estimate from their contexts (after Khodak et al. 2018) with general "
    "usage, which is the background's vectors for their own words or for words spelt like them",
}
WITHOUT_REGISTER = (
    " In listing learned terms' neighbours, the direction that any word of the corpus would take "
    "on, estimated from random contexts, was first taken out of their vectors, and the terms were "
    "ranked apart from the background's words."
)


def learning_method(record: Record) -> str:
    """How terms were learned. There, Word2Vec is our own skip-gram and not gensim's."""
    method = record.settings["method"]
    return METHODS["skipgram" if method == "word2vec" else method]


def vectors_named(space: object) -> str:
    """A space as a paper would name it."""
    if space == SPACE:
        return "spacy-distsem's English vectors (trained on Wikipedia)"
    return f"the vectors “{space}”"


def applying(doubts: Mapping[str, Any]) -> list[str]:
    """The sentences whose condition holds."""
    return [doubt for doubt, applies in doubts.items() if applies]


def forms_column(forms: Mapping[tuple[int, str], int], terms: int) -> list[str]:
    """For each term, the forms that were matched: `child (12), children (7)`."""
    found: list[list[str]] = [[] for _ in range(terms)]
    for (term, form), count in sorted(forms.items(), key=lambda item: (-item[1], item[0])):
        found[term].append(f"{form} ({count:,})")
    return list(map(listed, found))


def learned_notes(space: Space, keys: Iterable[str] | None = None) -> list[str]:
    """For a space from `learn`: how much of its terms' vectors, or these keys', is the corpus's."""
    if not (learned := space.meta.get("learned")):
        return []
    if space.meta.get("method") == "word2vec":
        return ["Every vector in the space comes wholly from the corpus."]
    if keys is None:
        shares = [entry["corpus_share"] for entry in learned.values()]
        return [
            f"{counted(len(shares), 'term')} learned: {min(shares):.0%} to {max(shares):.0%} of "
            "each vector is from the corpus. All else in the space is general usage."
        ]
    return [
        f"{key}: {entry['corpus_share']:.0%} from the corpus "
        f"({counted(entry['contexts'], 'context')}), any rest from general usage."
        if (entry := learned.get(key))
        else f"{key} was not learned from the corpus: its vector is general usage."
        for key in keys
    ]
