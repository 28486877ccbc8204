"""Long work in a thread, for a page that must stay responsive."""

import time
from collections.abc import Callable
from threading import Thread
from typing import Generic, TypeVar

from ralign.errors import RAlignError
from ralign.progress import CancelledError, Progress

Result = TypeVar("Result")


class Job(Generic[Result]):
    """A cancelled job's next report of progress raises `CancelledError` in it."""

    def __init__(self, work: Callable[[Progress], Result]) -> None:
        self.task, self.done, self.total = "Starting", 0, 0
        self.reports: list[str] = []
        self.result: Result | None = None
        self.error: RAlignError | None = None
        self.is_cancelled = False
        self._first: tuple[float, int] | None = None
        self._thread = Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self.is_cancelled = True

    def status(self) -> str:
        """With the time left, from the rate since the first results came."""
        text = f"{self.task.partition(':')[0]}: {self.done:,} of {self.total:,}" if self.total else self.task
        if self._first is None or self.done <= self._first[1]:
            return text
        seconds = (time.monotonic() - self._first[0]) * (self.total - self.done) / (self.done - self._first[1])
        return f"{text}, about {f'{seconds / 60:.0f} min' if seconds > 90 else f'{seconds:.0f} s'} left"

    def _run(self, work: Callable[[Progress], Result]) -> None:
        try:
            self.result = work(self._report)
        except CancelledError:
            pass
        except RAlignError as error:
            self.error = error
        except Exception:
            self.error = RAlignError("RAlign failed on this job. Nothing stored was changed; the terminal has details.")
            raise

    def _report(self, task: str, done: int, total: int) -> None:
        if self.is_cancelled:
            raise CancelledError
        if total != self.total or self._first is None:
            self._first = (time.monotonic(), done) if done else None
        self.task, self.done, self.total = task, done, total
        self.reports.append(task)
