"""The default operators: members are orders, refined against a pool of good parent sets."""

from __future__ import annotations

import numpy as np

from k2ga_core.scoring.families import WORK
from k2ga_core.scoring.team import Tasks
from k2ga_core.search import growth
from k2ga_core.search.connections import draw_partners
from k2ga_core.search.evolution import Operators
from k2ga_core.search.moves import MOVES, Walk, make_walk
from k2ga_core.search.orders import fitted
from k2ga_core.search.pool import make_pool, roomy, users_of
from k2ga_core.search.population import Population, no_links, resized, unscored
from k2ga_core.search.problem import Problem
from k2ga_core.search.refine import refine

K = dict(k0=48, k1=16, k2=4, calm=2, wander=2, slack=0, sweep=50, plain=30, rand=40, kicks=4, explore=0.3,
         rot=1, subset=0.5, cross=0.5, swaps=1, stale=10, rekick=0.0, rot0=0, fresh=0.0)


class PooledOperators(Operators):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._walks: dict[int, tuple[Walk, np.ndarray]] = {}
        self._connections: np.ndarray | None = None
        self._stale, self._leader = 0, 0
        self.knobs = np.array([K[k] for k in "k0 k1 k2 calm wander slack sweep plain rand".split()], np.int64)
        self.knobs[5] <<= 28
        self._empty_pool()

    def _empty_pool(self) -> None:
        problem = self.problem
        self.pool = make_pool(problem.columns, problem.width)
        growth.seed_pool(self.pool, problem.required, problem.required_scores, np.empty(64, np.int64))
        self._seeds = [problem.required[None]]

    def constrain(self, members: Population) -> None:
        self._empty_pool()
        self._seeds.append(members.links)

    def start(self, connections: np.ndarray) -> Population:
        return self.strangers(1)

    def cull(self, members: Population, keep: int) -> Population:
        scores, distinct = np.unique(-members.scores, return_index=True)
        self._stale = self._stale + 1 if scores[0] == self._leader else 0
        self._leader = scores[0]
        if self._stale > K["stale"]:
            return self.strangers(keep)
        return members.take(distinct[:keep])

    def breed(self, mothers: Population, fathers: Population) -> Population:
        rng, (size, n) = self.rng, mothers.theta.shape
        theta, links = mothers.theta.copy(), mothers.links.copy()
        for i in range(size):
            if rng.random() < K["fresh"]:
                theta[i] = rng.random(n); links[i] = -1
            elif rng.random() < K["cross"]:
                taken = np.flatnonzero(rng.random(n) < 0.5)
                theta[i, taken[np.argsort(fathers.theta[i, taken])]] = np.sort(theta[i, taken])
            else:
                from scipy.sparse.csgraph import connected_components
                from k2ga_core.search.population import as_matrix
                from scipy.sparse import csr_array
                _, label = connected_components(csr_array(as_matrix(links[i]) ^ as_matrix(fathers.links[i])), directed=False)
                gain = np.bincount(label, fathers.local[i] - mothers.local[i])
                his = (gain + rng.normal(size=len(gain)) * 2**28 > 0)[label]
                links[i, his] = fathers.links[i, his]
                theta[i] = fitted(theta[i : i + 1], links[i])[0]
        return unscored(theta, links)

    def mutate(self, members: Population, chosen: np.ndarray, connections: np.ndarray) -> Population:
        rng, n = self.rng, self.problem.columns
        self._connections = connections
        chosen = np.flatnonzero(chosen & ~members.scored)
        for member in chosen:
            for i, j in rng.integers(n, size=(rng.integers(K["swaps"] + 1), 2)):
                members.theta[member, [i, j]] = members.theta[member, [j, i]]
        links = members.links[chosen]
        wanted = rng.integers(self.settings.max_new_connections, size=(len(chosen), n)) + 1
        wanted *= rng.random(wanted.shape) < K["explore"]
        kept = (rng.random(links.shape) < 0.5) & (rng.random(wanted.shape) < K["subset"])[..., None] & (wanted > 0)[..., None]
        kept = np.where(kept, links, np.int16(-1))
        drawn = draw_partners(connections, kept, wanted, rng)
        self._grow(np.concatenate([drawn, kept], axis=2), growth.CHAIN, False)
        return members

    def optimise(self, members: Population) -> Population:
        problem = self.problem
        while self._seeds:
            self._grow(self._seeds.pop(0), growth.AROUND, False)
        members = members._replace(theta=problem.repaired(members.theta))
        active = np.flatnonzero(~members.scored)
        first = self._connections is None
        kicks = 0 if first else int(K["kicks"] * problem.columns)
        idle = 0  # two sets that share a slot of `seen` would otherwise look new for ever
        while len(active) and idle < 4 and problem.team.going():
            before = members.local.copy()
            self._refine(members, active, kicks)
            idle = idle + 1 if (members.local.sum(axis=1) == before.sum(axis=1)).all() else 0
            kicks = int(kicks * K["rekick"])
            active = active[members.scored[active]]
            if len(active):
                best = active[members.scores[active].argmax()]
                problem.offer(members.links[best], members.local[best].sum())
            if not problem.team.halted:
                active = active[self._grow(members.links[active], growth.AROUND, bool(K["rot0" if first else "rot"]))]
        return members

    def _grow(self, links: np.ndarray, kind: int, rotate: bool) -> np.ndarray:
        problem, scorer, (size, n, width) = self.problem, self.problem.scorer, links.shape
        pool = self.pool = roomy(self.pool)
        pool.clock[0] += 1
        requests = growth.make_requests(n, problem.width, size * n * (1 + width * rotate) + 1)
        asked, family = np.zeros(size, bool), np.empty(width, np.int16)
        growth.request_sets(requests, pool, problem.rules, problem.required, links, kind, rotate, asked, family)

        def job(thread: int, tasks: Tasks) -> None:
            parents, room = np.empty(problem.width + 1, np.int16), np.empty((2, 256), np.int64)
            growth.grow(scorer.scoring, scorer.scratch(thread), tasks, requests, pool, problem.rules, parents, room, self.knobs)

        if total := int(requests.total[0]):
            problem.team.run(job, n, 3 * total * scorer.pass_seconds)
        return asked

    def _refine(self, members: Population, active: np.ndarray, kicks: int) -> None:
        problem, rng, n, users = self.problem, self.rng, self.problem.columns, users_of(self.pool)
        orders = np.argsort(members.theta[active], axis=1, kind="stable")
        seeds = rng.integers(2**62, size=len(active))
        pairs = np.empty((len(active), kicks, 2), np.int64)
        if kicks:
            wheel = np.cumsum(self._connections)
            pairs[..., 0], pairs[..., 1] = np.divmod(np.searchsorted(wheel, rng.random(pairs.shape[:2]) * wheel[-1]), n)

        def job(thread: int, tasks: Tasks) -> None:
            walk, marks = make_walk(n), np.empty((2, n), np.int64)
            refine(self.pool, users, walk, tasks, members, active, orders, seeds, pairs, marks, self.knobs)
            problem.scorer.scratch(thread).tally[WORK] += walk.counters[MOVES]

        problem.team.run(job, len(active), len(active) * (4 * n + 20 * kicks) * 1e-6)
