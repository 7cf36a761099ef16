"""The smooth network's local model: a regression with curves."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
lazy from scipy.special import ndtr

from k2ga_core.network.local.features import Features, family_cases
from k2ga_core.network.local.likelihoods import Logit, Probit, log_softmax
from k2ga_core.network.local.protocol import LocalModel, Slots, pick
from k2ga_core.network.local.terms import Fit, fit_terms
from k2ga_core.reading.spelling import quoted

MOST_CASES = 30_000
BENDS = np.array([0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98])
ROWS_TO_A_BEND = 15  # beyond the outermost one


class Centre(Protocol):
    def outputs(self, at: Slots) -> np.ndarray:
        """The linear predictors, along a new first axis."""


class Parts(NamedTuple):
    """Either part is None if the column leaves it nothing to say."""

    kind: Centre | None
    step: Centre | None
    thresholds: np.ndarray
    rows: float


class Regression(LocalModel):
    """A multinomial logit for the child's kind, and an ordered probit for its step on a scale.

    Each category is a kind. So is a scale as a whole, and each word among its numbers.
    One imaginary row ignores the parents, so that no chance is zero.
    """

    effort = 5

    def __init__(self, members: tuple[int, ...], features: Mapping[int, Features]) -> None:
        super().__init__(members, tuple(features[member].grid.size for member in members))
        self._own = own = features[self.child]
        by_name = sorted(self.parents, key=lambda parent: features[parent].grid.column.name)
        self._parents = {parent: features[parent] for parent in by_name}
        self._kinds, self._steps = np.zeros((2, own.grid.size), np.intp)
        self._kinds[own.others] = np.arange(len(own.others)) + bool(len(own.scale))
        self._steps[own.scale] = np.arange(len(own.scale))

    def gain(self) -> float:
        """What lines and curves add to the log likelihood, less their price."""
        kind, step, _, _ = self._fit(rich=False)
        return sum(part.gain for part in (kind, step) if isinstance(part, Fit))

    @cached_property
    def parts(self) -> Parts:
        return self._fit(rich=True)

    def _fit(self, rich: bool) -> Parts:
        own, parents = self._own, self._parents
        at, mass = family_cases([each.grid for each in (own, *parents.values())], MOST_CASES)
        kinds, rows = self._kinds[at[self.child]], float(mass.sum())
        kind, step, thresholds = None, None, np.empty(0)
        if count := int(self._kinds.max()):
            kind = fit_terms(Logit(kinds, count + 1, mass), parents, at, mass, rich)
        if len(own.scale):
            at, mass = {c: slots[kinds == 0] for c, slots in at.items()}, mass[kinds == 0]
            probit = self._probit(self._steps[at[self.child]], mass, rich)
            step = fit_terms(probit, parents, at, mass, rich)
            thresholds = probit.thresholds(step.own)
        return Parts(kind, step, thresholds, rows)

    def _probit(self, steps: np.ndarray, mass: np.ndarray, rich: bool) -> Probit:
        bends = BENDS[np.minimum(BENDS, 1 - BENDS) * mass.sum() * rich > ROWS_TO_A_BEND]
        return Probit(steps, self._own.shares, mass, bends)

    def log_chances(self, at: Slots) -> np.ndarray:
        kind, step, thresholds, rows = self.parts
        slots, chances = at[self.child], np.ones(())
        kinds = self._kinds[slots]
        if step:
            centre, steps = step.outputs(at)[0], self._steps[slots]
            chances = ndtr(thresholds[steps + 1] - centre) - ndtr(thresholds[steps] - centre)
            chances = np.where(kinds == 0, chances, 1) if kind else chances
        if kind:
            each = np.exp(log_softmax(kind.outputs(at)))
            chances = chances * each[kinds, *np.indices(each.shape[1:], sparse=True)]
        logs = np.log((chances * rows + self._own.grid.shares[slots]) / (rows + 1))
        return np.broadcast_to(logs, np.broadcast_shapes(*(at[m].shape for m in self.members)))

    def draw(self, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        kind, step, thresholds, rows = self.parts
        own, count = self._own, len(codes[0])
        drawn, kinds = np.zeros(count, np.intp), np.zeros(count, np.intp)
        if kind:
            kinds = pick(np.exp(log_softmax(kind.outputs(codes))).T, rng.random(count))
            drawn = np.append(own.scale[:1], own.others)[kinds]
        if step:
            latent = step.outputs(codes)[0] + rng.standard_normal(count)
            drawn = np.where(kinds, drawn, own.scale[np.searchsorted(thresholds[1:-1], latent)])
        stray = rng.random(count) * (rows + 1) < 1
        drawn[stray] = pick(own.grid.shares, rng.random(stray.sum()))
        return drawn

    def describe(self, names: Sequence[str]) -> str:
        kind, step, _, _ = self.parts
        terms = [term for part in (kind, step) if isinstance(part, Fit) for term in part.terms]
        curved = {names[t.parents[0]] for t in terms if t.kind in ("curve", "bends")}
        pairs = {frozenset(names[p] for p in t.parents) for t in terms if t.kind == "interaction"}
        what = "regression of its rank" if step else "logistic regression"
        given = [names[parent] for parent in self.parents]
        text = f"A {what} on {quoted(given, len(given))}"
        text += f", curved in {quoted(sorted(curved), len(curved))}" * bool(curved)
        together = "; ".join(sorted('"{}" with "{}"'.format(*sorted(pair)) for pair in pairs))
        return f"{text}." + f" These act together: {together}." * bool(pairs)
