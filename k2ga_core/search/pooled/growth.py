"""Grow the pool around the parent sets that members use, and from partners that C suggests.

Requests are listed by child, and one thread serves all of a child's requests in their order. So
the pool comes out the same on any number of threads.
"""

from typing import NamedTuple

import numpy as np

from k2ga_core.compute.cache import set_key
from k2ga_core.compute.kernels import inline, inner, kernel, pasted
from k2ga_core.compute.machine import is_raised
from k2ga_core.compute.team import Tasks, next_task
from k2ga_core.graph.constraints import Rules
from k2ga_core.limits import PARENTS
from k2ga_core.scoring.contract import Scoring, Scratch, extensions, fits, scoring_kernel, set_size
from k2ga_core.search.pooled.pool import AGES, Pool, enter, holds

# What to do with a set: pool it and its best extensions; do that for its subsets of one parent
# less too; or go on adding a parent for as long as that finds a set that the pool takes; or go on
# adding the best parent even at a loss, since some parents pay only when several have joined.
EXTEND, AROUND, CHAIN, WIDEN = range(4)

# How many of a set's extensions are pooled: for the empty set, around a set in use, and otherwise.
_KEPT_SINGLES, _KEPT_AROUND, _KEPT = 100, 32, 4
_KEPT_WIDENING, _MOST_WIDENING = 5, 6


class Requests(NamedTuple):
    """`following[child]` is the child's first request, and `following[n + r]` the one after r."""

    following: np.ndarray
    kind: np.ndarray
    parents: np.ndarray
    total: np.ndarray
    slack: int  # how much a set may lose while it is widened


class Room(NamedTuple):
    """One thread's scratch space."""

    parents: np.ndarray
    best: np.ndarray
    ages: np.ndarray


def make_room() -> Room:
    return Room(
        np.empty(PARENTS + 1, np.int16), np.empty(_KEPT_SINGLES, np.int64), np.empty(AGES, np.int64)
    )


def make_requests(n: int, width: int, most: int, slack: int) -> Requests:
    following = np.empty(n + most, np.int64)
    following[:n] = -1
    return Requests(
        following,
        np.empty(most, np.int8),
        np.empty((most, width), np.int16),
        np.zeros(1, np.int64),
        slack,
    )


@inline
def _was_seen(pool: Pool, child: int, parents: np.ndarray, kind: int, mark: bool) -> bool:
    key = set_key(parents, kind)
    slot, check = key & (pool.seen.shape[1] - 1), np.int32(key >> 32)
    seen = pool.seen[child, slot] == check
    if mark:
        pool.seen[child, slot] = check
    return seen


@inner
def _request(
    requests: Requests,
    pool: Pool,
    rules: Rules,
    required: np.ndarray,
    child: int,
    wished: np.ndarray,
    kind: int,
) -> bool:
    """Ask for the required parents plus those of `wished` that are allowed, unless done before."""
    number, n = requests.total[0], len(required)
    parents, size = requests.parents[number], set_size(required[child])
    for i in range(len(parents)):
        parents[i] = required[child, i]
    for parent in wished:
        wanted = parent >= 0 and size < rules.max_parents and rules.allowed[child, parent]
        if wanted and not holds(parents, parent):
            parents[size], size = parent, size + 1
    if _was_seen(pool, child, parents[:size], 1 + kind, np.bool_(True)):
        return False
    requests.following[n + number], requests.following[child] = requests.following[child], number
    requests.kind[number], requests.total[0] = kind, number + 1
    return True


@kernel
def request_sets(
    requests: Requests,
    pool: Pool,
    rules: Rules,
    required: np.ndarray,
    links: np.ndarray,
    kind: int,
    asked: np.ndarray,
    family: np.ndarray,
) -> None:
    """Request every set in `links`, and note in `asked` the members that had a new one.

    Around a family, each of its parents is also tried as the child. The counts are at hand, and it
    finds parents that only matter together.
    """
    for member in range(len(links)):
        for child in range(links.shape[1]):
            wished = links[member, child]
            if _request(requests, pool, rules, required, child, wished, kind):
                asked[member] = True
                for i in range(len(wished)):
                    family[i] = wished[i]
                for i in range(len(wished) if kind == AROUND else 0):
                    if wished[i] >= 0:
                        family[i], turn = child, np.int64(wished[i])
                        _request(requests, pool, rules, required, turn, family, np.int64(EXTEND))
                        family[i] = wished[i]


@scoring_kernel
def grow(
    scoring: Scoring,
    scratch: Scratch,
    tasks: Tasks,
    requests: Requests,
    pool: Pool,
    rules: Rules,
    room: Room,
) -> None:
    n, parents = len(pool.size), room.parents
    while True:
        child = next_task(tasks)
        if child < 0:
            return
        number = requests.following[child]
        while number >= 0 and not is_raised(tasks.halt):
            asked, kind = requests.parents[number], requests.kind[number]
            whole = set_size(asked)
            for dropped in range(-1, whole if kind == AROUND else 0):
                if dropped >= 0 and rules.required[child, asked[dropped]]:
                    continue
                size = 0
                for i in range(whole):
                    parents[size] = asked[i]
                    size += i != dropped
                keep = _KEPT_SINGLES if size == 0 else _KEPT_AROUND if kind == AROUND else _KEPT
                keep, slack = (_KEPT_WIDENING, requests.slack) if kind == WIDEN else (keep, 0)
                while True:
                    best = _extend(scoring, scratch, pool, rules, child, size, keep, slack, room)
                    if best < 0 or kind < CHAIN:
                        break
                    if kind == WIDEN:
                        slack += scratch.scores[best] - scratch.scores[n]
                        if size + 1 == whole + _MOST_WIDENING:
                            break
                    parents[size], size = best, size + 1
            number = requests.following[n + number]


@pasted
def _extend(
    scoring: Scoring,
    scratch: Scratch,
    pool: Pool,
    rules: Rules,
    child: int,
    size: int,
    keep: int,
    slack: int,
    room: Room,
) -> int:
    """Pool `room.parents[:size]`, and the `keep` best sets that add a parent to it and gain.

    Returns the parent added in the best of those that was new to the pool, or -1. With some
    `slack`, it returns the best of all, even if that loses so much.
    """
    n, parents, best, ages = len(pool.size), room.parents, room.best, room.ages
    given = parents[:size]
    if _was_seen(pool, child, given, 4 + keep, np.bool_(True)):
        return -1
    if not fits(scoring, child, given):
        return -1
    roomy, scores = extensions(scoring, scratch, child, given), scratch.scores
    if roomy:
        enter(pool, child, given, scores[n], ages)
    found, bar = 0, scores[n] - slack
    for z in range(n if size < rules.max_parents else 0):
        if scores[z] > bar and rules.allowed[child, z]:
            at, found = min(found, keep - 1), min(found + 1, keep)
            while at and scores[best[at - 1]] < scores[z]:
                best[at], at = best[at - 1], at - 1
            best[at] = z
            if found == keep:
                bar = scores[best[keep - 1]]
    onward = -1
    for i in range(found):
        parents[size] = best[i]
        new = scores[best[i]] > scores[n] and enter(
            pool, child, parents[: size + 1], scores[best[i]], ages
        )
        if new and onward < 0:
            onward = best[i]
    return best[0] if slack and found else onward


@kernel
def seed_pool(pool: Pool, required: np.ndarray, scores: np.ndarray, room: Room) -> None:
    """Give each column the set of its required parents, which fits every order that is allowed."""
    for child in range(len(required)):
        parents = required[child, : set_size(required[child])]
        enter(pool, child, parents, scores[child], room.ages)
