"""Chunks of work on every core, in order."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed

Result = TypeVar("Result")


def in_parallel(work: Callable[..., Result], chunks: Iterable[Any], most_workers: int) -> Iterator[Result]:
    """A worker takes seconds to start, so callers allow only as many as the job repays. One means this process."""
    pool = Parallel(n_jobs=max(1, min(cpu_count(), most_workers)), return_as="generator", batch_size=1)
    yield from pool(delayed(work)(chunk) for chunk in chunks)
