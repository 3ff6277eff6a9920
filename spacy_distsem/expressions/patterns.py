"""Which words of an expression inflect or vary, as slots; see `Language`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.language.english.closed_classes import (
    CLOSED_CLASSES,
    PARTICLES,
    POSSESSIVES,
    REFLEXIVES,
)
from spacy_distsem.language.english.language import ARTICLE, POSSESSIVE, fixed_slot
from spacy_distsem.language.english.wordnet import OPEN_CLASSES, load_wordnet
from spacy_distsem.language.language import Language

HYPHEN = "-"
_PLACEHOLDERS = frozenset({"someone", "somebody", "something", "sb", "sth"})
_OBJECT_STARTS = REFLEXIVES | POSSESSIVES | _PLACEHOLDERS | {"a", "an", "the", "it", "one's"}
_FIXED_INFINITIVES = frozenset(
    {"to be fair", "to be frank", "to be honest", "to be precise", "to be sure", "to begin with"}
    | {"to cut a long story short", "to make matters worse", "to name a few", "to name but a few"}
    | {"to put it mildly", "to say nothing of", "to say the least", "to start with", "to sum up"}
    | {"to tell the truth", "to tell you the truth"}
)


@dataclass(frozen=True, slots=True)
class Expression:
    """An expression as it is listed.

    Attributes:
        pos: Its part of speech as a whole, or "" to have that guessed.
        cautious: Whether it is matched only where the grammar around it fits, as suits a
            dictionary's entries. What the user lists is found wherever its words are in a row.
    """

    name: str
    pos: str = ""
    cautious: bool = False


@dataclass(frozen=True, slots=True)
class Pattern:
    """An expression's part of speech, and the sequences of slots that spell it."""

    pos: str
    spellings: tuple[tuple[str, ...], ...]


def key_of(token: str, language: Language) -> str:
    """A word's key without a final stop, since the tokeniser splits *dr.* but not *Dr.*"""
    return language.key(token).rstrip(".") or token


def split_words(names: Iterable[str], lang: str) -> list[list[str]]:
    """The keys of each name's tokens, without the hyphens and stops between them."""
    corpus = encode([Document("", name.replace("_", " ")) for name in names], lang)
    keys = corpus.tokens.map(lambda token: key_of(token, corpus.language)).tolist()
    return [
        [key for key in keys[first:last] if key not in (HYPHEN, ".")]
        for first, last in pairwise(corpus.document_offsets.tolist())
    ]


def pattern_of(words: Sequence[str], pos: str, language: Language) -> Pattern:
    """The pattern of an expression of two or more words."""
    if not language.has_grammar:
        return Pattern(pos, (tuple(f"l{word}" for word in words),))
    if "'s" in words:
        words = _join_possessives(words)
    if _is_cited_infinitive(words, pos):
        words, pos = words[1:], "VERB"
    pos = pos or _guess_pos(words)
    slots = list(map(fixed_slot, words))
    if pos == "VERB":
        return Pattern(pos, _verbal_spellings(words, slots))
    return Pattern(pos, tuple(language.noun_spellings(words) if pos == "NOUN" else [tuple(slots)]))


def _join_possessives(words: Sequence[str]) -> list[str]:
    joined: list[str] = []
    for word in words:
        if word == "'s" and joined[1:] and joined[-1] in {"one", *_PLACEHOLDERS}:
            joined[-1] = "one's"
        else:
            joined.append(word)
    return joined


def _is_cited_infinitive(words: Sequence[str], pos: str) -> bool:
    """Whether *to* only marks the entry as a verb: *to bite the dust*, but not *to be sure*."""
    if words[0] != "to" or len(words) < 3:
        return False
    if pos:
        return pos == "VERB"
    wordnet, whole = load_wordnet(), " ".join(words)
    if whole in _FIXED_INFINITIVES or any(wordnet.senses(whole, each) for each in OPEN_CLASSES):
        return False
    return words[1] in wordnet.lemmas(words[1], "VERB") and _guess_pos(words[1:]) == "VERB"


def _guess_pos(words: Sequence[str]) -> str:
    wordnet = load_wordnet()
    first, second = words[0], words[min(1, len(words) - 1)]
    verbs = wordnet.lemmas(first, "VERB")
    if any(wordnet.senses(" ".join([verb, *words[1:]]), "VERB") for verb in verbs):
        return "VERB"
    for pos in OPEN_CLASSES:
        if wordnet.senses(" ".join(words), pos):
            return pos
    if second in REFLEXIVES and first not in CLOSED_CLASSES:
        return "VERB"
    shares = wordnet.pos_probabilities(first)
    verbal = shares.get("VERB", 0) + shares.get("AUX", 0) if verbs else 0
    if verbal and (second in _OBJECT_STARTS or (second in PARTICLES and len(words) == 2)):
        return "VERB"
    # A participle before a noun is a modifier: *running water*, *fried rice*.
    modifies = first not in verbs and first.endswith(("ing", "ed", "en"))
    if verbal >= 0.5 and (not modifies or second in CLOSED_CLASSES):
        return "VERB"
    return "ADV" if first in CLOSED_CLASSES else "NOUN"


def _verbal_spellings(words: Sequence[str], slots: list[str]) -> tuple[tuple[str, ...], ...]:
    verbs = load_wordnet().lemmas(words[0], "VERB")
    # *found out* is a form of *find out*, though *found* is a verb too.
    listed = [v for v in verbs if load_wordnet().senses(" ".join([v, *words[1:]]), "VERB")]
    verb = words[0] if words[0] in listed else (listed or verbs or [words[0]])[0]
    rest = [
        POSSESSIVE if word in POSSESSIVES and place < len(words) - 1 else slot
        for place, (word, slot) in enumerate(zip(words, slots, strict=True))
        if place and not (word in _PLACEHOLDERS and place < len(words) - 1)
    ]
    if len(rest) == 2 and rest[0] == ARTICLE:
        # *make a mistake*, *made two mistakes*
        return (f"v{verb}", *rest), (f"v{verb}", f"n{words[-1]}")
    if words[-1] not in CLOSED_CLASSES and words[-1] not in PARTICLES and "the" not in words:
        rest[-1] = f"n{words[-1]}"
    return ((f"v{verb}", *rest),)
