"""Searches that spread their points evenly, and take no notice of the results."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np
from scipy.stats import qmc
from sklearn.model_selection import ParameterGrid

from k2ga_core.studies.optimizers.base import Optimizer
from k2ga_core.studies.space import Dimension, Point, Space


class Sobol(Optimizer):
    """A scrambled Sobol sequence."""

    listens = False

    def ask(self, number: int, pending: Sequence[Point] = ()) -> Point:
        sequence = qmc.Sobol(len(self.space.dimensions), rng=self.rng(0))
        if number:
            sequence.fast_forward(number)
        return self.space.point(sequence.random()[0])


class LatinHypercube(Optimizer):
    """The planned trials take one slice each of every range. Further trials start a new cube."""

    listens = False

    def ask(self, number: int, pending: Sequence[Point] = ()) -> Point:
        cube, row = divmod(number, self.planned)
        design = qmc.LatinHypercube(len(self.space.dimensions), rng=self.rng(cube))
        return self.space.point(design.random(self.planned)[row])


class Grid(Optimizer):
    """The coarsest grid that holds the planned trials, shuffled, and then ever finer ones."""

    listens = False

    def __init__(self, space: Space, seed: int, planned: int) -> None:
        super().__init__(space, seed, planned)
        self.points: list[Point] = []
        self.unseen = self._walk()

    def ask(self, number: int, pending: Sequence[Point] = ()) -> Point | None:
        self.points += islice(self.unseen, max(0, number + 1 - len(self.points)))
        return self.points[number] if number < len(self.points) else None

    def _walk(self) -> Iterator[Point]:
        seen: set[tuple[object, ...]] = set()
        for levels in count(2):
            axes = {each.name: _axis(each, levels) for each in self.space.dimensions}
            finest = levels >= self.planned + len(seen) or all(
                len(axes[each.name]) >= each.size for each in self.space.dimensions
            )
            if math.prod(map(len, axes.values())) < self.planned and not finest:
                continue
            grid, before = ParameterGrid(axes), len(seen)
            for index in self.rng(levels).permutation(len(grid)):
                point = self.space.applying(grid[index])
                if (key := tuple(point.items())) not in seen:
                    seen.add(key)
                    yield point
            if finest and len(seen) == before:
                return


def _axis(dimension: Dimension, levels: int) -> list[object]:
    if dimension.choices:
        return list(dimension.choices)
    if dimension.whole and dimension.size <= levels:
        return list(range(int(dimension.low), int(dimension.high) + 1))
    return list(dict.fromkeys(map(dimension.value, (np.arange(levels) + 0.5) / levels)))
