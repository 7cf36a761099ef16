"""A table and settings in, a result out. `Learner` is the same run, open to steering."""

import os
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from k2ga_core.compute.interrupts import on_ctrl_c
from k2ga_core.compute.team import Team
from k2ga_core.data import Dataset, Prepared, prepare
from k2ga_core.graph.constraints import k2_order
from k2ga_core.learning.groundwork import Ground, Groundwork
from k2ga_core.learning.problems import problem_on, rules_of
from k2ga_core.learning.progress import Labels, Snapshot
from k2ga_core.learning.result import Course, Result, account_of
from k2ga_core.learning.target import shaped
from k2ga_core.learning.watching import Watch
from k2ga_core.scoring.contract import ASKED, FOUND, WORK
from k2ga_core.search.method import Method
from k2ga_core.search.methods import make_method
from k2ga_core.search.problem import Problem
from k2ga_core.settings import CONSTRAINTS, Settings
lazy from k2ga_core.learning import smooth_gaps
lazy from k2ga_core.scoring.smooth.scorer import SmoothScorer

type Table = pd.DataFrame | str | os.PathLike[str] | Prepared | Dataset
OnProgress = Callable[[Snapshot], object]

_BRIEFLY: dict[str, Any] = {"generations": 2, "population_size": 2, "threads": 1}
_warming = threading.Lock()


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


class Learner:
    """One search. During `run`, other threads may read `snapshot`, `constrain` and `stop`.

    Given a `model`, such as an earlier result's, it neither chooses one nor moves any cut.
    """

    def __init__(self, table: Table, settings: Settings, model: str | None = None) -> None:
        self._source = table if isinstance(table, Prepared | Dataset) else prepare(table, settings)
        source = self._source
        self._dataset = source if isinstance(source, Dataset) else source.dataset
        self.settings, self.interrupted = settings, False
        self._labels = Labels(self._dataset.schema.names)
        self._wanted = self._in_force = settings, rules_of(self._dataset, settings)
        k2_order(settings, self._labels.names)  # a bad order is refused before any work
        self._team, self._groundwork = (
            Team(settings.threads),
            Groundwork(self._dataset, settings, model),
        )
        self._watch = Watch(self._labels, self._team)
        self._ground: Ground | None = None
        self._problem: Problem | None = None
        self._method: Method | None = None

    @property
    def prepared(self) -> Prepared:
        if isinstance(self._source, Dataset):
            raise AttributeError("this learner was given a dataset, and has no table")
        return self._source

    @property
    def snapshot(self) -> Snapshot | None:
        return self._watch.snapshot

    def variant(self, settings: Settings) -> Learner:
        """A learner with the same model, cuts and filled gaps, unless it names another model.

        It shares the caches where the score allows.
        """
        other = Learner(self._source, settings)
        if self._groundwork.suits(settings):
            other._groundwork = self._groundwork
        return other

    def constrain(self, settings: Settings) -> None:
        """Take the constraints of these settings, in the current run or else in the next."""
        wanted = replace(self.settings, **{name: getattr(settings, name) for name in CONSTRAINTS})
        dataset = self._ground.scorer.dataset if self._ground else self._dataset
        self._wanted = wanted, rules_of(dataset, wanted)
        self.settings = wanted

    def stop(self) -> None:
        """End the current run promptly, or else the next."""
        self._team.stop("stopped")

    def run(self, on_progress: OnProgress | None = None) -> Result:
        """Search until something ends it. A later run starts from this one's members and cache."""
        team, watch, again = self._team, self._watch, self._method is not None
        if self.settings.time_limit is not None:
            warm_up()  # or compiling would use up the time, and leave a network with no edges
        self.interrupted = False
        watch.begin(self.settings.time_limit, on_progress)
        try:
            with on_ctrl_c(self._interrupt):
                if self._problem:
                    self._problem.scorer.clear_tallies()
                if self._method is None:
                    self._in_force = self._wanted
                    self._begin()
                self._search(again)
        except KeyboardInterrupt:
            self._method = None  # it may be halfway through a step
            if self.interrupted and self._problem is None:
                raise  # a second Ctrl-C, with nothing to keep, does not wait for the compiler
            self._interrupt()
            if self._problem is None:
                self._begin()
        finally:
            reason = team.stop_reason
            watch.end()
        result = self._result(reason or "stopped", again or bool(watch.trace.changes))
        if not self._groundwork.laid:
            self._problem = self._method = None
        if on_progress and self.snapshot and not self.interrupted:
            on_progress(self.snapshot)
        return result

    def _interrupt(self) -> None:
        self.interrupted = True
        self.stop()

    def _begin(self) -> None:
        (settings, rules), watch = self._in_force, self._watch

        def show(stage: str, problem: Problem, progress: float) -> None:
            watch.show(stage, problem, self._wanted[1], progress)

        self._ground = ground = self._groundwork.lay(settings, self._team, show)
        self._problem = problem = problem_on(ground.scorer, rules, settings)
        if ground.network is not None:
            problem.constrain(rules, ground.network)
        watch.follow(problem, None)
        self._method = make_method(problem)
        watch.follow(problem, self._method)

    def _search(self, again: bool) -> None:
        method, team, watch = self._method, self._team, self._watch
        assert method
        watch.trace.keep_frame(0, method.connections)
        if again:
            self._take_constraints()
        while team.going():
            if self._wanted is not self._in_force:
                self._take_constraints()
                watch.mark_change()
            ended = method.step()
            watch.record()
            if ended and self._wanted is self._in_force:
                team.stop(ended)
            elif not team.halted:
                watch.report()

    def _take_constraints(self) -> None:
        assert self._problem
        self._in_force = _, rules = self._wanted
        self._problem.constrain(rules, self._problem.best.parents)
        if self._method:
            self._method.constrain()

    def _result(self, reason: str, steered: bool) -> Result:
        problem, ground, watch, trace = self._problem, self._ground, self._watch, self._watch.trace
        assert problem and ground
        scorer = problem.scorer
        watch.follow(problem, self._method)
        if changed := self._wanted is not self._in_force:
            self._take_constraints()
            watch.mark_change()
        if changed or not trace.rows or trace.rows[-1][2] != scorer.nats(problem.best.score):
            watch.record()
        work, asked, found = map(scorer.tally, (WORK, ASKED, FOUND))
        if self._method:
            self._method.finish()
        last, dataset = watch.last_look(problem.edge_weights(problem.best.parents)), scorer.dataset
        if dataset.has_gaps:
            assert isinstance(scorer, SmoothScorer)
            dataset = smooth_gaps.fill(
                dataset, self._labels.position, scorer.summary, problem.best.parents,
                self.settings.seed,
            )  # fmt: skip
        frames = trace.frames | {last.generation: last.standing.connections()}
        return Result(
            score=last.best,
            stop_reason=reason,
            seconds=last.seconds,
            model=ground.model,
            model_reason=ground.reason,
            settings=self._in_force[0],
            dataset=dataset,
            arrows=shaped(dataset, last.arrows, self._in_force[0]),
            account=account_of(self._source),
            course=Course(self._labels, trace.rows, frames, last.standing.member_shares()),
            work=work,
            local_scores=asked,
            cache_hits=found,
            steered=steered or changed,
            changes=last.changes,
        )


def warm_up(everything: bool = True) -> None:
    """Compile the kernels, or load them from disk, by learning on a tiny table in each way.

    Without `everything`, only those of a default run on categories.
    """
    with _warming:
        _warm_usual()
        if everything:
            _warm_others()


@cache
def _warm_usual() -> None:
    learn(_tiny_table(), **_BRIEFLY, gaps="state").edge_chances  # noqa: B018


@cache
def _warm_others() -> None:
    """In the order in which a user is likely to wait for them."""
    table, numbers = _tiny_table(), np.random.default_rng(0).normal(size=(3, 90)).cumsum(axis=0)
    numbers[0, 0] = np.nan
    for model in ("auto", "smooth"):
        learn(pd.DataFrame(numbers.T), **_BRIEFLY, model=model).edge_chances  # noqa: B018
    learn(table, **_BRIEFLY, required_edges=[("0", "1")])
    learn(table, **_BRIEFLY, preset="paper", initial_connections="posterior")
    learn(table, gaps="state", method="k2")


def _tiny_table() -> pd.DataFrame:
    codes = np.random.default_rng(0).integers(-1, 3, (13, 40))
    return pd.DataFrame({x: pd.Categorical.from_codes(codes[x], [*"abc"]) for x in range(13)})
