"""A ridge regression with curves and boosted trees, blended by how each does on held-out rows."""

import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
lazy from threadpoolctl import ThreadpoolController

from k2ga_core.data import GAP
from k2ga_core.network.local.features import Features
from k2ga_core.network.local.likelihoods import Logit, Squares, log_softmax, maximise
from k2ga_core.network.local.protocol import Slots

LINE_PRIORS, CURVE_PRIORS = (0.03, 0.3, 2, 10, 60, 400), (0.3, 3, 20, 100, 1e3, 1e5)
TREE_SHARES = np.linspace(0, 1, 11)
MOST_TREES = 2_000  # in one fold's booster, over all classes
DESIGN_CELLS = 20_000_000
# A small fit hands the GIL over so often that two at once take longer than one after the other.
SMALL_ROWS, _SMALL_FITS = 20_000, threading.Lock()


class Care(NamedTuple):
    folds: int
    learning_rate: float


CAREFUL, QUICK = Care(5, 0.07), Care(3, 0.2)


class Examples(NamedTuple):
    """Rows to learn from. With no `classes`, the outcome is a number. Fold -1 is never held out."""

    slots: dict[int, np.ndarray]
    outcome: np.ndarray
    classes: int
    mass: np.ndarray
    folds: np.ndarray

    def likelihood(self, rows: np.ndarray) -> Logit | Squares:
        if self.classes:
            return Logit(self.outcome[rows], self.classes, self.mass[rows])
        return Squares(self.outcome[rows], self.mass[rows])

    def losses(self, outputs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each row's loss under outputs [output, row]: in nats, or half of its squared error."""
        if self.classes:
            return -log_softmax(outputs)[self.outcome[rows], np.arange(len(rows))]
        return np.square(self.outcome[rows] - outputs[0]) / 2


class Blend:
    """Each fold fits both kinds of model, and new rows get the mean over the folds.

    Outputs are log odds against the first class, or the number itself.
    """

    def __init__(self, parents: Mapping[int, Features], examples: Examples, care: Care) -> None:
        self._examples, self._parents = examples, parents
        self._width = max(examples.classes - 1, 1)
        self._splits = [
            (np.flatnonzero(examples.folds != fold), np.flatnonzero(examples.folds == fold))
            for fold in np.unique(examples.folds[examples.folds >= 0])
        ]
        self.tested = np.concatenate([test for _, test in self._splits])
        self._steps = {parent: _steps(each) for parent, each in parents.items()}
        self._lines = self._fit_lines()
        self._boosters = [self._fit_trees(*split, care) for split in self._splits]
        lines, trees = (self.held_out(examples.slots, share) for share in (0, 1))
        weights = examples.mass[self.tested]
        losses = np.array(
            [
                weights @ examples.losses(lines + s * (trees - lines), self.tested)
                for s in TREE_SHARES
            ]
        )
        losses = losses if examples.classes else weights.sum() / 2 * np.log(losses + 1e-12)
        odds = np.exp(losses.min() - losses)
        self.tree_share = float(odds @ TREE_SHARES / odds.sum())

    def held_out(self, at: Mapping[int, np.ndarray], share: float) -> np.ndarray:
        """Outputs for the `tested` rows, each from the fold that never saw it."""
        return np.hstack(
            [
                self._outputs({p: at[p][test] for p in self._parents}, [fold], share)
                for fold, (_, test) in enumerate(self._splits)
            ]
        )

    def outputs(self, at: Slots) -> np.ndarray:
        spread = np.broadcast_arrays(*(at[parent] for parent in self._parents))
        flat = {parent: each.ravel() for parent, each in zip(self._parents, spread, strict=True)}
        found = self._outputs(flat, list(range(len(self._splits))), self.tree_share)
        return found.reshape(-1, *spread[0].shape)

    def _outputs(self, at: dict[int, np.ndarray], folds: list[int], share: float) -> np.ndarray:
        effects = (each[folds].mean(axis=0)[at[p]] for p, each in self._lines.items())
        total = sum(effects, np.zeros(())).T
        if not share or not total.size:
            return total
        inputs = self._inputs(at)
        with one_thread():
            trees = np.mean([self._raw(self._boosters[fold], inputs) for fold in folds], axis=0)
        return total + share * (trees - total)

    def _fit_lines(self) -> dict[int, np.ndarray]:
        """Each parent's effect [fold, slot, output], under the priors that hold out best."""
        examples = self._examples
        blocks = {p: _basis(each, GAP in examples.slots[p]) for p, each in self._parents.items()}
        if sum(len(kinds) for _, kinds in blocks.values()) * len(examples.mass) > DESIGN_CELLS:
            blocks = {p: (basis[:, k == 0], k[k == 0]) for p, (basis, k) in blocks.items()}
        parents = [basis[examples.slots[p]] for p, (basis, _) in blocks.items()]
        design = np.column_stack([np.ones(len(examples.mass)), *parents])
        kinds = np.concatenate([[-1], *(kinds for _, kinds in blocks.values())])
        parts = [(examples.likelihood(train), train, test) for train, test in self._splits]
        fitted = [likelihood.start(design) for likelihood, _, _ in parts]
        tried: dict[tuple[int, int], tuple[float, list[np.ndarray]]] = {}

        def loss(choice: tuple[int, int]) -> float:
            if choice not in tried:
                line, curve = LINE_PRIORS[choice[0]], CURVE_PRIORS[choice[1]]
                prior = np.repeat(np.array([line, curve, 4 * curve, 1e-3])[kinds], self._width)
                total = 0.0
                for i, (likelihood, train, test) in enumerate(parts):
                    fitted[i] = maximise(likelihood, design[train], fitted[i], prior, 0.05)[0]
                    outputs = (design[test] @ fitted[i].reshape(-1, self._width)).T
                    total += examples.mass[test] @ examples.losses(outputs, test)
                tried[choice] = total, list(fitted)
            return tried[choice][0]

        best = 2, 3
        for di, dj in [(0, 1), (0, -1)] * bool(kinds.max() > 0) + [(1, 0), (-1, 0)]:
            while 0 <= min(step := (best[0] + di, best[1] + dj)) <= max(step) < len(LINE_PRIORS):
                if loss(best) <= loss(step):
                    break
                best = step
        loss(best)
        coefficients = np.array(tried[best][1]).reshape(len(parts), -1, self._width)
        ends = np.cumsum([1, *(len(kinds) for _, kinds in blocks.values())])[:-1]
        constant, *pieces = np.split(coefficients, ends, axis=1)
        return {
            parent: basis @ piece + constant / len(blocks)
            for (parent, (basis, _)), piece in zip(blocks.items(), pieces, strict=True)
        }

    def _inputs(self, at: Mapping[int, np.ndarray]) -> np.ndarray:
        return np.column_stack([steps[at[parent]] for parent, steps in self._steps.items()])

    def _fit_trees(self, train: np.ndarray, test: np.ndarray, care: Care) -> Any:
        slots, outcome, classes, mass, _ = self._examples
        inputs = self._inputs(slots)
        inputs[:, np.isnan(inputs[train]).all(axis=0)] = 0
        kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
        booster = kind(
            learning_rate=care.learning_rate,
            max_iter=max(
                20, min(500, min(MOST_TREES, len(train)) // (classes if classes > 2 else 1))
            ),
            max_leaf_nodes=int(np.clip(np.sqrt(len(train)) / 4, 6, 48)),
            min_samples_leaf=10,
            l2_regularization=2.0,
            max_features=0.5,
            categorical_features=[
                not len(f.scale) and f.grid.size > 2 for f in self._parents.values()
            ],
            early_stopping=True,
            n_iter_no_change=round(1 / care.learning_rate),
            tol=3e-4,  # or classes that lie apart would gain crumbs to the last tree
            random_state=0,
        )
        weights = mass / mass.mean()
        with _SMALL_FITS if len(train) < SMALL_ROWS else nullcontext(), one_thread():
            return booster.fit(
                inputs[train], outcome[train], weights[train],
                X_val=inputs[test], y_val=outcome[test], sample_weight_val=weights[test],
            )  # fmt: skip

    def _raw(self, booster: Any, inputs: np.ndarray) -> np.ndarray:
        if not (classes := self._examples.classes):
            return booster.predict(inputs)[None]
        logs = np.full((classes, len(inputs)), 1e-9)
        logs[booster.classes_] += booster.predict_proba(inputs).T
        return np.log(logs[1:] / logs[0])


def one_thread() -> AbstractContextManager[Any]:
    """For boosting, whose sums would otherwise depend on the machine."""
    return _threads().limit(limits=1, user_api="openmp")


@cache
def _threads() -> Any:
    HistGradientBoostingClassifier  # noqa: B018  # only libraries that are loaded are found
    return ThreadpoolController()


def _steps(features: Features) -> np.ndarray:
    """What the trees see of each slot: its place in the order, with words last, or NaN."""
    steps = np.full(GAP + 1, np.nan)
    steps[np.append(features.scale, features.others)] = np.arange(features.grid.size)
    return steps


def _basis(features: Features, gaps: bool) -> tuple[np.ndarray, np.ndarray]:
    """Features [slot or GAP, feature], and whether each is a line (0), a curve (1) or a bend."""
    parts = [np.hstack([features.line, features.value]), features.curve, features.bends]
    basis = np.pad(np.hstack(parts), ((0, GAP + 1 - features.grid.size), (int(gaps), 0)))
    basis[GAP, : int(gaps)] = 1
    sizes = [parts[0].shape[1] + gaps, *(part.shape[1] for part in parts[1:])]
    return basis, np.repeat(np.arange(3), sizes)
