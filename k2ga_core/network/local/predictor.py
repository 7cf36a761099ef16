"""The target's local model, which gives up a formula for the sake of predicting well."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from k2ga_core.data import Dataset
from k2ga_core.data.thinning import row_order, thinned
from k2ga_core.network.local.blend import CAREFUL, QUICK, Blend, Care, Examples
from k2ga_core.network.local.features import Features
from k2ga_core.network.local.likelihoods import maximise
from k2ga_core.network.local.protocol import Slots
from k2ga_core.network.local.regression import Parts, Regression
from k2ga_core.reading.spelling import counted

MOST_CASES, QUICK_CASES, FEWEST_CASES = 100_000, 20_000, 40
FEWEST_GAPS = 20  # for a parent's gaps to be learned from as such


class Scaled(NamedTuple):
    """A blend's number, as the centre of an ordered probit."""

    blend: Blend
    shift: float
    slope: float

    def outputs(self, at: Slots) -> np.ndarray:
        return self.shift + self.slope * self.blend.outputs(at)


class Predictor(Regression):
    """A regression whose linear predictor is a blend. With too few rows it is a plain one.

    It never sees a guessed target, nor the guesses for a parent with many gaps, since those were
    made with the target's help.
    """

    def __init__(self, members: tuple[int, ...], features: Mapping[int, Features]) -> None:
        super().__init__(members, features)
        self.effort = min(4_000, 600 * max(1, int(self._kinds.max())))
        dataset = self._own.grid.dataset
        if dataset.guessed is not None and dataset.guessed[self.child].any():
            dataset = dataset.take(~dataset.guessed[self.child])
        self._known, self._enough = dataset, dataset.size >= FEWEST_CASES
        if self._enough and (guessed := dataset.guessed) is not None:
            cases = dataset.cases
            gaps = {parent: guessed[parent] @ cases for parent in self.parents}
            self.takes_gaps = {p: n / cases.sum() for p, n in gaps.items() if n >= FEWEST_GAPS}

    @cached_property
    def parts(self) -> Parts:
        if not self._enough:
            return self._fit(rich=True)
        kinds, steps, ranks = self._examples(MOST_CASES, CAREFUL)
        # A part with too few rows for a blend ignores the parents.
        bare = Regression((self.child,), {self.child: self._own}).parts
        kind = Blend(self._parents, kinds, CAREFUL) if kinds else bare.kind
        if not steps:
            return bare._replace(kind=kind)
        blend = Blend(self._parents, steps, CAREFUL)
        centres = blend.held_out(steps.slots, blend.tree_share)[0]
        probit = self._probit(ranks[blend.tested], steps.mass[blend.tested], rich=True)
        design = np.column_stack([np.ones(len(centres)), centres])
        prior = np.append(np.zeros(probit.own), [1e-3, 1e-3])
        *rises, shift, slope = maximise(probit, design, probit.start(design), prior, 1e-3)[0]
        return Parts(kind, Scaled(blend, shift, slope), probit.thresholds(rises), self._known.size)

    def importances(self) -> dict[int, tuple[float, float]]:
        """By parent, the nats that held-out rows lose when it is shuffled, and their error."""
        found = {parent: np.zeros(2) for parent in self.parents}
        for examples in filter(
            None, self._examples(QUICK_CASES, QUICK)[:2] if self._enough else ()
        ):
            blend = Blend(self._parents, examples, QUICK)
            share, rows = np.clip(blend.tree_share, 0.3, 0.7), blend.tested
            before = examples.losses(blend.held_out(examples.slots, share), rows)
            weights = examples.mass[rows] / (1 if examples.classes else 2 * before.mean() + 1e-9)
            rng = np.random.default_rng(0)
            for parent in self._parents:
                shuffled = examples.slots | {parent: rng.permutation(examples.slots[parent])}
                lost = weights * (examples.losses(blend.held_out(shuffled, share), rows) - before)
                found[parent] += lost.sum(), lost.var() * len(lost)
        return {
            parent: (float(lost), float(spread) ** 0.5) for parent, (lost, spread) in found.items()
        }

    def _examples(
        self, most: int, care: Care
    ) -> tuple[Examples | None, Examples | None, np.ndarray]:
        """Those for the child's kind and for its step, where enough vary; and the steps."""
        cases = thinned(self._known, most)
        rows = row_order(cases)
        rows = rows if cases.counts is None else np.repeat(rows, cases.counts[rows])
        mass = np.ones(len(rows)) if cases.weights is None else cases.weights[rows]
        rows, mass = rows[mass > 0], mass[mass > 0] * (min(cases.size, len(rows)) / mass.sum())
        slots = {
            parent: each.grid.place_rows(cases.observed if parent in self.takes_gaps else cases)[
                rows
            ]
            for parent, each in self._parents.items()
        }
        own = self._own.grid.place_rows(cases)[rows]
        kinds, steps = self._kinds[own], self._steps[own]
        folds, of_kind, of_step = _folds(cases, rows, kinds, care.folds), None, None
        if len(np.unique(kinds[folds >= 0])) > 1:
            of_kind = Examples(slots, kinds, int(self._kinds.max()) + 1, mass, folds)
        some = kinds == 0
        if len(self._own.scale) and (folds[some] >= 0).sum() >= FEWEST_CASES:
            within = {parent: each[some] for parent, each in slots.items()}
            of_step = Examples(within, self._own.scores[steps[some]], 0, mass[some], folds[some])
        return of_kind, of_step, steps[some]

    def describe(self, names: Sequence[str]) -> str:
        kind, step, _, _ = self.parts
        blend = step.blend if isinstance(step, Scaled) else kind
        if not isinstance(blend, Blend):
            return super().describe(names)
        return (
            f"A blend of boosted trees ({blend.tree_share:.0%}) and a regression with curves, on "
            f"its {counted(len(self.parents), 'parent')}. It is made to predict, so its arrows "
            "need not be causes."
        )


def _folds(cases: Dataset, rows: np.ndarray, kinds: np.ndarray, count: int) -> np.ndarray:
    """Stratified by kind, or whole groups. A kind that one fold would hold alone is in none."""
    rng, folds = np.random.default_rng(0), np.empty(len(rows), np.intp)
    order = rng.permutation(len(rows))
    folds[order[np.argsort(kinds[order], kind="stable")]] = np.arange(len(rows)) % count
    if cases.groups is not None:
        _, first, group = np.unique(cases.groups[rows], return_index=True, return_inverse=True)
        if len(first) >= count:
            folds = rng.permutation(len(first))[np.argsort(np.argsort(first))[group]] % count
    for kind in np.unique(kinds):
        if len(np.unique(folds[kinds == kind])) < 2:
            folds[kinds == kind] = -1
    return folds
