"""Starting workers, on this machine or on a Dask cluster, and handing them shards."""

import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

from spacy_distsem.core.errors import DistsemError

S = TypeVar("S")
R = TypeVar("R")

_SECONDS_TO_CONNECT = 10
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # loky would take our bounded caches for a leak, and replace the worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


class InterruptedRunError(DistsemError):
    """The workers or the disk failed, and the input did not, so the run can be resumed."""


class Future(Protocol):
    """A result that may still have to be waited for."""

    def result(self) -> Any: ...


# How to hand a shard to the workers, and how many workers there are.
Workers: TypeAlias = tuple[Callable[[Any], Future], int]


def usable_cores() -> int:
    """How many workers this process may start."""
    from loky import cpu_count

    # A daemon, such as a worker of the user's own pool, may not start processes.
    return 1 if multiprocessing.current_process().daemon else int(cpu_count())


def start_workers(
    function: Callable[[S], R], processes: int, scheduler: str | None
) -> AbstractContextManager[Workers]:
    """Workers that run `function` until the block ends: the scheduler's, or else local ones."""
    import cloudpickle

    packed = cloudpickle.dumps(function)
    return _cluster(packed, scheduler) if scheduler else _local_processes(packed, processes)


def _unpack(packed: bytes) -> Any:
    import cloudpickle

    return cloudpickle.loads(packed)


def _prepare_worker(path: Path, lifeline: Connection) -> None:
    # Ctrl-C reaches every process of the terminal. The parent alone answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=(path, lifeline), daemon=True).start()


def _end_with_parent(path: Path, lifeline: Connection) -> None:
    """A parent that is killed cannot stop its workers, but its end of the pipe closes."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    shutil.rmtree(path.parent, ignore_errors=True)
    os._exit(1)


@cache
def _function_in(path: Path) -> Any:
    return _unpack(path.read_bytes())


def _run_saved(path: Path, shard: object) -> Any:
    return _function_in(path)(shard)


@contextmanager
def _local_processes(packed: bytes, count: int) -> Iterator[Workers]:
    # Unlike multiprocessing, loky neither forks nor runs the user's script again.
    from loky import BrokenProcessPool, ProcessPoolExecutor

    lifeline, held = multiprocessing.Pipe(duplex=False)
    with lifeline, held, tempfile.TemporaryDirectory() as private_folder:
        # In a file, since loky hangs if a worker dies while it is sent large start-up data.
        path = Path(private_folder) / "function"
        path.write_bytes(packed)
        pool = ProcessPoolExecutor(
            count, initializer=_prepare_worker, initargs=(path, lifeline), env=_ENVIRONMENT
        )
        try:
            yield partial(pool.submit, _run_saved, path), count
        except BrokenProcessPool:
            raise InterruptedRunError(
                "A worker process was killed, most likely for lack of memory. Run the command "
                "again with fewer --processes."
            ) from None
        finally:
            pool.shutdown(kill_workers=True)


def _run_packed(function: Callable[[Any], R], packed_shard: bytes) -> R:
    return function(_unpack(packed_shard))


@contextmanager
def _cluster(packed: bytes, address: str) -> Iterator[Workers]:
    import cloudpickle

    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError:
        raise DistsemError(
            '--scheduler needs Dask. Install it with: pip install "spacy-distsem[dask]"'
        ) from None
    from concurrent.futures import CancelledError

    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InterruptedRunError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that `dask "
            "scheduler` printed."
        ) from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
        try:
            client.wait_for_workers(1, timeout=6 * _SECONDS_TO_CONNECT)
            # A task, unlike scattered data, is computed again if its worker dies.
            function = client.submit(_unpack, packed, pure=False)

            def submit(shard: object) -> Future:
                # Packed, since Dask would search a bare shard for tasks and keys.
                return client.submit(_run_packed, function, cloudpickle.dumps(shard), pure=False)

            yield submit, sum(client.nthreads().values())
        except (KilledWorker, CancelledError, TimeoutError) as error:
            raise InterruptedRunError(
                f"The Dask cluster at {address} has no working workers ({error}). Check their "
                "memory and logs, then run the command again."
            ) from None
