"""The rows of one question, dealt into folds, and the interval that their influences give."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from k2ga_core.data import Dataset
from k2ga_core.data.cases.splitting import units
from k2ga_core.studies.effects.question import Question

MOST_TRAINING = 20_000  # cases that a model is fitted to; every case is still measured
_FEW_CASES = 3_000  # up to which more folds are worth their time


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Sample:
    """Each line is `count` like cases in one fold, found at `row` of the dataset.

    `unit` numbers the lines that share their chance errors: a group, or a block of time.
    """

    row: np.ndarray
    outcome: np.ndarray
    cause: np.ndarray
    count: np.ndarray
    weight: np.ndarray
    fold: np.ndarray
    unit: np.ndarray | None

    @classmethod
    def of(cls, dataset: Dataset, question: Question, seed: int) -> Sample:
        """The same for any order of rows and columns, and for counts as for repeated rows."""
        rows = np.flatnonzero(question.rows)
        _, first, like = np.unique(_hashes(dataset)[rows], return_index=True, return_inverse=True)
        count = np.bincount(like, None if dataset.counts is None else dataset.counts[rows])
        rng = np.random.default_rng(seed)
        order = rng.permutation(len(first))
        rows, count = rows[first[order]], np.rint(count[order]).astype(np.int64)
        folds, unit = 5 if count.sum() <= _FEW_CASES else 3, units(dataset)
        if unit is None:  # case number i goes to fold i % folds
            edges = (np.append(0, count.cumsum())[:, None] - np.arange(folds) - 1) // folds
            line, fold = np.nonzero(dealt := np.diff(edges, axis=0))
            rows, count = rows[line], dealt[line, fold]
        else:
            unit = pd.factorize(unit[rows])[0]
            fold = unit % folds
        weight = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
        weight = weight / np.average(weight, weights=count)
        return cls(rows, question.outcome[rows], question.cause[rows], count, weight, fold, unit)

    @property
    def mass(self) -> np.ndarray:
        return self.count * self.weight

    def mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.mass))

    def take(self, lines: np.ndarray) -> Sample:
        arrays = {name: each[lines] for name, each in vars(self).items() if each is not None}
        return replace(self, **arrays)

    def cases(self, among: np.ndarray) -> np.ndarray:
        """A line's number for each case in these lines, thinned evenly if they are very many."""
        lines = np.flatnonzero(among)
        ends = self.count[lines].cumsum()
        wanted = np.linspace(0, ends[-1], min(ends[-1], MOST_TRAINING), endpoint=False)
        return lines[np.searchsorted(ends, wanted, side="right")]

    def interval(self, estimate: float, influence: np.ndarray) -> Interval:
        """The 95% interval of an estimate whose error is the weighted mean of `influence`."""
        pull = self.weight * influence / self.mass.sum()
        if self.unit is None:
            squares, many = self.count @ pull**2, self.count.sum()
        else:
            sums = np.bincount(self.unit, self.count * pull)
            squares, many = sums @ sums, len(np.unique(self.unit))
        half = stats.t.ppf(0.975, many - 1) * np.sqrt(squares * many / (many - 1))
        return Interval(float(estimate), float(estimate - half), float(estimate + half))


def _hashes(dataset: Dataset) -> np.ndarray:
    """Equal for rows that are alike in all but their counts."""
    total = dataset.hashes
    for column in dataset.weights, dataset.groups, dataset.times:
        if column is not None:
            total = pd.util.hash_array(total ^ pd.util.hash_array(column))
    return total
