"""Choose a regression's terms, and fit them: lines always, curves and interactions if they pay."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from k2ga_core.network.local.features import Features
from k2ga_core.network.local.likelihoods import NEWTON_PARAMETERS, Likelihood, maximise
from k2ga_core.network.local.protocol import Slots

PRIORS = {"constant": 1e-3, "line": 0.05, "curve": 0.1, "bends": 1.0, "interaction": 0.3}
MOST_FEATURES = 150  # among which to choose


class Term(NamedTuple):
    """Features of no, one or two parents. For two, every product of one from each."""

    kind: str
    parents: tuple[int, ...]
    features: tuple[np.ndarray, ...]
    freedom: int

    @property
    def size(self) -> int:
        return math.prod(each.shape[1] for each in self.features)

    def design(self, at: Slots, rows: int) -> np.ndarray:
        if not self.parents:
            return np.ones((rows, 1))
        first, *second = (f[at[p]] for p, f in zip(self.parents, self.features, strict=True))
        return (first[:, :, None] * second[0][:, None]).reshape(rows, -1) if second else first

    def effect(self, coefficients: np.ndarray) -> np.ndarray:
        """What the term adds, indexed [output, slot of each parent]."""
        effect = coefficients.T.reshape(-1, *(each.shape[1] for each in self.features))
        for each in self.features:
            effect = np.tensordot(effect, each, (1, 1))
        return effect


class Fit(NamedTuple):
    """`gain` is the log likelihood over that of no parents, less ln(rows) / 2 a coefficient."""

    terms: list[Term]
    effects: dict[tuple[int, ...], np.ndarray]
    own: np.ndarray
    gain: float

    def outputs(self, at: Slots) -> np.ndarray:
        """The linear predictors, along a new first axis."""
        depth = max((at[p].ndim for parents in self.effects for p in parents), default=0)
        total = self.effects[()].reshape(-1, *[1] * depth)
        for parents, effect in self.effects.items():
            if parents:
                found = effect[:, *(at[parent] for parent in parents)]
                total = total + np.expand_dims(found, tuple(range(1, 2 + depth - found.ndim)))
        return total


def fit_terms(
    likelihood: Likelihood, parents: Mapping[int, Features], at: Slots, mass: np.ndarray, rich: bool
) -> Fit:
    """Fit lines, then add what a score test finds. Only a `rich` fit has bends and interactions."""
    terms = [Term("constant", (), (), 0)]
    terms += [Term("line", (p,), (f.line,), f.freedom) for p, f in parents.items() if f.freedom]
    own, width, rows = likelihood.own, likelihood.width, len(mass)
    price, slack = math.log(max(mass.sum(), 2)) / 2, 1e-3 if rich else 0.5

    def design_of(some: Sequence[Term]) -> np.ndarray:
        return np.hstack([term.design(at, rows) for term in some])

    def prior_of(some: Sequence[Term]) -> np.ndarray:
        each = np.repeat([PRIORS[t.kind] for t in some], [t.size * width for t in some])
        return np.append(np.zeros(own), each)

    design = design_of(terms)
    best, value = maximise(likelihood, design, likelihood.start(design), prior_of(terms), slack)
    room = min(MOST_FEATURES, NEWTON_PARAMETERS // width) - design.shape[1]
    waiting = _candidates(parents, rich, room)
    for _ in range(2 if rich else 1):
        if not waiting:
            break
        prior = prior_of(terms + waiting)
        wide = np.hstack([design, design_of(waiting)])
        _, gradient, curvature = likelihood.slope(wide, np.pad(best, (0, len(prior) - len(best))))
        gradient[: len(best)] -= prior[: len(best)] * best
        # A term that is real helps answers well before it would earn an edge.
        costs = [t.freedom * width * (1 if rich else price) + price * rich for t in waiting]
        sizes = [len(best), *(term.size * width for term in waiting)]
        if not (chosen := _worthwhile(gradient, curvature + np.diag(prior), sizes, costs)):
            break
        terms += [waiting[i] for i in chosen]
        waiting = [term for i, term in enumerate(waiting) if i not in chosen]
        design, prior = design_of(terms), prior_of(terms)
        start = np.pad(best, (0, len(prior) - len(best)))
        best, value = maximise(likelihood, design, start, prior, slack)
    effects: dict[tuple[int, ...], np.ndarray] = {}
    ends = np.cumsum([term.size for term in terms])[:-1]
    for term, part in zip(terms, np.split(best[own:].reshape(-1, width), ends), strict=True):
        effects[term.parents] = effects.get(term.parents, 0) + term.effect(part)
    gain = value - likelihood.bare - price * width * sum(term.freedom for term in terms)
    return Fit(terms, effects, best[:own], gain)


def _candidates(parents: Mapping[int, Features], rich: bool, room: int) -> list[Term]:
    found = [Term("curve", (p,), (f.curve,), f.curve.shape[1]) for p, f in parents.items()]
    if rich:
        pairs = list(combinations(parents.items(), 2))
        more = [Term("bends", (p,), (f.bends,), f.bends.shape[1]) for p, f in parents.items()]
        for (p, f), (q, g) in pairs:
            more.append(Term("interaction", (p, q), (f.line, g.line), f.freedom * g.freedom))
        found += sorted(more, key=lambda term: term.size)
        for (p, f), (q, g) in [*pairs, *(pair[::-1] for pair in pairs)]:
            freedom = f.curve.shape[1] * g.freedom
            found.append(Term("interaction", (p, q), (f.curve, g.line), freedom))
    kept = []
    for term in found:
        if term.freedom and term.size <= room:
            kept.append(term)
            room -= term.size
    return kept


def _worthwhile(
    gradient: np.ndarray, curvature: np.ndarray, sizes: list[int], costs: list[float]
) -> list[int]:
    """Blocks of parameters after the first that promise more than they cost, the best first."""
    taken, *rest = np.split(np.arange(len(gradient)), np.cumsum(sizes)[:-1])
    blocks, chosen = {i: slice(each[0], each[-1] + 1) for i, each in enumerate(rest)}, list[int]()
    last = slice(0, len(taken))
    curvature = curvature + 1e-9 * np.eye(len(gradient))
    while blocks:
        swept = np.linalg.solve(curvature[last, last], curvature[last]).T
        gradient, curvature = gradient - swept @ gradient[last], curvature - swept @ curvature[last]
        profits = {
            i: gradient[b] @ np.linalg.solve(curvature[b, b], gradient[b]) / 2 - costs[i]
            for i, b in blocks.items()
        }
        if not profits[best := max(profits, key=profits.__getitem__)] > 0:
            break
        chosen.append(best)
        last = blocks.pop(best)
    return chosen
