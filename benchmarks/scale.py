"""Speed and memory at corpus size.

annotate  tags the 40M words of Wikipedia by word, on one core and on two.
formats   reads and writes each format, on one core.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from common import Cost, argument_parser, first_words, run_command

from spacy_distsem.corpus.sources import open_corpus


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


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("part", choices=["annotate", "formats"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        classes = folder / "classes"
        run_command("cluster", options.data / "legal", "--k", 30, "-o", classes)
        {"annotate": annotate, "formats": formats}[options.part](options.data, folder, classes)


if __name__ == "__main__":
    main()
