from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import entropy

from spacy_distsem.corpus.terms import Term
from spacy_distsem.terms.alacarte import fit_alacarte, fold_of
from spacy_distsem.terms.background import Background, Evidence
from spacy_distsem.terms.blend import corpus_share, general_usage
from spacy_distsem.terms.nonce2vec import NonceSettings, informativeness, nonce2vec
from spacy_distsem.training.negative_sampling import draw_negatives
from spacy_distsem.vectors.space import Space, unit_rows


@pytest.fixture
def toy():
    vectors, weights = np.random.default_rng(0).normal(0, 0.3, (2, 60, 8)).astype(np.float32)
    return Background(Space([f"w{i}" for i in range(60)], vectors, np.full(60, 10), weights), "en")


def evidence_of(sentences):
    """Sentences of rows, each with the term in its middle."""
    half = len(sentences[0]) // 2
    distances = np.tile([*range(-half, 0), *range(1, half + 1)], len(sentences))
    offsets = np.arange(len(sentences) + 1) * 2 * half
    return Evidence(np.ravel(sentences).astype(np.int32), distances, offsets)


def test_nonce2vec_follows_the_published_steps(toy):
    sentences = np.arange(30).reshape(3, 10)
    settings = NonceSettings(
        sample=0, window=5, window_decay=1, learning_rate=0.5, decay=20, schedule="published"
    )
    learned = nonce2vec(toy, evidence_of(sentences), settings, np.random.default_rng(1))

    random = np.random.default_rng(1)
    random.random(60)
    contexts = [*sentences[0], *sentences[1][1:-1], *sentences[2][2:-2]]
    negatives = draw_negatives(toy.noise, 3 * len(contexts), int(random.integers(2**63)))
    vector, weights = toy.space.vectors[:30].sum(axis=0), toy.space.output_weights
    for t, (word, noise) in enumerate(zip(contexts, negatives.reshape(-1, 3), strict=True)):
        rows = [word, *noise[noise != word]]
        errors = (np.array(rows) == word) - expit(weights[rows] @ vector)
        vector = vector + 0.5 * np.exp(-t / 20) * errors @ weights[rows]
    assert learned == pytest.approx(vector, abs=5e-3)


@pytest.mark.parametrize(
    ("schedule", "least", "most"), [("scaled", 0.1, 99), ("published", 0, 1e-3)]
)
def test_late_contexts_count_only_on_the_scaled_schedule(toy, schedule, least, most):
    # With no input vectors the start is zero, so that only the steps show.
    silent = Background(replace(toy.space, vectors=0 * toy.space.vectors), "en")
    settings = NonceSettings(sample=0, sample_decay=1, decay=10, schedule=schedule)
    one, other = (
        nonce2vec(
            silent, evidence_of([[0, 1]] * 80 + [late] * 20), settings, np.random.default_rng(0)
        )
        for late in ([2, 3], [4, 5])
    )
    assert least <= np.linalg.norm(one - other) <= most


def test_informativeness_is_the_entropy_that_a_word_removes(toy):
    def uncertainty(rows):
        scores = toy.space.output_weights @ toy.space.vectors[rows].mean(axis=0)
        return entropy(softmax(scores.astype(float)), base=60)

    rows = [3, 7, 11, 20]
    evidence = evidence_of([rows])
    expected = [uncertainty([r for r in rows if r != row]) - uncertainty(rows) for row in rows]
    assert informativeness(toy, evidence) == pytest.approx(expected, abs=1e-6)
    settings = NonceSettings(sample=0, learning_rate=0, informativeness="filter")
    kept = np.array(rows)[np.array(expected) > 0]
    assert 0 < len(kept) < len(rows)
    start = nonce2vec(toy, evidence, settings, np.random.default_rng(0))
    assert start == pytest.approx(toy.space.vectors[kept].sum(axis=0))


def test_alacarte_recovers_a_linear_map_and_its_folds_are_blind():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(200, 4)).astype(np.float32)
    turn = np.linalg.qr(random.normal(size=(4, 4)))[0].astype(np.float32)
    # Each of the commoner words has one context word, whose vector is its own, turned back.
    vectors[100:] = vectors[:100] @ turn.T
    sentences = [[word, word + 100] for word in range(100)] * 9
    ids = np.array([*np.ravel(sentences), *range(100)], np.int32)
    offsets = np.array([*range(0, 1800, 2), *range(1800, 1901)])
    space = Space([f"w{i}" for i in range(200)], vectors)
    maps = fit_alacarte(space, ids, offsets, seed=0)
    assert maps[0] == pytest.approx(turn, abs=0.05)

    spoilt = vectors.copy()
    spoilt[[fold_of(word) == 2 for word in space.words]] += 5
    again = fit_alacarte(replace(space, vectors=spoilt), ids, offsets, seed=0)
    assert [np.array_equal(a, b) for a, b in zip(maps, again, strict=True)] == [0, 0, 1, 0, 0]
    assert fit_alacarte(space, ids[:20], offsets[:11], seed=0) is None


def test_spelling_counts_only_where_it_tells(english):
    background = Background(english, "en")
    derived, made_up = (general_usage(background, Term(w)) for w in ("photosynthesizers", "qzxvy"))
    assert "photosynthesizers" not in english
    assert derived.direction @ unit_rows(english["photosynthesis"]) > 0.5
    assert made_up.reliability < 0.02 < 0.2 < derived.reliability < 1


def test_a_large_corpus_register_is_half_discounted(toy):
    large, tiny = (replace(toy, corpus_words={"w5": n, "unknown": n}) for n in (10**9, 10))
    halfway = (toy.usual_context + toy.space["w5"]) / 2
    assert large.expected_context == pytest.approx(halfway, abs=1e-3)
    assert tiny.expected_context == pytest.approx(toy.usual_context, abs=1e-3)


def test_the_share_grows_with_evidence_novelty_and_ignorance():
    shares = [corpus_share(contexts, 0.7, 1) for contexts in (1, 10, 100, 10_000)]
    assert shares == sorted(shares)
    assert shares[0] < 0.2
    assert corpus_share(100, 0.1, 1) > 0.7 > 0.5 > shares[2]
    assert corpus_share(1, 0, 0) == 1
