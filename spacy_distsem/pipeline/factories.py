"""spaCy's entry points. Every pipeline imports this module, so components are imported late."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "distsem_terms",
    default_config={"terms": []},
    assigns=["token._.distsem_term", "token.norm"],
    retokenizes=True,
)
def make_terms(nlp: Language, name: str, terms: list[str]) -> Any:
    """Merge each term into one token."""
    from spacy_distsem.pipeline.terms import TermMerger

    return TermMerger(nlp, name, terms=terms)


@Language.factory(
    "distsem_pseudo_terms", default_config={"pairs": []}, assigns=["token.norm"], retokenizes=True
)
def make_pseudo_terms(nlp: Language, name: str, pairs: list[list[str]]) -> Any:
    """Give both terms of each pair one key."""
    from spacy_distsem.pipeline.pseudo_terms import PseudoTermMerger

    return PseudoTermMerger(nlp, name, pairs=pairs)


@Language.factory(
    "distsem_context_features",
    assigns=[
        "token._.distsem_frequency",
        "token._.distsem_polysemy",
        "span._.distsem_context",
        "doc._.distsem_context",
    ],
)
def make_context_features(nlp: Language, name: str) -> Any:
    """Measure the six context features."""
    from spacy_distsem.pipeline.context_features import ContextFeatures

    return ContextFeatures(nlp, name)


@Language.factory(
    "distsem_classes",
    default_config={"min_confidence": 0.0},
    assigns=["token._.distsem_class", "token._.distsem_confidence"],
    default_score_weights={"distsem_class_acc": 1.0},
)
def make_classes(nlp: Language, name: str, min_confidence: float) -> Any:
    """Tag words with semantic classes."""
    from spacy_distsem.pipeline.classes import ClassTagger

    return ClassTagger(nlp, name, min_confidence=float(min_confidence))


@Language.factory("distsem_senses", assigns=["token._.distsem_sense"])
def make_senses(nlp: Language, name: str) -> Any:
    """Tag words with their induced senses."""
    from spacy_distsem.pipeline.senses import SenseTagger

    return SenseTagger(nlp, name)


@Language.factory(
    "distsem_phrases",
    default_config={"phrases": [], "builtin": None},
    assigns=["doc.spans"],
    default_score_weights={"distsem_phrases_f": 1.0},
)
def make_phrases(nlp: Language, name: str, phrases: list[str], builtin: bool | None) -> Any:
    """Mark multiword expressions."""
    from spacy_distsem.pipeline.phrases import PhraseFinder

    return PhraseFinder(nlp, name, phrases=phrases, builtin=builtin)
