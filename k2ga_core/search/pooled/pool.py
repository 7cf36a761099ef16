"""The pool: each column's good parent sets, best first, and which of them fit an order.

A column's *partners* are the columns in any of its sets. A set's *signature* has a bit for each of
its parents among the first 63 partners, and the sign bit if it has others. So one AND against the
partners that come too late in an order rules out most sets, sixteen at a time.
"""

from typing import NamedTuple

import numpy as np

from k2ga_core.compute.kernels import inline, inner, kernel
from k2ga_core.compute.machine import LANES, disjoint_lanes, lowest_bit, move_rows
from k2ga_core.scoring.contract import IMPOSSIBLE, set_size

MOST_SETS = 2_000_000  # in all
MOST_SETS_EACH = 4096
_FIRST_SETS_EACH, _MOST_PARTNERS = 128, 255
_OTHERS = -(2**63)
AGES = 64  # the classes of age that eviction tells apart


class Pool(NamedTuple):
    """All but `clock` are indexed by child first. Threads may change different children at once."""

    size: np.ndarray
    score: np.ndarray
    signature: np.ndarray
    parents: np.ndarray
    wanted_at: np.ndarray  # the clock when a set was last proposed or used
    partner_count: np.ndarray
    partners: np.ndarray
    partner_top: np.ndarray  # the best score of a set that holds the partner
    seen: np.ndarray  # keys of the sets already grown; a new key may push out an old one
    clock: np.ndarray


class Users(NamedTuple):
    """The pool by parent: `start[v]` to `start[v + 1]` list the children with v as a partner."""

    start: np.ndarray
    child: np.ndarray
    bit: np.ndarray
    top: np.ndarray


def make_pool(n: int, width: int, capacity: int = _FIRST_SETS_EACH) -> Pool:
    partners = min(n, _MOST_PARTNERS)
    return Pool(
        np.zeros(n, np.int64),
        np.zeros((n, capacity + 1), np.int64),
        np.zeros((n, capacity + LANES), np.int64),
        np.empty((n, capacity, width), np.int16),
        np.empty((n, capacity), np.int32),
        np.zeros(n, np.int64),
        np.empty((n, partners), np.int16),
        np.empty((n, partners), np.int64),
        np.zeros((n, 8 * capacity), np.int32),
        np.zeros(1, np.int64),
    )


def roomy(pool: Pool) -> Pool:
    """The pool, made larger if it is filling up and is still below its cap."""
    n, capacity, width = pool.parents.shape
    if 2 * capacity > min(MOST_SETS_EACH, MOST_SETS / n) or pool.size.max() < 0.6 * capacity:
        return pool
    larger = make_pool(n, width, 2 * capacity)
    for old, new in zip(pool, larger, strict=True):
        new[tuple(map(slice, old.shape))] = old
    larger.seen[:, 8 * capacity :] = pool.seen
    return larger


def users_of(pool: Pool) -> Users:
    total = int(pool.partner_count.sum())
    users = Users(np.zeros(len(pool.size) + 2, np.int64), *np.empty((3, total), np.int64))
    _list_users(pool, users)
    return users


@kernel
def _list_users(pool: Pool, users: Users) -> None:
    n, start = len(pool.size), users.start
    for child in range(n):
        for slot in range(pool.partner_count[child]):
            start[pool.partners[child, slot] + 2] += 1
    for v in range(n):
        start[v + 2] += start[v + 1]
    for child in range(n):
        for slot in range(pool.partner_count[child]):
            v = pool.partners[child, slot]
            at, start[v + 1] = start[v + 1], start[v + 1] + 1
            users.child[at], users.top[at] = child, pool.partner_top[child, slot]
            users.bit[at] = 1 << slot if slot < 63 else 0


@inline
def holds(parents: np.ndarray, column: int) -> bool:
    found = False
    for i in range(len(parents)):
        found |= parents[i] == column
    return found


@inline
def late_partners(pool: Pool, child: int, place: np.ndarray, limit: int) -> int:
    """The signature bits of the partners whose place is not below `limit`."""
    late = np.int64(0)
    for slot in range(min(pool.partner_count[child], 63)):
        late |= np.int64(place[np.uint64(pool.partners[child, slot])] >= limit) << slot
    return int(late)


@inline
def last_place(parents: np.ndarray, place: np.ndarray) -> int:
    """The latest place of any of the parents, or -1."""
    last = -1
    for i in range(len(parents)):
        if parents[i] < 0:
            break
        last = max(last, place[np.uint64(parents[i])])
    return last


@inline
def first_fit(
    pool: Pool, child: int, start: int, stop: int, late: int, place: np.ndarray, limit: int
) -> int:
    """The best set from `start` on whose parents all come before `limit`; `stop` if none does."""
    signature = pool.signature[child]
    for at in range(start, stop, LANES):
        lanes = disjoint_lanes(signature, at, late)
        while lanes:
            k = at + lowest_bit(lanes)
            if k >= stop:
                return stop
            if signature[k] >= 0 or last_place(pool.parents[child, k], place) < limit:
                return k
            lanes &= lanes - 1
    return stop


@inline
def _sign(pool: Pool, child: int, parents: np.ndarray, score: int) -> int:
    """A set's signature. Its parents become partners, which there must be room for."""
    signature, partners = 0, pool.partners[child]
    for i in range(len(parents)):
        slot, known = 0, pool.partner_count[child]
        while slot < known and partners[slot] != parents[i]:
            slot += 1
        if slot == known:
            partners[slot], pool.partner_top[child, slot] = parents[i], IMPOSSIBLE
            pool.partner_count[child] += 1
        pool.partner_top[child, slot] = max(pool.partner_top[child, slot], score)
        signature |= 1 << slot if slot < 63 else _OTHERS
    return signature


@inner
def enter(pool: Pool, child: int, parents: np.ndarray, score: int, ages: np.ndarray) -> bool:
    """Pool a set, unless it or a subset that is as good is there. Return whether it is new."""
    size, most_partners = len(parents), pool.partners.shape[1]
    crowded = pool.partner_count[child] + size > most_partners < len(pool.size)
    if crowded or pool.size[child] == pool.parents.shape[1]:
        _evict(pool, child, ages)
    count, scores = pool.size[child], pool.score[child]
    rank, high = 0, count
    while rank < high:
        middle = (rank + high) // 2
        rank, high = (middle + 1, high) if scores[middle] >= score else (rank, middle)

    signature = _sign(pool, child, parents, np.int64(IMPOSSIBLE))
    for at in range(0, rank, LANES):
        lanes = disjoint_lanes(pool.signature[child], at, ~signature)
        while lanes and at + lowest_bit(lanes) < rank:
            k, lanes, within = at + lowest_bit(lanes), lanes & (lanes - 1), True
            for other in pool.parents[child, k]:
                within &= other < 0 or holds(parents, other)
            if within:
                pool.wanted_at[child, k] = pool.clock[0]
                return False

    _move_sets(pool, child, rank, rank + 1, count - rank)
    scores[rank], pool.signature[child, rank] = score, _sign(pool, child, parents, score)
    pool.wanted_at[child, rank], pool.size[child] = pool.clock[0], count + 1
    for i in range(pool.parents.shape[2]):
        pool.parents[child, rank, i] = parents[i] if i < size else -1
    return True


@inline
def _move_sets(pool: Pool, child: int, source: int, target: int, count: int) -> None:
    move_rows(pool.score[child], source, target, count)
    move_rows(pool.signature[child], source, target, count)
    move_rows(pool.parents[child], source, target, count)
    move_rows(pool.wanted_at[child], source, target, count)


@inner
def _evict(pool: Pool, child: int, ages: np.ndarray) -> None:
    """Keep the half of a child's sets that was wanted last, and the smallest, which always fits.

    What was grown is forgotten too, so the sets still in use grow their neighbours back.
    """
    count, now = pool.size[child], pool.clock[0]
    oldest, smallest = now, 0
    for k in range(count):
        oldest = min(oldest, pool.wanted_at[child, k])
        if set_size(pool.parents[child, k]) < set_size(pool.parents[child, smallest]):
            smallest = k
    span = (now - oldest) // AGES + 1
    for age in range(AGES):
        ages[age] = 0
    for k in range(count):
        ages[(now - pool.wanted_at[child, k]) // span] += 1
    room = pool.parents.shape[1] // 2
    for age in range(AGES):
        ages[age] = min(ages[age], room)
        room -= ages[age]

    kept, pool.partner_count[child] = 0, 0
    most_partners = pool.partners.shape[1]
    for k in range(count):
        age = (now - pool.wanted_at[child, k]) // span
        uncrowded = pool.partner_count[child] < most_partners // 2 or most_partners == len(
            pool.size
        )
        if k == smallest or (ages[age] > 0 and uncrowded):
            ages[age] -= 1
            _move_sets(pool, child, k, kept, np.int64(1))
            parents = pool.parents[child, kept, : set_size(pool.parents[child, kept])]
            pool.signature[child, kept] = _sign(pool, child, parents, pool.score[child, kept])
            kept += 1
    pool.size[child] = kept
    for i in range(pool.seen.shape[1]):
        pool.seen[child, i] = 0
