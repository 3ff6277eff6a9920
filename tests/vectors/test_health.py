import numpy as np
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.vectors.health import require_usable, shared_rows
from spacy_distsem.vectors.space import Space

GERMAN = (
    "Der Winter war in diesem Jahr sehr kalt, und die Kinder blieben am Abend lieber im Haus. "
    "Wir haben dann eine warme Suppe gekocht, weil niemand mehr nach draußen gehen wollte."
)
FRENCH = (
    "Il faisait très froid ce matin, et les enfants sont restés dans la maison avec leur mère. "
    "Nous avons préparé une soupe chaude parce que personne ne voulait sortir sous la pluie."
)
RARE = "sesquipedalian obstreperous lackadaisical pulchritudinous crepuscular frowsty snarky twee"


@pytest.mark.parametrize(
    "words",
    [
        "kalt warm schön groß klein alt neu gut schlecht hell dunkel schnell langsam",
        "Hund Katze Maus Haus Baum Auto Tisch Stuhl Apfel Birne Brot Wasser Kind Hand Arm",
        "froid chaud grand petit beau joli rouge vert lourd facile heureux triste",
        "frío caliente grande pequeño bueno malo rojo verde nuevo viejo perro gato casa",
        "холодный тёплый большой taxi",
    ],
)
def test_a_foreign_word_list_is_refused(english, words):
    with pytest.raises(DistsemError, match=r"language \(English\)"):
        require_usable(english, words.split())


@pytest.mark.parametrize("text", [GERMAN, FRENCH])
def test_foreign_contexts_are_refused_even_if_the_words_look_english(english, text):
    with pytest.raises(DistsemError, match="language"):
        require_usable(english, ["warm", "wild", "chat"], context=[text])


def test_rare_english_words_are_no_fault(english):
    words = [*RARE.split(), "cold"]
    assert np.mean(english.rows(words) >= 0) < 0.5
    require_usable(english, words)


def test_foreign_words_in_english_sentences_are_no_fault(english):
    context = [
        "She said that there is no word for it in English, and I think that she is right"
    ] * 2
    require_usable(
        english, ["Gemütlichkeit", "Fernweh", "Kitsch", "Torschlusspanik"], context=context
    )


def test_a_space_without_stop_words_is_still_english(english, lee_corpus):
    content_words = Space(english.words[300:20_000], english.vectors[300:20_000])
    require_usable(content_words, ["cold"], context=lee_corpus.read_text().splitlines())
    with pytest.raises(DistsemError, match="language"):
        require_usable(content_words, ["warm"], context=[GERMAN])


def test_a_named_language_must_be_the_spaces_own():
    space = Space(["kalt", "warm"], np.eye(2, dtype="f4"), lang="de")
    for lang in ("de", "en", None):  # `en` is only the default.
        require_usable(space, ["warm"], lang=lang)
    with pytest.raises(DistsemError, match="given as 'nl'"):
        require_usable(space, ["warm"], lang="nl")


def test_a_space_that_knows_none_of_the_words_is_refused(english):
    with pytest.raises(DistsemError, match="none of the words"):
        require_usable(english, ["qqqzz"])


def test_shared_vectors_are_refused_only_for_the_words_that_have_them():
    vectors = np.random.default_rng(0).normal(size=(3, 12)).astype("f4")[[0, 0, 1, 1, 2, 2]]
    vectors[5, -1] += 1
    space = Space(["good", "bad", "Cat", "cat", "dog", "wolf"], vectors)
    assert shared_rows(space) == [[0, 1]]
    require_usable(space, ["cat", "Cat", "dog", "wolf"])
    with pytest.raises(DistsemError, match="'good', 'bad' share one"):
        require_usable(space, ["good", "dog"])


@pytest.mark.parametrize(
    "context",
    [
        ["Es war im Winter", "Der Mann ist", "Das Bier ist", "Das Kind ist", "und still"] * 2,
        ["Das ist sehr", "heute"] * 8,
        ["C'est un", "jour de la vie"] * 8,
    ],
)
def test_simple_foreign_contexts_are_refused_though_the_space_knows_their_words(english, context):
    with pytest.raises(DistsemError, match="language"):
        require_usable(english, ["warm", "wild", "hell"], context=context)
