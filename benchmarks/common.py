"""What the benchmarks share: their arguments, and measuring time and memory."""

import argparse
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser that already takes `--data DIR`; docs/development.md gives the layout."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora and gold")
    return parser


def timed(function, *arguments, **options):
    """A call's result, and the seconds that it took."""
    start = time.perf_counter()
    result = function(*arguments, **options)
    return result, time.perf_counter() - start


def first_words(data: Path, words: int, path: Path) -> Path:
    """Save about this many words from the start of Wikipedia as one file."""
    from spacy_distsem.corpus.sources import open_corpus

    with path.open("w", encoding="utf-8") as file:
        for document in open_corpus(data / "wikipedia").documents():
            for line in document.text.splitlines(keepends=True):
                file.write(line)
                if (words := words - len(line.split())) <= 0:
                    return path
    return path


@dataclass
class Cost:
    """Wall time, and the peak memory of the largest process."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def run_command(*arguments) -> Cost:
    """Run `distsem` in a process of its own, as a user would."""
    command = [sys.executable, "-m", "spacy_distsem", *map(str, arguments)]
    # A child inherits its parent's peak memory, so a small process in between measures it.
    measured = subprocess.check_output([sys.executable, __file__, *command])
    return Cost(*map(float, measured.split()))


if __name__ == "__main__":
    _, seconds = timed(subprocess.run, sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
