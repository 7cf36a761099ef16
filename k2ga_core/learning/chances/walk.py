"""Draw networks from the posterior, by a Metropolis walk over orders of the columns.

Given an order, columns choose their parents independently, so an order's weight is a product of
sums over parent sets (Friedman and Koller, 2000). An order is a value from 0 to 1 for each column.
"""

import math
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.kernels import inner, kernel

_NEGLIGIBLE = 8.0  # nats below a column's best set that fits


class Choices(NamedTuple):
    """Column x's parent sets are `start[x]` to `start[x + 1]`, best first, with scores in nats.

    A set is a `mask` over the column's `partners`, which are padded with -1.
    """

    start: np.ndarray
    mask: np.ndarray
    score: np.ndarray
    partners: np.ndarray


class _Users(NamedTuple):
    """`start[v]` to `start[v + 1]` list the columns that have v as a partner, and its bit there."""

    start: np.ndarray
    child: np.ndarray
    bit: np.ndarray


def draw(
    choices: Choices, theta: np.ndarray, steps: list[int], rng: np.random.Generator
) -> np.ndarray:
    """A network after each of these numbers of further sweeps, as a mask for each column."""
    n, partners, theta = len(theta), choices.partners, theta.copy()
    child, slot = np.nonzero(partners >= 0)
    order = np.argsort(partners[child, slot], kind="stable")
    start = np.searchsorted(partners[child, slot][order], np.arange(n + 1))
    users = _Users(start, child[order], 1 << slot[order])
    drawn, late, sums = (
        np.empty((len(steps), n), np.int64),
        np.empty((2, n), np.int64),
        np.empty((2, n)),
    )
    for sweeps, masks in zip(steps, drawn, strict=True):
        # Long moves are seldom taken in a deep network, and short ones alone would be slow.
        moves = rng.uniform(-1, 1, (sweeps, n)) * rng.choice([0.1, 0.4], (sweeps, 1))
        _walk(choices, users, theta, moves, -rng.exponential(size=(sweeps, n)), late, sums)
        _pick(choices, late[0], sums[0], rng.random(n), masks)
    return drawn


@inner
def _late(partners: np.ndarray, theta: np.ndarray, own: float) -> int:
    """The bits of the partners that do not come before a column at `own`."""
    late = np.int64(0)
    for slot in range(len(partners)):
        if partners[slot] < 0:
            break
        late |= np.int64(theta[partners[slot]] >= own) << slot
    return int(late)


@inner
def _log_sum(choices: Choices, x: int, late: int) -> float:
    top, weight = -math.inf, 0.0
    for k in range(choices.start[x], choices.start[x + 1]):
        if choices.score[k] < top - _NEGLIGIBLE:
            break
        if not choices.mask[k] & late:
            top = max(top, choices.score[k])
            weight += math.exp(choices.score[k] - top)
    return top + math.log(weight) if weight else top


@kernel
def _walk(
    choices: Choices,
    users: _Users,
    theta: np.ndarray,
    moves: np.ndarray,
    thresholds: np.ndarray,
    late: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Row 0 of `late` and `sums` is for the order as it stands, and row 1 for the one proposed."""
    for x in range(len(theta)):
        late[0, x] = _late(choices.partners[x], theta, theta[x])
        sums[0, x] = _log_sum(choices, x, late[0, x])
    for sweep in range(len(moves)):
        for v in range(len(theta)):
            new, change = (theta[v] + moves[sweep, v]) % 1.0, 0.0
            for i in range(users.start[v] - 1, users.start[v + 1]):  # the first stands for v itself
                if i < users.start[v]:
                    x, late[1, v] = v, _late(choices.partners[v], theta, new)
                else:
                    x, bit = users.child[i], users.bit[i]
                    late[1, x] = late[0, x] | bit if new >= theta[x] else late[0, x] & ~bit
                same = late[1, x] == late[0, x]
                sums[1, x] = sums[0, x] if same else _log_sum(choices, x, late[1, x])
                change += sums[1, x] - sums[0, x]
            if change > thresholds[sweep, v]:
                theta[v] = new
                for i in range(users.start[v] - 1, users.start[v + 1]):
                    x = v if i < users.start[v] else users.child[i]
                    late[0, x], sums[0, x] = late[1, x], sums[1, x]


@kernel
def _pick(
    choices: Choices, late: np.ndarray, sums: np.ndarray, uniform: np.ndarray, masks: np.ndarray
) -> None:
    for x in range(len(late)):
        left = uniform[x]
        for k in range(choices.start[x], choices.start[x + 1]):
            if left >= 0 and not choices.mask[k] & late[x]:
                masks[x] = choices.mask[k]
                left -= math.exp(choices.score[k] - sums[x])
