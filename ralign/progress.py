"""How long jobs report their progress."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much is done and how much there is. Text after a colon may vary."""

_SECONDS_PER_LOG_LINE = 30


class CancelledError(Exception):
    """Raised by a progress function to stop the work."""


def silent(task: str, done: int, total: int) -> None:
    """Report nothing."""


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Bars on stderr, or an occasional line when stderr is a log file."""
    from rich import console, progress

    stderr = console.Console(stderr=True)
    bars: dict[str, progress.TaskID] = {}
    logged = time.monotonic()
    with progress.Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as display:

        def report(task: str, done: int, total: int) -> None:
            nonlocal logged
            name = task.partition(":")[0]
            if name not in bars:
                bars[name] = display.add_task(task)
            display.update(bars[name], description=task, completed=done, total=total, visible=done < total)
            if not stderr.is_terminal and time.monotonic() - logged > _SECONDS_PER_LOG_LINE:
                stderr.print(f"{task} ({done:,} of {total:,})")
                logged = time.monotonic()

        yield report
