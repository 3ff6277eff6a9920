"""Commands, functions and components read one text alike."""

import pytest
import spacy

import spacy_distsem as api
from spacy_distsem.corpus.docs import corpus_from_docs
from spacy_distsem.corpus.layers import read_words, with_pos
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.corpus.uses import word_uses

TEXT = (
    "She will book a room. The children read the book twice, and didn't stop. Wild geese flew "
    "over the banks of the river. A well-known attorney general met two attorneys general. Things "
    "in themselves are no thing in itself. The bank gave 1,000 loans to a child. "
) * 6
TERMS = ["child", "wild goose", "attorney general", "thing in itself"]
USES = {"child": 12, "wild goose": 6, "attorney general": 12, "thing in itself": 12}


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    (path := tmp_path_factory.mktemp("one") / "text.txt").write_text(TEXT)
    return path


@pytest.fixture(scope="module")
def tokens(text):
    return api.extract(text, query="[]", context=0).value


def test_tokens(tokens):
    assert tokens["node"].tolist() == [token.text for token in spacy.blank("en")(TEXT)]


@pytest.mark.parametrize("glued", ["", "Of ideas.--It has _good_ ideas.[3]"])
def test_word_counts(tmp_path, glued):
    (text := tmp_path / "text.txt").write_text(TEXT * 9 + glued)
    results = [
        api.extract(text, query='"river"'),
        api.annotate(text, classes="supersenses"),
        api.learn(text, terms=TERMS),
        api.train(text, terms=TERMS, method="ppmi", dim=2),
    ]
    words = sum(any(map(str.isalnum, token.text)) for token in spacy.blank("en")(TEXT * 9))
    assert [result.figures["words"] for result in results] == [words + 7 * bool(glued)] * 4


def test_lemmas_and_parts_of_speech(text, tokens):
    found = set(zip(tokens["lemma"], tokens["pos"], strict=True))
    assert {("book", "VERB"), ("book", "NOUN"), ("goose", "NOUN")} <= found
    clustered = api.cluster(text, k=3).tables["words"]
    entries = set(zip(clustered["word"], clustered["pos"], strict=True))
    assert entries == {each for each in found if each[1] in ("NOUN", "VERB", "ADJ", "ADV")}

    uses = word_uses(corpus_from_docs([spacy.blank("en")(TEXT)])[0])
    words, which = read_words(with_pos(uses))
    assert [words[n].pos for n in which] == tokens["pos"][uses.start].tolist()


def test_a_word_is_one_word_in_all_its_forms(text):
    hits = api.extract(text, query='"banks?|child(ren)?"').value.drop(columns=["lemma", "pos"])
    assert api.senses(hits).figures["words"] == 2
    assert set(api.senses(hits).value["distsem_sense"]) == {"bank", "child"}


def test_matches(text):
    learned = api.learn(text, terms=TERMS).tables["terms"].set_index("term")
    assert (
        learned.loc["thing in itself", "forms"] == "thing in itself (6), things in themselves (6)"
    )
    trained = api.train(text, terms=TERMS, method="ppmi", dim=2).tables["terms"]
    assert dict(trained[["term", "count"]].to_numpy()) == USES
    listed = api.phrases(text, candidates=TERMS[1:]).value
    assert dict(listed[["phrase", "count"]].to_numpy()) == {t: USES[t] for t in TERMS[1:]}

    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_terms", config={"terms": TERMS})
    marked = [token._.distsem_term for token in nlp(TEXT)]
    assert {term: marked.count(term) for term in TERMS} == USES


@pytest.mark.parametrize("kind", ["clustered", "supersenses"])
def test_classes(distsem, text, tmp_path, kind):
    classes = kind
    if kind == "clustered":
        api.cluster(text, k=3, output=(classes := tmp_path / "classes"))
    counts = api.annotate(text, classes=classes).value
    printed = distsem("annotate", text, "--classes", classes, "-o", "out.jsonl", "--json")
    assert printed.json["tables"]["classes"][0]["uses"] == counts["uses"][0]
    assert len(open_corpus(tmp_path / "out.jsonl").read()) == len(spacy.blank("en")(TEXT))

    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_classes").initialize(classes=str(classes))
    tags = [token._.distsem_class for token in nlp(TEXT)]
    assert {tag: tags.count(tag) for tag in tags if tag} == dict(
        counts[["class", "uses"]].to_numpy()
    )
