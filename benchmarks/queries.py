"""The speed of `extract`, and with --model how far its WordNet tags agree with that pipeline's.

python benchmarks/queries.py --data DIR [--model en_core_web_sm]
"""

import json
import tempfile
from pathlib import Path

import numpy as np
from common import argument_parser, run_command, timed

from spacy_distsem import Document, extract
from spacy_distsem.corpus.sources import open_corpus

QUERIES = {
    "predeterminer": '"quite|rather" "an?" @[pos="ADJ"] [pos="NOUN"]',
    "preadjectival": '"an?" "quite|rather" @[pos="ADJ"] [pos="NOUN"]',
    "before an adjective": '"quite|rather" @[pos="ADJ"]',
}
TIMED = {
    "rare word": QUERIES["predeterminer"],
    "commonest word": '"the" @[pos="NOUN"]',
    "no literal word": '@[pos="ADJ"] [lemma="idea"]',
}


def spacy_matcher(texts: list[str]) -> int:
    """The peer: spaCy's tokenizer and Matcher, on the words of the first query alone."""
    import spacy
    from spacy.matcher import Matcher

    nlp = spacy.blank("en")
    matcher = Matcher(nlp.vocab)
    words = [{"LOWER": {"IN": ["quite", "rather"]}}, {"LOWER": {"IN": ["a", "an"]}}]
    matcher.add("hit", [words])
    return sum(len(matcher(doc)) for doc in nlp.pipe(texts))


def speed(data: Path) -> None:
    corpus = data / "philosophy"
    words = extract(corpus, query='"quite"', processes=1).figures["words"]
    texts = [document.text for document in open_corpus(corpus).documents()]
    print(f"{words:,} words, one core")
    print(f"  spaCy's Matcher, words only: {words / timed(spacy_matcher, texts)[1]:,.0f} words/s")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "hits.csv"
        for name, query in TIMED.items():
            cost = run_command("extract", corpus, "--query", query, "-o", output, "--processes", 1)
            seconds = timed(extract, corpus, query=query, processes=1)[1]
            print(f"  {name}: command {cost}; function, warm, {words / seconds:,.0f} words/s")
        for processes in (1, 2):
            files = sorted((data / "wikipedia").iterdir())[:10]
            arguments = ("--query", TIMED["rare word"], "-o", output, "--processes", processes)
            cost = run_command("extract", *files, *arguments)
            record = output.with_name("hits.csv.result.json")
            words = json.loads(record.read_text())["words"]
            rate = words / cost.seconds
            print(f"{words:,} words in .xz, {processes} processes: {cost}, {rate:,.0f} words/s")


def agreement(data: Path, model: str) -> None:
    """Precision and recall of the hits, taking the pipeline's for the truth."""
    sentences = []
    for batch in open_corpus([data / name for name in ("philosophy", "wikipedia")]).batches():
        found = batch.tokens.apply(lambda token: token.lower() in ("quite", "rather"), bool)
        holding = np.unique(batch.sentence_of(np.flatnonzero(found)))
        sentences += batch.quote(*batch.sentence_offsets[[holding, holding + 1]])
    documents = [Document(str(number), text) for number, text in enumerate(sentences)]
    ours, truth = (extract(documents, queries=QUERIES, model=m).value for m in (None, model))
    for name in QUERIES:
        found, wanted = (
            set(frame.loc[frame.construction == name, ["file", "start"]].itertuples(index=False))
            for frame in (ours, truth)
        )
        both = len(found & wanted)
        print(
            f"{name}: {len(wanted):,} hits with the model, precision {both / len(found):.3f}, "
            f"recall {both / len(wanted):.3f}"
        )


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--model", help="score against this pipeline, and time nothing")
    options = parser.parse_args()
    if options.model:
        agreement(options.data, options.model)
    else:
        speed(options.data)
