"""Matching on STREUSLE, compositionality on Wikipedia, and discovery against gensim's Phrases.

python benchmarks/expressions.py matching|compositionality|speed|memory --data DIR
"""

import json
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import pandas as pd
import spacy
from common import argument_parser, run_command
from scipy.stats import bootstrap, spearmanr
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_distsem import phrases
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.expressions.discovery import discover
from spacy_distsem.expressions.whole_corpus import read_tokens

KEY = "distsem_phrases"


def read_vis(line):
    """A sentence's tokens and strong expressions. `_` joins words, and opens and closes gaps."""
    tokens, groups, waiting = [], [], []
    for part in line.rstrip("\n").split("\t")[1].replace("~", " ").split():
        text = part.rsplit("|", 1)[0] if "|" in part[1:] else part
        words = [word for word in text.split("_") if word] or [text]
        if words != [text] and text.startswith("_") and waiting:
            group = waiting.pop()
        else:
            groups.append(group := [])
        group += range(len(tokens), len(tokens) + len(words))
        tokens += words
        if words != [text] and text.endswith("_"):
            waiting.append(group)
    return tokens, [group for group in groups if len(group) > 1]


def example(nlp, tokens, groups):
    marked = Doc(nlp.vocab, words=tokens)
    marked.spans[KEY] = [
        Span(marked, group[0], group[-1] + 1, span_id=" ".join(str(i - group[0]) for i in group))
        for group in groups
    ]
    return Example(Doc(nlp.vocab, words=tokens), marked)


def matching(data, model):
    with (data / "gold/expressions_train.vis").open(encoding="utf-8") as file:
        train = list(map(read_vis, file))
    with (data / "gold/expressions_dev.jsonl").open(encoding="utf-8") as file:
        dev = list(map(json.loads, file))
    gold = {(n, *group) for n, row in enumerate(dev) for group in row["expressions"]}
    listed = [" ".join(tokens[i] for i in group) for tokens, groups in train for group in groups]
    for source in ("built-in list", "built-in and training list", "built-in and training examples"):
        nlp = spacy.load(model) if model else spacy.blank("en")
        pipe = nlp.add_pipe(KEY)
        if source.endswith("training list"):
            pipe.initialize(phrases=listed, builtin=True)
        elif source.endswith("examples"):
            pipe.initialize(lambda nlp=nlp: [example(nlp, *sentence) for sentence in train])
        docs = nlp.pipe(Doc(nlp.vocab, words=row["tokens"]) for row in dev)
        found = {
            (n, *(token.i for token in span._.distsem_words))
            for n, doc in enumerate(docs)
            for span in doc.spans[KEY]
        }
        for name, shortest_gap in (("all", 0), ("gappy", 1)):
            ours, theirs = (
                {e for e in each if e[-1] - e[1] + 2 - len(e) >= shortest_gap}
                for each in (found, gold)
            )
            right = len(ours & theirs)
            print(
                f"{source}, {name} ({len(theirs)}): precision {right / len(ours):.2f}, recall "
                f"{right / len(theirs):.2f}, F1 {2 * right / (len(ours) + len(theirs)):.3f}"
            )


def compositionality(data):
    gold = data / "gold/compounds_dev.csv"
    table = phrases(data / "wikipedia", candidates=gold).value.merge(pd.read_csv(gold))
    seen = table[table["count"] >= 5]
    scored = seen.dropna()
    columns = scored["compositionality"], scored["rating"]
    low, high = bootstrap(
        columns, lambda a, b: spearmanr(a, b)[0], paired=True, n_resamples=2000, rng=0
    ).confidence_interval
    print(
        f"{len(scored)} of {len(seen)} compounds scored: Spearman {spearmanr(*columns)[0]:.3f} "
        f"({low:.2f} to {high:.2f})"
    )


def speed(data):
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    for source in (data / "philosophy", sorted((data / "wikipedia").iterdir())[:5]):
        corpus = read_tokens(open_corpus(source))
        tokens = corpus.tokens.map(str.lower).tolist()
        sentences = [tokens[a:b] for a, b in pairwise(corpus.sentence_offsets.tolist())]
        start = time.process_time()
        discover(corpus)
        middle = time.process_time()
        Phrases(sentences, connector_words=ENGLISH_CONNECTOR_WORDS).export_phrases()
        ours, theirs = middle - start, time.process_time() - middle
        print(f"{len(tokens):,} tokens: {ours:.2f} s, gensim {theirs:.2f} s, {theirs / ours:.1f}x")


def memory(data):
    with tempfile.TemporaryDirectory() as folder:
        cost = run_command("phrases", data / "wikipedia", "-o", Path(folder) / "phrases.csv")
    print(f"distsem phrases on all of Wikipedia: {cost}")


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("task", choices=["matching", "compositionality", "speed", "memory"])
    parser.add_argument("--model", help="for matching: a spaCy pipeline with a parser")
    arguments = parser.parse_args()
    if arguments.task == "matching":
        matching(arguments.data, arguments.model)
    else:
        globals()[arguments.task](arguments.data)
