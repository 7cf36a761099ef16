"""The connection probability matrix C: its start, its adaptation, and draws from it.

C is zero exactly where no edge may run either way. Each row sums to 1, or is all zero.
"""

import numpy as np

from k2ga_core.compute.kernels import kernel
from k2ga_core.graph.constraints import Rules
from k2ga_core.search.population import Population, no_links

FLOOR = 0.1  # the share of a starting row that is spread evenly, so that no pair is out of reach
_LEAST = 1e-9


def masked(weights: np.ndarray, rules: Rules, floor: float = 0.0) -> np.ndarray:
    """C from weights: zero where forbidden, and with `floor` of each row spread evenly."""
    possible = rules.allowed | rules.allowed.T
    result = _by_row(weights * possible)
    result += possible * (floor / (1 - floor) / len(possible) + _LEAST)
    return _by_row(result)


def _by_row(weights: np.ndarray) -> np.ndarray:
    totals = weights.sum(axis=1, keepdims=True)
    weights /= np.where(totals > 0, totals, 1)
    return weights


def holders(links: np.ndarray) -> np.ndarray:
    """For each pair, the number of scored members in which it is adjacent."""
    n = links.shape[1]
    members, children, slots = np.nonzero(links >= 0)
    pairs = children * n + links[members, children, slots]
    directed = np.bincount(pairs, minlength=n * n).reshape(n, n)
    return directed + directed.T


def adapted(connections: np.ndarray, population: Population, rate: float) -> np.ndarray:
    """Algorithm 6, with a member's rank as its fitness. A row with no evidence is left alone."""
    scores, n = population.scores, len(connections)
    fitness = np.searchsorted(np.sort(scores), scores, side="right")
    members, children, slots = np.nonzero(population.links >= 0)
    parents = population.links[members, children, slots].astype(np.int64)
    both_ways = np.concatenate([children * n + parents, parents * n + children])
    pairs, which, terms = np.unique(both_ways, return_inverse=True, return_counts=True)
    evidence = np.bincount(which, np.tile(fitness[members], 2), len(pairs)) / terms
    totals = np.bincount(pairs // n, evidence, n)

    result = connections * np.where(totals > 0, 1 - rate, 1)[:, None]
    result.flat[pairs] += rate * evidence / totals[pairs // n]
    np.maximum(result, _LEAST, out=result, where=connections > 0)
    return _by_row(result)


def draw_partners(
    connections: np.ndarray,
    links: np.ndarray,
    wanted: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Algorithm 2: `wanted[member, x]` new partners for x, by roulette over its row of C.

    Columns that `links` already connects to x are passed over.
    """
    drawn = no_links(*wanted.shape, int(wanted.max(initial=0)))
    n, width = links.shape[1], links.shape[2] + drawn.shape[2]
    spins, lists = rng.random(drawn.shape), np.empty((2, n + 2 * n * width), np.int64)
    _draw(connections, links, wanted, spins, drawn, np.empty(n), lists)
    return drawn


@kernel
def _draw(
    connections: np.ndarray,
    links: np.ndarray,
    wanted: np.ndarray,
    spins: np.ndarray,
    drawn: np.ndarray,
    wheel: np.ndarray,
    lists: np.ndarray,
) -> None:
    # Linked lists of who names whom: entry x heads the columns whose links hold x.
    n, following, holder = len(connections), lists[0], lists[1]
    for member in range(len(links)):
        used = n
        for x in range(n):
            following[x] = -1
        for x in range(n):
            for other in links[member, x]:
                if other >= 0:
                    following[used], holder[used], following[other] = following[other], x, used
                    used += 1
        for x in range(n):
            if wanted[member, x] == 0:
                continue
            for other in range(n):
                wheel[other] = connections[x, other]
            for other in links[member, x]:
                wheel[other if other >= 0 else x] = 0
            entry = following[x]
            while entry >= 0:
                wheel[holder[entry]], entry = 0, following[entry]
            for k in range(wanted[member, x]):
                total, pick = 0.0, -1
                for other in range(n):
                    total += wheel[other]
                left = spins[member, x, k] * total
                for other in range(n):
                    if wheel[other] > 0:
                        pick, left = other, left - wheel[other]
                        if left < 0:
                            break
                if pick >= 0:
                    drawn[member, x, k], wheel[pick] = pick, 0
                    following[used], holder[used], following[pick] = following[pick], x, used
                    used += 1
