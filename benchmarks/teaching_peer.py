"""Lexicon accuracy and tagging speed against PyMUSAS's rule-based tagger, on one core.

    pip install pymusas && python -m spacy download en_core_web_sm
    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/teaching_peer.py --data DIR

Speeds are tokens per second of CPU time, from raw text to tagged Docs, on text that the
pipeline has not met. Loading is left out on both sides.
"""

import re
import time
import warnings

import numpy as np
import spacy
from common import argument_parser
from pymusas.lexicon_collection import LexiconCollection, MWELexiconCollection
from pymusas.rankers.lexicon_entry import ContextualRuleBasedRanker
from pymusas.taggers.rules.mwe import MWERule
from pymusas.taggers.rules.single_word import SingleWordRule
from spacy.tokens import Doc
from teaching import gold, score

import spacy_distsem
from spacy_distsem.classes.loading import load_classes
from spacy_distsem.core.defaults import ENCODER
from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.uses import word_uses
from spacy_distsem.tables.reading import read_table


def pymusas(words, expressions, model):
    warnings.filterwarnings("ignore", "We do not currently support Curly Braces")
    rules = [
        SingleWordRule(
            LexiconCollection.from_tsv(words), LexiconCollection.from_tsv(words, include_pos=False)
        ),
        MWERule(MWELexiconCollection.from_tsv(expressions)),
    ]
    ranker = ContextualRuleBasedRanker(*ContextualRuleBasedRanker.get_construction_arguments(rules))
    nlp = spacy.load(model, exclude=["parser", "ner"])
    nlp.add_pipe("pymusas_rule_based_tagger").initialize(rules=rules, ranker=ranker)
    return nlp


def peer_accuracy(nlp, path):
    """PyMUSAS is given the gold tokens."""
    table = read_table(path)
    docs, right = {}, []
    for left, node, rest, label in zip(
        *map(table.values, ("left", "node", "right", "label")), strict=True
    ):
        words = (*left.split(), node, *rest.split())
        if words not in docs:
            docs[words] = nlp(Doc(nlp.vocab, list(words)))
        first = docs[words][len(left.split())]._.pymusas_tags[0]
        right.append(re.match(r"[A-Z]\d+(\.\d+)*|", first)[0] == label)
    return np.mean(right)


def speed(count_tokens, texts):
    count_tokens(texts[:20])
    start = time.process_time()
    return count_tokens(texts[20:]) / (time.process_time() - start)


def through_spacy(nlp):
    return lambda texts: sum(map(len, nlp.pipe(texts)))


def through_function(classes):
    def count_tokens(texts):
        corpus = encode([Document("", text) for text in texts], "en")
        classes.tag_text(word_uses(corpus))
        return len(corpus)

    return count_tokens


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default="en_core_web_sm", help="PyMUSAS's spaCy pipeline")
    arguments = parser.parse_args()
    data = arguments.data
    lexicons = [data / "usas" / "semantic_lexicon_en.tsv", data / "usas" / "mwe-en.tsv"]
    peer = pymusas(*lexicons, arguments.model)
    usas = spacy_distsem.teach(lexicon=lexicons).value
    accuracy, error = score(usas, *gold(data / "gold" / "usas_dev.csv"))
    theirs = peer_accuracy(peer, data / "gold" / "usas_dev.csv")
    print(f"USAS first tag: {accuracy:.3f} (calibration error {error:.3f}), PyMUSAS {theirs:.3f}")

    documents = [path.read_text("utf-8") for path in sorted((data / "journals").iterdir())]
    texts = [line for each in documents for line in each.splitlines() if len(line) > 200]
    base = speed(through_spacy(peer), texts[:100])
    print(f"PyMUSAS: {base:,.0f} tokens/s")
    rows = read_table(data / "gold" / "supersenses_train.csv").to_frame().iloc[::6]
    taggers = {
        "clusters by word": lambda: spacy_distsem.cluster(rows, k=20).value,
        "taught": lambda: spacy_distsem.teach(rows, suggestions=0).value,
        "USAS": lambda: usas,
        "supersenses": lambda: load_classes("supersenses"),
        "taught, encoder": lambda: spacy_distsem.teach(rows, encoder=ENCODER, suggestions=0).value,
    }
    for name, make in taggers.items():
        classes = make()
        half = 250 if "encoder" in name else len(texts) // 2
        nlp = spacy.blank("en")
        nlp.add_pipe("distsem_classes").from_bytes(classes.to_bundle().to_bytes())
        component = speed(through_spacy(nlp), texts[:half])
        function = speed(through_function(classes), texts[-half:])
        print(
            f"{name}: function {function:,.0f} tokens/s ({function / base:.0f}x), "
            f"component {component:,.0f} ({component / base:.0f}x)",
            flush=True,
        )


if __name__ == "__main__":
    main()
