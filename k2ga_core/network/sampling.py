"""Draw rows from a network, and estimate what is too dense to work out exactly."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
lazy from scipy.special import softmax

from k2ga_core.network.elimination import LOWEST
from k2ga_core.network.local.protocol import Model

TOLERANCE = 0.013  # two standard errors; three of them are then within 0.02
BATCH_CELLS, BATCH_ROWS = 10_000_000, 50_000
FIRST_DRAWS = 500
ANNEALING_STEPS = 16, 64, 256
LEAST_SPREAD = 0.03
LEAST_LOG = -60.0  # tempering could never lift a chance of zero

type Group = tuple[int, ...]


class Effort(NamedTuple):
    """The error to aim for, and the most local chances to work out on the way."""

    aim: float
    work: int
    anneal: bool = True


class Estimate:
    """Weighted draws, summed up for each group of columns."""

    def __init__(self, model: Model, groups: Collection[Group]) -> None:
        self._sums = {g: np.zeros([model[c].shape[-1] for c in g]) for g in groups}
        self.draws, self._top, self._total, self._squares = 0, -1e300, 0.0, 0.0

    def add(self, codes: np.ndarray, log_weights: np.ndarray) -> None:
        top = max(self._top, log_weights.max())
        weights, fading = np.exp(log_weights - top), math.exp(self._top - top)
        for group, sums in self._sums.items():
            cells = np.ravel_multi_index(tuple(codes[list(group)]), sums.shape)
            sums *= fading
            sums += np.bincount(cells, weights, sums.size).reshape(sums.shape)
        self._total = self._total * fading + weights.sum()
        self._squares = self._squares * fading**2 + weights @ weights
        self.draws, self._top = self.draws + len(weights), top

    def chances(self, group: Group) -> np.ndarray:
        return self._sums[group] / (self._total or 1)

    @property
    def error(self) -> float:
        """Two standard errors of a proportion at its widest, one half, over the effective draws."""
        return float(math.sqrt(self._squares) / self._total) if self._total else 1.0

    @property
    def log_evidence(self) -> float:
        return self._top + math.log(self._total / self.draws) if self._total else -math.inf

    def needs(self, error: float) -> int:
        """How many draws in all would give this error."""
        return math.ceil(self.draws * (self.error / error) ** 2)


def draw(
    model: Model, rows: int, rng: np.random.Generator, known: Mapping[int, int] | None = None
) -> np.ndarray:
    """Slots [column, row] by forward sampling, with the known ones held."""
    known = known or {}
    width = 1 + max(max(family.members) for family in model.values())
    codes = np.zeros((width, rows), np.uint8)
    for column, slot in known.items():
        if column < width:
            codes[column] = slot
    for start in range(0, rows, BATCH_ROWS):
        some = codes[:, start : start + BATCH_ROWS]
        for child, family in model.items():
            if child not in known:
                some[child] = family.draw(some, rng)
    return codes


def estimate(
    model: Model, groups: Collection[Group], known: Mapping[int, int], effort: Effort
) -> Estimate:
    """Likelihood weighting, and annealing if the evidence is too unlikely for that.

    The seed is fixed, so that one question has one answer.
    """
    rng, enough = np.random.default_rng(0), max(effort.aim, TOLERANCE)
    batch = min(BATCH_ROWS, max(FIRST_DRAWS, BATCH_CELLS // (1 + max(model))))

    def run(steps: int, most: int) -> Estimate:
        found, wanted = Estimate(model, groups), FIRST_DRAWS
        while wanted > found.draws:
            codes = draw(model, min(batch, max(wanted - found.draws, FIRST_DRAWS)), rng, known)
            found.add(codes, _weigh(model, codes, known, steps, rng))
            hopeless = effort.anneal and found.needs(enough) > most
            wanted = max(found.needs(enough), min(found.needs(effort.aim), most // 4))
            wanted = 0 if hopeless else min(wanted, most)
        return found

    best = run(0, effort.work // 4 // sum(family.effort for family in model.values()))
    moved = [f for f in model.values() for member in f.members if member not in known]
    sweep = sum(family.effort for family in moved)
    for steps in ANNEALING_STEPS if effort.anneal else ():
        most = effort.work // (steps * sweep)
        if best.error <= enough or most < enough**-2:
            break
        effort = effort._replace(aim=enough)
        best = min(best, run(steps, most), key=lambda found: found.error)
    return best


def averaged(
    model: Model, target: int, hidden: Collection[int], codes: np.ndarray, draws: int
) -> tuple[np.ndarray, np.ndarray]:
    """Chances [slot, row] of the target in many rows at once, and each row's error.

    It averages the target's chances given each draw of the rest, which vary far less than draws of
    the target do.
    """
    rng, chances, errors = np.random.default_rng(0), [], []
    holders = [family for family in model.values() if target in family.members]
    skipped = {target} if len(holders) == 1 else set()
    slots, step = np.arange(model[target].shape[-1])[:, None], max(1, BATCH_ROWS // draws)
    for start in range(0, codes.shape[1], step):
        some = np.repeat(codes[:, start : start + step], draws, axis=1)
        logs = np.zeros(some.shape[1])
        for child, family in model.items():
            if child not in hidden:
                logs += family.log_chances(some)
            elif child not in skipped:
                some[child] = family.draw(some, rng)
        at = {m: some[m][None] for family in holders for m in family.members} | {target: slots}
        each = sum((family.log_chances(at) for family in holders), np.zeros(len(logs)))
        each = softmax(np.maximum(each, LOWEST), axis=0).reshape(len(slots), -1, draws)
        weights = softmax(np.maximum(logs, LOWEST).reshape(-1, draws), axis=1)
        mean = (each * weights).sum(axis=-1, keepdims=True)
        spread = np.square((each - mean) * weights).sum(axis=-1).max(axis=0)
        # A few heavy draws can agree by chance, so a small spread is believed only of many.
        error = np.sqrt(np.maximum(4 * spread, LEAST_SPREAD * np.square(weights).sum(axis=1)))
        chances.append(mean[..., 0])
        errors.append(np.where(np.isfinite(logs).reshape(-1, draws).any(axis=1), error, 1))
    return np.hstack(chances), np.concatenate(errors)


def _weigh(
    model: Model, codes: np.ndarray, known: Mapping[int, int], steps: int, rng: np.random.Generator
) -> np.ndarray:
    """Each draw's log weight. With `steps`, the draws first move towards the evidence, in place.

    That is Neal's annealed importance sampling. Each move is proposed by the column's own model.
    """
    seen, rows = [child for child in model if child in known], codes.shape[1]

    def exact() -> np.ndarray:
        return sum((model[child].log_chances(codes) for child in seen), np.zeros(rows))

    def softened(child: int) -> np.ndarray:
        logs = model[child].log_chances(codes)
        return np.maximum(logs, LEAST_LOG) if child in known else logs

    if not steps:
        return exact()
    children = {c: [k for k in model if c in model[k].parents] for c in model if c not in known}
    logs, weights, heat = {child: softened(child) for child in model}, np.zeros(rows), 0.0
    for next_heat in np.linspace(0, 1, steps + 1)[1:] ** 3:
        weights += (next_heat - heat) * sum(logs[child] for child in seen)
        heat = next_heat
        for column, below in children.items():
            before = codes[column].copy()
            codes[column] = model[column].draw(codes, rng)
            trial = {child: softened(child) for child in below}
            odds = sum((trial[c] - logs[c]) * (heat if c in known else 1) for c in below)
            taken = odds > -rng.exponential(size=rows)
            codes[column] = np.where(taken, codes[column], before)
            logs |= {child: np.where(taken, trial[child], logs[child]) for child in below}
            logs[column] = softened(column)
    return weights + exact() - sum(logs[child] for child in seen)
