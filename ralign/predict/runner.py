"""Chunks of rows through workers, in order. A row that crashes or hangs its worker costs only itself."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from queue import SimpleQueue
from threading import local
from typing import Any

from ralign.errors import RAlignError
from ralign.isolation import Worker, WorkerLostError

SECONDS_PER_CALL = 90.0
LOST = "RAlign crashed or ran out of time on this row. Simplify the structures, or try it alone."

Cells = list[list[str]]
Work = Callable[[list[Any]], Cells]
Slots = tuple[Callable[[list[Any]], Cells], int]
"""How to get one chunk answered, and how many such calls may run at once."""

_CONNECT_SECONDS = 20
_thread = local()


def answered(
    work: Work, chunks: Iterable[list[Any]], workers: int, scheduler: str | None = None
) -> Generator[Cells, None, None]:
    """Each row's cells start with its status and message. Only a few chunks are read ahead."""
    slots: AbstractContextManager[Slots] = _on_dask(work, scheduler) if scheduler else _here(work, workers)
    with slots as (answer, count):
        threads, waiting = ThreadPoolExecutor(count), deque[Future[Cells]]()
        try:
            for chunk in chunks:
                waiting.append(threads.submit(answer, chunk))
                if len(waiting) > 3 * count:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _isolated(worker: Worker, work: Work, rows: list[Any], seconds: float) -> Cells:
    with suppress(WorkerLostError):
        return worker.call(work, rows, seconds + len(rows) / 2)
    try:
        worker.call(work, [], SECONDS_PER_CALL)  # if this fails too, the fault is no row's
    except WorkerLostError:
        raise RAlignError("A worker cannot load the model. Free some memory, or install RAlign again.") from None
    if len(rows) == 1:
        return [["error", LOST]]
    return [cells for row in rows for cells in _isolated(worker, work, [row], seconds)]


@contextmanager
def _here(work: Work, count: int) -> Iterator[Slots]:
    workers, idle = [Worker() for _ in range(count)], SimpleQueue[Worker]()
    for each in workers:
        idle.put(each)

    def answer(rows: list[Any]) -> Cells:
        worker = idle.get()
        try:
            return _isolated(worker, work, rows, SECONDS_PER_CALL)
        finally:
            idle.put(worker)

    try:
        yield answer, count
    finally:
        for each in workers:
            each.close()


@contextmanager
def _on_dask(work: Work, address: str) -> Iterator[Slots]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise RAlignError('A cluster needs Dask. Run: pip install "ralign[cluster]"') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise RAlignError(f"No Dask scheduler answers at {address}. Check the address that it printed.") from None

    def answer(rows: list[Any]) -> Cells:
        try:
            cells: Cells = client.submit(_in_dask_thread, work, rows, SECONDS_PER_CALL, pure=False).result()
        except (KilledWorker, CancelledError):
            raise RAlignError("The cluster keeps losing workers. Repeat the command to resume.") from None
        return cells

    with client:
        yield answer, 2 * max(sum(client.nthreads().values()), 1)


def _in_dask_thread(work: Work, rows: list[Any], seconds: float) -> Cells:
    """Each of Dask's threads keeps a worker of its own, so a bad row cannot take Dask's process with it."""
    return _isolated(vars(_thread).setdefault("worker", Worker()), work, rows, seconds)
