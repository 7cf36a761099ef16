"""The regressions behind an effect: additive curves, and boosted trees for what those miss."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import expit, ndtri
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from k2ga_core.data import Dataset
from k2ga_core.data.scale import Scale
from k2ga_core.studies.effects.question import amounts
from k2ga_core.studies.effects.sample import MOST_TRAINING, Sample

type Features = Callable[[np.ndarray], np.ndarray]  # from lines of the sample to a matrix

_MOST_STATES = 30  # the commonest; the rest share the intercept
_BEND = 0.6  # the size of a curve's features beside a line's, so that curves are shrunk more
_PENALTIES = np.geomspace(0.3, 300, 7)
_FEWEST_FOR_TREES = 400


def curve(values: np.ndarray, pieces: int) -> Features:
    """Splines with knots at quantiles of these values; with few values, one for each."""
    knots, degree = np.unique(values), 1
    if len(knots) > pieces + 2:
        inner = np.quantile(values, np.arange(1, pieces) / pieces, method="nearest")
        knots, degree = np.unique([knots[0], *inner, knots[-1]]), 2
    padded = np.pad(knots, degree, mode="edge")
    return lambda new: BSpline.design_matrix(new.clip(*knots[[0, -1]]), padded, degree).toarray()


class Covariate:
    """A column that is adjusted for. A gap, or a word among numbers, is a state of its own."""

    def __init__(self, dataset: Dataset, name: str, sample: Sample) -> None:
        numbers, cases = amounts(dataset, name), sample.cases(sample.count > 0)
        self._codes = dataset.codes[dataset.schema.names.index(name)][sample.row].astype(int)
        self._numbers = self._scale = None
        if numbers is not None:
            self._numbers = numbers[sample.row]
            self._codes[known := ~np.isnan(self._numbers)] = -1
            if len(np.unique(seen := self._numbers[cases[known[cases]]])) > 1:
                self._scale = Scale.of(seen)
                self._limits = np.quantile(seen, [0.001, 0.999], method="nearest")
                self._centre, self._spread = seen.mean(), seen.std()
                self._curve = curve(self._scale.share(seen), 4 if len(seen) < 2_000 else 7)
        states, counts = np.unique(self._codes[cases], return_counts=True)
        self._states = states[np.argsort(-counts, kind="stable")][:_MOST_STATES]
        self._ranks = np.full(257, _MOST_STATES)
        self._ranks[self._states] = np.arange(len(self._states))
        self._kept: tuple[np.ndarray, np.ndarray] | None = None
        if len(sample.row) <= MOST_TRAINING:  # each fold of each reading asks again
            every = np.arange(len(sample.row))
            self._kept = self.features(every), self.plain(every)

    def features(self, lines: np.ndarray) -> np.ndarray:
        """For a linear model: indicators; and a number as it is, by rank, and as a curve."""
        if self._kept:
            return self._kept[0][lines]
        states = 2.0 * (self._codes[lines, None] == self._states[len(self._states) <= 2 :])
        if self._numbers is None or self._scale is None:
            return states
        known = ~np.isnan(numbers := self._numbers[lines])
        numbers = np.where(known, numbers, self._centre)
        share = self._scale.share(numbers)
        line = (numbers.clip(*self._limits) - self._centre) / self._spread
        shapes = np.column_stack([line, ndtri(share), _BEND * self._curve(share)])
        return np.column_stack([states, shapes * known[:, None]])

    def plain(self, lines: np.ndarray) -> np.ndarray:
        """For trees: one number."""
        if self._kept:
            return self._kept[1][lines]
        if self._numbers is None or self._scale is None:
            return self._ranks[self._codes[lines]]
        return np.nan_to_num(self._scale.share(self._numbers[lines]), nan=-1)


class Design:
    """Some lines' covariates, in the two forms that a `Model` takes."""

    def __init__(self, wide: np.ndarray, plain: np.ndarray) -> None:
        self.wide, self.plain = wide, plain

    @classmethod
    def of(cls, covariates: Sequence[Covariate], lines: np.ndarray) -> Design:
        nothing = np.zeros((len(lines), 1))  # scikit-learn wants at least one column
        return cls(
            np.column_stack([nothing, *(each.features(lines) for each in covariates)]),
            np.column_stack([nothing, *(each.plain(lines) for each in covariates)]),
        )

    def beside(self, features: np.ndarray, for_trees: bool = False) -> Design:
        """With features of the cause. They are made large, so that they are hardly shrunk."""
        plain = np.column_stack([self.plain, features]) if for_trees else self.plain
        return Design(np.column_stack([self.wide, 5 * features]), plain)


def ridge(wide: np.ndarray, target: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, float]:
    """Slopes and intercept, at the penalty that generalised cross-validation prefers.

    One Gram matrix serves every penalty, where `RidgeCV` passes over the rows for each.
    """
    means, mean = weight @ wide / weight.sum(), np.average(target, weights=weight)
    root = np.sqrt(weight)
    wide, target = (wide - means) * root[:, None], (target - mean) * root
    sizes, axes = np.linalg.eigh(wide.T @ wide)
    shrunk = sizes[:, None] + _PENALTIES
    slopes = axes @ ((target @ wide @ axes)[:, None] / shrunk)
    spare = np.maximum(len(target) - 1 - (sizes[:, None] / shrunk).sum(axis=0), 1e-9)
    best = slopes[:, np.argmin(np.square(target[:, None] - wide @ slopes).sum(axis=0) / spare**2)]
    return best, mean - means @ best


class Model:
    """The mean of a target: logistic if it is 0 or 1, and else ridge regression.

    Trees take one Newton step from there, and are kept only if held-out rows clearly gain by it.
    """

    def __init__(self, design: Design, target: np.ndarray, weight: np.ndarray) -> None:
        self._binary = set(np.unique(target)) == {0, 1}
        self._trees = None
        if self._binary:
            logistic = LogisticRegression(alpha=2.0, solver="newton-cholesky", tol=1e-3)
            logistic.fit(design.wide, target, sample_weight=weight)
            self._slopes, self._intercept = logistic.coef_[0], logistic.intercept_[0]
        else:
            self._slopes, self._intercept = ridge(design.wide, target, weight)
        if len(target) >= _FEWEST_FOR_TREES and design.plain.shape[1] > 2:
            fitted = self(design)
            spread = np.maximum(fitted * (1 - fitted), 0.02) if self._binary else 1
            self._boost(design.plain, (target - fitted) / spread, weight * spread)

    def _boost(self, plain: np.ndarray, residual: np.ndarray, weight: np.ndarray) -> None:
        held = np.arange(len(residual)) % 5 == 0
        size = np.sqrt(np.average(residual**2, weights=weight)) or 1
        trees = HistGradientBoostingRegressor(
            learning_rate=0.25,
            max_iter=30,
            max_leaf_nodes=8,
            max_bins=32,
            early_stopping=True,
            n_iter_no_change=3,
            tol=1e-3 * size**2,
            random_state=0,
        ).fit(
            plain[~held],
            residual[~held],
            weight[~held] / weight.mean(),
            X_val=plain[held],
            y_val=residual[held],
            sample_weight_val=weight[held],
        )
        if trees.validation_score_[-1] > 0.99 * trees.validation_score_[0]:
            self._trees = trees

    def __call__(self, design: Design) -> np.ndarray:
        score = design.wide @ self._slopes + self._intercept
        if self._trees:
            score += self._trees.predict(design.plain)
        return expit(score) if self._binary else score
