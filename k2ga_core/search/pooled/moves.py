"""Move one column to its best place in an order, where each column takes its best set that fits."""

from typing import NamedTuple

import numpy as np

from k2ga_core.compute.cache import scramble
from k2ga_core.compute.kernels import inline, inner
from k2ga_core.compute.machine import lowest_bit, move_rows
from k2ga_core.scoring.contract import IMPOSSIBLE
from k2ga_core.search.pooled.pool import Pool, Users, first_fit, holds, last_place, late_partners

RANDOM, HEAD, TAIL, MOVES = range(4)


class Walk(NamedTuple):
    """One member being refined, in one thread's own space."""

    order: np.ndarray
    place: np.ndarray
    chosen: np.ndarray  # each column's best set that fits, by its rank in the pool
    value: np.ndarray  # that set's score
    late: np.ndarray  # each column's partners that come after it, as signature bits
    queue: np.ndarray  # a ring of the columns that may gain from a move
    queued: np.ndarray
    steps: np.ndarray  # how the score changes from one place to the next
    stepped: np.ndarray  # a bit for each place with a step
    counters: np.ndarray


def make_walk(n: int) -> Walk:
    return Walk(
        *np.zeros((7, n), np.int64), *(np.zeros(k, np.int64) for k in (n + 1, n // 64 + 1, 16))
    )


@inline
def random_below(walk: Walk, bound: int) -> int:
    walk.counters[RANDOM] += 1
    return ((scramble(walk.counters[RANDOM]) >> 32) * bound) >> 31


@inline
def push(walk: Walk, column: int) -> None:
    if not walk.queued[column]:
        walk.queued[column] = True
        walk.queue[walk.counters[TAIL] % len(walk.queue)] = column
        walk.counters[TAIL] += 1


@inner
def choose(pool: Pool, walk: Walk, child: int, wake: bool) -> None:
    """Give a column its best set that fits. If it changes, `wake` queues the columns involved."""
    old, place, late = walk.chosen[child], walk.place, walk.late[child]
    new = first_fit(pool, child, np.int64(0), pool.size[child], late, place, place[child])
    walk.chosen[child], walk.value[child] = new, pool.score[child, new]
    if wake and new != old:
        for k in (old, new):
            for parent in pool.parents[child, k]:
                if parent >= 0:
                    push(walk, np.int64(parent))
        push(walk, child)


@inner
def relocate(pool: Pool, users: Users, walk: Walk, v: int, there: int, wake: bool) -> None:
    """Put v at a place, and let the columns that it passes choose again."""
    order, place, here = walk.order, walk.place, walk.place[v]
    low, high = min(here, there), max(here, there)
    move_rows(order, low + (there > here), low + (there < here), high - low)
    order[there] = v
    for at in range(low, high + 1):
        place[np.uint64(order[np.uint64(at)])] = at
    for use in range(users.start[v], users.start[v + 1]):
        u = users.child[use]
        if low <= place[u] <= high:
            walk.late[u] ^= users.bit[use]
            if users.top[use] >= walk.value[u]:
                choose(pool, walk, u, wake)
    walk.late[v] = late_partners(pool, v, place, there)
    choose(pool, walk, v, wake)


@inline
def _add_step(walk: Walk, at: int, change: int) -> None:
    walk.steps[at] += change
    walk.stepped[at >> 6] |= 1 << (at & 63)


@inner
def best_place(pool: Pool, users: Users, walk: Walk, v: int) -> tuple[int, int]:
    """The best place for v and what it gains. Ties are drawn at random, to cross plateaus.

    The score is a step function of the place, with steps only where v passes a column whose choice
    depends on it, or one of its own possible parents.
    """
    place, n, here = walk.place, len(walk.place), walk.place[v]
    earliest, latest, offered, level = 0, n - 1, 0, 0
    walk.counters[MOVES] += 1

    for use in range(users.start[v], users.start[v + 1]):
        u, bit = users.child[use], users.bit[use]
        if users.top[use] < walk.value[u]:
            continue
        k, at, count = walk.chosen[u], place[u], pool.size[u]
        if at < here:
            start, stop, late, place[v] = 0, k, walk.late[u] & ~bit, -1
        elif pool.signature[u, k] & bit if bit else holds(pool.parents[u, k], v):
            start, stop, late, place[v] = k + 1, count, walk.late[u] | bit, n
        else:
            continue
        other = first_fit(pool, u, start, stop, late, place, at)
        if other == count:
            latest = min(latest, at - 1)
        elif other < stop:
            change = pool.score[u, other] - walk.value[u]
            offered += change * (at < here)
            _add_step(walk, at + (at < here), -change if at < here else change)
    place[v] = here

    # v's own sets, from the best down, each of which fits earlier than the one before.
    k, limit, late, count = -1, n, 0, pool.size[v]
    while True:
        better, k = k, first_fit(pool, v, k + 1, count, late, place, limit)
        hopeless = k == count or pool.score[v, k] + offered < walk.value[v]
        if better >= 0:
            earliest = limit + (limit < here)
            if hopeless:
                break
            _add_step(walk, earliest, pool.score[v, better] - pool.score[v, k])
        level = offered + pool.score[v, k] - walk.value[v]
        limit = last_place(pool.parents[v, k], place)
        if limit < 0:
            earliest = 0
            break
        late = late_partners(pool, v, place, limit)

    gain, ties, there, start = IMPOSSIBLE, 0, here, 0
    _add_step(walk, n, np.int64(0))
    for word in range(len(walk.stepped)):
        while walk.stepped[word]:
            at = 64 * word + lowest_bit(walk.stepped[word])
            walk.stepped[word] &= walk.stepped[word] - 1
            low, high = max(start, earliest), min(at, latest + 1)
            if low < high and level >= gain:
                gain, ties = level, 1 + ties * (level == gain)
                if ties == 1 or random_below(walk, ties) == 0:
                    there = low + random_below(walk, high - low)
            level, start = level + walk.steps[at], at
            walk.steps[at] = 0
    return there, gain
