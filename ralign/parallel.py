"""Chunks of work on every core, in order."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import psutil
from joblib import Parallel, cpu_count, delayed

Result = TypeVar("Result")

_BYTES_PER_WORKER = 1.2e9


def cores() -> int:
    """How many workers this computer can hold, each with its own copy of the model."""
    return max(1, min(cpu_count(), int(psutil.virtual_memory().available / _BYTES_PER_WORKER)))


def in_parallel(work: Callable[..., Result], chunks: Iterable[Any], most_workers: int) -> Iterator[Result]:
    """A worker takes seconds to start, so callers allow only as many as the job repays. One means this process."""
    pool = Parallel(n_jobs=max(1, min(cores(), most_workers)), return_as="generator", batch_size=1)
    yield from pool(delayed(work)(chunk) for chunk in chunks)
