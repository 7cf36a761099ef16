"""The default operators: members are orders, refined against a pool of good parent sets."""

import numpy as np

from k2ga_core.compute.team import Tasks
from k2ga_core.graph.constraints import Rules
from k2ga_core.scoring.contract import EFFORT, IMPOSSIBLE, WORK
from k2ga_core.search.connections import draw_partners
from k2ga_core.search.evolution import Operators
from k2ga_core.search.orders import ancestors, fitted, mixed, swapped
from k2ga_core.search.pooled import growth
from k2ga_core.search.pooled.grafting import graft
from k2ga_core.search.pooled.moves import MOVES, make_walk
from k2ga_core.search.pooled.pool import make_pool, roomy, users_of
from k2ga_core.search.pooled.refine import refine
from k2ga_core.search.pooled.twins import gathered
from k2ga_core.search.population import Population, unscored
from k2ga_core.search.problem import Problem

_STALE = 10  # generations for which the best member may stand still before a fresh start
_EXPLORING = 0.1  # the share of a mutated member's columns that draw partners from C
_FEWEST_EXPLORING = 6
_SETTLING = 8  # exploring builds up over these first generations, in which refining gains more
_WIDENING_SLACK = 25  # nats
_MOVE_EFFORT = 400


class PooledOperators(Operators):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._generation = self._stale = self._leader = 0
        self.constrain(None)

    def constrain(self, members: Population | None) -> None:
        """Start an empty pool. It grows back, from the cache, around what the members may keep."""
        problem = self.problem
        self.pool = make_pool(problem.columns, problem.width)
        growth.seed_pool(self.pool, problem.required, problem.required_scores, growth.make_room())
        self._seeds = [problem.required[None], *([members.links] if members else [])]
        self._grafted: Population | None = None

    def start(self, connections: np.ndarray) -> Population:
        """One member, so that a good network comes early. Its children fill the population."""
        members = self.founders(1)
        if self.problem.start is not None:
            self._seeds.append(members.links.copy())
        return members

    def cull(self, members: Population, keep: int) -> Population:
        """Keep the best distinct members, or start afresh if the best has long stood still.

        First the leader takes whatever the others do better, to join the next generation.
        """
        scores, distinct = np.unique(-members.scores, return_index=True)
        self._stale, self._leader = (self._stale + 1) * (scores[0] == self._leader), scores[0]
        if self.settings.crossover_rate:
            leader = members.take(distinct[:1])
            graft(leader.links[0], leader.local[0], members)
            if leader.scores[0] > -scores[0]:
                self._grafted = unscored(fitted(leader.theta, leader.links), leader.links)
        if self._stale > _STALE:
            return self.strangers(keep)
        return members.take(distinct[:keep])

    def breed(self, mothers: Population, fathers: Population) -> Population:
        """Half of the columns take their order among themselves from the father."""
        taken = self.rng.random(mothers.theta.shape) < 0.5
        return unscored(mixed(mothers.theta, fathers.theta, taken), mothers.links)

    def mutate(
        self, members: Population, chosen: np.ndarray, connections: np.ndarray
    ) -> Population:
        """Swap some columns in each chosen child's order, and try partners drawn from C."""
        children = np.flatnonzero(chosen & ~members.scored)
        most = int(self.settings.order_step * self.problem.columns) + 1
        swaps = np.repeat(children, self.rng.integers(most + 1, size=len(children)))
        if self.settings.max_new_connections:
            self._explore(members.links[children], connections)
        return members._replace(theta=swapped(members.theta, swaps, self.rng))

    def _explore(self, links: np.ndarray, connections: np.ndarray) -> None:
        """Pool sets that start from drawn partners, even where those do not pay by themselves.

        Half of the draws start from nothing else, and half from some of the present parents.
        """
        rng, shape = self.rng, links.shape[:2]
        share = max(_EXPLORING, _FEWEST_EXPLORING / shape[1]) * min(self._generation / _SETTLING, 1)
        drawing = rng.random(shape) < share
        wanted = drawing * (1 + rng.integers(self.settings.max_new_connections, size=shape))
        building = drawing & (rng.random(shape) < 0.5)
        kept = np.where(building[..., None] & (rng.random(links.shape) < 0.5), links, np.int16(-1))
        drawn = draw_partners(connections, kept, wanted, rng)
        self._grow(np.concatenate([drawn, kept], axis=2), growth.CHAIN)

    def optimise(self, members: Population) -> Population:
        """Refine the new members, grow the pool around their sets, and repeat while they gain."""
        problem = self.problem
        self._generation += 1
        while self._seeds:
            self._grow(self._seeds.pop(0), growth.AROUND)
        if self._generation >= 4 and self._generation.bit_count() == 1:
            members = members.joined(self._widened(problem.best.parents))
        if self._grafted:
            members, self._grafted = members.joined(self._grafted), None
        members = members._replace(theta=problem.repaired(members.theta))
        active = np.flatnonzero(~members.scored)
        while len(active) and problem.team.going():
            before = np.where(members.scored, members.scores, IMPOSSIBLE)
            self._refine(members, active)
            after = np.where(members.scored, members.scores, IMPOSSIBLE)
            problem.offer(members.links[after.argmax()], after.max())
            if not problem.team.halted:
                asked = self._grow(members.links[active], growth.AROUND)
                active = active[asked & (after > before)[active]]
        return members

    def _widened(self, links: np.ndarray) -> Population:
        """Look for wide families in a network, among parents that would close no cycle.

        Returns a member whose order suits each column's best set of such parents.
        """
        rules = self.problem.rules
        allowed = np.ascontiguousarray(rules.allowed & ~ancestors(links).T)
        self._grow(links[None], growth.WIDEN, rules._replace(allowed=allowed))
        wished = links.copy()
        for x, size in enumerate(self.pool.size):
            held = self.pool.parents[x, :size]
            wished[x] = held[(allowed[x, held] | (held < 0)).all(axis=1).argmax()]
        return unscored(fitted(fitted(self.strangers(1).theta, links), wished), wished[None])

    def finish(self) -> None:
        self.problem.best = self.problem.best._replace(parents=gathered(self.problem))

    def _grow(self, links: np.ndarray, kind: int, rules: Rules | None = None) -> np.ndarray:
        """Grow the pool from the sets in `links`. Return which members had a set that was new."""
        problem, scorer, (size, n, width) = self.problem, self.problem.scorer, links.shape
        pool = self.pool = roomy(self.pool)
        pool.clock[0] += 1
        rules, most = rules or problem.rules, size * n * (1 + width) + 1
        requests = growth.make_requests(n, problem.width, most, _WIDENING_SLACK * scorer.scale)
        asked, family = np.zeros(size, bool), np.empty(width, np.int16)
        growth.request_sets(requests, pool, rules, problem.required, links, kind, asked, family)

        def job(thread: int, tasks: Tasks) -> None:
            scratch, room = scorer.scratch(thread), growth.make_room()
            growth.grow(scorer.scoring, scratch, tasks, requests, pool, rules, room)

        if total := int(requests.total[0]):
            problem.team.run(job, n, 3 * total * scorer.pass_seconds)
        return asked

    def _refine(self, members: Population, active: np.ndarray) -> None:
        problem, n, users = self.problem, self.problem.columns, users_of(self.pool)
        orders = np.argsort(members.theta[active], axis=1, kind="stable")
        seeds = self.rng.integers(2**62, size=len(active))

        def job(thread: int, tasks: Tasks) -> None:
            walk = make_walk(n)
            refine(self.pool, users, walk, tasks, members, active, orders, seeds)
            tally = problem.scorer.scratch(thread).tally
            tally[WORK] += walk.counters[MOVES]
            tally[EFFORT] += walk.counters[MOVES] * _MOVE_EFFORT

        problem.team.run(job, len(active), len(active) * n * 2e-6)
