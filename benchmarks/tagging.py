"""Speed of start-up, tokenising, tagging tables, and the components."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import spacy
from common import argument_parser, run_command, timed

import spacy_distsem
from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.language.language import language_for
from spacy_distsem.tables.writing import write_frame

ENTRY_POINT_COST = (
    "import spacy, time; start = time.perf_counter(); import spacy_distsem.pipeline.factories; "
    "print(time.perf_counter() - start)"
)
TERMS = ["gene expression", "amino acid", "cell", "control group", "wild type", "patient"]


def start_up():
    print(f"distsem --help: {min(run_command('--help').seconds for _ in range(5)):.2f} s")
    command = [sys.executable, "-c", ENTRY_POINT_COST]
    cost = min(float(subprocess.check_output(command)) for _ in range(3))
    print(f"added to spacy.blank: {1000 * cost:.0f} ms")


def tokenising(path):
    shards = list(open_corpus(path).map_documents(list, processes=1))
    documents = [document for shard in shards for document in shard]
    language_for.cache_clear()
    language_for("en").tokenize("")
    batches, ours = timed(lambda: [encode(batch, "en") for batch in shards])
    tokenizer = spacy.blank("en").tokenizer
    docs, theirs = timed(lambda: [tokenizer(document.text) for document in documents])
    differing = 0
    for doc in docs:
        # Before glued words are freed, which is meant to differ.
        _, own = language_for("en").tokenizer(doc.text)
        offsets, is_space = doc.to_array(["IDX", "IS_SPACE"]).T
        differing += len(np.setxor1d(offsets[is_space == 0], own))
    tokens = sum(map(len, batches))
    print(
        f"tokenising {path.name}: {tokens / ours:,.0f} tokens/s, {theirs / ours:.1f}x blank spaCy; "
        f"{differing} of {tokens:,} boundaries differ"
    )


def tables(data, folder):
    hits = spacy_distsem.extract(data / "philosophy", query='[pos="ADJ"]').value
    hits = hits[["file", "left", "node", "right"]]
    small = hits.sample(3000, random_state=0)
    small.to_csv(folder / "small.csv", index=False)
    write_frame(small, folder / "small.xlsx")
    hits.sample(1_000_000, replace=True, random_state=0).to_csv(folder / "big.csv", index=False)
    words = [word for word in spacy_distsem.load_space("en").words if word.isalpha()][:50_000]
    pd.DataFrame({"word": words}).to_csv(folder / "words.csv", index=False)
    print(f"3,000 rows hold {small['node'].str.lower().nunique()} words")
    for name in ("small.csv", "small.xlsx", "big.csv", "words.csv"):
        cost = run_command("annotate", folder / name, "-o", folder / f"tagged_{name}")
        print(f"annotate {name}, clustering first: {cost}")
    classes = ["--classes", folder / "tagged_small_classes"]
    cost = run_command("annotate", folder / "big.csv", "-o", folder / "again.csv", *classes)
    print(f"annotate big.csv with saved classes: {cost}")
    print(f"annotate() on a frame of 3,000 rows: {timed(spacy_distsem.annotate, small)[1]:.1f} s")


def components(data, folder):
    spacy_distsem.cluster(data / "philosophy", output=folder / "classes")
    documents = open_corpus(data / "journals").documents()
    paragraphs = [line for each in documents for line in each.text.splitlines() if line.strip()]
    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_terms", config={"terms": TERMS})
    nlp.add_pipe("distsem_context_features")
    nlp.add_pipe("distsem_classes").from_disk(folder / "classes")
    nlp("Everything is loaded.")
    tokens, bare = timed(
        lambda pipeline: sum(map(len, pipeline.pipe(paragraphs))), spacy.blank("en")
    )
    _, piped = timed(lambda: sum(map(len, nlp.pipe(paragraphs))))
    print(f"three components: {tokens / piped:,.0f} tokens/s, {bare / piped:.2f}x the tokenizer")
    _, single = timed(lambda: sum(len(nlp(text)) for text in paragraphs[:2000]))
    print(f"one paragraph at a time: {single / 2:.1f} ms each")


def main():
    data = argument_parser(__doc__).parse_args().data
    start_up()
    for path in (data / "legal", data / "philosophy", data / "wikipedia" / "part05.txt.xz"):
        tokenising(path)
    with tempfile.TemporaryDirectory() as folder:
        tables(data, Path(folder))
        components(data, Path(folder))


if __name__ == "__main__":
    main()
