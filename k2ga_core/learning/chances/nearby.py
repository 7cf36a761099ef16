"""The parent sets that networks near a given one would use, scored."""

from itertools import combinations

import numpy as np

from k2ga_core.learning.chances.walk import Choices
from k2ga_core.scoring.contract import IMPOSSIBLE
from k2ga_core.search.problem import Problem

_MOST_PARTNERS = 62  # a set is a mask in one word
_RIVALS = 4  # columns that are not neighbours, but would make the best further parents
_MOST_COUSINS = 6
_GROWN, _ROUNDS = 4, 2  # each round adds a parent to this many of the last round's sets
_HOPELESS = 10.0  # nats below the same set without its newest parent


def choices_near(problem: Problem, parents: list[list[int]]) -> Choices:
    """Each column's own parents, all ways to drop some, and additions to the best of those."""
    children: list[list[int]] = [[] for _ in parents]
    for child, some in enumerate(parents):
        for parent in some:
            children[parent].append(child)
    partners = np.full((len(parents), _MOST_PARTNERS), -1)
    masks, scores = [], []
    for x, own in enumerate(parents):
        some = _partners(problem, x, parents, children)
        partners[x, : len(some)] = some
        found, score = _sets(problem, x, np.array(some, np.int16), len(own))
        best = np.argsort(-score, kind="stable")
        masks.append(found[best])
        scores.append(score[best])
    start = np.cumsum([0, *map(len, masks)])
    return Choices(start, np.concatenate(masks), np.concatenate(scores), partners)


def _partners(
    problem: Problem, x: int, parents: list[list[int]], children: list[list[int]]
) -> list[int]:
    """Parents first. To turn an edge round, a column may need its spouses and grandparents."""
    own, allowed = parents[x], problem.rules.allowed[x]
    gains = problem.scorer.extensions(x, own[: problem.width - 1])[:-1]
    ranked = np.argsort(-np.where(allowed, gains, IMPOSSIBLE), kind="stable")
    cousins = {other for near in (*children[x], *own) for other in parents[near]}
    cousins -= {x, *own, *children[x]}
    likely = sorted(cousins, key=lambda other: (-gains[other], other))[:_MOST_COUSINS]
    near = {x, *own, *children[x], *likely}
    rivals = [other for other in ranked[: len(near) + _RIVALS].tolist() if other not in near]
    others = [other for other in (*likely, *rivals[:_RIVALS], *children[x]) if allowed[other]]
    return [*own, *others][:_MOST_PARTNERS]


def _sets(
    problem: Problem, x: int, partners: np.ndarray, own: int
) -> tuple[np.ndarray, np.ndarray]:
    """Masks over the partners, of which the first `own` are parents now, and their scores."""
    bits = 1 << np.arange(len(partners))
    required, whole = bits[problem.rules.required[x, partners]].sum(), bits[:own].sum()

    def scored(masks: np.ndarray) -> np.ndarray:
        held = (masks[:, None] & bits) > 0
        lists = np.full((len(masks), len(partners) + 1), -1, np.int16)
        lists[:, :-1] = np.sort(np.where(held, partners, -1), axis=1)[:, ::-1]
        # The run's own sets are always possible, whatever chose them.
        exempt = np.where(masks & ~whole, problem.required_counts[x], own)
        found = problem.scorer.locals(np.full(len(masks), x), lists, exempt)
        return np.where(found > IMPOSSIBLE, found / problem.scorer.scale, -np.inf)

    sizes = {0, 1, 2, own - 2, own - 1, own} if own > 4 else range(own + 1)
    subsets = [sum(some) for size in sizes for some in combinations(bits[:own].tolist(), size)]
    masks = np.unique(np.array(subsets, np.int64) | required)
    scores = scored(masks)
    bases = np.argsort(-scores, kind="stable")[: 2 * _GROWN]
    bases = np.union1d(bases, [0])
    for _ in range(_ROUNDS + 1):
        bases = bases[np.bitwise_count(masks[bases]) < problem.rules.max_parents]
        grown, first = np.unique(masks[bases, None] | bits, return_index=True)
        fresh = ~np.isin(grown, masks, assume_unique=True)
        if not fresh.any():
            break
        grown, score = grown[fresh], scored(grown[fresh])
        gain = score - scores[bases[first[fresh] // len(bits)]]
        kept = gain > -_HOPELESS
        best = np.argsort(-np.where(gain > 0, score, -np.inf)[kept], kind="stable")
        bases = len(masks) + best[: min(_GROWN, (gain > 0).sum())]
        masks, scores = np.append(masks, grown[kept]), np.append(scores, score[kept])
    return masks[possible := np.isfinite(scores)], scores[possible]
