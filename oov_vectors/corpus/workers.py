"""A function mapped over a stream: here, in other processes, or on a Dask cluster.

Results come in order, and few tasks are under way at a time, so memory is bounded.
"""

import mmap
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import chain, islice
from operator import call
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from .._util.packages import require_package
from ..errors import SettingsError, WorkerError

Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS_PER_WORKER = 2
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_MIN_SHARED_BYTES = 1 << 20


class _Pool(NamedTuple):
    """:param submit: From an item to a future.
    :param count_workers: A cluster may grow.
    """

    submit: Callable[[Any], Any]
    count_workers: Callable[[], int]


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, workers: int, client: Any
) -> Generator[Result, None, None]:
    """:param function: It is sent to each worker once, and must not need torch.
    :param workers: The most processes to start. A few items are not worth any.
    :param client: A Dask client or a scheduler's address, which is used instead.
    """
    if client is None and workers > 1:
        items = iter(items)
        first = deque(islice(items, workers * _TASKS_PER_WORKER))
        workers = len(first) // _TASKS_PER_WORKER
        items = chain((first.popleft() for _ in range(len(first))), items)
    if client is None and workers <= 1:
        yield from map(function, items)
        return
    with _processes(function, workers) if client is None else _cluster(function, client) as pool:
        waiting = deque[Any]()
        for item in items:
            waiting.append(pool.submit(item))
            while len(waiting) > _TASKS_PER_WORKER * max(pool.count_workers(), 1):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def _processes(function: Callable[[Any], Any], workers: int) -> Iterator[_Pool]:
    """Unlike multiprocessing, loky neither forks the caller's threads nor runs its script again."""
    require_package("loky", "Reading in several processes", otherwise="give --workers 1")
    from loky import BrokenProcessPool, ProcessPoolExecutor

    with TemporaryDirectory(prefix="oov-vectors-") as folder:
        _share(function, Path(folder))
        executor = ProcessPoolExecutor(workers, env=_ONE_THREAD)
        try:
            yield _Pool(lambda item: executor.submit(_call_shared, folder, item), lambda: workers)
        except BrokenProcessPool as error:
            raise WorkerError(
                "A process that was reading the corpus died, perhaps for lack of memory. "
                "Try again with fewer --workers."
            ) from error
        finally:
            executor.shutdown(kill_workers=True)


def _share(function: Callable[[Any], Any], folder: Path) -> None:
    """Pickle it with each large array in a file of its own, so that all workers map one copy."""
    import cloudpickle

    large: list[memoryview] = []

    def is_small(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes >= _MIN_SHARED_BYTES:
            large.append(buffer.raw())
        return buffer.raw().nbytes < _MIN_SHARED_BYTES

    (folder / "function").write_bytes(cloudpickle.dumps(function, buffer_callback=is_small))
    for number, content in enumerate(large):
        (folder / f"{number:06}.array").write_bytes(content)


def _call_shared(folder: str, item: Any) -> Any:
    return _shared(folder)(item)


@cache
def _shared(folder: str) -> Any:
    """Runs only in our own processes."""
    # spaCy would import it, which takes each worker seconds and hundreds of megabytes.
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    buffers = []
    for path in sorted(Path(folder).glob("*.array")):
        with path.open("rb") as file:
            buffers.append(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    return pickle.loads(Path(folder, "function").read_bytes(), buffers=buffers)


@contextmanager
def _cluster(function: Callable[[Any], Any], client: Any) -> Iterator[_Pool]:
    """Dask gives a dead worker's tasks to another."""
    require_package("distributed", "Reading on a Dask cluster")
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
            client.wait_for_workers(1)
            [shared] = client.scatter([function], broadcast=True, hash=False)
            yield _Pool(
                lambda item: client.submit(call, shared, item, pure=False),
                lambda: sum(client.nthreads().values()),
            )
        except (KilledWorker, CancelledError, OSError) as error:
            if isinstance(error, OSError) and client.status == "running":
                raise
            raise WorkerError(
                "The Dask cluster lost its scheduler, or the workers that were reading the corpus. "
                "See their logs, and try again."
            ) from error
