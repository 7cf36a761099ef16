"""The slots that a network holds a column in: its states, or for a number many narrow ranges.

With every value in a slot, one kind of inference serves tables and regressions alike.
"""

from functools import cached_property

import numpy as np
lazy from scipy.special import ndtr

from k2ga_core import limits
from k2ga_core.data import GAP, Dataset
from k2ga_core.data.columns.binning import bin_numbers
from k2ga_core.data.schema import Column

SLOTS = 128
REACH = 3.3  # slots are equally wide in normal scores, this far to each side


class Grid:
    """One column's slots. `states` has the state that each lies in.

    A `fine` grid has a slot for each range between its `cuts`, and then one for each word.
    """

    def __init__(self, dataset: Dataset, number: int, fine: bool) -> None:
        self.dataset, self.number = dataset, number
        self.states = np.arange(dataset.schema.arity[number], dtype=np.uint8)
        self.fine = fine and self.is_number
        if self.fine:
            column = self.column
            words = np.setdiff1d(self.states, column.bin_codes)
            room = min(SLOTS, limits.STATES - len(self.states))
            self.cuts = _fine_cuts(dataset.numbers[number], dataset.mass, column.cuts, room)
            ranges = np.append(0, np.searchsorted(column.cuts, self.cuts, "right"))
            self.states = np.append(np.array(column.bin_codes)[ranges], words).astype(np.uint8)
        self.size = len(self.states)

    @property
    def column(self) -> Column:
        return self.dataset.schema.columns[self.dataset.schema.names[self.number]]

    @property
    def is_number(self) -> bool:
        """Whether the column is learned from as numbers, and not as ranges that the user set."""
        return self.number in self.dataset.numbers and not self.column.levels

    @property
    def has_values(self) -> bool:
        column = self.column
        return self.number in self.dataset.numbers or bool(column.levels and not column.bin_codes)

    @cached_property
    def order(self) -> np.ndarray:
        """The slots that lie on a scale, lowest first."""
        if self.fine:
            return np.arange(len(self.cuts) + 1)
        if self.is_number:
            return np.array(self.column.bin_codes)
        levels = np.array(self.column.levels, float)
        return np.argsort(levels, kind="stable")[: np.isfinite(levels).sum()]

    def by_state(self, chances: np.ndarray) -> np.ndarray:
        """Chances of slots, along the first axis, as those of states."""
        return np.eye(self.states.max() + 1)[self.states].T @ chances if self.fine else chances

    def place(self, states: np.ndarray, values: np.ndarray | None) -> np.ndarray:
        """The slot of each row. One that has a range but no number gets the middle of the range."""
        if not self.fine:
            return states
        middle = np.full(GAP + 1, GAP, np.uint8)
        _, first, count = found = np.unique(self.states, return_index=True, return_counts=True)
        middle[found[0]] = first + count // 2
        if values is None:
            return middle[states]
        slots = np.searchsorted(self.cuts, values, "right").astype(np.uint8)
        return np.where(np.isnan(values), middle[states], slots)

    def place_rows(self, other: Dataset) -> np.ndarray:
        """The slots of rows whose numbers may have been cut elsewhere."""
        states, values = other.codes[self.number], other.numbers.get(self.number)
        own, theirs = self.column, other.schema.columns[self.column.name]
        if (own.states, own.cuts) != (theirs.states, theirs.cuts):
            states = _restated(states, values, theirs, own)
        return self.place(states, values)

    @cached_property
    def slots(self) -> np.ndarray:
        """The slot of each of the fitted rows."""
        return self.place(self.dataset.codes[self.number], self.dataset.numbers.get(self.number))

    @cached_property
    def shares(self) -> np.ndarray:
        """Each slot's share of the rows. None is zero."""
        counts = np.bincount(self.slots, self.dataset.mass, GAP + 1)[: self.size] + 1 / self.size
        return counts / counts.sum()

    @cached_property
    def within(self) -> np.ndarray:
        """Each slot's share of its state."""
        return self.shares / np.bincount(self.states, self.shares)[self.states]

    @cached_property
    def values(self) -> np.ndarray:
        """The value of each of the fitted rows, or NaN where it has none that is finite."""
        values = self.dataset.numbers.get(self.number)
        values = self.dataset.values(self.number) if values is None else values
        if values is None:
            return np.full(len(self.dataset), np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def means(self) -> np.ndarray:
        """The mean value in each slot, or NaN if it holds no number."""
        known = ~np.isnan(self.values)
        slots, mass = self.slots[known], self.dataset.masses[known]
        total = np.bincount(slots, mass, self.size)
        with np.errstate(invalid="ignore"):
            means = np.bincount(slots, mass / total[slots] * self.values[known], self.size)
        return np.where(total > 0, means, np.nan)

    def overlap(self, column: Column) -> np.ndarray:
        """The rows [slot, state] in each state of this column as it is cut elsewhere."""
        states, width = self.dataset.codes[self.number], len(column.states)
        by_label = _restated(self.states, None, self.column, column)
        states = _restated(states, self.dataset.numbers.get(self.number), self.column, column)
        known = states != GAP
        cells = self.slots[known].astype(np.intp) * width + states[known]
        flat = np.bincount(cells, self.dataset.masses[known], self.size * width)
        rows = flat.astype(float).reshape(self.size, width)
        for slot in np.flatnonzero(~rows.any(axis=1)):
            rows[slot, slice(None) if by_label[slot] == GAP else by_label[slot]] = 1e-9
        return rows


def _restated(
    states: np.ndarray, values: np.ndarray | None, old: Column, new: Column
) -> np.ndarray:
    """States of one cutting of a column as those of another: by number, or else by label."""
    codes, moved = {label: i for i, label in enumerate(new.states)}, np.full(GAP + 1, GAP, np.uint8)
    moved[: len(old.states)] = [codes.get(label, GAP) for label in old.states]
    if values is None or not new.bin_codes:
        return moved[states]
    ranged = np.array(new.bin_codes, np.uint8)[bin_numbers(values, new.cuts)]
    return np.where(np.isnan(values), moved[states], ranged)


def _fine_cuts(
    values: np.ndarray, mass: np.ndarray | None, kept: list[float], room: int
) -> np.ndarray:
    """Up to `room` cuts beside those `kept`. A value that many rows share gets its own slot."""
    finite = np.isfinite(values)
    rows: np.ndarray
    if mass is None:
        distinct, rows = np.unique(values[finite], return_counts=True)
    else:
        distinct, which = np.unique(values[finite], return_inverse=True)
        rows = np.bincount(which, mass[finite])
    places = np.arange(1, len(distinct))
    if len(places) > room:
        below = np.cumsum(rows)[:-1] / rows.sum()
        wanted = ndtr(np.linspace(-REACH, REACH, room))
        places = np.unique(np.rint(np.interp(wanted, below, places)).astype(np.intp))
    places = np.setdiff1d(places, np.searchsorted(distinct, kept), assume_unique=True)
    between = distinct[places - 1] / 2 + distinct[places] / 2
    return np.union1d(np.where(between > distinct[places - 1], between, distinct[places]), kept)
