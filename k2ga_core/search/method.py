"""What a learner offers to whatever drives it."""

import numpy as np

from k2ga_core.search.connections import FLOOR, masked
from k2ga_core.search.population import Population
from k2ga_core.search.problem import Problem


class Method:
    """A search that can be stepped, and given new rules between steps.

    It offers the networks that it finds to the problem. C starts from `weights`, and is replaced,
    never changed in place, so that a snapshot can hold on to it.
    """

    def __init__(self, problem: Problem, weights: np.ndarray) -> None:
        self.problem, self._weights = problem, weights
        self.connections = self._starting_connections()
        self.population: Population | None = None
        self.progress = 0.0

    def step(self) -> str | None:
        """Do one generation's work. If the search is over, say why."""
        raise NotImplementedError

    def constrain(self) -> None:
        """Take the problem's new rules. A pair that is allowed again gets its starting chance."""
        kept = np.where(self.connections > 0, self.connections, self._starting_connections())
        self.connections, self.population = masked(kept, self.problem.rules), None

    def finish(self) -> None:
        """Put the last touch to the best network, leaving its score as it is."""

    def _starting_connections(self) -> np.ndarray:
        return masked(self._weights, self.problem.rules, FLOOR * (self.problem.given is None))


class Greedy(Method):
    """A method with one current network, which it takes from the problem whenever rules change."""

    def __init__(self, problem: Problem, weights: np.ndarray) -> None:
        super().__init__(problem, weights)
        self._begin()

    def constrain(self) -> None:
        super().constrain()
        self._begin()

    def _begin(self) -> None:
        raise NotImplementedError
