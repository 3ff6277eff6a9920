"""Gather openly licensed sense annotations into one corpus. See train.py for how to run it.

The sources are SemCor 3.0 and WordNet 3.0 (Princeton's licences), FrameNet 1.7 (CC BY 3.0), and
the dictionary senses that Yuan et al. (2016) crowdsourced for SemCor and MASC (CC BY 4.0).
"""

import argparse
import json
import lzma
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import nltk
import numpy as np
import torch
from data import Corpus, Sense, Sentence, Use
from nltk.corpus import wordnet
from nltk.corpus.reader.wordnet import Synset, WordNetError
from transformers import AutoModel, AutoTokenizer

GLOSS_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PARTS_OF_SPEECH = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
FRAMENET_PARTS_OF_SPEECH = {"N": "n", "V": "v", "A": "a", "ADV": "r"}
CLOSING = re.compile(r"[.,;:!?%)\]}]+|''|'|n't|'(s|d|m|re|ve|ll)", re.IGNORECASE)
OPENING = {"(", "[", "{", "$", "``", "`"}
PLAIN_QUOTES = {"``": '"', "''": '"', "`": "'"}
# Enough letters around a word to find it again in another edition of its text.
ANCHOR_LETTERS = 12


def detokenise(tokens: list[str]) -> tuple[str, list[tuple[int, int]]]:
    """Return tokens spaced as a writer would, and the characters that each one covers."""
    text, spans, glued, quoting = "", [], True, False
    for token in tokens:
        quoting ^= token == '"'
        closes = CLOSING.fullmatch(token) or (token == '"' and not quoting)
        if not (glued or closes or token == "-"):
            text += " "
        written = PLAIN_QUOTES.get(token, token)
        spans.append((len(text), len(text) + len(written)))
        text += written
        glued = token in OPENING or token == "-" or (token == '"' and quoting)
    return text, spans


def anchors(tokens: list[str]) -> list[tuple[str, str, str]]:
    """Identify each token by the letters around it, whatever the tokenisation."""
    letters = [re.sub(r"[\W_]", "", token.lower()) for token in tokens]
    stream, found, start = "".join(letters), [], 0
    for word in letters:
        end = start + len(word)
        left = stream[max(0, start - ANCHOR_LETTERS) : start]
        found.append((left, word, stream[end : end + ANCHOR_LETTERS]))
        start = end
    return found


def describe(synset: Synset) -> str:
    names = ", ".join(synset.lemma_names()[:3])
    broader = synset.hypernyms() + synset.instance_hypernyms() + synset.similar_tos()
    kind = f" ({min(broader).lemma_names()[0]})" if broader else ""
    return f"{names}{kind}: {synset.definition()}".replace("_", " ")


class Senses:
    """Numbers senses and their glosses as they are met."""

    def __init__(self) -> None:
        self.rows: list[Sense] = []
        self.numbers: dict[tuple[str, ...], int] = {}
        self.glosses: dict[str, int] = {}

    def add(self, word: tuple[str, str, str], name: str, gloss: str = "", kind: str = "") -> int:
        if (*word, name) not in self.numbers:
            self.numbers[*word, name] = len(self.rows)
            row = self.glosses.setdefault(gloss, len(self.glosses)) if gloss else -1
            self.rows.append(Sense(*word, name, row, kind))
        return self.numbers[*word, name]

    def add_synset(self, lemma: str, synset: Synset) -> int:
        """Add a WordNet sense, and the word's other senses, which are its rivals in training."""
        word = ("wordnet", lemma.lower(), synset.pos().replace("s", "a"))
        if (*word, synset.name()) not in self.numbers:
            for rival in [synset, *(entry.synset() for entry in wordnet.lemmas(*word[1:]))]:
                self.add(word, rival.name(), describe(rival), rival.lexname())
        return self.numbers[*word, synset.name()]

    def link(self, coinciding: Counter[tuple[int, int]]) -> None:
        """Group WordNet senses by dictionary sense, and lend the latter their commonest gloss."""
        grouped = set()
        for (fine, coarse), _ in coinciding.most_common():
            synset, entry = self.rows[fine], self.rows[coarse]
            if fine not in grouped:
                grouped.add(fine)
                self.rows[fine] = synset._replace(group=entry.group)
            if entry.gloss < 0:
                self.rows[coarse] = entry._replace(gloss=synset.gloss, supersense=synset.supersense)


def semcor_sense(element: ElementTree.Element, senses: Senses) -> int | None:
    if "lexsn" not in element.attrib or ";" in element.get("lexsn"):
        return None
    try:
        entry = wordnet.lemma_from_key(f"{element.get('lemma')}%{element.get('lexsn')}")
    except (WordNetError, ValueError):
        return None
    if "pn" in element.attrib:
        # A name is labelled only as a person, group or location: it is no use of those nouns.
        kind = element.get("pn")
        supersense = f"noun.{kind}" if kind in {"person", "group", "location"} else ""
        return senses.add(("name", kind, "n"), kind, kind=supersense)
    return senses.add_synset(entry.name(), entry.synset())


def read_semcor(folder: Path, dictionary: dict[str, list], senses: Senses) -> Iterator[Sentence]:
    """Yield SemCor with its own senses and the dictionary's, and link the two inventories."""
    coinciding = Counter()
    for path in sorted(folder.glob("*/tagfiles/*.xml")):
        tokens, labels = [], {}
        for sentence_tokens, sentence_labels in dictionary.get(f"semcor/{path.stem}", []):
            labels |= {len(tokens) + index: sense for index, sense in sentence_labels}
            tokens += sentence_tokens
        by_anchor = {anchor: labels[i] for i, anchor in enumerate(anchors(tokens)) if i in labels}
        sentences = list(ElementTree.parse(path).iter("s"))
        places = iter(anchors([word.text or "" for sentence in sentences for word in sentence]))
        for sentence in sentences:
            text, spans = detokenise([(word.text or "").replace("_", " ") for word in sentence])
            uses = []
            for word, span in zip(sentence, spans, strict=True):
                found = semcor_sense(word, senses), by_anchor.get(next(places))
                uses += [Use(*span, sense) for sense in found if sense is not None]
                if None not in found and "pn" not in word.attrib:
                    coinciding[found] += 1
            yield Sentence(text, uses)
    senses.link(coinciding)


def read_dictionary(path: Path, senses: Senses) -> dict[str, list]:
    """Return each text's sentences, as tokens and pairs of a token's index and its sense."""
    texts = defaultdict(list)
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            labels = [
                (index, senses.add(("dictionary", lemma.lower(), PARTS_OF_SPEECH[pos]), name))
                for index, lemma, pos, name in record["senses"]
                if pos in PARTS_OF_SPEECH
            ]
            texts[record["text"]].append((record["tokens"], labels))
    return texts


def read_masc(dictionary: dict[str, list]) -> Iterator[Sentence]:
    for name, sentences in dictionary.items():
        if name.startswith("masc/"):
            for tokens, labels in sentences:
                text, spans = detokenise(tokens)
                yield Sentence(text, [Use(*spans[index], sense) for index, sense in labels])


def read_wordnet_examples(senses: Senses) -> Iterator[Sentence]:
    for synset in wordnet.all_synsets():
        lemmas = {name.lower() for name in synset.lemma_names()}
        pos = synset.pos().replace("s", "a")
        for example in synset.examples():
            for word in re.finditer(r"\w+(-\w+)*", example):
                if matching := lemmas.intersection(wordnet._morphy(word[0].lower(), pos)):
                    sense = senses.add_synset(min(matching), synset)
                    yield Sentence(example, [Use(*word.span(), sense)])
                    break


def read_framenet(folder: Path, senses: Senses) -> Iterator[Sentence]:
    for path in sorted(folder.glob("lu/*.xml")):
        unit = ElementTree.parse(path).getroot()
        lemma, frame = unit.get("name").rpartition(".")[0].lower(), unit.get("frame")
        if unit.get("POS") not in FRAMENET_PARTS_OF_SPEECH or not lemma.isalpha():
            continue
        definition = re.sub(r"^\w+: ", "", unit.findtext("{*}definition") or "").strip()
        gloss = f"{lemma} ({frame.replace('_', ' ').lower()}): {definition}"
        word = ("framenet", lemma, FRAMENET_PARTS_OF_SPEECH[unit.get("POS")])
        sense = senses.add(word, frame, gloss)
        for sentence in unit.iterfind(".//{*}sentence"):
            target = sentence.find(".//{*}layer[@name='Target']/{*}label[@start]")
            tokens = list(re.finditer(r"\S+", sentence.findtext("{*}text")))
            starts = [token.start() for token in tokens]
            if target is not None and int(target.get("start")) in starts:
                index = starts.index(int(target.get("start")))
                # A few offsets are off by a word.
                if tokens[index][0][0].lower() == lemma[0]:
                    text, spans = detokenise([token[0] for token in tokens])
                    yield Sentence(text, [Use(*spans[index], sense)])


@torch.inference_mode()
def embed_glosses(glosses: list[str]) -> np.ndarray:
    """Return centred unit vectors, one row for each gloss."""
    tokenizer = AutoTokenizer.from_pretrained(GLOSS_MODEL)
    model = AutoModel.from_pretrained(GLOSS_MODEL, dtype=torch.bfloat16)
    vectors = torch.empty(len(glosses), model.config.hidden_size)
    for rows in torch.tensor([len(gloss) for gloss in glosses]).argsort().split(64):
        texts = [glosses[row] for row in rows]
        batch = tokenizer(texts, padding=True, truncation=True, max_length=40, return_tensors="pt")
        states = model(**batch).last_hidden_state.float()
        vectors[rows] = (states * batch["attention_mask"][..., None]).sum(1)
    vectors = torch.nn.functional.normalize(vectors)
    return torch.nn.functional.normalize(vectors - vectors.mean(0)).numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path, help="with SemCor, WordNet and FrameNet unzipped")
    parser.add_argument("dictionary", type=Path, help="dictionary_senses.jsonl.xz")
    parser.add_argument("corpus", type=Path, help="the folder to write")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    nltk.data.path.insert(0, str(options.nltk_data.resolve()))

    senses = Senses()
    dictionary = read_dictionary(options.dictionary, senses)
    sources = {
        "SemCor": read_semcor(options.nltk_data / "corpora/semcor", dictionary, senses),
        "MASC": read_masc(dictionary),
        "WordNet": read_wordnet_examples(senses),
        "FrameNet": read_framenet(options.nltk_data / "corpora/framenet_v17", senses),
    }
    sentences = []
    for name, source in sources.items():
        read = [sentence for sentence in source if sentence.uses]
        uses = Counter(senses.rows[use.sense].inventory for _, found in read for use in found)
        print(f"{name}: {len(read):,} sentences, uses {dict(uses)}", flush=True)
        sentences += read
    print(f"{len(senses.rows):,} senses, {len(senses.glosses):,} glosses", flush=True)
    Corpus(sentences, senses.rows, embed_glosses(list(senses.glosses))).save(options.corpus)


if __name__ == "__main__":
    main()
