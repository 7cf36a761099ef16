"""Hsu's genetic algorithm over orders, with a full K2 search as each order's fitness."""

import numpy as np

from k2ga_core.search.evolution import Operators
from k2ga_core.search.orders import mixed, swapped
from k2ga_core.search.others.k2 import full_k2
from k2ga_core.search.population import Population, unscored


class OrderOperators(Operators):
    def breed(self, mothers: Population, fathers: Population) -> Population:
        """Order crossover: a stretch of the mother's order stays; the rest follow the father's."""
        low, high = np.sort(self.rng.random((2, mothers.size, 1)), axis=0)
        outside = (mothers.theta < low) | (mothers.theta > high)
        return unscored(mixed(mothers.theta, fathers.theta, outside), mothers.links)

    def mutate(
        self, members: Population, chosen: np.ndarray, connections: np.ndarray
    ) -> Population:
        theta = swapped(members.theta, np.flatnonzero(chosen), self.rng)
        return members._replace(theta=theta, scored=members.scored & ~chosen)

    def optimise(self, members: Population) -> Population:
        fresh = full_k2(self.problem, members.theta[~members.scored])
        return members.take(members.scored).joined(fresh)
