"""A worker process that can crash, hang or be killed without harm to its caller.

It is a plain subprocess, since multiprocessing would run the caller's script again, and cannot start inside Dask.
Only RAlign's own processes write to its pipes.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from threading import Lock, Timer
from typing import Any, TypeVar

from ralign.errors import RAlignError

Result = TypeVar("Result")


class WorkerLostError(Exception):
    """The work failed in a way that no refusal covers, or took too long."""


class Worker:
    """Starts on first use, and again after a loss. One thread at a time may call it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._is_closed = Lock(), False

    def call(self, work: Callable[[Any], Result], argument: object, seconds: float) -> Result:
        with self._lock:
            if self._is_closed:
                raise WorkerLostError
            process = self._process = self._process or _started()
        assert process.stdin
        assert process.stdout
        watchdog = Timer(seconds, process.kill)
        watchdog.start()
        try:
            pickle.dump((work, argument), process.stdin)
            process.stdin.flush()
            outcome: Result | Exception = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._stop()
            raise WorkerLostError from None
        finally:
            watchdog.cancel()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        """Any thread may call this. A call in progress is lost."""
        self._is_closed = True
        self._stop()

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError):
                process.__exit__(None, None, None)


def _started() -> "subprocess.Popen[bytes]":
    # One thread each: the workers fill the cores, and a row's answer does not depend on how many there are.
    settings = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    # Else glibc hands each large tensor back to the system, and the next one is paid for in page faults.
    settings |= {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
    settings |= {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    command = [sys.executable, "-P", "-c", "from ralign.isolation import serve; serve()"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | settings)


def serve() -> None:
    """Runs until the caller closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the caller's to handle
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints must not reach the pipe
    # The work makes many small objects and few cycles. What the first call loads stays, and is never looked through.
    gc.disable()
    with suppress(EOFError, BrokenPipeError):
        for call in count():
            work, argument = pickle.load(sys.stdin.buffer)
            try:
                outcome = work(argument)
            except RAlignError as refusal:
                outcome = refusal
            except Exception:
                outcome = WorkerLostError()
            pickle.dump(outcome, answers)
            answers.flush()
            if call:
                gc.collect(0)
            else:
                gc.freeze()
    os._exit(0)
