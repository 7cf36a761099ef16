"""Probability tables: given outright, counted from rows, or spread over a finer grid."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
lazy from scipy.special import gammaln

from k2ga_core.network.grid import Grid
from k2ga_core.network.local.protocol import LocalModel, Slots, pick
from k2ga_core.reading.spelling import counted


class Table(LocalModel):
    def cells(self, at: Slots) -> np.ndarray:
        """Places in the flattened table."""
        return self._lines(at) + at[self.child]

    def _lines(self, at: Slots) -> np.ndarray:
        places = np.zeros((), np.int32)
        for i, parent in enumerate(self.parents):
            places = places + at[parent] * np.int32(math.prod(self.shape[i + 1 :]))
        return places

    def log_chances(self, at: Slots) -> np.ndarray:
        cells = self.cells(at)
        with np.errstate(divide="ignore"):
            if cells.size > self.table.size:
                return np.log(self.table).take(cells)
            return np.log(self.table.take(cells))

    def draw(self, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        first, left = self._lines(codes).astype(np.intp), rng.random(len(codes[0]))
        drawn = np.zeros(len(left), np.uint8)
        for state in range(self.shape[-1] - 1):
            left -= self.table.ravel()[state:].take(first)
            drawn += left >= 0
        return drawn

    def describe(self, names: Sequence[str]) -> str:
        return f"A probability table of {counted(math.prod(self.shape[:-1]), 'line')}."


class Given(Table):
    def __init__(self, members: tuple[int, ...], table: np.ndarray) -> None:
        super().__init__(members, table.shape)
        self.table = np.ascontiguousarray(table)
        self.positive = bool(table.all())


class Counted(Table):
    """P(k | j) = (N_jk + ess / (q r)) / (N_j + ess / q), for q parent settings and r states.

    This is the mean of the BDeu posterior, so equivalent graphs give one joint distribution.
    """

    def __init__(
        self,
        members: tuple[int, ...],
        shape: tuple[int, ...],
        codes: np.ndarray,
        mass: np.ndarray | None,
        ess: float,
    ) -> None:
        super().__init__(members, shape)
        self._codes, self._mass, self._ess = codes, mass, ess

    def counts(self) -> np.ndarray:
        flat = np.bincount(self.cells(self._codes), self._mass, math.prod(self.shape))
        return flat.reshape(self.shape)

    @cached_property
    def table(self) -> np.ndarray:
        smoothed = self.counts() + self._ess / math.prod(self.shape)
        smoothed /= smoothed.sum(axis=-1, keepdims=True)
        return smoothed

    def gain(self) -> float:
        """What the parents add to the log of the BDeu evidence."""
        lines = self.counts().reshape(-1, self.shape[-1])
        return self._evidence(lines) - self._evidence(lines.sum(axis=0, keepdims=True))

    def _evidence(self, lines: np.ndarray) -> float:
        def rising(counts: np.ndarray) -> float:
            prior = self._ess / counts.size
            return float((gammaln(counts[counts > 0] + prior) - math.lgamma(prior)).sum())

        return rising(lines) - rising(lines.sum(axis=1))

    def describe(self, names: Sequence[str]) -> str:
        smoothing = f"It is smoothed with an equivalent sample size of {self._ess:g}."
        return f"{super().describe(names)} {smoothing}"


class Spread(LocalModel):
    """A table of states on finer grids. Within a state, slots are as likely as in the rows."""

    def __init__(self, coarse: Table, grids: Sequence[Grid]) -> None:
        super().__init__(coarse.members, tuple(grid.size for grid in grids))
        self._coarse, self._grids = coarse, dict(zip(coarse.members, grids, strict=True))

    def log_chances(self, at: Slots) -> np.ndarray:
        states = {member: grid.states[at[member]] for member, grid in self._grids.items()}
        within = np.log(self._grids[self.child].within)
        return self._coarse.log_chances(states) + within[at[self.child]]

    def draw(self, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        states = {parent: self._grids[parent].states[codes[parent]] for parent in self.parents}
        drawn = pick(self._coarse.chances(states), rng.random(len(codes[0])))
        own = self._grids[self.child]
        order = np.argsort(own.states, kind="stable")
        # Each state's slots sum to one, so state k covers k to k + 1 of the running total.
        return order[pick(own.within[order], drawn + rng.random(len(drawn)))]

    def describe(self, names: Sequence[str]) -> str:
        return self._coarse.describe(names)
