"""Refine members against a frozen pool: climb by single moves, then kick and climb again."""

from __future__ import annotations

import numpy as np

from k2ga_core.kernels import inner, kernel
from k2ga_core.scoring.machine import is_raised, move_rows
from k2ga_core.scoring.team import Tasks, next_task
from k2ga_core.search.moves import (
    BROKEN,
    CHOSEN,
    LATE,
    ORDER,
    PLACE,
    RANDOM,
    SCORE,
    VALUE,
    Walk,
    best_place,
    choose,
    pop,
    push,
    random_below,
    relocate,
)
from k2ga_core.search.pool import Pool, Users, holds, late_partners
from k2ga_core.search.population import Population


@kernel
def refine(
    pool: Pool,
    users: Users,
    walk: Walk,
    tasks: Tasks,
    members: Population,
    active: np.ndarray,
    orders: np.ndarray,
    seeds: np.ndarray,
    kicks: np.ndarray,
    marks: np.ndarray,
    knobs: np.ndarray,
) -> None:
    """Refine `members[active]`, from `orders`. `kicks[task]` lists pairs of columns to swap round.

    A kick is kept if, after climbing, the score is no worse. So each costs only the few moves near
    it, and gains in different parts of a wide network add up.
    """
    state, counters, n = walk.state, walk.counters, orders.shape[1]
    order, place = state[ORDER], state[PLACE]
    while True:
        task = next_task(tasks)
        if task < 0:
            return
        counters[RANDOM], counters[SCORE] = seeds[task], 0
        for at in range(n):
            order[at], place[orders[task, at]] = orders[task, at], at
        for x in range(n):
            state[CHOSEN, x], state[VALUE, x] = -1, 0
            state[LATE, x] = late_partners(pool, x, place, place[x])
            choose(pool, walk, x, np.bool_(False))

        _sweep(pool, users, walk, tasks, marks, knobs[3])
        for kick in range(kicks.shape[1]):
            if is_raised(tasks.halt):
                break
            score = counters[SCORE]
            move_rows(state, 0, 5, 5)
            _kick(pool, users, walk, kicks[task, kick, 0], kicks[task, kick, 1], marks, knobs)
            if not counters[BROKEN]:
                _climb(pool, users, walk, knobs[4])
            if counters[BROKEN] or counters[SCORE] < score - knobs[5] * (kicks.shape[1] - 1 - kick) // kicks.shape[1]:
                move_rows(state, 5, 0, 5)
                counters[SCORE], counters[BROKEN] = score, 0
            if kick % knobs[6] == knobs[6] - 1 or kick == kicks.shape[1] - 1:
                _sweep(pool, users, walk, tasks, marks, np.int64(1))

        member = active[task]
        for x in range(n):
            k = state[CHOSEN, x]
            members.theta[member, x], members.local[member, x] = place[x] / n, state[VALUE, x]
            pool.wanted_at[x, k] = pool.clock[0]
            for i in range(pool.parents.shape[2]):
                members.links[member, x, i] = pool.parents[x, k, i]
        members.scored[member] = True


@inner
def _sweep(pool: Pool, users: Users, walk: Walk, tasks: Tasks, room: np.ndarray, calm: int) -> None:
    """Move every column, in a random order, until `calm` sweeps in a row gain nothing."""
    idle, shuffled = 0, room[0]
    while idle < calm and not is_raised(tasks.halt):
        score = walk.counters[SCORE]
        for i in range(len(shuffled)):
            j = random_below(walk, i + 1)
            shuffled[i] = shuffled[j]
            shuffled[j] = i
        for x in shuffled:
            push(walk, x)
        _climb(pool, users, walk, np.int64(0))
        idle = 0 if walk.counters[SCORE] > score else idle + 1


@inner
def _climb(pool: Pool, users: Users, walk: Walk, wander: int) -> None:
    """Move the queued columns. A move that gains queues the columns that it touches."""
    while True:
        v = pop(walk)
        if v < 0:
            return
        there, gain = best_place(pool, users, walk, v)
        if there != walk.state[PLACE, v]:
            wake = gain > 0 or wander > 0
            before = walk.counters[3]
            relocate(pool, users, walk, v, there, wake)
            wander -= gain == 0 and walk.counters[3] > before


@inner
def _kick(pool: Pool, users: Users, walk: Walk, a: int, b: int, room: np.ndarray, knobs: np.ndarray) -> None:
    """Swap round two columns: the later goes before the earlier, or the earlier after the later.

    Either takes along the ancestors or descendants that it would otherwise pass, where it can.
    """
    state, order, place = walk.state, walk.state[ORDER], walk.state[PLACE]
    low, high = min(place[a], place[b]), max(place[a], place[b])
    first, last, below, above = order[low], order[high], room[0], room[1]
    mode = random_below(walk, np.int64(100))
    forward = mode % 2 == 0
    if mode < knobs[7]:
        relocate(pool, users, walk, last if forward else first, low if forward else high, np.bool_(True))
        return
    if mode < knobs[8]:
        relocate(pool, users, walk, a, random_below(walk, len(order)), np.bool_(True))
        return
    for at in range(low, high + 1):
        below[at], above[at] = at == low, at == high
        for parent in pool.parents[order[at], state[CHOSEN, order[at]]]:
            if parent >= 0 and place[parent] >= low:
                below[at] |= below[place[parent]]
    for at in range(high, low, -1):
        for parent in pool.parents[order[at], state[CHOSEN, order[at]]]:
            if above[at] and parent >= 0 and place[parent] >= low:
                above[place[parent]] = 1
    moved = 0
    for step in range(high - low + 1):
        at = low + step if forward else high - step
        if (above[at] > below[at] or at == high) if forward else (below[at] > above[at] or at == low):
            relocate(pool, users, walk, order[at], low + moved if forward else high - moved, np.bool_(True))
            moved += 1
