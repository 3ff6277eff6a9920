"""Speed and memory at corpus size.

annotate  tags the 40M words of Wikipedia by word, on one core and on two.
formats   reads and writes each format, on one core.
growth    runs each command on an input and on ten times as much.
"""

import csv
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil
from common import Cost, argument_parser, run_command

from spacy_distsem.text.reading import open_corpus

QUERY = '"very|quite|rather" @[pos="ADJ"]'
TERMS = ["language", "theory", "church", "river", "army", "music", "energy", "government"]
NOUNS = "city king book year town author engine day island soldier ship week region child film hour"


def cost_with_workers(*arguments) -> Cost:
    """Like `run_command`, but the memory is the highest sum over the command and its workers."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "spacy_distsem", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.2):
                raise SystemExit(f"distsem {arguments[0]} failed")
    return Cost(time.perf_counter() - start, peak / 2**20)


def first_words(data: Path, words: int, path: Path) -> Path:
    """Save about this many words from the start of Wikipedia as one file."""
    with path.open("w", encoding="utf-8") as file:
        for document in open_corpus(data / "wikipedia").documents():
            for line in document.text.splitlines(keepends=True):
                file.write(line)
                if (words := words - len(line.split())) <= 0:
                    return path
    return path


def annotate(data: Path, folder: Path, classes: Path) -> None:
    seconds = []
    for processes in (1, 2):
        output = folder / "tagged.vrt"
        cost = cost_with_workers(
            "annotate",
            data / "wikipedia",
            "--classes",
            classes,
            "-o",
            output,
            "--processes",
            processes,
        )
        print(f"annotate, 40M words, {processes} processes: {cost}")
        seconds.append(cost.seconds)
    print(f"two cores are {seconds[0] / seconds[1]:.2f} times as fast as one")


def formats(data: Path, folder: Path, classes: Path) -> None:
    millions = 2
    text = first_words(data, millions * 10**6, folder / "text.txt")
    sources = {"plain": text}
    for extension in ("vrt", "conllu", "jsonl", "spacy"):
        output = sources[extension] = folder / f"tagged.{extension}"
        cost = run_command("annotate", text, "--classes", classes, "-o", output, "--processes", 1)
        size = output.stat().st_size / 2**20 / millions
        print(
            f"annotate, {millions}M words to .{extension}: {cost}; {size:.1f} MB per million words"
        )
    for name, pattern in {"BNC-XML": "bnc_layout/*", "TEI": "tei/*level2*"}.items():
        [sample] = (data / "formats").glob(pattern)
        sources[name] = copies = folder / name
        copies.mkdir()
        for number in range(20_000_000 // sample.stat().st_size):
            (copies / f"{number}.xml").write_bytes(sample.read_bytes())
    for name, source in sources.items():
        start = time.perf_counter()
        tokens = sum(map(len, open_corpus(source).batches()))
        print(
            f"read {name}: {(time.perf_counter() - start) / tokens * 1e6:.2f} s per million tokens"
        )


def growth(data: Path, folder: Path, classes: Path, words: int, only: list[str]) -> None:
    terms = folder / "terms.txt"
    terms.write_text("\n".join(TERMS))
    costs: dict[str, list[Cost]] = {}
    for times in (1, 10):
        text = first_words(data, times * words, folder / f"text{times}.txt")
        table = _table(data, times * words // 500, folder / f"table{times}.csv")
        out = folder / f"out{times}"
        commands = {
            "annotate-corpus": [
                "annotate",
                text,
                "--classes",
                classes,
                "-o",
                out / "a.vrt",
                "--processes",
                1,
            ],
            "extract": ["extract", text, "--query", QUERY, "-o", out / "e.csv", "--processes", 1],
            "cluster-corpus": ["cluster", text, "--k", 20, "-o", out / "c"],
            "phrases": ["phrases", text, "-o", out / "p.csv"],
            "train-skipgram": ["train", text, "--epochs", 1, "-o", out / "s"],
            "train-ppmi": ["train", text, "--method", "ppmi", "-o", out / "m"],
            "learn": ["learn", text, "--terms", terms, "-o", out / "l"],
            "annotate-table": ["annotate", table, "--classes", classes, "-o", out / "t.csv"],
            "cluster-table": ["cluster", table, "-o", out / "k"],
            "teach": ["teach", table, "-o", out / "g"],
            "senses": ["senses", table, "-o", out / "n.csv"],
            "compare": ["compare", table, "--by", "period", "-o", out / "d.csv"],
            "analyze": ["analyze", out / "t.csv", "--against", "period", "-o", out / "z"],
        }
        for name in only or commands:
            costs.setdefault(name, []).append(run_command(*commands[name]))
    for name, (small, large) in costs.items():
        print(
            f"{name}: {small} to {large}; time x{large.seconds / small.seconds:.1f}, "
            f"memory x{large.megabytes / small.megabytes:.2f}"
        )


def _table(data: Path, rows: int, path: Path) -> Path:
    """Hits of common nouns, with a label for each and two arbitrary periods."""
    nouns = dict(zip(NOUNS.split(), cycle(["place", "person", "thing", "time"])))

    def hits():
        for document in open_corpus(data / "wikipedia").documents():
            words = document.text.split()
            for n, word in enumerate(words):
                if word in nouns:
                    left, right = (
                        " ".join(words[max(n - 12, 0) : n]),
                        " ".join(words[n + 1 : n + 13]),
                    )
                    yield left, word, right, word, nouns[word], "ab"[n % 2]

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["left", "node", "right", "lemma", "label", "period"])
        writer.writerows(islice(hits(), rows))
    return path


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("part", choices=["annotate", "formats", "growth"])
    parser.add_argument("--words", type=int, default=300_000, help="growth: the smaller input")
    parser.add_argument("--only", nargs="+", default=[], help="growth: the commands to run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        classes = folder / "classes"
        run_command("cluster", options.data / "legal", "--k", 30, "-o", classes)
        if options.part == "growth":
            growth(options.data, folder, classes, options.words, options.only)
        else:
            {"annotate": annotate, "formats": formats}[options.part](options.data, folder, classes)


if __name__ == "__main__":
    main()
