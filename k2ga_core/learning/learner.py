"""A table and settings in, a result out. `Learner` is the same run, open to steering."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from k2ga_core.compute.team import Team
from k2ga_core.data import GAP, Prepared, prepare
from k2ga_core.graph.constraints import (
    Rules,
    given_connections,
    k2_order,
    make_rules,
)
from k2ga_core.learning import gaps
from k2ga_core.learning.progress import Labels, Snapshot, Standing, Trace
from k2ga_core.learning.result import Course, Result
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.scoring.tables.counting import make_rows
from k2ga_core.scoring.tables.families import ASKED, FOUND, WORK
from k2ga_core.scoring.tables.formulas import SCALE
from k2ga_core.search.method import Method
from k2ga_core.search.methods import make_method
from k2ga_core.search.problem import Problem
from k2ga_core.settings import CONSTRAINTS, Settings

type Table = pd.DataFrame | str | os.PathLike[str] | Prepared
OnProgress = Callable[[Snapshot], object]

_REPORT_EVERY = 0.2  # seconds, within a long generation
_warming, _warm = threading.Lock(), threading.Event()


def learn(table: Table, *, on_progress: OnProgress | None = None, **keywords: Any) -> Result:
    """Learn a network from a DataFrame or a file. `Settings` lists the keywords.

    `on_progress` gets a snapshot after each generation, and stops the run by returning True.
    Ctrl-C raises KeyboardInterrupt as usual; `Learner.run` returns the best so far instead.
    """
    learner = Learner(table, Settings.of(**keywords))
    result = learner.run(on_progress)
    if learner.interrupted:
        raise KeyboardInterrupt
    return result


@dataclass
class _Completed:
    """The table with its gaps filled, which a learner shares with its variants."""

    settings: Settings
    rules: Rules
    codes: np.ndarray | None = None
    scorer: Scorer | None = None


class Learner:
    """One search. During `run`, other threads may read `snapshot`, `constrain` and `stop`."""

    def __init__(self, table: Table, settings: Settings) -> None:
        self.prepared = table if isinstance(table, Prepared) else prepare(table, settings)
        self.settings, self.interrupted = settings, False
        self.snapshot: Snapshot | None = None
        self._labels = Labels(self.prepared.schema.names)
        self._arity = self.prepared.schema.arity[self._labels.position]
        self._wanted = self._in_force = settings, self._rules(settings)
        self._order = self._labels.number[k2_order(settings, self._labels.names)]
        self._team, self._completed = Team(settings.threads), _Completed(*self._wanted)
        self._problem: Problem | None = None
        self._method: Method | None = None

    def variant(self, settings: Settings) -> Learner:
        """A learner on the same rows and filled gaps, sharing the caches where the score allows."""
        other = Learner(self.prepared, settings)
        other._completed = self._completed
        return other

    def constrain(self, settings: Settings) -> None:
        """Take the constraints of these settings, in the current run or else in the next."""
        wanted = replace(self.settings, **{name: getattr(settings, name) for name in CONSTRAINTS})
        self._wanted = wanted, self._rules(wanted)
        self.settings = wanted

    def stop(self) -> None:
        """End the current run promptly, or else the next."""
        self._team.stop("stopped")

    def _rules(self, settings: Settings) -> Rules:
        return make_rules(settings, self._labels.sorted, self._arity.tolist())

    def run(self, on_progress: OnProgress | None = None) -> Result:
        """Search until something ends it. A later run starts from this one's members and cache."""
        team, again = self._team, self._method is not None
        if self.settings.time_limit is not None:
            warm_up()  # or compiling would use up the time, and leave a network with no edges
        self._began = self._reported = time.perf_counter()
        self._trace, self._on_progress, self.interrupted = Trace(), on_progress, False
        self._shown: tuple[Problem, float] | None = None
        team.watch = self._watch
        try:
            if self._problem:
                self._problem.scorer.clear_tallies()
            if self._method is None:
                self._in_force = self._wanted
                self._begin()
            self._search(again)
        except KeyboardInterrupt:
            self._method, self.interrupted = None, True  # it may be halfway through a step
            team.stop("stopped")
            if self._problem is None:
                self._begin()
        finally:
            reason, self._on_progress = team.stop_reason, None
            team.resume()
        result = self._result(reason or "stopped", again or bool(self._trace.changes))
        if self._completed.codes is None:  # a stop cut the filling short, so do it again next time
            self._problem = self._method = None
        if on_progress and self.snapshot and not self.interrupted:
            on_progress(self.snapshot)
        return result

    def _begin(self) -> None:
        completed, team, position = self._completed, self._team, self._labels.position
        (settings, rules), network = self._in_force, None
        self._codes = self.prepared.codes if completed.codes is None else completed.codes
        if completed.codes is None and self._codes.max() == GAP:
            filled, network = gaps.complete(
                self._codes[position], self._arity, completed.rules, completed.settings,
                team, self._show_filling,
            )  # fmt: skip
            self._codes = filled[self._labels.number]
        like = completed.scorer
        rows = like.rows if like else make_rows(self._codes, self._arity, position)
        scorer = Scorer(rows, settings, team, like)
        if network is None or not team.halted:
            completed.codes, completed.scorer = self._codes, scorer
        named = isinstance(settings.initial_connections, str)
        given = None if named else given_connections(settings, self._labels.sorted)
        problem = Problem(scorer, rules, settings, self._order, given)
        if network is not None and team.halted:
            problem.constrain(rules, network)
        self._problem, self._shown = problem, None
        self._method = make_method(problem)

    def _search(self, again: bool) -> None:
        problem, method, team, trace = self._problem, self._method, self._team, self._trace
        assert problem and method
        trace.keep_frame(0, method.connections)
        if again:
            self._take_constraints()
        while team.going():
            if self._wanted is not self._in_force:
                self._take_constraints()
                trace.changes.append(len(trace.rows) + 1)
            ended = method.step()
            self._record()
            if ended and self._wanted is self._in_force:
                team.stop(ended)
            elif not team.halted:
                self._report()

    def _take_constraints(self) -> None:
        assert self._problem
        self._in_force = _, rules = self._wanted
        self._problem.constrain(rules, self._problem.best.parents)
        if self._method:
            self._method.constrain()

    def _record(self) -> None:
        now = self._look()
        self._trace.rows.append((now.generation + 1, now.seconds, now.best, now.mean))
        if self._method:
            self._trace.keep_frame(now.generation + 1, self._method.connections)

    def _show_filling(self, problem: Problem, progress: float) -> None:
        if not self._shown:
            self._shown = problem, progress
            self._report()
        self._shown = problem, progress

    def _watch(self) -> None:
        now, limit = time.perf_counter(), self.settings.time_limit
        if limit is not None and now - self._began >= limit:
            self._team.stop("time_limit")
        if now - self._reported >= _REPORT_EVERY and (self._shown or self._problem):
            self._report()

    def _report(self) -> None:
        self.snapshot = snapshot = self._look()
        if self._on_progress and self._on_progress(snapshot):
            self._team.stop("stopped")
        self._reported = time.perf_counter()

    def _look(self) -> Snapshot:
        problem, progress = self._shown or (self._problem, None)
        assert problem
        method, trace, limit = self._method, self._trace, self.settings.time_limit
        best, seconds = problem.best, time.perf_counter() - self._began
        members = method.population if method else None
        if progress is None:
            progress = max(method.progress if method else 0, seconds / limit if limit else 0)
        return Snapshot(
            "gaps" if self._shown else "search",
            len(trace.rows),
            seconds,
            best.score / SCALE,
            min(best.score, float(members.scores.mean()) if members else best.score) / SCALE,
            min(progress, 0.99),
            tuple(trace.changes),
            Standing(
                self._labels,
                problem.rules,
                best.parents,
                method.connections if method else None,
                members.links if members else best.parents[None],
            ),
            trace.rows,
        )

    def _result(self, reason: str, steered: bool) -> Result:
        problem, trace, self._shown = self._problem, self._trace, None
        assert problem
        if changed := self._wanted is not self._in_force:
            self._take_constraints()
            trace.changes.append(len(trace.rows) + 1)
        if changed or not trace.rows or trace.rows[-1][2] != problem.best.score / SCALE:
            self._record()
        work, asked, found = map(problem.scorer.tally, (WORK, ASKED, FOUND))
        if self._method:
            self._method.finish()
        weights = problem.edge_weights(problem.best.parents)
        self.snapshot = last = replace(self._look(), progress=1.0, weights=weights)
        frames = trace.frames | {last.generation: last.standing.connections()}
        dataset = self.prepared.dataset
        return Result(
            score=last.best,
            stop_reason=reason,
            seconds=last.seconds,
            model="tables",
            model_reason="Every column is learned as categories.",
            settings=self._in_force[0],
            dataset=dataset if self._codes is dataset.codes else dataset.filled(self._codes),
            arrows=last.arrows,
            account=self.prepared,
            course=Course(self._labels, trace.rows, frames, last.standing.member_shares()),
            work=work,
            local_scores=asked,
            cache_hits=found,
            steered=steered or changed,
            changes=last.changes,
        )


def warm_up() -> None:
    """Compile every kernel, or load it from disk, by learning on a tiny table in each way."""
    with _warming:
        if not _warm.is_set():
            codes = np.random.default_rng(0).integers(-1, 3, (13, 40))
            table = pd.DataFrame(
                {x: pd.Categorical.from_codes(codes[x], [*"abc"]) for x in range(13)}
            )
            quick: dict[str, Any] = {"generations": 2, "population_size": 2, "threads": 1}
            learn(table, **quick, gaps="state", required_edges=[("0", "1")])
            learn(table, **quick, preset="paper", initial_connections="posterior")
            learn(table, gaps="state", method="k2")
            _warm.set()
