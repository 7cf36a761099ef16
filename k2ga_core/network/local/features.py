"""What a regression sees of its parents, and the rows that it is fitted on."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
lazy from scipy.special import ndtri

from k2ga_core.data import GAP
from k2ga_core.network.grid import Grid

DEGREE = 4
BENDS = np.array([0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98])  # as shares of the rows


class Features:
    """A column's features, each array indexed [slot, feature].

    `line` has a normal score for a scale, and an indicator for each other state. `curve` adds the
    value itself and polynomials of its rank, and `bends` a broken line for what those miss.
    """

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.scale = grid.order if len(grid.order) > 2 else grid.order[:0]
        self.others = np.setdiff1d(np.arange(grid.size), self.scale, assume_unique=True)
        shares = grid.shares[self.scale]
        self.shares = shares / shares.sum() if len(shares) else shares
        self.ranks = np.cumsum(self.shares) - self.shares / 2
        self.scores = ndtri(self.ranks)

    @cached_property
    def line(self) -> np.ndarray:
        flags = np.eye(self.grid.size)[:, self.others] - self.grid.shares[self.others]
        if len(self.scale):
            return np.hstack([self._spread(self.scores[:, None]), flags])
        return flags[:, 1:] if len(self.others) < 3 else flags

    @property
    def freedom(self) -> int:
        """How many of the features in `line` are not implied by the others."""
        return len(self.others) + (1 if len(self.scale) else -1)

    @cached_property
    def value(self) -> np.ndarray:
        """The number itself, standardised."""
        if not len(self.scale):
            return np.empty((self.grid.size, 0))
        means = self.grid.means[self.scale]
        known = ~np.isnan(means)
        means = (
            np.interp(self.ranks, self.ranks[known], means[known]) if known.any() else self.ranks
        )
        means = means / (np.abs(means).max() or 1)
        means -= self.shares @ means
        return self._spread(means[:, None] / (np.sqrt(self.shares @ means**2) or 1))

    @cached_property
    def curve(self) -> np.ndarray:
        if not len(self.scale):
            return self.value
        powers = legvander(2 * self.ranks - 1, DEGREE)[:, 2:]
        return self._beyond(self.scores[:, None], np.hstack([powers, self.value[self.scale]]))

    @cached_property
    def bends(self) -> np.ndarray:
        if not len(self.scale):
            return self.curve
        hinges = np.maximum(self.scores[:, None] - ndtri(BENDS), 0)
        return self._beyond(np.column_stack([self.scores, self.curve[self.scale]]), hinges)

    def _beyond(self, known: np.ndarray, more: np.ndarray) -> np.ndarray:
        """An orthonormal basis of what `more` adds to a constant and to `known`."""
        root = np.sqrt(self.shares)[:, None]
        basis = np.linalg.qr(np.hstack([root, known * root]))[0]
        more = (more - self.shares @ more) * root
        more /= np.maximum(np.linalg.norm(more, axis=0), 1e-12)
        left, sizes, _ = np.linalg.svd(more - basis @ (basis.T @ more), full_matrices=False)
        return self._spread(left[:, sizes > 0.02] / root)

    def _spread(self, on_scale: np.ndarray) -> np.ndarray:
        whole = np.zeros((self.grid.size, on_scale.shape[1]))
        whole[self.scale] = on_scale
        return whole


class Cases(NamedTuple):
    """Distinct rows, by column number, and what each counts for."""

    slots: dict[int, np.ndarray]
    mass: np.ndarray


def distinct_cases(slots: dict[int, np.ndarray], mass: np.ndarray, most: int) -> Cases:
    """Equal rows as one, in an order that does not depend on the table's.

    Past `most` of them, an even sample along that order stands for all.
    """
    keys = np.zeros(len(mass), np.uint64)
    for each in slots.values():
        keys = keys * np.uint64(257) + each
    order = np.argsort(keys)
    starts = np.flatnonzero(np.append(True, np.diff(keys[order]) != 0)[: len(order)])
    rows, mass = order[starts], np.add.reduceat(mass[order], starts).astype(float)
    if len(rows) > most:
        step = mass.sum() / most
        mass = np.diff(np.floor(np.cumsum(mass) / step + 0.5), prepend=0) * step
    return Cases({c: each[rows[mass > 0]] for c, each in slots.items()}, mass[mass > 0])


def family_cases(grids: Sequence[Grid], most: int) -> Cases:
    """The fitted rows of these columns, less any that still has a gap."""
    slots, mass = {grid.number: grid.slots for grid in grids}, grids[0].dataset.masses
    if grids[0].dataset.has_gaps:
        mass = mass * np.all([each != GAP for each in slots.values()], axis=0)
    return distinct_cases(slots, mass, most)
