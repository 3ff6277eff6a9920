"""The one object that knows what differs between languages."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import TYPE_CHECKING, ClassVar, NamedTuple, get_args

import numpy as np

from spacy_distsem.core.coded import Coded, Mask, Positions, Vectors
from spacy_distsem.core.defaults import Preset
from spacy_distsem.core.errors import require_choice
from spacy_distsem.language.glued import free_words
from spacy_distsem.language.keys import cased_key, is_word, letters_only
from spacy_distsem.language.pos import TAGGER_OFFSETS
from spacy_distsem.language.tokens import Tokenizer, blank_pipeline

if TYPE_CHECKING:
    from spacy_distsem.language.english.wordnet import WordNet

SHORTEST_STEM = 4


class Word(NamedTuple):
    """A word's key, its lemma's key, and its Universal part of speech, which may be ""."""

    form: str
    lemma: str
    pos: str


@dataclass(frozen=True)
class Language:
    """Any language that spaCy can tokenise. A subclass adds what is built in for one of them.

    A *slot* is one word of a pattern: `=word` is filled by that very word, and `lword` by any word
    with that lemma. A language may add kinds of its own, which `fillers` spells out.

    Attributes:
        space, encoder: The names of its built-in space and its default encoder, if it has any.
        has_grammar: Whether lemmas, parts of speech and inflection are built in.
        capitals_mark_names: Whether a capital letter within a sentence shows a name.
        conjunctions: The words that join words of one kind.
    """

    code: str
    space: ClassVar[str | None] = None
    encoder: ClassVar[str | None] = None
    has_grammar: ClassVar[bool] = False
    capitals_mark_names: ClassVar[bool] = False
    conjunctions: ClassVar[tuple[str, ...]] = ()

    def __reduce__(self) -> tuple[object, ...]:
        return language_for, (self.code,)

    # Tokens and keys

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """Splits text exactly as a blank spaCy pipeline does."""
        return Tokenizer(self.code)

    def tokenize(self, text: str) -> tuple[Coded, Positions]:
        """The tokens that every command works on, and the character offset of each.

        They are spaCy's, with the words freed that plain text glues: `ideas.--it`, `_good_`.
        """
        return free_words(*self.tokenizer(text), self.tokenizer)

    def lower(self, text: str) -> str:
        """The text in lower case."""
        return text.lower()

    def key(self, text: str) -> str:
        """The key of a word or term: `Singular  Term` gives `singular_term`."""
        return self.lower(cased_key(text))

    def normalizer(self, preset: Preset) -> Callable[[str], str]:
        """The function that gives a token's key, or "" for a token that the preset drops.

        `words` lowercases and drops punctuation, and `cased` only drops punctuation. `meyer` also
        drops digits and one-letter words, as in section 3.4 of Meyer et al.
        """
        require_choice("preset", preset, get_args(Preset))
        if preset == "meyer":
            return lambda token: key if len(key := letters_only(self.key(token))) > 1 else ""
        spell = cased_key if preset == "cased" else self.key
        return lambda token: spell(token) if is_word(token) else ""

    # Words out of context

    @property
    def wordnet(self) -> "WordNet | None":
        """The built-in wordnet."""
        return None

    @cached_property
    def function_words(self) -> Collection[str]:
        """The keys of articles, pronouns, prepositions and the like."""
        return frozenset(blank_pipeline(self.code).Defaults.stop_words)

    def pos_probabilities(self, form: str) -> dict[str, float]:
        """How likely each part of speech is for a word; empty if it is unknown."""
        return {}

    def lemmas(self, form: str, pos: str = "") -> list[str]:
        """The lemmas that a word can belong to as a `pos`, or as anything."""
        return []

    def may_be_inflected(self, key: str) -> bool:
        """False if a glance shows that a noun or verb is its own lemma."""
        return False

    def read(self, node: str, pos: str = "", lemma: str = "") -> Word:
        """A word with its Universal part of speech and its lemma: those given, or the likeliest."""
        form = self.key(node)
        return Word(form, self.key(lemma) or form, pos)

    def relatives(self, word: str) -> Iterable[tuple[str, ...]]:
        """Other spellings of a word, then what it may be derived from, the closest first."""
        stems = [(word[:-cut],) for cut in (1, 2, 3) if len(word) - cut > SHORTEST_STEM]
        return [*stems, *halves(word)]

    # Words in context

    def tag(self, around: Coded) -> Vectors:
        """Each part of speech's probability, for a language that `has_grammar`.

        Args:
            around: For each of the `TAGGER_OFFSETS` in turn, every use's token that far away.
        """
        raise NotImplementedError

    def lack_meaning(self, around: Coded) -> Mask:
        """Which uses only look like content words, given the tokens `around` them as for `tag`."""
        return np.zeros(len(around) // len(TAGGER_OFFSETS), bool)

    # Inflection

    def noun_heads(self, words: Sequence[str]) -> list[int]:
        """The places in a noun phrase at which a plural can show, the likeliest first."""
        return []

    def noun_spellings(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """The sequences of slots that spell a noun phrase in all its forms."""
        return [tuple(f"={word}" for word in words)]

    def fillers(self, slot: str) -> Iterable[str]:
        """The keys of the tokens that fill a slot, whatever lemma the corpus gives them."""
        return (slot[1:],)

    def forms(self, lemma: str) -> list[str]:
        """A lemma with its inflections, as any part of speech."""
        return [lemma]

    def inflections(self, words: Sequence[str]) -> list[str]:
        """All forms of a noun phrase, spelt out."""
        spellings = self.noun_spellings(words)
        return [
            "_".join(each) for slots in spellings for each in product(*map(self.fillers, slots))
        ]


class Turkic(Language):
    """Languages in which the small letter of I is ı, and that of İ is i."""

    def lower(self, text: str) -> str:
        return text.replace("İ", "i").replace("I", "ı").lower()


def halves(word: str) -> list[tuple[str, ...]]:
    """Each way of cutting a word into two stems."""
    cuts = range(SHORTEST_STEM, len(word) - SHORTEST_STEM + 1)
    return [(word[:cut], word[cut:]) for cut in cuts]


@cache
def language_for(code: str) -> Language:
    """The process's one object for a language's code, such as `de`."""
    from spacy_distsem.language.english.language import English

    if code != code.lower():
        return language_for(code.lower())
    kinds = {"en": English, "tr": Turkic, "az": Turkic}
    return kinds.get(code, Language)(code)
