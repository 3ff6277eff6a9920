"""`distsem_terms`, `distsem_pseudo_terms` and `distsem_context_features`."""

import math
import pickle

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin, Span
from spacy.training import Example

from spacy_distsem import DistsemError

TERMS = ["singular term", "abstract singular term", "one-word sentence", "noun"]
TEXT = "An abstract singular term is no Singular\nTerm. Nouns make one-word sentences. Contracts!"


def pipeline(lang="en", **components):
    nlp = spacy.blank(lang)
    nlp.add_pipe("sentencizer")
    for name, config in components.items():
        nlp.add_pipe(f"distsem_{name}", config=config)
    return nlp


def full(terms=TERMS, pairs=(("contract", "felony"),)):
    pseudo = {"pairs": [list(pair) for pair in pairs]}
    return pipeline(terms={"terms": terms}, pseudo_terms=pseudo, context_features={})


def test_terms_become_tokens():
    doc = full()(TEXT)
    assert doc.text == TEXT
    assert [(t.text, t._.distsem_term, t.norm_) for t in doc if t._.distsem_term] == [
        ("abstract singular term", "abstract singular term", "abstract_singular_term"),
        ("Singular\nTerm", "singular term", "singular_term"),
        ("Nouns", "noun", "noun"),
        ("one-word sentences", "one-word sentence", "one-word_sentence"),
    ]
    assert doc[-2].norm_ == "contract_felony"
    assert len(list(doc.sents)) == 3


def test_the_life_cycle(tmp_path):
    def described(doc):
        tokens = [(t.text, t.norm_, t._.distsem_term, t._.distsem_polysemy) for t in doc]
        return tokens, [sentence._.distsem_context for sentence in doc.sents]

    nlp = full([], [])
    (tmp_path / "terms.txt").write_text("\n".join(TERMS))
    nlp.get_pipe("distsem_terms").initialize(terms=str(tmp_path / "terms.txt"))
    nlp.get_pipe("distsem_pseudo_terms").initialize(pairs=[["contract", "felony"]])
    nlp.initialize()
    nlp.to_disk(tmp_path / "pipeline")
    copies = [
        spacy.load(tmp_path / "pipeline"),
        full([], []).from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ]
    docs = [copy(TEXT) for copy in copies] + list(nlp.pipe([TEXT] * 2, n_process=2))
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    docs += DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    assert [described(doc) for doc in docs] == [described(full()(TEXT))] * 10


def test_merging_neither_invents_nor_overwrites_a_vector():
    nlp = pipeline(terms={"terms": ["red tape", "red car"]})
    for number, word in enumerate(["red", "tape", "car", "red tape"]):
        nlp.vocab.set_vector(word, np.eye(4, dtype=np.float32)[number])
    learned, unlearned = nlp("red tape red car")
    assert learned.vector.tolist() == [0, 0, 0, 1]
    assert not unlearned.has_vector


def test_span_groups_keep_their_words():
    nlp = pipeline(terms={"terms": TERMS})
    doc = nlp.make_doc("A singular term names one thing")
    doc.spans["mine"] = [Span(doc, 4, 6, "X")]
    assert [(span.text, span.label_) for span in nlp(doc).spans["mine"]] == [("one thing", "X")]


def test_pseudo_terms_leave_other_docs_alone():
    nlp = pipeline(pseudo_terms={"pairs": [["due process", "Felony"]]})
    assert [t.norm_ for t in nlp("due process, felonies")][::2] == ["due_process_felony"] * 2
    assert nlp.make_doc("felonies")[0].norm_ == "felonies"


@pytest.mark.parametrize("pairs", [[["a", "b"], ["A", "c"]], [["a", "b", "c"]], [["a", "a"]]])
def test_faulty_pairs(pairs):
    with pytest.raises(DistsemError, match="pair"):
        pipeline(pseudo_terms={"pairs": pairs})


@pytest.mark.parametrize(
    ("lang", "name"), [("en", "terms"), ("en", "pseudo_terms"), ("de", "context_features")]
)
def test_without_data_they_say_how_to_load_some(lang, name):
    with pytest.raises(DistsemError, match="has no"):
        pipeline(lang, **{name: {}})("Text")


def test_english_features(english):
    doc = full()("The mice saw the noun.")
    share = {
        w: english.counts[english.find(w)] / english.counts.sum() for w in doc.text.split()[1:4]
    }
    shares = [share[word] for word in ("the", "mice", "saw", "the")]
    # WordNet 3.0 has 4 nouns for "mouse"; "saw" is 3 nouns, 1 verb, and the past of 24 verbs "see".
    assert [token._.distsem_polysemy for token in doc[:3]] == [0, 4, 28]
    assert doc._.distsem_context == pytest.approx(
        {
            "frequency": sum(shares) / 4,
            "polysemy": 8,
            "entropy": sum(-p * math.log(p) for p in shares) / math.log(5),
            "words": 4,
            "unique_words": 3,
            "type_token_ratio": 0.75,
        }
    )
    assert full()("")._.distsem_context["words"] == 0


def test_another_language_learns_from_examples_and_a_wordnet(tmp_path):
    (tmp_path / "wn.tab").write_text(
        "# test\n01-n\tfra:lemma\tété\n02-n\tfra:lemma\tÉté\n02-n\tfra:def\t0\tété\n", "utf-8"
    )
    nlp = pipeline("fr", context_features={})
    doc = nlp.make_doc("Un été, un hiver")
    component = nlp.get_pipe("distsem_context_features")
    component.initialize(lambda: [Example(doc, doc)], wordnet=tmp_path / "wn.tab")
    doc = pipeline("fr", context_features={}).from_bytes(nlp.to_bytes())("un été")
    assert [(t._.distsem_frequency, t._.distsem_polysemy) for t in doc] == [(0.5, 0), (0.25, 2)]


def test_a_second_list_of_terms_keeps_the_marks_of_the_first():
    nlp = pipeline(terms={"terms": ["red tape"]})
    nlp.add_pipe("distsem_terms", name="food", config={"terms": ["hot dog"]})
    doc = nlp("hot dogs and red tape")
    assert [token._.distsem_term for token in doc] == ["hot dog", "", "red tape"]


@pytest.mark.parametrize("sourced", [["food"], ["tape"], ["tape", "food"]])
def test_so_does_one_from_another_pipeline(sourced):
    nlp = spacy.blank("en")
    for name, term in {"tape": "red tape", "food": "hot dog"}.items():
        if name in sourced:
            nlp.add_pipe("distsem_terms", name, source=pipeline(terms={"terms": [term]}))
        else:
            nlp.add_pipe("distsem_terms", name, config={"terms": [term]})
    for each in nlp, pickle.loads(pickle.dumps(nlp)):
        doc = each("hot dogs and red tape")
        assert [token._.distsem_term for token in doc] == ["hot dog", "", "red tape"]
