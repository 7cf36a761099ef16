"""What every study has: a table, settings, progress, and a run that can be stopped."""

import os
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from k2ga_core.compute.interrupts import on_ctrl_c
from k2ga_core.data import Prepared, prepare, read_table
from k2ga_core.errors import K2GAError
from k2ga_core.learning.learner import Learner
from k2ga_core.settings import Settings
from k2ga_core.studies.cluster import open_workers
from k2ga_core.studies.workers import Workers

# How hard each of a study's many searches tries, where the user has not said. "default" is for
# K2GA's default preset, whose first generations do nearly all of the work.
STUDY_EFFORT: dict[str, dict[str, Any]] = {
    "default": {"patience": 5, "population_size": 6, "generations": 20},
    "other": {"patience": 10},
}
TASKS_AHEAD = 256
HEARTBEAT_SECONDS = 0.2

type Table = pd.DataFrame | str | os.PathLike[str]


class Stopped(Exception):
    """Unwinds a study that was asked to stop."""


class BaseStudy(ABC):
    """Many searches on one table. Another thread may read it, or stop it, while it runs."""

    def __init__(self, table: Table, keywords: dict[str, Any], target: str | None = None) -> None:
        """The study's own `target` reaches every search, but stays out of `settings`."""
        self.table = (
            table.copy(deep=False) if isinstance(table, pd.DataFrame) else read_table(table)
        )
        self.settings = Settings.of(**keywords)
        self.target = self.settings.but(target=target).target
        quick = (self.settings.preset, self.settings.method) == ("default", "k2ga")
        effort = STUDY_EFFORT["default" if quick else "other"]
        self.effort = {name: value for name, value in effort.items() if name not in keywords}
        self.planned = 0
        self.seconds = 0.0
        self.stop_reason: str | None = None  # then "finished", "stopped" or "failed"
        self._stopping = False
        self._heartbeat: Callable[[], None] = lambda: None

    @cached_property
    def prepared(self) -> Prepared:
        """The whole table, prepared. The constraints are checked against it."""
        return Learner(prepare(self.table, self.light_settings), self.light_settings).prepared

    @property
    def light_settings(self) -> Settings:
        """The settings for one search on a part of the rows, where a target score means nothing."""
        target = self.settings.target if self.target is None else self.target
        return self.settings.but(**self.effort, target_score=None, target=target)

    @property
    @abstractmethod
    def done(self) -> int:
        """How many of the `planned` resamples, folds or trials have ended."""

    @property
    def progress(self) -> float:
        return min(self.done / max(self.planned, 1), 1.0)

    @property
    def seconds_left(self) -> float | None:
        return self.seconds / self.done * (self.planned - self.done) if self.done else None

    def stop(self) -> None:
        """End the run that is under way, and keep what is finished."""
        self._stopping = True

    def run(
        self, executor: Executor | None = None, on_progress: Callable[[Self], Any] | None = None
    ) -> Self:
        """Do what is left of the plan.

        `on_progress` gets this study after each step, and several times a second in between. It
        stops the run by returning True, as Ctrl-C does.
        """
        start = time.perf_counter() - self.seconds

        def heartbeat() -> None:
            self.seconds = time.perf_counter() - start
            if (on_progress and on_progress(self)) or self._stopping:
                raise Stopped

        self._stopping, self.stop_reason, reason = False, None, "failed"
        self._heartbeat = heartbeat
        try:
            with on_ctrl_c(self.stop):
                self._work(executor)
            reason = "finished"
        except Stopped, KeyboardInterrupt:
            reason = "stopped"
        finally:
            self.seconds, self.stop_reason = time.perf_counter() - start, reason
            self._heartbeat = lambda: None
        return self

    def to_parts(self) -> dict[str, Any]:
        """All but the table, as plain values and DataFrames: what the project file stores."""
        return {
            "settings": vars(self.settings),
            "effort": self.effort,
            "planned": self.planned,
            "seconds": self.seconds,
            "stop_reason": self.stop_reason or "stopped",
        }

    @classmethod
    @abstractmethod
    def from_parts(cls, table: pd.DataFrame, parts: dict[str, Any]) -> Self:
        """The study that gave these parts. Damaged ones raise."""

    def restore(self, parts: dict[str, Any]) -> Self:
        """Take up what `BaseStudy.to_parts` gave."""
        self.effort = {
            name: getattr(self.settings.but(**parts["effort"]), name) for name in parts["effort"]
        }
        self.planned = whole_number("planned", parts["planned"], 0, 10**9)
        self.seconds, self.stop_reason = float(parts["seconds"]), str(parts["stop_reason"])
        return self

    @abstractmethod
    def _work(self, executor: Executor | None) -> None: ...

    def _workers(self, executor: Executor | None, material: object, brief: bool = False) -> Workers:
        return open_workers(executor, material, self.settings.threads, brief)

    def _await(self, workers: Workers, future: Future) -> Any:
        """A task's result. The heartbeat goes on meanwhile."""
        while not (wait([future], HEARTBEAT_SECONDS).done or future.done()):
            self._heartbeat()
            workers.check()
        if self._stopping:  # Ctrl-C reaches local workers too, and that is no failure
            raise Stopped
        if future.cancelled():
            raise K2GAError("The executor dropped a task: it was shut down, or lost its scheduler.")
        if (error := future.exception()) and not isinstance(error, K2GAError):
            raise K2GAError(f"A task failed on its worker: {reason_for(error)}") from error
        return future.result()

    def _each(
        self, workers: Workers, task: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]
    ) -> Iterator[Any]:
        """The tasks' results in their own order, so that a stop leaves no bias to quick ones."""
        waiting: deque[Future] = deque()
        for each in arguments:
            waiting.append(workers.submit(task, *each))
            if len(waiting) >= TASKS_AHEAD:
                yield self._await(workers, waiting.popleft())
        while waiting:
            yield self._await(workers, waiting.popleft())


def reason_for(error: BaseException) -> str:
    """An exception in a line."""
    return str(error) if isinstance(error, K2GAError) else f"{type(error).__name__}: {error}"


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise K2GAError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def seed_for(*numbers: int) -> int:
    """A seed of its own for each use of the user's one."""
    return int(np.random.SeedSequence(numbers).generate_state(1)[0])
