"""The generation loop, Algorithm 5. Each preset hands it its own operators."""

import math

import numpy as np

from k2ga_core.scoring.contract import WORK
from k2ga_core.search.connections import adapted
from k2ga_core.search.ending import Patience
from k2ga_core.search.method import Method
from k2ga_core.search.orders import fitted
from k2ga_core.search.population import Population, no_links, unscored
from k2ga_core.search.problem import Problem


class Operators:
    """How members are made, bred, mutated and scored."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.settings, self.rng = problem, problem.settings, problem.rng

    def start(self, connections: np.ndarray) -> Population:
        return self.founders(self.settings.population_size)

    def founders(self, count: int) -> Population:
        """Strangers, but for the first, which is the problem's start if it has one."""
        members, problem = self.strangers(count), self.problem
        if problem.start is not None:
            members.theta[:1] = fitted(members.theta[:1], problem.start)
            theta = problem.repaired(members.theta[:1])
            members.links[:1] = problem.legal(theta, problem.start[None])[0]
        return members

    def strangers(self, count: int) -> Population:
        """Members with random orders and no edges."""
        shape = count, self.problem.columns
        return unscored(self.rng.random(shape), no_links(*shape, self.problem.width))

    def breed(self, mothers: Population, fathers: Population) -> Population:
        raise NotImplementedError

    def mutate(
        self, members: Population, chosen: np.ndarray, connections: np.ndarray
    ) -> Population:
        raise NotImplementedError

    def optimise(self, members: Population) -> Population:
        """Score the members, which may change themselves. Those that a halt skips stay unscored."""
        raise NotImplementedError

    def cull(self, members: Population, keep: int) -> Population:
        return members.take(np.argsort(-members.scores, kind="stable")[:keep])

    def constrain(self, members: Population) -> None:
        """Forget whatever rests on the old rules."""

    def finish(self) -> None:
        """See `Method.finish`."""


class Evolution(Method):
    """A genetic algorithm that can be stepped, and given new rules between steps."""

    def __init__(self, problem: Problem, operators: Operators, weights: np.ndarray) -> None:
        super().__init__(problem, weights)
        self.operators = operators
        self._next = operators.start(self.connections)
        self._age, self._patience = 0, Patience(problem)

    def step(self) -> str | None:
        """Breed and mutate the last generation's survivors, then score and adapt."""
        problem, settings, rng = self.problem, self.problem.settings, self.problem.rng
        members = self._next
        if members.scored.all():
            keep = max(1, round(settings.population_size * (1 - settings.cull_rate)))
            survivors = self.operators.cull(members, min(keep, settings.population_size - 1))
            members = survivors.joined(self._children(survivors, settings.population_size - keep))
            chosen = rng.random(members.size) < settings.mutation_rate
            members = self.operators.mutate(members, chosen, self.connections)

        members = self.operators.optimise(members)
        if (scored := members.take(members.scored)).size:
            self.population = self._next = scored
            best = scored.scores.argmax()
            problem.offer(scored.links[best], scored.scores[best])
            if settings.adaptive and not problem.team.halted:
                first, last = settings.learning_rates
                spent = problem.scorer.tally(WORK) / (settings.work_limit or math.inf)
                rate = first * (last / first) ** max(self._age / settings.generations, spent)
                self.connections = adapted(self.connections, scored, rate)
        self._age += 1
        waited = self._patience.spent()
        self.progress = min(1, max(self.progress, self._age / settings.generations, waited))
        if waited >= 1:
            return "converged"
        return "generations" if self._age == settings.generations else None

    def finish(self) -> None:
        self.operators.finish()

    def _children(self, survivors: Population, count: int) -> Population:
        rng, count = self.problem.rng, max(count, 1)
        mothers = rng.integers(survivors.size, size=count)
        others = (mothers + rng.integers(1, max(survivors.size, 2), count)) % survivors.size
        crossed = rng.random(count) < self.problem.settings.crossover_rate
        fathers = np.where(crossed, others, mothers)
        return self.operators.breed(survivors.take(mothers), survivors.take(fathers))

    def constrain(self) -> None:
        """Take the problem's new rules. The members keep what they may, and are scored again."""
        problem, members = self.problem, self._next
        self._age, self._patience, self.progress = 0, Patience(problem), 0.0
        super().constrain()
        self._next = unscored(problem.repaired(members.theta), members.links.copy())
        self.operators.constrain(self._next)
