"""One ordered map over shards: in this process, on local processes or on a Dask cluster."""

import errno
import hashlib
import shutil
import time
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib import metadata
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeVar

from threadpoolctl import threadpool_limits

from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.outputs import work_folder
from spacy_distsem.core.workers import (
    Future,
    InterruptedRunError,
    Workers,
    start_workers,
    usable_cores,
)

S = TypeVar("S")
R = TypeVar("R")

# A worker takes over a second to start, so a shorter job than this is done sooner without.
_SECONDS_WORTH_WORKERS = 4.0
_SHARDS_IN_FLIGHT_PER_WORKER = 3


@dataclass
class Checkpoints(Generic[R]):
    """The results of finished shards, kept until the whole run has succeeded.

    Attributes:
        taken: The numbers of the shards that this run has taken over from an interrupted one.
    """

    folder: Path
    encode: Callable[[R], bytes]
    decode: Callable[[bytes], R]
    taken: set[int] = field(default_factory=set)

    @property
    def reused(self) -> int:
        """How many shards did not have to be computed."""
        return len(self.taken)

    def save(self, number: int, result: R) -> None:
        """Keep a shard's result. Its checksum exposes a write that was cut short."""
        data = self.encode(result)
        with (self.folder / f"{number}.shard").open("wb") as file:
            file.writelines((_checksum(data), data))

    def load(self, number: int) -> list[R]:
        """The shard's result alone in a list, or an empty list if it has to be computed."""
        path = self.folder / f"{number}.shard"
        if not path.exists():
            return []
        with path.open("rb") as file:
            checksum, data = file.read(4), file.read()
        if checksum != _checksum(data):
            return []
        self.taken.add(number)
        return [self.decode(data)]


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, 1).to_bytes(4)


@contextmanager
def checkpoints(
    output: str | Path,
    key: Iterable[object],
    *,
    encode: Callable[[R], bytes],
    decode: Callable[[bytes], R],
) -> Iterator[Checkpoints[R]]:
    """Keep finished shards in a hidden folder beside `output`, while the block writes it.

    The folder stays only if the run is interrupted: by a kill, a lost worker or a full disk.

    Args:
        key: Everything that the results depend on, as bytes or as values with a faithful `repr`.
            Shards that were saved under another key are deleted.
    """
    digest = hashlib.sha256(metadata.version("spacy-distsem").encode())
    for part in key:
        digest.update(
            hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest()
        )
    root = work_folder(output) / "shards"
    folder = root / digest.hexdigest()[:16]
    if not folder.exists():
        shutil.rmtree(root, ignore_errors=True)
        folder.mkdir(parents=True)
    try:
        yield Checkpoints(folder, encode, decode)
    except BaseException as error:
        is_bad_input = isinstance(error, DistsemError) and not isinstance(
            error, InterruptedRunError
        )
        if is_bad_input or not any(folder.glob("*.shard")):
            shutil.rmtree(root, ignore_errors=True)
        elif isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise InterruptedRunError(
                f"The disk is full, so {Path(output).name} was not written. Free some space and "
                f"run the same command to go on, or delete {root.parent} to give up."
            ) from None
        raise
    shutil.rmtree(root, ignore_errors=True)


@dataclass(frozen=True)
class _Finished:
    value: Any

    def result(self) -> Any:
        return self.value


def _on_one_thread(function: Callable[[S], R], shard: S) -> R:
    """BLAS rounds differently on more threads, and a result must not depend on where it ran."""
    with threadpool_limits(1):
        return function(shard)


def map_shards(
    function: Callable[[S], R],
    shards: Iterable[S],
    *,
    processes: int | None = None,
    scheduler: str | None = None,
    expected_seconds: float = 0.0,
    saved: Checkpoints[R] | None = None,
) -> Generator[R, None, None]:
    """`map(function, shards)`, lazily and in order, with a few shards in flight at a time.

    Args:
        function: Sent once to each worker, so large data belongs here, in a `partial`. Its result
            must not depend on the shards that it saw before.
        processes: By default all cores, once the job has proved long enough to gain from them.
        scheduler: The address of a Dask scheduler. Its workers need no shared file system.
        expected_seconds: A rough guess at the time on one core. It spares a long job the proof.
        saved: Where finished shards are kept, and taken from on the next run.
    """
    require_at_least(1, processes=processes)
    function, shards = partial(_on_one_thread, function), iter(shards)
    first = list(islice(shards, 2))
    count = 1 if len(first) < 2 and not scheduler else processes or usable_cores()
    is_long = processes is not None or expected_seconds >= _SECONDS_WORTH_WORKERS
    shards = chain(first, shards)
    del first
    workers: Workers | None = None
    durations: list[float] = []
    pending: deque[tuple[int | None, Future]] = deque()

    def finish() -> R:
        number, future = pending.popleft()
        result: R = future.result()
        if saved is not None and number is not None:
            saved.save(number, result)
        return result

    with ExitStack() as stack:
        for number, shard in enumerate(shards):
            if earlier := saved and saved.load(number):
                pending.append((None, _Finished(earlier[0])))
            else:
                # The first shard's time is mostly imports, which workers would pay for too.
                is_long = is_long or sum(durations[1:]) >= _SECONDS_WORTH_WORKERS / 2
                if workers is None and (scheduler or (is_long and count > 1)):
                    workers = stack.enter_context(start_workers(function, count, scheduler))
                if workers is None:
                    start = time.perf_counter()
                    pending.append((number, _Finished(function(shard))))
                    durations.append(time.perf_counter() - start)
                else:
                    pending.append((number, workers[0](shard)))
            if len(pending) > (workers[1] * _SHARDS_IN_FLIGHT_PER_WORKER if workers else 0):
                yield finish()
        while pending:
            yield finish()
