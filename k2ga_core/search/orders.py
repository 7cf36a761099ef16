"""Orders, held as Θ: fit one to a graph, mix two, or disturb one."""

import numpy as np

from k2ga_core.compute.kernels import kernel


def fitted(theta: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Deal each member's Θ values out again so that the columns in `links` precede their child.

    `links` is [member, column, slot], or one graph for all. A link that closes a cycle is ignored.
    """
    orders = np.argsort(theta, axis=1, kind="stable")
    values, result = np.take_along_axis(theta, orders, 1), np.empty_like(theta)
    graphs = np.ascontiguousarray(links.reshape(-1, *links.shape[-2:]))
    _parents_first(orders, graphs, values, result, np.empty((2, theta.shape[1]), np.int64))
    return result


@kernel
def _parents_first(
    orders: np.ndarray, graphs: np.ndarray, values: np.ndarray, theta: np.ndarray, room: np.ndarray
) -> None:
    stack, next_slot = room[0], room[1]
    for member in range(len(orders)):
        links, placed = graphs[member % len(graphs)], 0
        for x in range(len(links)):
            next_slot[x] = -1
        for root in orders[member]:
            depth = 0
            if next_slot[root] < 0:
                stack[0], next_slot[root], depth = root, 0, 1
            while depth:
                x = stack[depth - 1]
                if next_slot[x] == links.shape[1]:
                    theta[member, x] = values[member, placed]
                    placed, depth = placed + 1, depth - 1
                    continue
                parent = links[x, next_slot[x]]
                next_slot[x] += 1
                if parent >= 0 and next_slot[parent] < 0:
                    stack[depth], next_slot[parent] = parent, 0
                    depth += 1


def mixed(hers: np.ndarray, his: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """Her orders, with the `taken` columns rearranged among their places as they stand in his."""
    theta = hers.copy()
    for child, father, row in zip(theta, his, taken, strict=True):
        columns = np.flatnonzero(row)
        child[columns[np.argsort(father[columns], kind="stable")]] = np.sort(child[columns])
    return theta


def swapped(theta: np.ndarray, members: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The orders, with two random columns exchanged for each time that `members` names one."""
    result, pairs = theta.copy(), rng.integers(theta.shape[1], size=(len(members), 2))
    for member, (a, b) in zip(members.tolist(), pairs.tolist(), strict=True):
        result[member, a], result[member, b] = result[member, b], result[member, a]
    return result


def ancestors(links: np.ndarray) -> np.ndarray:
    """[column, other]: whether a path leads from the other to the column, in one network."""
    n = len(links)
    above = np.zeros((n, n), bool)
    for child in fitted(np.arange(n, dtype=float)[None], links)[0].argsort().tolist():
        for parent in links[child].tolist():
            if parent >= 0:
                above[child] |= above[parent]
                above[child, parent] = True
    return above
