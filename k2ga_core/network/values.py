"""From slots back to numbers, by way of the fitted rows that lie in each."""

import numpy as np
import pandas as pd

from k2ga_core.errors import K2GAError
from k2ga_core.network.grid import Grid

MIDDLE = 0.05, 0.95
MOST_DIGITS = 8


def summary(grid: Grid, chances: np.ndarray, own: np.ndarray | None) -> pd.Series:
    """The mean and the middle 90% of a column whose slots have these chances.

    `own` has the rows that fit what was seen of the column itself.
    """
    name = grid.column.name
    if not grid.has_values:
        raise K2GAError(f'"{name}" holds categories or set ranges, which have no mean. Query it.')
    values, slots, mass = _ordered(grid, own if own is not None and own.any() else True)
    weights = mass / np.bincount(slots, mass)[slots] * chances[slots]
    if not weights.any():
        raise K2GAError(f'That evidence leaves "{name}" no number to be.')
    ends = np.quantile(values, MIDDLE, weights=weights, method="inverted_cdf")
    found = np.array([weights / weights.sum() @ values, *ends])
    return typed(grid, found).set_axis(["mean", "low", "high"])


def drawn(grid: Grid, slots: np.ndarray, rng: np.random.Generator) -> pd.Series:
    """A value in each slot, between those of two neighbouring rows, with as many digits."""
    if not grid.is_number:
        return grid.dataset.schema.decode(grid.column.name, slots)
    values, own, mass = _ordered(grid)
    below, wanted = np.cumsum(mass) - mass, np.arange(grid.size)
    first, after = (np.searchsorted(own, wanted, side)[slots] for side in ("left", "right"))
    empty, ends = first == after, np.append(below, mass.sum())
    places = ends[first] + rng.random(len(slots)) * (ends[after] - ends[first])
    first = first.clip(max=len(values) - 1)
    found = np.interp(places, below + mass / 2, values)
    found = found.clip(values[first], values[np.maximum(after - 1, first)])
    words = empty & ~np.isin(grid.states[slots], grid.column.bin_codes)
    return with_words(grid, rounded(grid, found), np.where(words, grid.states[slots], np.intp(-1)))


def rounded(grid: Grid, numbers: np.ndarray) -> np.ndarray:
    """To the digits that the column has: whole numbers stay whole, and days stay days."""
    own = grid.values[~np.isnan(grid.values)]
    if grid.column.kind == "dates":
        step = next((step for step in (86_400, 60) if not (own % step).any()), 1)
        return np.rint(numbers / step) * step
    if abs(own).max(initial=0) < 2**53:
        for digits in range(MOST_DIGITS):
            if (own[:100].round(digits) == own[:100]).all() and (own.round(digits) == own).all():
                whole = not digits and not np.isnan(numbers).any()
                return np.rint(numbers).astype(np.int64) if whole else numbers.round(digits)
    return numbers


def typed(grid: Grid, numbers: np.ndarray) -> pd.Series:
    found = pd.Series(numbers, name=grid.column.name)
    return pd.to_datetime(found.round(), unit="s") if grid.column.kind == "dates" else found


def with_words(grid: Grid, numbers: np.ndarray, words: np.ndarray) -> pd.Series:
    """The numbers, but for the rows in which `words` has a state and not -1."""
    found = typed(grid, numbers)
    if (words < 0).all():
        return found
    return found.astype(object).mask(words >= 0, np.array(grid.column.states, object)[words])


def _ordered(
    grid: Grid, among: np.ndarray | bool = True
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The value, slot and mass of each fitted row that has a number, by slot and then value."""
    mass = grid.dataset.masses
    rows = np.flatnonzero(~np.isnan(grid.values) & (mass > 0) & among)
    rows = rows[np.lexsort((mass[rows], grid.values[rows], grid.slots[rows]))]
    return grid.values[rows], grid.slots[rows], mass[rows].astype(float)
