"""How well a network describes and predicts rows that it has not seen."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from k2ga_core.errors import K2GAError
from k2ga_core.graph.structure import make_graph
from k2ga_core.network import Network
from k2ga_core.settings import Settings
from k2ga_core.studies import metrics
from k2ga_core.studies.base import BaseStudy, Table, whole_number
from k2ga_core.studies.folds import MOST_FOLDS, Folds, fold_at
from k2ga_core.studies.site import Site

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


class Tested(NamedTuple):
    """One fold's outcome. The arrays are for its rows with a known target, if there is one."""

    rows: int
    edges: int
    log_likelihood: float
    no_edges: float
    actual: np.ndarray
    chances: np.ndarray  # [row, state]


def check_fold(site: Site[Folds], number: int, settings: Settings) -> Tested:
    fold = fold_at(site, number, settings.bins)
    network = site.learn(fold.training, settings).network
    bare = Network(fold.training.dataset, make_graph(fold.training.schema.names, []), settings.ess)
    fits = (float(fold.log_likelihoods(each).mean()) for each in (network, bare))
    return Tested(
        fold.test.shape[1], network.graph.size(), next(fits), next(fits), *fold.forecast(network)
    )


class CrossValidated(BaseStudy):
    """Figures over the held-out rows of all the folds that have ended."""

    def __init__(
        self, table: Table, folds: int = 5, target: str | None = None, **keywords: Any
    ) -> None:
        super().__init__(table, keywords)
        self.planned = whole_number("folds", folds, 2, MOST_FOLDS)
        self.target = None if target is None else str(target)
        self.states: tuple[str, ...] = ()
        self._tested: list[Tested] = []

    def __repr__(self) -> str:
        return f"<CrossValidated: {self.summary}>"

    @property
    def done(self) -> int:
        return len(self._tested)

    @property
    def folds(self) -> pd.DataFrame:
        """For each fold: rows, edges, log_likelihood, no_edges and, with a target, f1."""
        tested = list(self._tested)
        frame = pd.DataFrame([each[:4] for each in tested], columns=Tested._fields[:4])
        frame.insert(0, "fold", range(1, len(tested) + 1))
        if self.target is not None:
            frame["f1"] = [metrics.macro_f1(metrics.confusion(*each[4:])) for each in tested]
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
        states = pd.Index(self.states)
        counts = metrics.confusion(*self._forecast())
        return pd.DataFrame(counts, states.rename("actual"), states.rename("predicted"))

    @property
    def f1(self) -> float:
        """The F1 of each state of the target, averaged."""
        return metrics.macro_f1(self.confusion.to_numpy())

    @property
    def accuracy(self) -> float:
        counts = self.confusion.to_numpy()
        return float(counts.trace() / counts.sum())

    @property
    def by_state(self) -> pd.DataFrame:
        """For each state of the target: rows, f1, and auc (the area under its ROC curve)."""
        counts = self.confusion.to_numpy()
        areas = {state: np.trapezoid(hits, alarms) for state, alarms, hits in self._curves()}
        figures = {"rows": counts.sum(axis=1), "f1": metrics.f1_by_state(counts)}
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
        figures = f"macro F1 is {self.f1:.3f} and accuracy {self.accuracy:.1%}"
        return f'{text} For "{self.target}", {figures}.'

    def to_parts(self) -> dict[str, Any]:
        tested = [
            [*each[:4], pd.DataFrame({"actual": each.actual}), pd.DataFrame(each.chances)]
            for each in list(self._tested)
        ]
        return super().to_parts() | {"target": self.target, "states": self.states, "folds": tested}

    @classmethod
    def from_parts(cls, table: pd.DataFrame, parts: dict[str, Any]) -> Self:
        keywords = parts["settings"] | {"target": parts["target"]}
        study = cls(table, parts["planned"], **keywords)._restore(parts)
        study.states = tuple(map(str, parts["states"]))
        for rows, edges, fit, bare, actual, chances in parts["folds"]:
            codes = actual["actual"].to_numpy(np.uint8)
            values = chances.to_numpy(float).reshape(len(codes), len(study.states))
            if (codes >= len(study.states)).any() or not np.isfinite(values).all():
                raise ValueError("a prediction is out of range")
            rows = whole_number("rows", rows, 1, len(table))
            study._tested.append(Tested(rows, int(edges), float(fit), float(bare), codes, values))
        return study

    def _work(self, executor: Executor | None) -> None:
        settings = self.light_settings
        folds = Folds(self.prepared, settings, self.planned, self.target)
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
        return float(np.average(values, weights=[each.rows for each in tested]))

    def _forecast(self) -> tuple[np.ndarray, np.ndarray]:
        if self.target is None:
            raise K2GAError("This figure is about predicting a column. Name one with target=.")
        _, _, _, _, actual, chances = zip(*self._ended(), strict=True)
        return np.concatenate(actual), np.vstack(chances)

    def _curves(self) -> list[tuple[str, np.ndarray, np.ndarray]]:
        actual, chances = self._forecast()
        return [
            (state, *metrics.roc_curve(actual == code, chances[:, code]))
            for code, state in enumerate(self.states)
            if 0 < (actual == code).sum() < len(actual)
        ]
