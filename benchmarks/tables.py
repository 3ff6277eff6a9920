"""The time and memory that reading a concordance and writing it back with two columns take.

python benchmarks/tables.py --data DIR
"""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

from common import argument_parser, timed

from spacy_distsem.tables.concordance import read_concordance
from spacy_distsem.tables.reading import read_table
from spacy_distsem.tables.writing import write_rows, write_table

SIZES = (("csv", 3_000), ("csv", 100_000), ("csv", 1_000_000), ("xlsx", 3_000), ("xlsx", 100_000))


def round_trip(path: Path) -> str:
    table, reading = timed(read_table, path)
    hits, splitting = timed(read_concordance, table)
    added = {
        "distsem_class": hits.node,
        "distsem_confidence": [len(left) % 100 / 100 for left in hits.left],
    }
    writing = timed(write_table, table, added, path.with_stem("tagged"))[1]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"read {reading:.2f} s, find the nodes {splitting:.2f} s, write {writing:.2f} s, "
        f"{megabytes:,.0f} MB"
    )


if __name__ == "__main__":
    data = argument_parser(__doc__).parse_args().data
    sample = read_table(data / "gold" / "supersenses_train.csv")
    with tempfile.TemporaryDirectory() as folder:
        for extension, size in SIZES:
            path = Path(folder) / f"hits.{extension}"
            write_rows(sample.columns, islice(cycle(sample.rows), size), path)
            # A process of its own gives each size its own peak memory.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                print(f"{size:,} rows of {extension}: {pool.submit(round_trip, path).result()}")
