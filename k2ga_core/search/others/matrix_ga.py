"""Larrañaga's genetic algorithm over adjacency matrices, which repairs the cycles it breeds."""

import numpy as np

from k2ga_core.search.evolution import Operators
from k2ga_core.search.orders import fitted
from k2ga_core.search.population import Population, unscored


class MatrixOperators(Operators):
    """A member's links are the rows of its matrix. Its Θ only serves the repair."""

    def start(self, connections: np.ndarray) -> Population:
        members = super().start(connections)
        shape = (*members.theta.shape, 1)
        drawn = self.rng.integers(shape[1], size=shape, dtype=np.int16)
        if self.problem.start is not None:
            drawn = np.concatenate([members.links, drawn], axis=2)
        return members._replace(links=drawn)

    def breed(self, mothers: Population, fathers: Population) -> Population:
        """One-point crossover, between two rows of the matrix."""
        n = self.problem.columns
        hers = np.arange(n)[:, None] < self.rng.integers(1, n, (mothers.size, 1, 1))
        return unscored(mothers.theta, np.where(hers, mothers.links, fathers.links))

    def mutate(
        self, members: Population, chosen: np.ndarray, connections: np.ndarray
    ) -> Population:
        """Flip about two cells of the matrix."""
        size, n = members.theta.shape
        flips = chosen[:, None, None] & (self.rng.random((size, n, 1)) < 2 / n)
        cells = np.where(
            flips, self.rng.integers(n, size=flips.shape, dtype=np.int16), np.int16(-1)
        )
        held = members.links == cells
        added = np.where(held.any(axis=2, keepdims=True), np.int16(-1), cells)
        links = np.concatenate([np.where(held, np.int16(-1), members.links), added], axis=2)
        return unscored(members.theta, links)

    def optimise(self, members: Population) -> Population:
        """Repair: drop a random edge from each cycle, and random parents if there are too many."""
        links = self.rng.permuted(members.links, axis=2)
        theta = self.problem.repaired(fitted(self.rng.random(members.theta.shape), links))
        return Population(theta, *self.problem.legal(theta, links), np.ones(members.size, bool))
