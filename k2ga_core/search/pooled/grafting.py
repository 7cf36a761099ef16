"""Crossover by parts: take from one network each region in which it beats another.

Two good networks differ in regions that barely touch. The score is a sum of local scores, so each
region can be judged alone, and gains that were found in different members add up.
"""

import numpy as np

from k2ga_core.compute.kernels import inline, kernel
from k2ga_core.search.pooled.pool import holds
from k2ga_core.search.population import Population

_OPEN, _DONE = 1, 2


def graft(links: np.ndarray, local: np.ndarray, donors: Population) -> None:
    """Improve a scored network, in place, with the donors' better regions that close no cycle."""
    _graft(links, local, donors.links, donors.local, np.empty((5, len(links)), np.int64))


@inline
def _root(region: np.ndarray, x: int) -> int:
    while region[x] != x:
        region[x] = region[region[x]]
        x = region[x]
    return x


@kernel
def _graft(
    links: np.ndarray, local: np.ndarray, donors: np.ndarray, scores: np.ndarray, room: np.ndarray
) -> None:
    region, gain, mark, stack, slot = room[0], room[1], room[2], room[3], room[4]
    n, width = links.shape
    for donor in range(len(donors)):
        theirs = donors[donor]
        for x in range(n):
            region[x], gain[x] = x, 0
        # An edge that only one network has ties its two ends together, if both columns changed.
        for x in range(n):
            for one, other in ((links[x], theirs[x]), (theirs[x], links[x])):
                for parent in one if local[x] != scores[donor, x] else one[:0]:
                    changed = parent >= 0 and local[parent] != scores[donor, parent]
                    if changed and not holds(other, parent):
                        region[_root(region, x)] = _root(region, np.int64(parent))
        for x in range(n):
            region[x] = _root(region, x)
            gain[region[x]] += scores[donor, x] - local[x]

        for taken in range(n):
            if gain[taken] <= 0:
                continue
            acyclic = True
            for x in range(n):
                mark[x] = 0
            for start in range(n):
                depth = np.int64(region[start] == taken and mark[start] == 0)
                if depth:
                    stack[0], slot[0], mark[start] = start, 0, _OPEN
                while depth and acyclic:
                    x, i = stack[depth - 1], slot[depth - 1]
                    parent = -1 if i == width else (theirs if region[x] == taken else links)[x, i]
                    slot[depth - 1] += 1
                    if parent < 0:
                        mark[x], depth = _DONE, depth - 1
                    elif mark[parent] == 0:
                        stack[depth], slot[depth], mark[parent] = parent, 0, _OPEN
                        depth += 1
                    else:
                        acyclic = mark[parent] == _DONE
            for x in range(n if acyclic else 0):
                if region[x] == taken:
                    local[x] = scores[donor, x]
                    for i in range(width):
                        links[x, i] = theirs[x, i]
