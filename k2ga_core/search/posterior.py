"""The posterior probability of each edge, with every order of the columns equally likely.

Given an order, columns choose their parents independently, so the sum over graphs is a product of
sums over parent sets. The sum over orders is exact for few columns (Koivisto and Sood, 2004), and
sampled otherwise (Friedman and Koller, 2000).
"""

import math
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.kernels import inner, kernel
from k2ga_core.compute.team import Team
from k2ga_core.scoring.contract import IMPOSSIBLE
from k2ga_core.search.evolution import Evolution
from k2ga_core.search.pooled.operators import PooledOperators
from k2ga_core.search.pooled.pool import last_place
from k2ga_core.search.population import as_lists
from k2ga_core.search.problem import Problem

MOST_EXACT_COLUMNS = 12
_NEGLIGIBLE = 15.0  # nats below a column's best set that fits
_SAMPLES, _BURN_IN, _POOL_GENERATIONS = 2000, 200, 20


class ParentSets(NamedTuple):
    """Rows `start[x]` to `start[x + 1]` are column x's parent sets, best first; scores in nats."""

    start: np.ndarray
    parents: np.ndarray
    score: np.ndarray


def edge_posteriors(problem: Problem) -> np.ndarray:
    """P(edge | table) as [child, parent]."""
    if problem.columns <= MOST_EXACT_COLUMNS:
        return exact(all_sets(problem))
    settings = problem.settings.but(target_score=None, work_limit=None)
    scout = Problem(problem.scorer, problem.rules, settings)
    operators = PooledOperators(scout)
    search = Evolution(scout, operators, problem.scorer.mutual_information())
    for _ in range(_POOL_GENERATIONS):
        search.step()
    if search.population is None:
        return np.zeros_like(search.connections)
    pool, order = (
        operators.pool,
        search.population.theta[search.population.scores.argmax()].argsort(),
    )
    held = np.nonzero(np.arange(pool.parents.shape[1]) < pool.size[:, None])
    sets = ParentSets(
        np.append(0, pool.size.cumsum()), pool.parents[held], problem.scorer.nats(pool.score[held])
    )
    return sampled(sets, order, problem.rng, problem.team)


def all_sets(problem: Problem) -> ParentSets:
    """Every parent set that obeys the rules."""
    n, rules, parts = problem.columns, problem.rules, []
    subsets = (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(bool)
    subsets = subsets[subsets.sum(axis=1) <= rules.max_parents]
    for child in range(n):
        obey = ((subsets <= rules.allowed[child]) & (subsets >= rules.required[child])).all(axis=1)
        obey &= problem.team.going() or (subsets == rules.required[child]).all(axis=1)
        lists = as_lists(subsets[obey], problem.width)
        children = np.full(len(lists), child)
        scores = problem.scorer.locals(children, lists, problem.required_counts[children])
        ranked = np.argsort(-scores, kind="stable")[: (scores > IMPOSSIBLE).sum()]
        parts.append((lists[ranked], problem.scorer.nats(scores[ranked])))
    lists_by_child, scores_by_child = zip(*parts, strict=True)
    start = np.cumsum([0, *map(len, scores_by_child)])
    return ParentSets(start, np.concatenate(lists_by_child), np.concatenate(scores_by_child))


def exact(sets: ParentSets) -> np.ndarray:
    """Sum over all orders by dynamic programming over subsets, in logarithms."""
    n = len(sets.start) - 1
    subsets, bits, columns = np.arange(2**n), 1 << np.arange(n), np.arange(n)
    children = np.repeat(columns, np.diff(sets.start))
    masks = np.where(sets.parents >= 0, bits[sets.parents], 0).sum(axis=1)
    within = np.full((n, 2**n), -np.inf)
    within[children, masks] = sets.score
    within = _gather(within, source=0)  # [x, S]: x's parent sets that lie within S

    # `before[S]` sums the orders of S when it comes first, and `after[S]` when it comes last.
    before, after = np.full((2, 2**n), -np.inf)
    before[0] = after[0] = 0
    for subset in subsets[1:]:
        members = np.flatnonzero(subset & bits)
        rest = subset ^ bits[members]
        before[subset] = np.logaddexp.reduce(before[rest] + within[members, rest])
        after[subset] = np.logaddexp.reduce(after[rest] + within[members, subsets[-1] ^ subset])

    later = subsets[-1] & ~subsets & ~bits[:, None]
    around = np.where(subsets & bits[:, None], -np.inf, before + after[later])
    chance = np.exp(sets.score + _gather(around, source=1)[children, masks] - before[-1])
    posterior = np.zeros((n, n))
    np.add.at(posterior, children, chance[:, None] * (masks[:, None] & bits > 0))
    return posterior


def _gather(values: np.ndarray, source: int) -> np.ndarray:
    """For each set, the log-sum over its subsets (`source` 0) or its supersets (1), in place."""
    for bit in range(len(values)):
        halves = values.reshape(len(values), -1, 2, 1 << bit)
        halves[:, :, 1 - source] = np.logaddexp(halves[:, :, 0], halves[:, :, 1])
    return values


def sampled(
    sets: ParentSets, order: np.ndarray, rng: np.random.Generator, team: Team
) -> np.ndarray:
    """Metropolis over orders, from `order`. Each sample adds its exact edge probabilities."""
    n, order = len(order), order.copy()
    place, sums, posterior = np.argsort(order), np.empty((2, n)), np.zeros((n, n))
    for sample in range(_BURN_IN + _SAMPLES):
        if sample == _BURN_IN:
            posterior[:] = 0
        if team.going():
            # Most swaps are of near places: far ones are seldom accepted, and cost more.
            first = rng.integers(n, size=50)
            second = (first + rng.geometric(0.25, 50) * rng.choice([-1, 1], 50)) % n
            _walk(sets, order, place, sums, first, second, np.log(rng.random(50)), posterior)
    return posterior / _SAMPLES


@inner
def _log_sum(sets: ParentSets, x: int, place: np.ndarray, total: float, into: np.ndarray) -> float:
    """The log-sum of x's sets that fit. Given that `total`, also add each one's share to `into`."""
    top, weight = -math.inf, 0.0
    for k in range(sets.start[x], sets.start[x + 1]):
        if sets.score[k] < top - _NEGLIGIBLE:
            break
        if last_place(sets.parents[k], place) < place[x]:
            top = max(top, sets.score[k])
            weight += math.exp(sets.score[k] - top)
            for parent in sets.parents[k]:
                if parent >= 0 and total < math.inf:
                    into[parent] += math.exp(sets.score[k] - total)
    return top + math.log(weight) if weight else top


@kernel
def _walk(
    sets: ParentSets,
    order: np.ndarray,
    place: np.ndarray,
    sums: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    thresholds: np.ndarray,
    posterior: np.ndarray,
) -> None:
    current, proposed = sums[0], sums[1]
    for x in range(len(order)):
        current[x] = _log_sum(sets, x, place, math.inf, posterior[x])
    for step in range(len(first)):
        low, high = min(first[step], second[step]), max(first[step], second[step])
        a, b, change = order[low], order[high], 0.0
        place[a], place[b] = high, low
        for x in order[low : high + 1]:
            proposed[x] = _log_sum(sets, x, place, math.inf, posterior[x])
            change += proposed[x] - current[x]
        if change > thresholds[step]:
            order[low], order[high] = b, a
            for x in order[low : high + 1]:
                current[x] = proposed[x]
        else:
            place[a], place[b] = low, high
    for x in range(len(order)):
        _log_sum(sets, x, place, current[x], posterior[x])
