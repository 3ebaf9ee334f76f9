"""A function mapped over a stream, in order: here, in other processes, or on a Dask cluster."""

import os
import pickle
import shutil
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from functools import cache
from itertools import chain, count, islice
from multiprocessing import Pipe
from operator import call
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numpy as np

from .._util.concurrency import TASKS_PER_WORKER, in_order
from .._util.packages import require_package
from ..errors import SettingsError, WorkerError

Item = TypeVar("Item")
Result = TypeVar("Result")

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_MIN_SHARED_BYTES = 1 << 20
_PIECE_BYTES = 1 << 23  # Dask warns of a larger task


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, workers: int, client: Any
) -> Generator[Result, None, None]:
    """:param function: It is sent to each worker once, and must not need torch.
    :param workers: The most processes to start. A few items are not worth any.
    :param client: A Dask client or a scheduler's address, which is used instead.
    """
    if client is not None:
        yield from _on_cluster(function, items, client)
        return
    items = iter(items)
    first = deque(islice(items, workers * TASKS_PER_WORKER if workers > 1 else 0))
    workers = len(first) // TASKS_PER_WORKER
    items = chain((first.popleft() for _ in range(len(first))), items)
    yield from _in_processes(function, items, workers) if workers > 1 else map(function, items)


def _in_processes(function: Callable[..., Any], items: Iterable[Any], n: int) -> Iterator[Any]:
    """Unlike multiprocessing, loky neither forks the caller's threads nor runs its script again."""
    require_package("loky", "Reading in several processes", otherwise="give --workers 1")
    from loky import BrokenProcessPool, ProcessPoolExecutor

    lifeline, our_end = Pipe(duplex=False)
    with lifeline, our_end, TemporaryDirectory(prefix="oov-vectors-") as folder:
        _share(function, Path(folder))
        executor = ProcessPoolExecutor(
            n, initializer=_end_with_parent, initargs=(lifeline, folder), env=_ONE_THREAD
        )
        try:
            futures = (executor.submit(_call_shared, folder, item) for item in items)
            yield from in_order(futures, lambda: n)
        except BrokenProcessPool as error:
            raise WorkerError(
                "A process that was reading the corpus died, perhaps for lack of memory. "
                "Try again with fewer --workers."
            ) from error
        finally:
            executor.shutdown(kill_workers=True)


def _end_with_parent(lifeline: Any, folder: str) -> None:
    """A parent that is killed can neither stop its workers nor remove the words that it shared."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _share(function: Callable[[Any], Any], folder: Path) -> None:
    """Pickle it with each large array in a file of its own, so that all workers map one copy."""
    import cloudpickle

    paths = (folder / f"{number:06}.array" for number in count())

    def is_kept_inside(buffer: pickle.PickleBuffer) -> bool:
        if is_large := buffer.raw().nbytes >= _MIN_SHARED_BYTES:
            next(paths).write_bytes(buffer.raw())
        return not is_large

    (folder / "function").write_bytes(cloudpickle.dumps(function, buffer_callback=is_kept_inside))


def _call_shared(folder: str, item: Any) -> Any:
    return _shared(folder)(item)


@cache
def _shared(folder: str) -> Any:
    """Runs only in our own processes."""
    # spaCy would import it, which takes each worker seconds and hundreds of megabytes.
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    buffers = [np.memmap(path, mode="c") for path in sorted(Path(folder).glob("*.array"))]
    return pickle.loads(Path(folder, "function").read_bytes(), buffers=buffers)


def _on_cluster(function: Callable[..., Any], items: Iterable[Any], client: Any) -> Iterator[Any]:
    """Dask gives a dead worker's tasks to another."""
    require_package("distributed", "Reading on a Dask cluster")
    import cloudpickle
    from distributed import Client, KilledWorker

    with ExitStack() as stack:
        if isinstance(client, str):
            try:
                client = stack.enter_context(Client(client, set_as_default=False))
            except (OSError, ValueError) as error:
                raise SettingsError(
                    f"No Dask scheduler answers at {client}. Give the address that "
                    "`dask scheduler` printed, such as tcp://10.0.0.1:8786."
                ) from error
        try:
            # Unlike scattered data, a task makes an adaptive cluster start a worker, and is run
            # again if its result is lost.
            pickled = cloudpickle.dumps(function)
            pieces = (pickled[n : n + _PIECE_BYTES] for n in range(0, len(pickled), _PIECE_BYTES))
            sent = [client.submit(bytes, piece, pure=False) for piece in pieces]
            shared = client.submit(lambda parts: pickle.loads(b"".join(parts)), sent, pure=False)
            futures = (client.submit(call, shared, item, pure=False) for item in items)
            yield from in_order(futures, lambda: sum(client.nthreads().values()))
        except (KilledWorker, CancelledError, OSError) as error:
            if isinstance(error, OSError) and client.status == "running":
                raise
            raise WorkerError(
                "The Dask cluster lost its scheduler, or the workers that were reading the corpus. "
                "See their logs, and try again."
            ) from error
