"""Folders that earlier releases saved still open, and tag as they did then."""

import json
from pathlib import Path

import pandas as pd
import pytest
import spacy

import spacy_distsem

VERSIONS = sorted((Path(__file__).parent / "saved").glob("*"))
CLASSES = ["word_clusters", "use_clusters", "taught", "lexicon"]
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
