"""Refine members against a frozen pool: move one column at a time to its best place."""

import numpy as np

from k2ga_core.compute.kernels import kernel
from k2ga_core.compute.machine import is_raised
from k2ga_core.compute.team import Tasks, next_task
from k2ga_core.search.pooled.moves import (
    HEAD,
    RANDOM,
    TAIL,
    Walk,
    best_place,
    choose,
    push,
    random_below,
    relocate,
)
from k2ga_core.search.pooled.pool import Pool, Users, late_partners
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
) -> None:
    """Refine `members[active]` from `orders`, until a sweep gains nothing.

    A sweep moves every column, in a random order, and again those that a gain has touched.
    """
    n, counters, place, queue = len(walk.order), walk.counters, walk.place, walk.queue
    while True:
        task = next_task(tasks)
        if task < 0:
            return
        counters[RANDOM], gained = seeds[task], True
        for at in range(n):
            walk.order[at], place[orders[task, at]] = orders[task, at], at
        for x in range(n):
            walk.chosen[x], walk.late[x] = -1, late_partners(pool, x, place, place[x])
            choose(pool, walk, x, np.bool_(False))

        while gained and not is_raised(tasks.halt):
            gained, counters[HEAD], counters[TAIL] = False, 0, 0
            for x in range(n):
                push(walk, x)
                other = random_below(walk, x + 1)
                queue[x], queue[other] = queue[other], x
            while counters[HEAD] < counters[TAIL]:
                v = queue[counters[HEAD] % n]
                walk.queued[v] = False
                counters[HEAD] += 1
                there, gain = best_place(pool, users, walk, v)
                if there != place[v]:
                    relocate(pool, users, walk, v, there, gain > 0)
                gained |= gain > 0

        member = active[task]
        for x in range(n):
            k = walk.chosen[x]
            members.theta[member, x], members.local[member, x] = place[x] / n, walk.value[x]
            pool.wanted_at[x, k] = pool.clock[0]
            for i in range(pool.parents.shape[2]):
                members.links[member, x, i] = pool.parents[x, k, i]
        members.scored[member] = True
