"""WordNet's supersenses as a lexicon."""

from collections import defaultdict

from spacy_distsem.classes.lexicon.entries import Entry, Lexicon
from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES
from spacy_distsem.language.english.wordnet import WordNet, load_wordnet

_TOPS = "noun.Tops"
_PARTICLES = {"up", "down", "out", "off", "over"}
_LITERAL_ENDS = {*CLOSED_CLASSES, "back", "home"} - _PARTICLES
_ENDINGS = ("s", "ed", "men")


def supersense_lexicon() -> Lexicon:
    """WordNet's nouns and verbs, with their supersenses weighted by SemCor's counts."""
    wordnet = load_wordnet()
    heads = _heads_of_classes(wordnet)

    def entry(word: str, pos: str) -> Entry:
        # *Minutes* and *saw* are entries of their own, but more often forms of *minute* and *see*.
        inflected = " " not in word and (word.endswith(_ENDINGS) or wordnet.irregular(word))
        weights: dict[str, float] = defaultdict(float)
        for lemma in dict.fromkeys([word, *(wordnet.lemmas(word, pos) if inflected else ())]):
            for rank, (synset, count) in enumerate(wordnet.senses(lemma, pos), 1):
                weights[heads.get(synset) or wordnet.supersense(synset)] += count + 1 / rank
        literal = pos == "VERB" and " " in word and _is_often_literal(word, wordnet)
        return Entry(word, pos, weights, node_only=literal)

    return Lexicon.of(entry(*each) for each in wordnet.entries() if each[1] in ("NOUN", "VERB"))


def _heads_of_classes(wordnet: WordNet) -> dict[int, str]:
    """WordNet files *food* itself under `noun.Tops`, though it heads `noun.food`."""
    return {
        synset: label
        for label in wordnet.supersense_names
        if label.startswith("noun.")
        for synset, _ in wordnet.senses(label.removeprefix("noun."), "NOUN")
        if wordnet.supersense(synset) == _TOPS
    }


def _is_often_literal(verb: str, wordnet: WordNet) -> bool:
    """Whether the words mostly meet by chance in running text, as do *go to* and *live in*."""
    return verb.rpartition(" ")[2] in _LITERAL_ENDS or not wordnet.count(verb, "VERB")
