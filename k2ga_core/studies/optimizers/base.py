"""The ask-and-tell interface that every optimiser has."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from k2ga_core.studies.space import Point, Space

STARTUP_TRIALS = 8  # results that a model needs before it is trusted over chance


class Optimizer(ABC):
    """Proposes points, and hears their values. Higher is better.

    A proposal depends only on the seed, the trial's number and what was told. So a saved study
    continues by telling a new optimiser its old trials.
    """

    listens = True  # whether what is told changes what is asked

    def __init__(self, space: Space, seed: int, planned: int) -> None:
        self.space, self.seed, self.planned = space, seed, planned
        self.told: list[tuple[Point, float | None]] = []

    @abstractmethod
    def ask(self, number: int, pending: Sequence[Point] = ()) -> Point | None:
        """The point for proposal `number`, from 0, while `pending` are still being tried.

        None means that every point has been tried.
        """

    def tell(self, point: Point, value: float | None) -> None:
        """Record a trial. A value of None means that it failed."""
        if self.space.can_place(point):
            self.told.append((point, value))

    def rng(self, number: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, number])
