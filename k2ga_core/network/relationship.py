"""How two columns go together in the observed rows, ready to be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from k2ga_core.data import GAP
from k2ga_core.network.grid import Grid
from k2ga_core.network.local.features import Features, family_cases
from k2ga_core.network.values import typed

MOST_POINTS, CURVE_POINTS = 2_000, 30
BOX = {"low": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "high": 0.95}
SIGN_CASES = 5_000
STRAIGHT = 0.7  # an effect has a sign if it correlates this well with the parent's rank


@dataclass(frozen=True)
class Scatter:
    """Two numbers. `points` and `curve`, the mean of y near each x, have the columns x and y."""

    x: str
    y: str
    rows: int
    points: pd.DataFrame
    curve: pd.DataFrame


@dataclass(frozen=True)
class Boxes:
    """A number in each state of a category: rows, low (5%), q1, median, q3 and high (95%)."""

    category: str
    number: str
    rows: int
    boxes: pd.DataFrame


@dataclass(frozen=True)
class Shares:
    """For each state of `given`, down the index, its `totals` and the share of each state `of`."""

    given: str
    of: str
    rows: int
    shares: pd.DataFrame
    totals: pd.Series


type Relationship = Scatter | Boxes | Shares


def relationship(a: Grid, b: Grid) -> Relationship:
    """The grids are those of the observed rows, with a slot for each state."""
    dataset, numbers = a.dataset, [g for g in (a, b) if g.number in a.dataset.numbers]
    known = (a.slots != GAP) & (b.slots != GAP) & (dataset.masses > 0)
    for grid in numbers:
        known &= ~np.isnan(grid.values)
    mass = dataset.masses[known]
    cases = dataset.cases[known]
    rows, names = int(cases.sum()), (a.column.name, b.column.name)
    if len(numbers) == 2:
        return Scatter(*names, rows, *_scatter(a, b, known, mass))
    by = b if numbers == [a] else a
    index = pd.Index(by.column.states, name=by.column.name)
    totals = pd.Series(np.bincount(by.slots[known], cases, by.size).astype(int), index, name="rows")
    if numbers:
        boxes = _boxes(numbers[0], by.slots[known], numbers[0].values[known], mass)
        boxes.index = index[boxes.index]
        boxes.insert(0, "rows", totals)
        return Boxes(by.column.name, numbers[0].column.name, rows, boxes)
    counts = pair_counts(a.slots[known], b.slots[known], (a.size, b.size), mass)
    shares = pd.DataFrame(counts, index, pd.Index(b.column.states, name=b.column.name))
    shares = shares.div(shares.sum(axis=1), axis=0)
    return Shares(*names, rows, shares[totals > 0], totals[totals > 0])


def pair_counts(
    a: np.ndarray, b: np.ndarray, shape: tuple[int, ...], mass: np.ndarray | None
) -> np.ndarray:
    """Over the rows in which both are known."""
    both = (a != GAP) & (b != GAP)
    cells = a[both].astype(np.intp) * shape[1] + b[both]
    mass = None if mass is None else mass[both]
    return np.bincount(cells, mass, shape[0] * shape[1]).reshape(shape)


def _scatter(a: Grid, b: Grid, known: np.ndarray, mass: np.ndarray) -> list[pd.DataFrame]:
    order = np.lexsort((b.values[known], a.values[known]))
    x, y, mass = a.values[known][order], b.values[known][order], mass[order]
    below = (np.cumsum(mass) - mass / 2) / mass.sum()
    shown = np.arange(len(x))
    if len(x) > MOST_POINTS:
        even = np.linspace(0, 1, MOST_POINTS)
        shown = np.unique(np.searchsorted(below, even).clip(max=len(x) - 1))
    # Means of overlapping runs of rows, which a stray value moves only nearby.
    runs = int(np.clip(np.sqrt(len(x)) / 2, 2, CURVE_POINTS))
    run = (below[np.searchsorted(x, x)] * runs).astype(np.intp)
    sums = np.array([np.bincount(run, mass * each, runs) for each in (1, x, y)])
    sums = sums[:, sums[0] > 0]
    sums[:, 1:-1] += (sums[:, :-2] + sums[:, 2:]) / 2
    pairs = (x[shown], y[shown]), sums[1:] / sums[0]
    return [pd.DataFrame({"x": typed(a, across), "y": typed(b, up)}) for across, up in pairs]


def _boxes(grid: Grid, states: np.ndarray, values: np.ndarray, mass: np.ndarray) -> pd.DataFrame:
    present = np.unique(states)
    found = np.empty((len(present), len(BOX)))
    for line, state in zip(found, present, strict=True):
        some = states == state
        line[:] = np.quantile(
            values[some], [*BOX.values()], weights=mass[some], method="inverted_cdf"
        )
    boxes = pd.DataFrame({name: typed(grid, found[:, i]) for i, name in enumerate(BOX)})
    return boxes.set_axis(present.astype(np.intp))


def signs(child: Features, parents: Sequence[Features]) -> list[int]:
    """Whether the child rises or falls with each parent, by least squares on all of them.

    It is 0 where either has no order, or where the effect turns round or is too weak to tell.
    Two states count as an order.
    """
    at, mass = family_cases([each.grid for each in (child, *parents)], SIGN_CASES)
    if (heights := _heights(child)) is None or not len(mass):
        return [0] * len(parents)
    blocks = [np.hstack([each.line, each.curve]) for each in parents]
    parts = [block[at[each.grid.number]] for each, block in zip(parents, blocks, strict=True)]
    design, response = (
        np.column_stack([*parts, np.ones(len(mass))]),
        heights[at[child.grid.number]],
    )
    weighted = design.T * mass
    inverse = np.linalg.inv(weighted @ design + 1e-3 * np.eye(design.shape[1]))
    slopes = inverse @ (weighted @ response)
    noise, found, start = mass @ np.square(response - design @ slopes) / mass.sum(), [], 0
    for each, block in zip(parents, blocks, strict=True):
        own = slice(start, start := start + block.shape[1])
        if (ranks := _heights(each)) is None:
            found.append(0)
            continue
        shares = each.grid.shares * (ranks != 0)
        shares /= shares.sum()
        centred, ranks = block - shares @ block, ranks - shares @ ranks
        contrast = (shares * ranks) @ centred
        trend, spread = contrast @ slopes[own], shares @ np.square(centred @ slopes[own])
        chance = 4 * noise * contrast @ inverse[own, own] @ contrast
        clear = trend**2 > max(chance, STRAIGHT**2 * spread * (shares @ ranks**2))
        found.append(int(np.sign(trend)) * bool(clear))
    return found


def _heights(features: Features) -> np.ndarray | None:
    """Where each slot lies in the column's order, with 0 for a word; None if it has no order."""
    grid, heights = features.grid, np.zeros(features.grid.size)
    if len(features.scale):
        heights[features.scale] = features.scores + 1e-12
    elif len(grid.order) == 2 or grid.size == 2:
        heights[grid.order if len(grid.order) == 2 else slice(None)] = -1, 1
    else:
        return None
    return heights
