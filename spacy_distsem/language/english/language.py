"""What is built in for English."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from spacy_distsem.core.coded import Coded, Mask, Vectors
from spacy_distsem.core.defaults import ENCODER, SPACE
from spacy_distsem.language.english.closed_classes import (
    CLOSED_CLASSES,
    POSSESSIVES,
    PREPOSITIONS,
    REFLEXIVES,
)
from spacy_distsem.language.english.inflection import learned_plurals, stems_of
from spacy_distsem.language.english.wordnet import OPEN_CLASSES, WordNet, load_wordnet
from spacy_distsem.language.language import SHORTEST_STEM, Language, Word, halves
from spacy_distsem.language.pos import TAGGER_OFFSETS
from spacy_distsem.language.tokens import Tokenizer

REFLEXIVE, POSSESSIVE, ARTICLE = "~oneself", "~one's", "~a"
_VARYING = {REFLEXIVE: REFLEXIVES, POSSESSIVE: POSSESSIVES | {"'s"}, ARTICLE: {"a", "an"}}
_WORD = "[A-Za-zÀ-ÖØ-öø-ž]{2,}"
_PLAIN_CHUNK = re.compile(
    rf"""[("“]{{0,2}}({_WORD}(-{_WORD}){{0,3}}(['’]s)?|[0-9]+([,.][0-9]+)*)"""
    r"""[)"”]{0,2}([,;?!]|(?<=[a-z0-9)"”])[.:])?[)"”]?"""
)
_FOLLOWING_ADJECTIVES = ("general", "martial", "laureate")
_BE = frozenset(("be", "am", "is", "are", "was", "were", "been", "being", "'m", "'re", "'s"))
_OTHER_LEMMAS = {"n't": "not", "an": "a"}
_CONTRACTED, _NOT = re.compile(r"(t|s|d|m|re|ve|ll)\.?"), re.compile(r"t\.?")
_BEFORE_TO = frozenset(("used", "supposed", "have", "has", "had", "having"))
_ABBREVIATION = re.compile(r"([^\W\d]\.)+|[^\W\d]|(al|cf|ch|ff|ii|iv|pp|vi|vs|etc|ibid|vol)\.?")
_RESPELLINGS = (("our", "or"), (r"is(?=e|ing|a)", "iz"), ("re$", "er"), ("[ao]e", "e"), ("ll", "l"))


class English(Language):
    """Adds the slots `nword` and `vword`, for any form of a noun or a verb.

    Reflexives, possessives and the indefinite article have a slot each.
    """

    space = SPACE
    encoder = ENCODER
    has_grammar = True
    capitals_mark_names = True
    conjunctions = ("and", "or")

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.code, _PLAIN_CHUNK)

    @property
    def wordnet(self) -> WordNet:
        return load_wordnet()

    @cached_property
    def function_words(self) -> Collection[str]:
        return CLOSED_CLASSES.keys()

    def pos_probabilities(self, form: str) -> dict[str, float]:
        return self.wordnet.pos_probabilities(form)

    def lemmas(self, form: str, pos: str = "") -> list[str]:
        tags = [pos] if pos else OPEN_CLASSES
        return [lemma for tag in tags for lemma in self.wordnet.lemmas(form, tag)]

    def may_be_inflected(self, key: str) -> bool:
        if key in CLOSED_CLASSES or not key.isalpha():
            return False
        return key.endswith(("s", "ed", "ing", "men")) or self.wordnet.irregular(key)

    @lru_cache(maxsize=200_000)  # noqa: B019 (there is one English, which lives as long as we do)
    def read(self, node: str, pos: str = "", lemma: str = "") -> Word:
        form = self.key(node)
        pos = pos or self.wordnet.likeliest_pos(form)
        if pos == "VERB" and form in _BE:
            pos = "AUX"  # as in Universal Dependencies; our tagger calls the copula a verb
        if not lemma and pos not in ("", "PROPN"):
            lemma = _OTHER_LEMMAS.get(form) or self.wordnet.lemma(form, pos)
        return Word(form, self.key(lemma) or form, pos)

    def relatives(self, word: str) -> Iterator[tuple[str, ...]]:
        if len(word) <= SHORTEST_STEM:
            return
        respelt = [re.sub(british, american, word) for british, american in _RESPELLINGS]
        stems = stems_of(word, SHORTEST_STEM)
        stems += [shorter for stem in stems for shorter in stems_of(stem, SHORTEST_STEM)]
        # Wikipedia has a name for nearly any four letters, so a stem must be a dictionary word.
        for relatives in [*((each,) for each in respelt + stems), *halves(word)]:
            if all(map(self.wordnet.knows, relatives)):
                yield relatives

    def tag(self, around: Coded) -> Vectors:
        from spacy_distsem.language.english.tagger import predict_pos

        return predict_pos(around)

    def lack_meaning(self, around: Coded) -> Mask:
        """The pieces of *don ’ t*, abbreviations such as *v.*, and the *used* of *used to*."""
        keys = around.map(self.key)
        columns = keys.ids.reshape(len(TAGGER_OFFSETS), -1)

        def at(offset: int, test: Callable[[str], object]) -> Mask:
            tokens = Coded(keys.values, columns[TAGGER_OFFSETS.index(offset)]).take(slice(None))
            return tokens.apply(lambda key: bool(test(key)), bool)

        is_apostrophe, is_ending = "'".__eq__, _CONTRACTED.fullmatch
        split = at(-1, is_apostrophe) & at(0, is_ending)
        split |= at(0, lambda key: key.endswith("n")) & at(1, is_apostrophe) & at(2, _NOT.fullmatch)
        is_to = at(1, "to".__eq__)
        modal = is_to & at(0, _BEFORE_TO.__contains__)
        modal |= is_to & at(0, "use".__eq__) & at(-1, ("n't", "not", "never").__contains__)
        modal |= is_to & at(0, "going".__eq__) & at(2, self._is_likely_verb)
        return split | modal | at(0, _ABBREVIATION.fullmatch)

    def _is_likely_verb(self, key: str) -> bool:
        return (word := self.read(key)).pos in ("VERB", "AUX") and word.lemma == key

    def noun_heads(self, words: Sequence[str]) -> list[int]:
        """*Red cars*, *things in themselves*, *attorneys general*."""
        last = len(words) - 1
        for place in range(1, len(words)):
            if words[place] in PREPOSITIONS:
                return [place - 1, last]
        return [last, last - 1] if last and words[-1] in _FOLLOWING_ADJECTIVES else [last]

    def noun_spellings(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        slots = [f"={words[0]}", *map(fixed_slot, words[1:])]
        heads = [head for head in self.noun_heads(words) if words[head] not in CLOSED_CLASSES]
        spellings = [(*slots[:head], f"n{words[head]}", *slots[head + 1 :]) for head in heads]
        return spellings or [tuple(slots)]

    def fillers(self, slot: str) -> Iterable[str]:
        kind, word = slot[0], slot[1:]
        if kind == "v":
            return self.wordnet.forms(word, "VERB")
        if kind != "n":
            return _VARYING.get(slot, (word,))
        if len(word) < 3 or not word[-1].isalpha():
            return (word,)
        forms = dict.fromkeys([*self.wordnet.forms(word, "NOUN"), *learned_plurals(word)])
        return [form for form in forms if (word, form) != ("new", "news")]

    def forms(self, lemma: str) -> list[str]:
        return self.wordnet.forms(lemma)


def fixed_slot(word: str) -> str:
    """The slot of a word that does not inflect, though it may agree with another."""
    varying = {"a": ARTICLE, "an": ARTICLE, "one's": POSSESSIVE}
    return REFLEXIVE if word in REFLEXIVES else varying.get(word, f"={word}")
