"""Sum hidden columns out of a product of local models, for many rows at once, in logarithms."""

import heapq
import math
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from k2ga_core.data import GAP
from k2ga_core.network.local.protocol import LocalModel

BATCH_CELLS = 1_000_000
WORTH_SORTING = 2_000  # cells a row, past which equal rows are found and worked out once
LOWEST = -1e300  # stands for the log of zero where infinity would give NaN

# Hidden columns in rising order, and log values with an axis for each and a last one for the rows.
type Factor = tuple[tuple[int, ...], np.ndarray]


class Plan(NamedTuple):
    """An order of elimination, the columns that it spares, and the cells that a row needs."""

    families: Sequence[LocalModel]
    arity: dict[int, int]
    order: list[int]
    keep: tuple[int, ...]
    cells: int


def make_plan(
    families: Sequence[LocalModel], hidden: Collection[int], keep: Collection[int], limit: int
) -> Plan | None:
    """Take the smallest table first. None if that needs over `limit` cells."""
    arity: dict[int, int] = {}
    around: dict[int, set[int]] = {}
    extra = 0  # what the models cost beyond a table's look-ups
    for family in families:
        sizes = {m: n for m, n in zip(family.members, family.shape, strict=True) if m in hidden}
        arity |= sizes
        extra += (family.effort - 1) * math.prod(sizes.values())
        for member in sizes:
            around.setdefault(member, set()).update(sizes)

    def entry(column: int) -> tuple[int, int]:
        return math.prod(map(arity.__getitem__, around[column])), column

    queue, order = sorted(entry(column) for column in around if column not in keep), []
    cells, limit = math.prod(arity[column] for column in keep), limit - extra
    while queue and cells <= limit:
        size, column = heapq.heappop(queue)
        if column not in around or size != entry(column)[0]:
            continue
        cells += size
        order.append(column)
        others = around.pop(column) - {column}
        for other in others:
            around[other] |= others
            around[other].remove(column)
            if other not in keep:
                heapq.heappush(queue, entry(other))
    return Plan(families, arity, order, tuple(sorted(keep)), cells) if cells <= limit else None


def eliminate(plan: Plan, codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The log of the product of the families, summed over each row's gaps.

    It has an axis for each column that is kept, and a last one for the rows.
    """
    members = sorted({member for family in plan.families for member in family.members})
    if plan.cells <= WORTH_SORTING or len(rows) == 1:
        return _in_batches(plan, codes, members, rows)
    firsts, source = distinct_rows(codes[np.ix_(members, rows)])
    return _in_batches(plan, codes, members, rows[firsts])[..., source]


def beliefs(plan: Plan, row: np.ndarray) -> dict[int, np.ndarray] | None:
    """The chances of every hidden column in one row, or None if the row is impossible.

    The buckets of an elimination form a junction tree, so one pass back through them gives all.
    """
    *steps, ((_, total), _) = _steps(plan, row)
    if not total.item() > LOWEST / 2:
        return None
    turn = {column: i for i, column in enumerate(plan.order)}
    joints: dict[int, Factor] = {}
    found = {}
    for column in reversed(plan.order):
        (scope, values), (rest, summed) = steps.pop()
        axis = scope.index(column)
        joint = np.exp(values - np.expand_dims(np.maximum(summed, LOWEST), axis))
        if rest:
            joint *= np.expand_dims(_marginal(joints[min(rest, key=turn.__getitem__)], rest), axis)
        joints[column] = scope, joint
        found[column] = _marginal(joints[column], (column,)).ravel()
    return found


def equal_rows(values: np.ndarray) -> list[np.ndarray]:
    """The positions of each set of equal rows, in bytes that are indexed [column, row]."""
    keys = _keys(values)
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(keys[order[1:]] != keys[order[:-1]]) + 1)


def distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position of one of each set of equal rows, and the set that each row is in."""
    return np.unique(_keys(values), return_index=True, return_inverse=True)[1:]


def _keys(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values.T).view(f"V{len(values)}").ravel()


def _marginal(factor: Factor, kept: tuple[int, ...]) -> np.ndarray:
    return factor[1].sum(tuple(i for i, column in enumerate(factor[0]) if column not in kept))


def _in_batches(plan: Plan, codes: np.ndarray, members: list[int], rows: np.ndarray) -> np.ndarray:
    step = max(1, BATCH_CELLS // max(plan.cells, len(members)))
    batch = np.empty((len(codes), min(step, len(rows))), np.uint8)
    parts = []
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        batch[members, : len(some)] = codes[np.ix_(members, some)]
        [(_, (_, left))] = deque(_steps(plan, batch[:, : len(some)]), maxlen=1)
        parts.append(left)
    return np.concatenate(parts, axis=-1)


def _steps(plan: Plan, codes: np.ndarray) -> Iterator[tuple[Factor, Factor]]:
    """Each column's bucket, before and after the column is summed out. Last comes what is left."""
    turn = {column: i for i, column in enumerate(plan.order)}
    buckets: list[list[Factor]] = [[] for _ in plan.order] + [[((), np.zeros(codes.shape[1]))]]

    def file(factor: Factor) -> None:
        buckets[min((turn.get(c, len(turn)) for c in factor[0]), default=-1)].append(factor)

    for family in plan.families:
        file(_sliced(family, plan.arity, codes))
    for column, bucket in zip(plan.order, buckets, strict=False):
        scope, values = _product(bucket, plan.arity)
        bucket.clear()
        axis, seen = scope.index(column), codes[column]
        if (seen != GAP).any():
            ruled_out = (np.arange(plan.arity[column])[:, None] != seen) & (seen != GAP)
            shape = [len(ruled_out)] + [1] * (len(scope) - axis - 1) + [-1]
            values = values + np.where(ruled_out, -np.inf, 0).reshape(shape)
        top = np.maximum(values.max(axis), LOWEST)
        scaled = values - np.expand_dims(top, axis)
        with np.errstate(divide="ignore"):
            summed = top + np.log(np.exp(scaled, out=scaled).sum(axis))
        file(message := (scope[:axis] + scope[axis + 1 :], summed))
        yield (scope, values), message
    left = _product(buckets[-1], plan.arity)
    yield left, left


def _sliced(family: LocalModel, hidden: dict[int, int], codes: np.ndarray) -> Factor:
    """A family's log chances, at each row's slots of the members that are not hidden."""
    scope = tuple(sorted(member for member in family.members if member in hidden))
    at = {member: codes[member] for member in family.members}
    at |= zip(scope, np.indices([*map(hidden.__getitem__, scope), 1], sparse=True), strict=False)
    return scope, family.log_chances(at)


def _product(factors: list[Factor], arity: dict[int, int]) -> Factor:
    scope = tuple(sorted({column for columns, _ in factors for column in columns}))
    first, *rest = (
        values.reshape([arity[column] if column in columns else 1 for column in scope] + [-1])
        for columns, values in sorted(factors, key=lambda factor: factor[1].size)
    )
    return scope, sum(rest, first)
