"""Training on threads without races.

The vocabulary is cut into groups, so that each (word, context) pair lies in one block of a grid.
Blocks on one diagonal share no vector and run side by side. The result therefore depends neither
on timing nor on the number of threads.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor


def run_diagonals(
    train_block: Callable[[int, int], None],
    shifts: Iterable[int],
    *,
    groups: int,
    pool: Executor,
    threads: int,
) -> None:
    """Call `train_block(row, (row + shift) % groups)` for every row, one shift after another."""
    for shift in shifts:
        rows = iter(range(groups))

        def work(rows: Iterable[int] = rows, shift: int = shift) -> None:
            for row in rows:
                train_block(row, (row + shift) % groups)

        helpers = [pool.submit(work) for _ in range(min(threads, groups) - 1)]
        work()
        for helper in helpers:
            helper.result()
