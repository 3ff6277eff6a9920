"""Folders that earlier releases saved still open, and tag as they did then."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import spacy

import spacy_distsem

VERSIONS = sorted((Path(__file__).parent / "saved").glob("*"))
CLASSES = ["word_clusters", "use_clusters", "corpus_clusters", "encoder_clusters"]
CLASSES += ["taught", "lexicon", "taught_with_lexicon"]
COMPONENTS = "terms pseudo_terms context_features phrases classes senses".split()
TEXT = "A cold barn of grey stones. Work it out. The bank gave a cash loan. Mud on the river bank."


def class_tags(folder, name):
    rows = pd.read_csv(folder / "rows.csv", keep_default_na=False).drop(columns="label")
    return list(spacy_distsem.annotate(rows, classes=folder / name).value["distsem_class"])


def component_output(folder):
    nlp = spacy.blank("en")
    for name in COMPONENTS:
        nlp.add_pipe(f"distsem_{name}").from_disk(folder / "components" / f"distsem_{name}")
    doc = nlp(TEXT)
    return {
        "tokens": [[t.norm_, t._.distsem_class, t._.distsem_sense] for t in doc],
        "phrases": [span.text for span in doc.spans["distsem_phrases"]],
        "context": {name: round(value, 6) for name, value in doc._.distsem_context.items()},
    }


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
class TestSavedFolders:
    def test_the_space(self, folder):
        space = spacy_distsem.load_space(folder / "space")
        assert space.output_weights.shape == space.vectors.shape == (len(space.counts), 24)
        assert (space.words[0], space.preset, space.lang) == ("the", "words", "en")

    @pytest.mark.parametrize("name", CLASSES)
    def test_classes(self, folder, name):
        expected = pd.read_csv(folder / "tags.csv", keep_default_na=False)
        assert class_tags(folder, name) == list(expected[name])

    def test_components(self, folder):
        assert component_output(folder) == json.loads((folder / "components.json").read_text())

    def test_a_whole_pipeline(self, folder):
        doc = spacy.load(folder / "pipeline")(TEXT)
        expected = json.loads((folder / "pipeline.json").read_text())
        assert [[token.text, token._.distsem_class] for token in doc] == expected

    def test_learned_terms_and_their_record(self, folder):
        tables = spacy_distsem.neighbors("cold morning", space=folder / "learned").tables
        [cosine] = tables["learned terms nearest to cold morning"]["cosine"]
        assert cosine == pytest.approx(0.803024, abs=1e-5)
        assert spacy_distsem.report(folder / "learned").figures["results"] == ["learn"]

    def test_writing_over_a_folder_keeps_the_edits_in_it(self, folder, tmp_path):
        copy = shutil.copytree(folder / "learned", tmp_path / "learned")
        (copy / "terms.csv").write_text("mine")
        text = spacy_distsem.Document("a", TEXT)
        options = {"terms": ["bank"], "space": folder / "space", "method": "additive"}
        spacy_distsem.learn([text], output=copy, **options)
        assert (copy / "terms.edited-1.csv").read_text() == "mine"
        with pytest.raises(spacy_distsem.DistsemError, match="`distsem learn` wrote it"):
            spacy_distsem.train([text], output=copy)
