"""A column of numbers as ranks, so that neither its units nor its skew matter."""

from typing import NamedTuple

import numpy as np

KNOTS = 2_048
# Closer together in the tails, where normal scores are steep.
_PLACES = (1 - np.cos(np.linspace(0, np.pi, KNOTS))) / 2


class Scale(NamedTuple):
    """A rising line through `knots`, each at the share of rows below it plus half of its own."""

    knots: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, mass: np.ndarray | None = None) -> Scale:
        """From each row's value, which may be NaN, and what each row counts for."""
        if mass is None:
            ordered, below = np.sort(values), None
        else:
            order = np.argsort(values)
            ordered, below = values[order], np.append(0, np.cumsum(mass[order]))
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
        if not len(ordered):
            return cls(np.zeros(1), np.full(1, 0.5))
        knots, cases = ordered, len(ordered) if below is None else below[len(ordered)]
        if max(cases, len(ordered)) > KNOTS:
            places = _PLACES * (cases - 1) + 0.5
            at = (
                places.astype(np.intp)
                if below is None
                else np.searchsorted(below, places, "right") - 1
            )
            knots = ordered[at.clip(0, len(ordered) - 1)]
        knots = np.unique(knots)
        ends = np.array([np.searchsorted(ordered, knots, side) for side in ("left", "right")])
        ends = ends if below is None else below[ends]
        return cls(knots, ends.sum(axis=0) / (2 * ends[1, -1]))

    def share(self, values: np.ndarray) -> np.ndarray:
        """Strictly between 0 and 1. A value beyond those seen is taken for the nearest of them."""
        return np.interp(values, self.knots, self.shares)

    def value(self, shares: np.ndarray) -> np.ndarray:
        """The inverse of `share`."""
        return np.interp(shares, self.shares, self.knots)
