"""How well a network describes and predicts rows that it has not seen."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
lazy from sklearn import metrics

from k2ga_core.errors import K2GAError
from k2ga_core.graph.structure import make_graph
from k2ga_core.learning.rivals import rival_chances
from k2ga_core.network import Network
from k2ga_core.settings import Settings
from k2ga_core.studies.base import BaseStudy, Table, whole_number
from k2ga_core.studies.folds import DEALING, MOST_FOLDS, Folds
from k2ga_core.studies.site import Site

NETWORK = "Network"
ROC_POINTS = 400


def cross_validate(
    table: Table,
    folds: int = 5,
    target: str | None = None,
    executor: Executor | None = None,
    on_progress: Callable[[CrossValidated], Any] | None = None,
    **keywords: Any,
) -> CrossValidated:
    """Learn without each fold in turn, and test on it. The keywords are those of `learn`."""
    return CrossValidated(table, folds, target, **keywords).run(executor, on_progress)


class Forecast(NamedTuple):
    """Held-out rows' codes of the target, what each counts for, and chances [row, state]."""

    actual: np.ndarray
    mass: np.ndarray
    chances: dict[str, np.ndarray]  # the network's, and then its rivals'

    def figure(self, metric: Callable[..., Any], by: str = NETWORK, **options: Any) -> Any:
        """One of scikit-learn's metrics of the likeliest states."""
        guesses = self.chances[by].argmax(axis=1)
        return metric(self.actual, guesses, sample_weight=self.mass, **options)

    def f1(self, by: str = NETWORK) -> float:
        return float(self.figure(metrics.f1_score, by, average="macro", zero_division=0))

    def log_loss(self, by: str = NETWORK) -> float:
        chances = self.chances[by]
        if chances.shape[1] < 2:
            return 0.0
        labels = range(chances.shape[1])
        return float(metrics.log_loss(self.actual, chances, sample_weight=self.mass, labels=labels))


_NO_FORECAST = Forecast(np.empty(0, np.uint8), np.empty(0), {NETWORK: np.empty((0, 0))})


class Tested(NamedTuple):
    """One fold's outcome. `mass` is what its rows count for."""

    rows: int
    edges: int
    log_likelihood: float
    no_edges: float
    mass: float
    forecast: Forecast | None


def check_fold(site: Site[Folds], number: int, settings: Settings) -> Tested:
    training, (test, mass, _) = site.material.training(number, settings), site.material.test(number)
    result, target, forecast = site.learn(training, settings), site.material.target, None
    network, empty = result.network, make_graph(training.schema.names, [])
    bare = Network(result.dataset, empty, settings.ess, result.model)
    fit, no_edges = (
        np.average(each.log_likelihoods(test), weights=mass) for each in (network, bare)
    )
    if target is not None:
        name = training.schema.names[target]
        chances = {NETWORK: network.chances(test, name), **rival_chances(training, test, name)}
        forecast = Forecast(test.codes[target], mass, chances)
    rows = len(test) if test.counts is None else int(test.counts.sum())
    return Tested(rows, len(result.edges), float(fit), float(no_edges), float(mass.sum()), forecast)


class CrossValidated(BaseStudy):
    """Figures over the held-out rows of all the folds that have ended."""

    def __init__(
        self, table: Table, folds: int = 5, target: str | None = None, **keywords: Any
    ) -> None:
        super().__init__(table, keywords, target)
        self.planned = whole_number("folds", folds, 2, MOST_FOLDS)
        self.states: tuple[str, ...] = ()
        self._tested: list[Tested] = []
        self._dealing = DEALING

    def __repr__(self) -> str:
        return f"<CrossValidated: {self.summary}>"

    @property
    def done(self) -> int:
        return len(self._tested)

    @property
    def folds(self) -> pd.DataFrame:
        """By fold: rows, edges, log_likelihood, no_edges and, with a target, f1 and log_loss."""
        tested = list(self._tested)
        frame = pd.DataFrame([each[:4] for each in tested], columns=Tested._fields[:4])
        frame.insert(0, "fold", range(1, len(tested) + 1))
        if self.target is not None:
            forecasts = [each.forecast for each in tested if each.forecast]
            frame["f1"] = [each.f1() for each in forecasts]
            frame["log_loss"] = [each.log_loss() for each in forecasts]
        return frame

    @property
    def log_likelihood(self) -> float:
        """The mean log probability of a held-out row, in nats."""
        return self._mean("log_likelihood")

    @property
    def no_edges(self) -> float:
        """The same for a network with no edges."""
        return self._mean("no_edges")

    @property
    def confusion(self) -> pd.DataFrame:
        """Held-out rows by actual state (down) and predicted state (across)."""
        states, labels = pd.Index(self.states), range(len(self.states))
        counts = self._forecast().figure(metrics.confusion_matrix, labels=labels)
        counts = counts if (counts % 1).any() else counts.astype(np.int64)
        return pd.DataFrame(counts, states.rename("actual"), states.rename("predicted"))

    @property
    def f1(self) -> float:
        """The F1 of each state of the target, averaged."""
        return self._forecast().f1()

    @property
    def accuracy(self) -> float:
        return float(self._forecast().figure(metrics.accuracy_score))

    @property
    def log_loss(self) -> float:
        """Minus the mean log chance that was given to the actual state. Lower is better."""
        return self._forecast().log_loss()

    @property
    def rivals(self) -> pd.DataFrame:
        """The log_loss, f1 and accuracy of the network, and of other models on the same folds."""
        found = self._forecast()
        lines = {
            by: (found.log_loss(by), found.f1(by), found.figure(metrics.accuracy_score, by))
            for by in found.chances
        }
        frame = pd.DataFrame.from_dict(lines, "index", columns=["log_loss", "f1", "accuracy"])
        return frame.rename_axis("model")

    @property
    def by_state(self) -> pd.DataFrame:
        """For each state of the target: rows, f1, and auc (the area under its ROC curve)."""
        each_state: dict[str, Any] = {"labels": range(len(self.states)), "average": None}
        figures = {
            "rows": self.confusion.to_numpy().sum(axis=1),
            "f1": self._forecast().figure(metrics.f1_score, **each_state, zero_division=np.nan),
        }
        areas = {state: metrics.auc(alarms, hits) for state, alarms, hits in self._curves()}
        frame = pd.DataFrame(figures, pd.Index(self.states, name="state"))
        return frame.assign(auc=pd.Series(areas, dtype=float))

    @property
    def roc(self) -> pd.DataFrame:
        """The ROC curve of each state against the rest, thinned for drawing."""
        lines = [
            (state, alarms[at], hits[at])
            for state, alarms, hits in self._curves()
            for at in np.unique(np.linspace(0, len(hits) - 1, ROC_POINTS).round().astype(int))
        ]
        return pd.DataFrame(lines, columns=["state", "false_positive_rate", "true_positive_rate"])

    @property
    def summary(self) -> str:
        if not self.done:
            return "No fold has ended."
        text = (
            f"Over {self.done} folds, the held-out log-likelihood is {self.log_likelihood:,.3f} a "
            f"row, against {self.no_edges:,.3f} with no edges."
        )
        if self.target is None:
            return text
        (own, *_), *others = (table := self.rivals).to_numpy()
        text += f' For "{self.target}", macro F1 is {self.f1:.3f} and accuracy {self.accuracy:.1%}.'
        beside = [f"{loss:.3f} for {by.lower()}" for by, loss in table["log_loss"].iloc[1:].items()]
        return f"{text} Log loss is {own:.3f}{', against ' * bool(others)}{' and '.join(beside)}."

    def to_parts(self) -> dict[str, Any]:
        folds = []
        for each in list(self._tested):
            actual, mass, chances = each.forecast or _NO_FORECAST
            rows = pd.DataFrame({"actual": actual, "mass": mass})
            rivals = {by: pd.DataFrame(own) for by, own in chances.items()}
            folds.append([*each[:4], rows, rivals.pop(NETWORK), each.mass, rivals])
        about = {"target": self.target, "states": self.states, "dealing": self._dealing}
        return super().to_parts() | about | {"folds": folds}

    @classmethod
    def from_parts(cls, table: pd.DataFrame, parts: dict[str, Any]) -> Self:
        keywords = parts["settings"] | {"target": parts["target"]}
        study = cls(table, parts["planned"], **keywords).restore(parts)
        study.states, study._dealing = tuple(map(str, parts["states"])), parts.get("dealing") or 1
        for rows, edges, fit, bare, held, own, *more in parts["folds"]:
            mass, rivals = more or (rows, {})
            actual = held["actual"].to_numpy(np.uint8)
            masses = np.asarray(held.get("mass", np.ones(len(actual))), float)
            chances = {
                str(by): each.to_numpy(float).reshape(len(actual), len(study.states))
                for by, each in {NETWORK: own, **rivals}.items()
            }
            sound = ((masses > 0) & np.isfinite(masses)).all() and all(
                ((each >= 0) & (each <= 1)).all() for each in chances.values()
            )
            if (actual >= len(study.states)).any() or not (sound and mass > 0):
                raise ValueError("a prediction is out of range")
            figures = whole_number("rows", rows, 1, 2**62), int(edges), float(fit), float(bare)
            forecast = None if study.target is None else Forecast(actual, masses, chances)
            study._tested.append(Tested(*figures, float(mass), forecast))
        return study

    def _work(self, executor: Executor | None) -> None:
        if self._dealing != DEALING and self.done < self.planned:
            self._tested, self._dealing = [], DEALING
        settings = self.light_settings
        folds = Folds(self.prepared, settings, self.planned)
        if self.target is not None:
            self.states = self.prepared.schema.states[self.target]
        tasks = ((number, settings) for number in range(self.done, self.planned))
        with self._workers(executor, folds) as workers:
            for tested in self._each(workers, check_fold, tasks):
                self._tested.append(tested)
                self._heartbeat()

    def _ended(self) -> list[Tested]:
        if not self._tested:
            raise K2GAError("There are no figures before the first fold has ended.")
        return list(self._tested)

    def _mean(self, figure: str) -> float:
        tested = self._ended()
        values = [getattr(each, figure) for each in tested]
        return float(np.average(values, weights=[each.mass for each in tested]))

    def _forecast(self) -> Forecast:
        if self.target is None:
            raise K2GAError("This figure is about predicting a column. Name one with target=.")
        actual, mass, chances = zip(*(each.forecast for each in self._ended()), strict=True)
        joined = {by: np.vstack([each[by] for each in chances]) for by in chances[0]}
        return Forecast(np.concatenate(actual), np.concatenate(mass), joined)

    def _curves(self) -> list[tuple[Any, ...]]:
        actual, mass, chances = self._forecast()
        return [
            (state, *metrics.roc_curve(holds, chances[NETWORK][:, code], sample_weight=mass)[:2])
            for code, state in enumerate(self.states)
            if 0 < (holds := actual == code).sum() < len(actual)
        ]
