"""What the benchmarks share: their arguments, and measuring time and memory."""

import argparse
import os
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


@dataclass
class Cost:
    """Wall time, and the peak memory of the largest process."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def run_command(*arguments) -> Cost:
    """Run `distsem` in a process of its own, as a user would."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "spacy_distsem", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"distsem {arguments[0]} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)
