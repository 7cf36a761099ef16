"""Run one kernel on several threads, which take tasks from a shared counter until told to halt."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cached_property
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.kernels import inline
from k2ga_core.compute.machine import is_raised, take_number

_WORTH_SHARING = 5e-4  # seconds; below this, waking a thread costs more than it gives
_WORTH_WATCHING = 0.02
_WATCH_EVERY = 0.02


class Tasks(NamedTuple):
    total: int
    counter: np.ndarray
    halt: np.ndarray


@inline
def next_task(tasks: Tasks) -> int:
    """The number of a task that no thread has taken, or -1."""
    number = take_number(tasks.counter)
    return number if number < tasks.total and not is_raised(tasks.halt) else -1


def _nothing() -> None:
    pass


class Team:
    """The threads of one search. `watch` is called, on the caller's thread, during long jobs."""

    def __init__(self, threads: int | None) -> None:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        cores = len(usable) or os.cpu_count() or 1
        self.threads = threads or cores
        self.halt = np.zeros(1, np.int64)
        self.stop_reason: str | None = None
        self.watch: Callable[[], None] = _nothing

    def stop(self, reason: str) -> None:
        """Halt every job promptly. Any thread may call this; the first reason stands."""
        self.stop_reason = self.stop_reason or reason
        self.halt[0] = 1

    def resume(self) -> None:
        self.halt[0], self.stop_reason, self.watch = 0, None, _nothing

    def going(self) -> bool:
        """For loops in Python: let `watch` have its turn, and say whether to go on."""
        self.watch()
        return not self.halted

    @property
    def halted(self) -> bool:
        return bool(self.halt[0])

    @cached_property
    def _executor(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.threads, thread_name_prefix="k2ga")

    def run(self, job: Callable[[int, Tasks], None], total: int, seconds: float) -> None:
        """Call `job(thread, tasks)` on each thread. `seconds` is a rough guess at the whole job."""
        tasks = Tasks(total, np.zeros(1, np.int64), self.halt)
        threads = min(self.threads, total) if seconds > _WORTH_SHARING else 1
        joins_in = seconds < _WORTH_WATCHING
        others = [self._executor.submit(job, thread, tasks) for thread in range(joins_in, threads)]
        try:
            if joins_in:
                job(0, tasks)
            else:
                while wait(others, _WATCH_EVERY).not_done:
                    self.watch()
            for other in others:
                other.result()
        except BaseException:
            self.stop("stopped")
            wait(others)
            raise
