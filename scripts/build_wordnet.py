"""Build spacy_distsem/data/wordnet from NLTK's copies of WordNet 3.0 and SemCor.

    python -m nltk.downloader -d nltk_data wordnet semcor
    python scripts/build_wordnet.py --nltk-data nltk_data

NLTK refuses files that are hard-linked or group-writable, as conda installs them: use a copy.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

import nltk
import numpy as np
from nltk.corpus import semcor, wordnet
from nltk.corpus.reader.wordnet import Synset

from spacy_distsem.language.english.wordnet import FOLDER, OPEN_CLASSES
from spacy_distsem.language.pos import universal_pos

LETTERS = dict(zip(OPEN_CLASSES, "nvar", strict=True))


def broader(synset: Synset) -> list[Synset]:
    """Hypernyms, and their nearest equivalent for adjectives and adverbs, which have none."""
    if synset.pos() in "nv":
        return synset.hypernyms() + synset.instance_hypernyms()
    if synset.pos() == "s":
        return synset.similar_tos()
    sources = [source.synset() for lemma in synset.lemmas() for source in lemma.pertainyms()]
    return synset.attributes() + sources[:1]


def sense_counts() -> dict[str, int]:
    """How often each sense was tagged, by sense key."""
    with wordnet.open("index.sense") as file:
        return {key: int(count) for key, _, _, count in map(str.split, file)}


def form_counts() -> dict[str, list[int]]:
    """How often SemCor's fully tagged files use each form in each open class."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name in semcor.fileids():
        if not name.startswith("brownv"):
            for word in semcor.xml(name).iter("wf"):
                if word.get("lemma") and "_" not in word.text:
                    counts[word.text.lower()][universal_pos(word.get("pos"))] += 1
    rows = {form: [counts[form][pos] for pos in OPEN_CLASSES] for form in sorted(counts)}
    return {form: row for form, row in rows.items() if any(row)}


def exceptions(suffix: str) -> dict[str, list[str]]:
    """The irregular forms of one part of speech, with their lemmas."""
    with wordnet.open(f"{suffix}.exc") as file:
        return {form: lemmas for form, *lemmas in map(str.split, file)}


def as_bytes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), dtype=np.uint8)


def build() -> dict[str, np.ndarray]:
    synsets = list(wordnet.all_synsets())
    synset_ids = {synset: number for number, synset in enumerate(synsets)}
    lemmas = sorted(wordnet.all_lemma_names())
    lemma_ids = {lemma: number for number, lemma in enumerate(lemmas)}
    supersenses = sorted({synset.lexname() for synset in synsets})
    tagged = sense_counts()
    sizes, senses, counts = [], [], []
    for lemma in lemmas:
        for letter in LETTERS.values():
            own: dict[Synset, int] = {}
            for sense in wordnet.lemmas(lemma, letter):
                own[sense.synset()] = tagged.get(sense.key(), 0)
            sizes.append(len(own))
            senses += [synset_ids[synset] for synset in own]
            counts += own.values()
    parents = [sorted({synset_ids[parent] for parent in broader(synset)}) for synset in synsets]
    forms = form_counts()
    suffixes = zip(OPEN_CLASSES, ("noun", "verb", "adj", "adv"), strict=True)
    return {
        "lemmas": as_bytes("\n".join(lemmas)),
        "sense_sizes": np.array(sizes, np.uint8),
        "sense_synsets": np.array(senses, np.int32),
        "sense_counts": np.array(counts, np.uint16),
        "supersenses": as_bytes("\n".join(supersenses)),
        "synset_supersenses": np.array([supersenses.index(s.lexname()) for s in synsets], np.uint8),
        "synset_names": np.array(
            [lemma_ids[s.lemma_names()[0].lower()] for s in synsets], np.int32
        ),
        "parent_sizes": np.array([len(row) for row in parents], np.uint8),
        "parents": np.array([parent for row in parents for parent in row], np.int32),
        "forms": as_bytes("\n".join(forms)),
        "form_counts": np.array(list(forms.values()), np.uint16),
        "exceptions": as_bytes(json.dumps({pos: exceptions(suffix) for pos, suffix in suffixes})),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    nltk.data.path.insert(0, str(parser.parse_args().nltk_data.resolve()))
    np.savez_compressed(FOLDER / "wordnet.npz", **build())
    with semcor.open("LICENSE") as file:
        notices = [wordnet.license(), file.read()]
    (FOLDER / "LICENSE").write_text("\n\n".join(notices), encoding="utf-8")
    print(f"Wrote {FOLDER}")


if __name__ == "__main__":
    main()
