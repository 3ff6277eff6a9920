import math
import pickle

import pandas as pd
import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

import spacy_distsem
from spacy_distsem import DistsemError

WORDS = ["red", "green", "blue", "yellow", "purple", "happy", "sad", "angry", "anxious", "nervous"]
TEXT = "The  red car made an angry man happier.\n\nIt was greyish."


def tagged(doc):
    return {token.text: token._.distsem_class for token in doc if token._.distsem_class}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    spacy_distsem.cluster(pd.DataFrame({"word": WORDS}), output=folder, k=2)
    return folder


@pytest.fixture(scope="module")
def expected(folder):
    words = ["red", "angry", "happier", "greyish"]
    table = spacy_distsem.annotate(pd.DataFrame({"word": words}), classes=folder).value
    assert table["distsem_class"].nunique() == 2
    return dict(zip(words, table["distsem_class"], strict=True))


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_classes", config=config)
    return nlp


@pytest.fixture
def nlp(folder):
    nlp = pipeline()
    nlp.get_pipe("distsem_classes").from_disk(folder)
    return nlp


def test_it_tags_as_the_command_does_and_only_the_words_that_it_is_about(nlp, expected):
    assert tagged(nlp(TEXT)) == expected
    assert math.isnan(nlp(TEXT)[0]._.distsem_confidence)
    assert [tagged(doc) for doc in nlp.pipe(["", TEXT, " ", "..."])] == [{}, expected, {}, {}]


def test_the_life_cycle(nlp, expected, tmp_path):
    nlp.to_disk(tmp_path / "pipeline")
    copies = [
        spacy.load(tmp_path / "pipeline"),
        pipeline().from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ]
    docs = [copy(TEXT) for copy in copies] + list(nlp.pipe([TEXT] * 2, n_process=2))
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    docs += DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    assert [tagged(doc) for doc in docs] == [expected] * 10


def test_an_earlier_tag_does_not_linger(nlp):
    doc = nlp.make_doc("car")
    doc[0]._.distsem_class = "old"
    assert tagged(nlp(doc)) == {}


def test_without_data_it_says_how_to_load_some():
    for call in (pipeline(), lambda _: pipeline().initialize()):
        with pytest.raises(DistsemError, match="from_disk"):
            call("red")


def test_another_language_is_refused(folder):
    with pytest.raises(DistsemError, match="language 'en'"):
        spacy.blank("de").add_pipe("distsem_classes").from_disk(folder)


def test_initialize_clusters_words_or_examples(expected):
    from_words, from_examples = pipeline(), pipeline()
    from_words.get_pipe("distsem_classes").initialize(words=WORDS, k=2)
    assert tagged(from_words(TEXT)) == expected
    from_examples.config["initialize"]["components"] = {"distsem_classes": {"k": 2}}
    doc = from_examples.make_doc(" and ".join(WORDS))
    from_examples.initialize(lambda: [Example(doc, doc)])
    tags = tagged(from_examples("red blue sad angry"))
    assert tags["red"] == tags["blue"] != tags["sad"] == tags["angry"]


def gold_examples(nlp, labels):
    examples = []
    for word, label in labels.items():
        reference = nlp.make_doc(f"It was very {word} .")
        reference[3]._.distsem_class = label
        examples.append(Example(nlp.make_doc(reference.text), reference))
    return examples


def test_scoring(nlp, expected):
    gold = {"red": expected["red"], "sad": expected["angry"], "blue": "wrong", "xqzvb": "any"}
    scores = nlp.evaluate(gold_examples(nlp, gold))
    assert (scores["distsem_class_acc"], scores["distsem_class_coverage"]) == (0.5, 0.75)


def test_initialize_is_taught_by_stored_annotations(tmp_path):
    nlp = pipeline()
    gold = dict(zip(WORDS, ["colour"] * 5 + ["mood"] * 5, strict=True))
    references = [example.reference for example in gold_examples(nlp, gold)]
    DocBin(docs=references, store_user_data=True).to_disk(tmp_path / "train.spacy")
    nlp.initialize(lambda: spacy.training.Corpus(tmp_path / "train.spacy")(nlp))
    doc = nlp("It was very pink . It was very unhappy .")
    assert (doc[3]._.distsem_class, doc[8]._.distsem_class) == ("colour", "mood")
    assert 0.5 < doc[3]._.distsem_confidence <= 1
    assert doc[0]._.distsem_class == ""
    nlp.get_pipe("distsem_classes").min_confidence = 1
    assert tagged(nlp("It was very pink .")) == {}


def test_a_second_tagger_adds_to_the_first(folder):
    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_classes").initialize(classes="supersenses")
    text = "The dog saw a deep red and an angry man."
    first = nlp(text)
    assert first[5]._.distsem_confidence > 0
    second = nlp.add_pipe("distsem_classes", name="adjectives").from_disk(folder)
    alone = tagged(second(nlp.make_doc(text)))
    for pipeline in nlp, pickle.loads(pickle.dumps(nlp)):
        doc = pipeline(text)
        assert tagged(doc) == tagged(first) | alone
        assert doc[1]._.distsem_class == "noun.animal"
        assert math.isnan(doc[5]._.distsem_confidence)
    with nlp.select_pipes(disable="distsem_classes"):
        assert tagged(nlp(doc)) == alone


def test_words_may_be_a_column_or_generator_but_not_one_string():
    def labels(words):
        classes = spacy.blank("en").add_pipe("distsem_classes")
        classes.initialize(words=words, k=2)
        return classes.labels

    assert labels(pd.Series([*WORDS, None])) == labels(iter(WORDS)) == labels(WORDS)
    with pytest.raises(DistsemError, match="as a list"):
        labels(" ".join(WORDS))


def test_a_percentage_is_no_confidence():
    with pytest.raises(DistsemError, match="from 0 to 1"):
        spacy.blank("en").add_pipe("distsem_classes", config={"min_confidence": 80})
