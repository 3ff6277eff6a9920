"""Every feature as a command, a function and a component, on an input and on ten times as much.

Prints Markdown tables. Functions and components are timed after a first, untimed call.
"""

import csv
import tempfile
from itertools import cycle, islice
from pathlib import Path

import spacy
from common import argument_parser, first_words, run_command, timed

import spacy_distsem as distsem
from spacy_distsem.corpus.sources import open_corpus

QUERY = '"very|quite|rather" @[pos="ADJ"]'
NETWORK = {
    "mind": ["language", "theory", "system", "history"],
    "power": ["war", "city", "state", "government", "world war", "united states"],
}
TERMS = [term for terms in NETWORK.values() for term in terms]
NOUNS = "city king book year town author engine day island soldier ship week region child film hour"
WORDS_A_ROW = 200


def write_hits(data, rows, path):
    """Hits of common nouns, with a label for each and two arbitrary periods."""
    nouns = dict(zip(NOUNS.split(), cycle(["place", "person", "thing", "time"])))

    def hits():
        for document in open_corpus(data / "wikipedia").documents():
            words = document.text.split()
            for n, word in enumerate(words):
                if word in nouns:
                    left, right = words[max(n - 12, 0) : n], words[n + 1 : n + 13]
                    yield " ".join(left), word, " ".join(right), word, nouns[word], "ab"[n % 2]

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["left", "node", "right", "lemma", "label", "period"])
        writer.writerows(islice(hits(), rows))


def features(folder, shared):
    """Each feature's function, input and options. Later ones read what earlier ones wrote."""
    text, table, tagged = folder / "text.txt", folder / "hits.csv", folder / "tagged.csv"
    classes, network = shared / "classes", shared / "network.csv"
    alone = {"processes": 1}
    tuning = {"terms": network, "trials": 20, "contexts": 20, "pairs": 4}
    candidates = {"terms": network, "tuning_terms": network, "candidates": shared / "candidates"}
    return {
        "annotate a corpus": ("annotate", text, "text.vrt", {"classes": classes, **alone}),
        "extract": ("extract", text, "found.csv", {"query": QUERY, **alone}),
        "cluster a corpus": ("cluster", text, "vocabulary", {"k": 20}),
        "phrases": ("phrases", text, "phrases.csv", alone),
        "train skip-gram, one epoch": ("train", text, "skipgram", {"epochs": 1}),
        "train GloVe, one epoch": ("train", text, "glove", {"method": "glove", "epochs": 1}),
        "train PPMI": ("train", text, "ppmi", {"method": "ppmi"}),
        "check": ("check", "en", "check.json", {"data": text}),
        "characterize": ("characterize", text, "ranking.json", candidates | alone),
        "tune, 20 settings": ("tune", text, "params.json", tuning | alone),
        "learn": ("learn", text, "terms", {"terms": network, **alone}),
        "evaluate network": ("evaluate_network", folder / "terms", "s.json", {"network": network}),
        "annotate a table": ("annotate", table, "tagged.csv", {"classes": classes}),
        "cluster a table by use": ("cluster", table, "uses", {"by": "use"}),
        "teach": ("teach", table, "taught", {}),
        "annotate, taught": ("annotate", table, "coded.csv", {"classes": folder / "taught"}),
        "senses": ("senses", table, "senses.csv", {}),
        "compare": ("compare", table, "change.csv", {"by": "period"}),
        "analyze": ("analyze", tagged, "analysis", {"against": "period"}),
        "report": ("report", tagged, "report.html", {}),
    }


def as_flag(key, value):
    return value if key == "data" else f"--{key.replace('_', '-')}={value}"


def commands_and_functions(small, large, shared, only):
    print("| Feature | Command, s | Function, s | Memory, MB |\n|---|---|---|---|")
    for name in only or features(small, shared):
        costs, seconds = [], []
        for folder in (small, large):
            function, source, output, options = features(folder, shared)[name]
            flags = [as_flag(key, value) for key, value in options.items()]
            costs.append(run_command(*function.split("_"), source, "-o", folder / output, *flags))
            for attempt in ("first", "timed")[folder is large :]:
                target = folder / attempt / output
                _, spent = timed(getattr(distsem, function), source, output=target, **options)
            seconds.append(spent)
        print(
            f"| {name} | {costs[0].seconds:.1f} → {costs[1].seconds:.1f} "
            f"| {seconds[0]:.1f} → {seconds[1]:.1f} "
            f"| {costs[0].megabytes:,.0f} → {costs[1].megabytes:,.0f} |",
            flush=True,
        )


def components(small, large, shared):
    kinds = {
        "terms": ("terms", {"terms": TERMS}, {}),
        "pseudo-terms": ("pseudo_terms", {"pairs": [["war", "city"]]}, {}),
        "context features": ("context_features", {}, {}),
        "phrases, built in": ("phrases", {}, {}),
        "classes by word": ("classes", {}, {"classes": shared / "classes"}),
        "classes by use": ("classes", {}, {"classes": small / "uses"}),
        "taught classes": ("classes", {}, {"classes": small / "taught"}),
        "supersenses": ("classes", {}, {"classes": "supersenses"}),
        "senses": ("senses", {}, {"senses": large / "senses.csv"}),
    }
    texts = [(folder / "text.txt").read_text("utf-8") for folder in (small, large)]
    print("\n| Component | `pipe`, s | One long Doc, s | One paragraph, ms |\n|---|---|---|---|")
    nlp = spacy.blank("en")
    for name, (factory, config, source) in kinds.items():
        component = nlp.create_pipe(f"distsem_{factory}", config=config)
        component.initialize(**source)
        component(nlp("The city is at war."))
        piped = []
        for text in texts:
            docs = list(nlp.pipe(filter(str.strip, text.splitlines())))
            piped.append(timed(sum, map(len, component.pipe(docs)))[1])
        _, long = timed(component, nlp(texts[0][: nlp.max_length]))
        docs = list(nlp.pipe(islice(filter(str.strip, texts[0].splitlines()), 500)))
        single = 1000 * timed(list, map(component, docs))[1] / len(docs)
        print(f"| {name} | {piped[0]:.1f} → {piped[1]:.1f} | {long:.2f} | {single:.1f} |")


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--words", type=int, default=300_000, help="the size of the smaller input")
    parser.add_argument("--only", nargs="+", help="these features alone, and no components")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        shared = Path(name)
        small, large = shared / "small", shared / "large"
        for folder, words in ((small, options.words), (large, 10 * options.words)):
            folder.mkdir()
            first_words(options.data, words, folder / "text.txt")
            write_hits(options.data, words // WORDS_A_ROW, folder / "hits.csv")
        rows = [f"{term},{cluster}\n" for cluster, terms in NETWORK.items() for term in terms]
        (shared / "network.csv").write_text("".join(["term,cluster\n", *rows]))
        (shared / "candidates").mkdir()
        for corpus in ("legal", "journals"):
            (shared / "candidates" / corpus).symlink_to((options.data / corpus).resolve())
        distsem.cluster(options.data / "legal", k=30, output=shared / "classes")
        commands_and_functions(small, large, shared, options.only)
        if not options.only:
            components(small, large, shared)


if __name__ == "__main__":
    main()
