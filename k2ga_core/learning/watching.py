"""Keep a run's clock and history, and show its progress to whoever asked."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.team import Team
from k2ga_core.graph.constraints import Rules
from k2ga_core.learning.progress import Labels, Snapshot, Standing, Trace
from k2ga_core.search.method import Method
from k2ga_core.search.problem import Problem

_REPORT_EVERY = 0.2  # seconds, within a long generation


class _Subject(NamedTuple):
    """What is on show. A stage before the search has its own progress, and the user's rules."""

    stage: str
    problem: Problem
    method: Method | None = None
    rules: Rules | None = None
    progress: float | None = None


class Watch:
    def __init__(self, labels: Labels, team: Team) -> None:
        self._labels, self._team = labels, team
        self._subject: _Subject | None = None
        self.snapshot: Snapshot | None = None

    def begin(self, limit: float | None, on_progress: Callable[[Snapshot], object] | None) -> None:
        self._began = self._reported = time.perf_counter()
        self.trace, self._limit, self._on_progress = Trace(), limit, on_progress
        self._team.watch = self._glance

    def end(self) -> None:
        self._on_progress = None
        self._team.resume()

    def show(self, stage: str, problem: Problem, rules: Rules, progress: float) -> None:
        """A brief search that comes before the real one."""
        new = not self._subject or self._subject.stage != stage
        self._subject = _Subject(stage, problem, None, rules, progress)
        if new:
            self.report()

    def follow(self, problem: Problem, method: Method | None) -> None:
        self._subject = _Subject("search", problem, method)

    def mark_change(self) -> None:
        self.trace.changes.append(len(self.trace.rows) + 1)

    def record(self) -> None:
        """Add a generation to the history."""
        now = self._look()
        self.trace.rows.append((now.generation + 1, now.seconds, now.best, now.mean))
        if now.standing.own_connections is not None:
            self.trace.keep_frame(now.generation + 1, now.standing.own_connections)

    def report(self) -> None:
        self.snapshot = snapshot = self._look()
        if self._on_progress and self._on_progress(snapshot):
            self._team.stop("stopped")
        self._reported = time.perf_counter()

    def last_look(self, weights: np.ndarray) -> Snapshot:
        self.snapshot = replace(self._look(), progress=1.0, weights=weights)
        return self.snapshot

    def _glance(self) -> None:
        now = time.perf_counter()
        if self._limit is not None and now - self._began >= self._limit:
            self._team.stop("time_limit")
        if now - self._reported >= _REPORT_EVERY and self._subject:
            self.report()

    def _look(self) -> Snapshot:
        assert self._subject
        stage, problem, method, rules, progress = self._subject
        (parents, score), seconds = problem.best, time.perf_counter() - self._began
        members = method.population if method else None
        if rules:  # a brief search may have had other rules
            allowed = np.take_along_axis(rules.allowed, parents.astype(np.intp), 1)
            parents = np.where(allowed, parents, np.int16(-1))
        if progress is None:
            spent = seconds / self._limit if self._limit else 0
            progress = max(method.progress if method else 0, spent)
        return Snapshot(
            stage,
            len(self.trace.rows),
            seconds,
            problem.scorer.nats(score),
            problem.scorer.nats(min(score, float(members.scores.mean()) if members else score)),
            min(progress, 0.99),
            tuple(self.trace.changes),
            Standing(
                self._labels,
                rules or problem.rules,
                parents,
                method.connections if method else None,
                members.links if members else parents[None],
            ),
            self.trace.rows,
        )
