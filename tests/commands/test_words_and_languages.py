"""Which words get a class or a vector, and which are refused."""

import pandas as pd
import pytest
import spacy

import spacy_distsem as distsem

GERMAN = (
    "Der Rat der Stadt hat sich am Montag nicht auf einen neuen Haushalt einigen können, weil die "
    "Mehrheit der Mitglieder eine Erhöhung der Steuern ablehnte und andere Wege suchen wollte. "
) * 30


def evidence(words, classes):
    tagged = distsem.annotate(pd.DataFrame({"word": words}), classes=classes).value
    return dict(zip(words, tagged["distsem_evidence"], strict=True))


def test_a_star_in_a_usas_lexicon_is_a_number_or_a_star(tmp_path):
    entries = ["f***\tNOUN\tS3.2", "*ha\tNOUN\tN3.6", "*\tNUM\tN1", "police\tNOUN\tG2.1"]
    (path := tmp_path / "usas.tsv").write_text("\n".join(["lemma\tpos\tsemantic_tags", *entries]))
    found = evidence(["FBI", "Fresno", "alpha", "12ha"], distsem.teach(lexicon=path).value)
    assert [word for word, why in found.items() if not why.startswith("not listed")] == ["12ha"]


def test_a_star_in_a_plain_lexicon_is_a_wildcard_only_at_an_end():
    lexicon = pd.DataFrame({"word": ["sh*t", "walk*", "f***"], "label": ["rude", "go", "rude"]})
    found = evidence(["shirt", "walking", "fork", "sh*t"], distsem.teach(lexicon=lexicon).value)
    assert [word for word, why in found.items() if "*" in why] == ["walking", "sh*t"]


@pytest.mark.parametrize(
    ("text", "tagged"),
    [
        ("He used to swim.", ["swim"]),
        ("We didn’t use to swim.", ["swim"]),
        ("She went to school.", ["went", "school"]),
        ("I don ’ t swim.", ["swim"]),
        ("dogs v. cats", ["dogs", "cats"]),
    ],
)
def test_grammar_gets_no_supersense(text, tagged):
    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_classes").initialize(classes="supersenses")
    assert [token.text for token in nlp(text) if token._.distsem_class] == tagged


def test_untagged_adjectives_have_a_reason():
    result = distsem.annotate(pd.DataFrame({"word": ["happy", "tall"]}), classes="supersenses")
    assert "the lexicon has no ADJ classes (2)" in " ".join(result.summary)


@pytest.mark.parametrize("by", ["word", "use"])
def test_a_word_without_a_vector_is_placed_by_its_lemma(by):
    words = "chilly cold icy frosty happy glad merry cheerful chilliest".split()
    assert "chilliest" not in distsem.load_space("en")
    rows = pd.DataFrame({"left": "It was", "node": words, "right": "then."})
    found = distsem.annotate(rows, k=2, by=by).value["distsem_class"].tolist()
    assert found[-1] == found[0] != found[4]


def test_turkish_has_its_own_capitals():
    text = [distsem.Document("a", "İnsan ışık görür. Işık insan için. IŞIK İNSAN için. " * 20)]
    assert distsem.extract(text, query='"ışık"', lang="tr").figures["hits"] == 60
    space = distsem.train(text, lang="tr", method="ppmi", dim=2).value
    assert sorted(space.words) == ["görür", "insan", "için", "ışık"]


@pytest.mark.parametrize(
    "command",
    [
        lambda texts: distsem.learn(texts, terms=["police"]),
        lambda texts: distsem.compare(texts, by="file", terms=["police"]),
        lambda texts: distsem.annotate(texts, classes="supersenses"),
    ],
    ids=["learn", "compare", "annotate"],
)
def test_one_foreign_file_is_named(command, lee_corpus, tmp_path):
    (tmp_path / "news.txt").write_bytes(lee_corpus.read_bytes())
    (tmp_path / "rat.txt").write_text(GERMAN, "utf-8")
    with pytest.raises(distsem.DistsemError, match=r"rat\.txt: .*language"):
        command(tmp_path)


def test_so_is_one_foreign_document_of_a_file(lee_corpus, tmp_path):
    texts = [*lee_corpus.read_text("utf-8").splitlines()[:40], GERMAN]
    pd.DataFrame({"text": texts}).to_json(tmp_path / "all.jsonl", orient="records", lines=True)
    with pytest.raises(distsem.DistsemError, match=r"all\.jsonl:41: .*language"):
        distsem.learn(tmp_path / "all.jsonl", terms=["police"])
