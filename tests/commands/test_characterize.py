import shutil
from pathlib import Path

import pytest

import spacy_distsem
from spacy_distsem import DistsemError, Document
from spacy_distsem.terms.wordnets import synset_counts

SHORT = "The {} is old. We saw a {} in 1960. "
LONG = "Extraordinarily complicated legislation concerning every {} remains highly controversial. "


def text(frame, term):
    return frame.replace("{}", term) * 20


def run(candidates, terms=("singular term",)):
    return spacy_distsem.characterize(
        Document("target", text(SHORT, "singular term")),
        terms=list(terms),
        candidates={name: Document(name, body) for name, body in candidates.items()},
        tuning_terms=["contract"],
        min_contexts=20,
    )


def test_the_same_contexts_around_another_term_are_at_distance_zero():
    result = run(
        {"long": text(LONG, "contract"), "same": text(SHORT, "contract"), "few": "A contract ends."}
    )
    assert result.value == "same"
    distances = result.tables["distances"].set_index(["corpus", "feature"])["distance"]
    assert (distances["same"] == 0).all()
    # Every context has 3 words in the target, once digits and "a" are gone, and 8 in "long".
    assert distances["long", "words"] == 9 * (8 - 3)
    assert list(result.tables["ranking"]["words"]) == ["same", "long"]
    assert result.doubts == [
        "few is not ranked: it has 1 context of the tuning terms, and 20 are needed."
    ]


def test_too_few_contexts_anywhere():
    with pytest.raises(DistsemError, match="Never found: quiddity"):
        run({"same": text(SHORT, "contract")}, terms=["quiddity"])
    with pytest.raises(DistsemError, match=r"No candidate .* \(none has 0\)"):
        run({"none": "Nothing here."})


def test_the_command_records_the_chosen_path(distsem):
    Path("My Documents").mkdir()
    Path("My Documents/near.txt").write_text(text(SHORT, "contract"))
    Path("far.txt").write_text(text(LONG * 2, "contract"))
    Path("target.txt").write_text(text(SHORT, "copula"))
    Path("terms.txt").write_text("copula\n")
    Path("legal.txt").write_text("contract\n")
    arguments = "target.txt --terms terms.txt --tuning-terms legal.txt --candidate far=far.txt"
    result = distsem("characterize", *arguments.split(), "--candidates", "My Documents", "--json")
    assert Path(result.json["chosen_path"]) == Path("My Documents/near.txt")
    assert "NAME=PATH" in distsem("characterize", *arguments.split(), "--candidate", "x").err


@pytest.mark.parametrize("zipped", [False, True])
def test_the_users_nltk_wordnet_is_found(tmp_path, monkeypatch, zipped):
    import nltk

    folder = tmp_path / "corpora" / "omw-1.4" / "fra"
    folder.mkdir(parents=True)
    (folder / "wn-data-fra.tab").write_text("01-n\tfra:lemma\tchat\n02-n\tfra:lemma\tchat\n")
    if zipped:
        shutil.make_archive(folder.parent, "zip", tmp_path / "corpora", "omw-1.4")
        shutil.rmtree(folder.parent)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    assert synset_counts("fr") == {"chat": 2}
    assert synset_counts("it") is None


def test_a_walkover_or_a_tie_is_not_reported_as_a_win():
    same = text(SHORT, "contract")
    assert "only ranked candidate" in run({"a": same}).summary[0]
    assert "as many are won by b" in run({"a": same, "b": same}).summary[0]
