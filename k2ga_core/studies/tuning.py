"""Tune the settings by Bayesian optimisation."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from statistics import NormalDist, fmean
from typing import Any, Self

import pandas as pd

from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import distinct_names
from k2ga_core.settings import Settings
from k2ga_core.studies.base import BaseStudy, Table, whole_number
from k2ga_core.studies.folds import DEALING, MOST_FOLDS, Folds
from k2ga_core.studies.goals import GOALS, Fit, Gain, Measured, Search
from k2ga_core.studies.optimizers import OPTIMIZERS, make_optimizer
from k2ga_core.studies.optimizers.importance import importance
from k2ga_core.studies.space import Point, Space, keywords_of
from k2ga_core.studies.trials import Running, Trial, attempt, proposals
from k2ga_core.studies.workers import Workers

MOST_TRIALS = 10_000
RISK = 0.05  # that luck alone unseats the current settings
BUDGET_PATIENCE = 8  # enough generations that overrunning the budget by one is no great favour
BUDGETED_GENERATIONS = 2_000  # ends a search whose generations do next to no work


def tune(
    table: Table,
    goal: str = "fit",
    optimizer: str = "tpe",
    trials: int = 50,
    executor: Executor | None = None,
    *,
    target: str | None = None,
    folds: int = 5,
    ranges: Mapping[str, Any] | None = None,
    on_progress: Callable[[Study], Any] | None = None,
    **keywords: Any,
) -> Study:
    """Look for better settings than those in the keywords, which are those of `learn`.

    `goal` is "fit", "predict" (with a `target`) or "search" (where `folds` counts seeds). `ranges`
    maps a setting to (low, high), to a list of choices, or to one value that fixes it.
    """
    study = Study(table, goal, optimizer, trials, target, folds, ranges, **keywords)
    return study.run(executor, on_progress)


class Study(BaseStudy):
    """The trials so far. The first is always the current settings."""

    def __init__(
        self,
        table: Table,
        goal: str = "fit",
        optimizer: str = "tpe",
        trials: int = 50,
        target: str | None = None,
        folds: int = 5,
        ranges: Mapping[str, Any] | None = None,
        **keywords: Any,
    ) -> None:
        super().__init__(table, keywords, target)
        for name, given, known in (("goal", goal, GOALS), ("optimizer", optimizer, OPTIMIZERS)):
            if not isinstance(given, str) or given not in known:
                raise K2GAError(f"{name} must be one of {', '.join(known)}, not {given!r}.")
        if goal == "predict" and target is None:
            raise K2GAError('The goal "predict" needs a target: the column to predict.')
        if goal != "predict" and target is not None:
            raise K2GAError(f'The goal "{goal}" has no target. For one, use the goal "predict".')
        if goal == "search" and self.settings.method != "k2ga":
            raise K2GAError(f'The goal "search" tunes the method k2ga, not {self.settings.method}.')
        self.goal, self.optimizer = goal, optimizer
        self.folds = whole_number("folds", folds, 2, MOST_FOLDS)
        self.planned = self._first_plan = whole_number("trials", trials, 1, MOST_TRIALS)
        self.space = GOALS[goal].space(self.settings).within(ranges)
        self.work_limit = self.settings.work_limit
        self.measure = GOALS[goal].measure  # what `value` is, in words
        self._trials: list[Trial] = []
        self._dealing = DEALING
        self._importance = 0, importance(self.space, [], [])

    def __repr__(self) -> str:
        return f"<Study: {self.summary}>"

    @property
    def done(self) -> int:
        return len(self._trials)

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each trial: its number, settings, `value`, `error`, and if it was `dropped`."""
        lines = [
            {"trial": number, **trial.point, "value": trial.value, "error": trial.error}
            | {"dropped": trial.dropped}
            for number, trial in enumerate(list(self._trials), 1)
        ]
        columns = ["trial", *self.space.names, "value", "error", "dropped"]
        return pd.DataFrame(lines, columns=columns).astype({"value": float, "dropped": bool})

    @property
    def best(self) -> Trial | None:
        """The winner, or None while no trial has succeeded."""
        return _highest([trial for trial in list(self._trials) if not trial.passed_over])

    @property
    def best_changes(self) -> dict[str, Any]:
        """The best trial's value for each setting that is tuned."""
        if (best := self.best) is None:
            reason = f" The first failed with: {self._trials[0].error}" if self.done else ""
            raise K2GAError(f"No trial has succeeded.{reason}")
        tuned = keywords_of(dict.fromkeys(self.space.names))
        changes = {name: getattr(self.settings, name) for name in tuned}
        if best is not self._trials[0]:
            changes |= keywords_of(best.point)
            # A search that only its generations end would do other work with another population.
            if self.goal == "search" and self.settings.patience is None:
                changes |= self._budget()
        return changes | (self._target_bins if changes.get("bins") != self.settings.bins else {})

    @property
    def _target_bins(self) -> dict[str, Any]:
        """The column choice that keeps a binned target's states, whatever `bins` becomes."""
        if self.target is None or "bins" not in self.space.names:
            return {}
        column = self.prepared.schema.columns[self.target]
        if not column.bin_codes or column.source not in distinct_names(self.table.columns):
            return {}
        keys = dict(zip(self.prepared.choices, self.settings.columns, strict=False))
        key = keys.get(column.source, column.source)  # as the user spelt it
        given = {"bins": self.settings.cutting.bins, **self.settings.columns.get(key, {})}
        return {"columns": {**self.settings.columns, key: given}}

    @property
    def best_settings(self) -> dict[str, Any]:
        """Keywords for `learn`: the best trial's, on top of those that the study was given."""
        return self.settings.but(target=self.target).keywords() | self.best_changes

    @property
    def gain(self) -> Gain | None:
        """The best against the current settings, on rows or seeds that took no part in choosing."""
        return best.gain if (best := self.best) else None

    @property
    def importance(self) -> pd.Series:
        """Each setting's share in the differences between the trials, largest first."""
        trials = [trial for trial in list(self._trials) if trial.value is not None]
        if self._importance[0] != len(trials):
            points, values, *_ = zip(*trials, strict=True)
            self._importance = len(trials), importance(self.space, points, values)
        return self._importance[1]

    @property
    def summary(self) -> str:
        if (best := self.best) is None:
            return "No trial has succeeded."
        trials = list(self._trials)
        number, top = (
            next(i for i, trial in enumerate(trials, 1) if trial is each)
            for each in (best, _highest(trials))
        )
        lucky = f" Trial {top} has a higher value, but its lead could be chance." * (top != number)
        if number == 1:
            beat = "clearly beat" if lucky else "beat"
            return f"No trial of {self.done} {beat} the current settings, so they stand.{lucky}"
        text = f"Trial {number} of {self.done} is the best."
        if (gain := best.gain) is None:
            return f"{text} Its gain on {GOALS[self.goal].fresh} could not be measured.{lucky}"
        verdict = "a clear gain" if gain.value > 0 else "a loss"
        if abs(gain.value) <= 2 * gain.error:
            verdict = "within chance"
        elif not round(gain.value, 3):
            verdict = "too small to matter"
        return (
            f"{text} On {GOALS[self.goal].fresh} it gives {gain.after:,.3f} against the current "
            f"settings' {gain.before:,.3f}: {gain.value:+,.3f} ± {gain.error:,.3f}, {verdict}."
        ) + lucky

    def extend(
        self,
        trials: int,
        executor: Executor | None = None,
        on_progress: Callable[[Self], Any] | None = None,
    ) -> Self:
        """Continue with this many more trials."""
        self.plan_more(trials)
        return self.run(executor, on_progress)

    def plan_more(self, trials: int) -> None:
        """Have the next `run` add this many trials to those that have ended."""
        self.planned = self.done + whole_number("trials", trials, 1, MOST_TRIALS - self.done)

    def to_parts(self) -> dict[str, Any]:
        trials = list(self._trials)
        plan = [self.goal, self.optimizer, self._first_plan, self.target, self.folds]
        return super().to_parts() | {
            "plan": plan,
            "space": [vars(dimension) for dimension in self.space.dimensions],
            "work_limit": self.work_limit,
            "trials": [trial[:4] for trial in trials],
            "passed_over": [i for i, trial in enumerate(trials) if trial.passed_over],
            "dropped": [i for i, trial in enumerate(trials) if trial.dropped],
            "measure": self.measure,
            "dealing": self._dealing,
        }

    @classmethod
    def from_parts(cls, table: pd.DataFrame, parts: dict[str, Any]) -> Self:
        goal, optimizer, trials, target, folds = parts["plan"]
        keywords = parts["settings"] | {"target": target, "folds": folds}
        study = cls(table, goal, optimizer, trials, **keywords).restore(parts)
        study.space = Space.from_parts(parts["space"])
        study.work_limit = study.settings.but(work_limit=parts["work_limit"]).work_limit
        passed_over, dropped = (set(parts.get(name, ())) for name in ("passed_over", "dropped"))
        unnamed = "Held-out macro F1" if goal == "predict" else study.measure
        study.measure, study._dealing = (
            str(parts.get("measure", unnamed)),
            parts.get("dealing") or 1,
        )
        for i, (point, value, error, gain) in enumerate(parts["trials"]):
            study.settings.but(**keywords_of(point))
            value = None if value is None else float(value)
            gain = None if gain is None else Gain(*map(float, gain))
            point = study.space.applying(point)
            study._trials.append(
                Trial(point, value, str(error), gain, i in passed_over, i in dropped)
            )
        return study

    def _work(self, executor: Executor | None) -> None:
        goal, light = GOALS[self.goal], self.light_settings
        folds = Folds(self.prepared, light, self.folds, isinstance(goal, Fit))
        if all(own.bins for own in folds.binned.values()):  # there is nothing to cut
            kept = (each for each in self.space.dimensions if each.name not in ("binning", "bins"))
            self.space = Space(tuple(kept))
        with self._workers(executor, folds) as workers:
            if isinstance(goal, Search):
                if self.work_limit is None:
                    patience = self.settings.patience
                    if patience and "patience" in self.effort:
                        patience = BUDGET_PATIENCE
                    own = self.settings.but(patience=patience, time_limit=None, target_score=None)
                    self.work_limit = self._await(workers, workers.submit(goal.budget, own))
                light = self.settings.but(**self._budget(), time_limit=None, target_score=None)
            self._try_points(workers, light)
        self.planned = self.done  # a small grid can run out

    def _budget(self) -> dict[str, Any]:
        """The keywords under which only the counted work ends a search."""
        most = max(self.settings.generations, BUDGETED_GENERATIONS)
        return {"work_limit": self.work_limit, "patience": None, "generations": most}

    def _try_points(self, workers: Workers, base: Settings) -> None:
        goal, on_rows = GOALS[self.goal], isinstance(GOALS[self.goal], Fit)
        running: list[Running] = []
        current: list[Measured] = []

        def start(number: int, point: Point) -> Running:
            if not number:
                return first
            bar = current[0] if current and on_rows else None
            running.append(Running(workers, goal, base.but(**keywords_of(point)), self.folds, bar))
            return running[-1]

        def finish(trial: Running) -> tuple[list[Measured], str]:
            parts = []
            for future in trial.futures:  # which grows once the first has ended
                parts.append(self._await(workers, future))
                for each in running:
                    each.advance()
            errors = [part for part in parts if isinstance(part, str)]
            return ([], errors[0]) if errors else (parts, "")

        first = Running(workers, goal, base, self.folds, None)
        model = workers.submit(attempt, goal.model, base) if isinstance(goal, Fit) else None
        current += finish(first)[0]
        chosen = self._await(workers, model) if model and current else base.named_model
        given = [self.space.current(base, len(self.prepared.schema.names), chosen or "tables")]
        if self._dealing != DEALING:  # its values are of other folds, so its points are tried again
            given += [trial.point for trial in self._trials[1:]]
            self._trials, self._dealing, self.measure = [], DEALING, goal.measure
        planned = max(self._first_plan - 1, 1)
        optimizer = make_optimizer(self.optimizer, self.space, self.settings.seed, planned)
        for point, tried in proposals(optimizer, given, self._trials, self.planned, start):
            parts, error = finish(tried)
            running[:] = [each for each in running if each is not tried]
            trial, best = self._judged(point, parts, current, error), self.best
            if trial.value is not None and (best is None or trial.value > (best.value or 0)):
                if best and current and on_rows and self._could_be_chance(current, parts):
                    trial = trial._replace(passed_over=True)
                else:  # measured now, so that a study that is stopped has its gain too
                    task = workers.submit(attempt, goal.gain, base, tried.settings)
                    gain = self._await(workers, task)
                    trial = trial._replace(gain=None if isinstance(gain, str) else gain)
            self._trials.append(trial)
            self._heartbeat()

    def _judged(
        self, point: Point, parts: list[Measured], current: list[Measured], error: str
    ) -> Trial:
        if error:
            return Trial(point, None, error)
        if len(parts) == self.folds:
            return Trial(point, fmean(part.mean for part in parts))
        value = fmean(part.mean for part in current) + parts[0].mean - current[0].mean
        return Trial(point, value, dropped=True)

    def _could_be_chance(self, current: list[Measured], tried: list[Measured]) -> bool:
        """A one-sided paired test over the rows, with Bonferroni's correction for the trials."""
        lead = Gain.paired(Measured.joined(current), Measured.joined(tried))
        rivals = max(self._first_plan - 1, self.done)
        return lead.value <= NormalDist().inv_cdf(1 - RISK / rivals) * lead.error


def _highest(trials: list[Trial]) -> Trial | None:
    """The earliest trial of the highest value."""
    succeeded = [trial for trial in trials if trial.value is not None]
    return max(succeeded, key=lambda trial: trial.value or 0, default=None)
