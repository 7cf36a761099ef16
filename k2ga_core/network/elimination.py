"""Sum hidden columns out of a product of tables, for many rows at once, in logarithms."""

import heapq
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from k2ga_core.data import GAP
from k2ga_core.network.local.protocol import LocalModel

BATCH_CELLS = 1_000_000
WORTH_SORTING = 2_000  # cells a row, past which equal rows are found and worked out once

# Hidden columns in rising order, and log values with an axis for each and a last one for the rows.
Factor = tuple[tuple[int, ...], np.ndarray]


class Plan(NamedTuple):
    """An order of elimination, and the cells that it visits for each row."""

    families: Sequence[LocalModel]
    arity: dict[int, int]
    order: list[int]
    cells: int


def make_plan(
    families: Sequence[LocalModel], hidden: Collection[int], keep: int | None, limit: int
) -> Plan | None:
    """Take the smallest table first, and `keep` last. None if that needs over `limit` cells."""
    arity: dict[int, int] = {}
    around: dict[int, set[int]] = {}
    for family in families:
        sizes = {m: n for m, n in zip(family.members, family.shape, strict=True) if m in hidden}
        arity |= sizes
        for member in sizes:
            around.setdefault(member, set()).update(sizes)

    limit //= max((family.effort for family in families), default=1) if hidden else 1

    def entry(column: int) -> tuple[bool, int, int]:
        return column == keep, math.prod(map(arity.__getitem__, around[column])), column

    queue, order, cells = sorted(map(entry, around)), [], 0
    while around:
        _, size, column = heapq.heappop(queue)
        if column not in around or size != entry(column)[1]:
            continue
        if (cells := cells + size) > limit:
            return None
        order.append(column)
        others = around.pop(column) - {column}
        for other in others:
            around[other] |= others
            around[other].remove(column)
            heapq.heappush(queue, entry(other))
    return Plan(families, arity, order, cells)


def eliminate(plan: Plan, codes: np.ndarray, rows: np.ndarray, keep: int | None) -> np.ndarray:
    """The log of the product of the families, summed over each row's gaps.

    Indexed [row], or [state, row] when a column is kept.
    """
    members = sorted({member for family in plan.families for member in family.members})
    if plan.cells <= WORTH_SORTING or len(rows) == 1:
        return _in_batches(plan, codes, members, rows, keep)
    groups, source = (
        equal_rows(codes[np.ix_(np.array(members), rows)]),
        np.empty(len(rows), np.intp),
    )
    for number, alike in enumerate(groups):
        source[alike] = number
    firsts = rows[[alike[0] for alike in groups]]
    return _in_batches(plan, codes, members, firsts, keep)[..., source]


def _in_batches(
    plan: Plan, codes: np.ndarray, members: list[int], rows: np.ndarray, keep: int | None
) -> np.ndarray:
    step = max(1, BATCH_CELLS // max(plan.cells, len(members)))
    batch = np.empty((len(codes), min(step, len(rows))), np.uint8)
    parts = []
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        batch[members, : len(some)] = codes[np.ix_(np.array(members), some)]
        parts.append(_eliminate_batch(plan, batch[:, : len(some)], keep))
    return np.concatenate(parts, axis=-1)


def equal_rows(values: np.ndarray) -> list[np.ndarray]:
    """The positions of each set of equal rows, in bytes that are indexed [column, row]."""
    keys = np.ascontiguousarray(values.T).view(f"V{len(values)}").ravel()
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(keys[order[1:]] != keys[order[:-1]]) + 1)


def _eliminate_batch(plan: Plan, codes: np.ndarray, keep: int | None) -> np.ndarray:
    turn = {column: i for i, column in enumerate(plan.order)}
    buckets: dict[int, list[Factor]] = {column: [] for column in plan.order}
    total = np.zeros(codes.shape[1])

    def file(factor: Factor) -> None:
        if factor[0]:
            buckets[min(factor[0], key=turn.__getitem__)].append(factor)
        else:
            np.add(total, factor[1], out=total)

    for family in plan.families:
        file(_sliced(family, plan.arity, codes))
    for column in plan.order:
        scope, values = _product(buckets.pop(column), plan.arity)
        if column == keep:
            return values + total
        axis, seen = scope.index(column), codes[column]
        if (seen != GAP).any():
            ruled_out = (np.arange(plan.arity[column])[:, None] != seen) & (seen != GAP)
            shape = [len(ruled_out)] + [1] * (len(scope) - axis - 1) + [-1]
            values = values + np.where(ruled_out, -np.inf, 0).reshape(shape)
        top = np.maximum(values.max(axis), -1e300)  # a table from a file may hold zeros
        scaled = values - np.expand_dims(top, axis)
        with np.errstate(divide="ignore"):
            summed = top + np.log(np.exp(scaled, out=scaled).sum(axis))
        file((scope[:axis] + scope[axis + 1 :], summed))
    return total


def _sliced(family: LocalModel, hidden: dict[int, int], codes: np.ndarray) -> Factor:
    """A family's log table, at each row's states of the members that are not hidden."""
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
