import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_distsem.classes.base import Tags
from spacy_distsem.classes.expression_units import tag_units
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.docs import corpus_from_docs
from spacy_distsem.corpus.uses import word_uses
from spacy_distsem.expressions.spans import occurrences_in

KEY = "distsem_phrases"
TEXT = "Cut  the red\ntape, and look it up."
EXPECTED = [("red tape", "red tape"), ("look up", "look up")]


def pipeline(*phrases, lang="en"):
    nlp = spacy.blank(lang)
    nlp.add_pipe(KEY, config={"phrases": list(phrases)})
    return nlp


def found(doc):
    return [(s.label_, " ".join(t.text for t in s._.distsem_words)) for s in doc.spans[KEY]]


def parsed(nlp, words, heads, deps):
    return nlp(Doc(nlp.vocab, words=words.split(), heads=heads, deps=deps.split()))


def test_spans_and_data_survive_saving(tmp_path):
    nlp = pipeline("look up", "red tape")
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pipeline().from_bytes(nlp.to_bytes())):
        assert found(copy(TEXT)) == EXPECTED
    stored = DocBin().from_bytes(DocBin(docs=nlp.pipe(["", TEXT])).to_bytes())
    assert list(map(found, stored.get_docs(spacy.blank("en").vocab))) == [[], EXPECTED]
    assert found(Doc.from_docs([nlp("Yes."), nlp(TEXT)])) == EXPECTED


def test_the_commands_table_is_loaded(tmp_path):
    (tmp_path / "p.csv").write_text("phrase,count\nred tape,3\n")
    nlp = pipeline()
    assert found(nlp(TEXT)) == EXPECTED
    nlp.get_pipe(KEY).from_disk(tmp_path / "p.csv")
    assert found(nlp(TEXT)) == EXPECTED[:1]


def test_without_a_list_other_languages_say_how_to_load_one():
    with pytest.raises(DistsemError, match="from_disk"):
        pipeline(lang="de")("Ein Satz.")


def test_a_parse_finds_passives_and_tells_particles_from_prepositions():
    nlp = pipeline("make a mistake", "put on")
    passive = parsed(nlp, "Mistakes were made", [2, 2, 2], "nsubjpass auxpass ROOT")
    assert found(passive) == [("make a mistake", "Mistakes made")]
    assert found(parsed(nlp, "Put it on", [0, 0, 0], "ROOT dobj prt")) == [("put on", "Put on")]
    assert found(parsed(nlp, "Put it on ice", [0, 0, 0, 2], "ROOT dobj prep pobj")) == []


def test_a_parse_joins_a_german_verb_and_its_object():
    nlp = pipeline("Rede halten", lang="de")
    words, lemmas = "Sie hielt eine lange Rede".split(), "sie halten ein lang Rede".split()
    doc = Doc(
        nlp.vocab, words, lemmas=lemmas, heads=[1, 1, 4, 4, 1], deps="sb ROOT nk nk oa".split()
    )
    assert found(nlp(doc)) == [("Rede halten", "hielt Rede")]


def test_initialize_learns_marked_gaps_and_score_counts_them():
    marked = pipeline("wave off")("They waved him off.")
    nlp = pipeline()
    examples = [Example(nlp.make_doc(marked.text), marked)]
    nlp.get_pipe(KEY).initialize(lambda: examples, builtin=False)
    assert found(nlp("She waves them off.")) == [("wave off", "waves off")]
    assert nlp.evaluate(examples)["distsem_phrases_f"] == 1


def test_initialize_discovers(lee_corpus):
    nlp = pipeline()
    docs = map(nlp.make_doc, lee_corpus.read_text().splitlines()[:60])
    nlp.get_pipe(KEY).initialize(lambda: [Example(doc, doc) for doc in docs], builtin=False)
    assert found(nlp("Ask bin laden about red tape.")) == [("bin laden", "bin laden")]


def test_an_expression_is_classed_as_one_unit():
    class Echo:
        def tag_text(self, uses):
            return Tags(uses.nodes)

    docs = [pipeline("look up")("So look it up.")]
    corpus, indices = corpus_from_docs(docs)
    tags = tag_units(Echo(), word_uses(corpus), occurrences_in(docs, corpus, indices))
    assert tags.labels.tolist() == ["So", "look up", "it", "look up"]
