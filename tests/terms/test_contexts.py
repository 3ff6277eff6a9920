import numpy as np

from spacy_distsem.corpus import reading
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.terms.contexts import collect_contexts, slotted_contexts


def collect(texts, terms, most=100):
    reader = open_corpus([Document(str(number), text) for number, text in enumerate(texts)])
    return collect_contexts(reader, TermMatcher(terms, "en"), most=most, seed=0)


def spelt(found, term):
    numbers = np.flatnonzero(found.contexts.term == term)
    return [" ".join(found.contexts.spell(number, "_")) for number in numbers]


def test_a_context_is_a_sentence_without_its_term():
    text = (
        "A singular term names an object. Object! Objects and more objects exist. See the object."
    )
    found = collect([text], ["object", "singular term", "absent"])
    assert spelt(found, 0) == ["a singular term names an _", "_ and more _ exist", "see the _"]
    assert spelt(found, 1) == ["a _ names an object"]
    assert found.counts.tolist() == [3, 1, 0]
    assert found.contexts.take(np.array([1])).distances.tolist() == [1, -1, 1]


def test_slots_give_the_same_distances():
    contexts = slotted_contexts([(0, "a b _ c d e _".split())], "_")
    assert contexts.words.tolist() == list("abcde")
    assert contexts.distances.tolist() == [-2, -1, 1, 2, -1]


def test_the_sample_spans_the_corpus_whatever_the_batches_and_other_terms(monkeypatch):
    texts = [f"The cat saw dog {number} there." for number in range(400)]
    whole = collect(texts, ["cat"], most=40)
    monkeypatch.setattr(reading, "_BATCH_CHARACTERS", 500)
    batched = collect(texts, ["dog", "cat"], most=40)
    assert spelt(whole, 0) == spelt(batched, 1)
    numbers = [int(context.split()[4]) for context in spelt(whole, 0)]
    assert len(numbers) == 40
    assert 10 < sum(number < 200 for number in numbers) < 30
    assert batched.counts.tolist() == [400, 400]
