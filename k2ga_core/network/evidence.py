"""Between the names and values in a question or an answer, and column and slot numbers."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from k2ga_core.data import GAP, Schema
from k2ga_core.errors import K2GAError, unknown
from k2ga_core.network.grid import Grid
from k2ga_core.reading.spelling import counted

FEW_ROWS = 30
NEAR = 0.05  # a row has a number if it is this close to it, as a share of the rows

type Evidence = Mapping[str, Any] | None


class Finding(NamedTuple):
    """What was seen of one column: how well each slot fits it, and which fitted rows have it."""

    fits: np.ndarray
    rows: np.ndarray


def column_number(schema: Schema, column: object) -> int:
    if str(column) not in schema.states:
        raise unknown("column in the network named", column, schema.names)
    return schema.names.index(str(column))


def column_numbers(schema: Schema, columns: Iterable[str] | None) -> list[int]:
    """None means every column."""
    if columns is None:
        return list(range(len(schema.names)))
    names = columns if pd.api.types.is_list_like(columns) else [columns]
    if not (numbers := list(dict.fromkeys(column_number(schema, name) for name in names))):
        raise K2GAError("Name at least one column.")
    return numbers


def state_index(schema: Schema, columns: Iterable[int]) -> pd.MultiIndex:
    names = [schema.names[number] for number in columns]
    pairs = [(name, state) for name in names for state in schema.states[name]]
    return pd.MultiIndex.from_tuples(pairs, names=["column", "state"])


def by_name(evidence: Evidence) -> dict[str, Any]:
    if evidence is not None and not isinstance(evidence, Mapping | pd.Series):
        raise K2GAError(f"Give the evidence as a mapping from column to state, not {evidence!r}.")
    return {} if evidence is None else {str(name): each for name, each in evidence.items()}


def findings(grids: Sequence[Grid], evidence: Evidence) -> dict[int, Finding]:
    """The evidence by column number.

    A value is a state's label or a cell as the table would have it; a list or set of those; a tuple
    (low, high) on numbers; or a mapping from those to how likely the observation is under each.
    """
    found = {}
    for column, value in by_name(evidence).items():
        grid = grids[column_number(grids[0].dataset.schema, column)]
        fits, rows = finding(grid, value)
        if not fits.any():
            raise K2GAError(f'{value!r} leaves "{column}" no state to be in. {listing(grid)}')
        guessed = grid.dataset.guessed
        found[grid.number] = Finding(
            fits, rows if guessed is None else rows & ~guessed[grid.number]
        )
    return found


def listing(grid: Grid) -> str:
    return "Its states are " + ", ".join(f'"{label}"' for label in grid.column.states) + "."


def note_on(rows: int | None) -> str:
    """A caution if few rows have the evidence."""
    if rows is None or rows >= FEW_ROWS:
        return ""
    if not rows:
        return "No row has this evidence, so the answer rests on the network alone."
    have = "has" if rows == 1 else "have"
    return f"Only {counted(rows, 'row')} {have} this evidence, so the answer leans on the network."


def finding(grid: Grid, value: Any) -> Finding:
    if isinstance(value, tuple) and (grid.column.bin_codes or grid.column.levels):
        return _range(grid, value)
    if isinstance(value, Mapping | pd.Series):
        weighted = list(value.items())
    elif isinstance(value, list | tuple | Set | range | np.ndarray | pd.Index):
        weighted = [(each, 1) for each in value]
    else:
        return _value(grid, value)
    fits, rows = np.zeros(grid.size), np.zeros(len(grid.dataset), bool)
    for each, weight in weighted:
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise K2GAError(
                f'The weight of "{each}" in "{grid.column.name}" must be a number, 0 or more, '
                f"not {weight!r}."
            )
        part = finding(grid, each)
        # Ranges that meet inside a slot share it, and a state that is named twice counts once.
        fits = np.minimum(fits + float(weight) * part.fits, np.maximum(fits, float(weight)))
        rows |= part.rows & (float(weight) > 0)
    return Finding(fits, rows)


def read_state(grid: Grid, value: Any) -> tuple[int, float]:
    """`read_cell`, or a refusal if the value is in no state."""
    state, number = read_cell(grid, value)
    if state == GAP:
        raise K2GAError(f'"{grid.column.name}" has no state "{value}". {listing(grid)}')
    return state, number


def _value(grid: Grid, value: Any) -> Finding:
    state, number = read_state(grid, value)
    fits, rows = grid.states == state, grid.dataset.codes[grid.number] == state
    if grid.is_number and not math.isnan(number):
        if grid.fine:
            slot = np.searchsorted(grid.cuts, number, "right")
            ranks = np.cumsum(grid.shares) - grid.shares / 2
            fits = np.arange(grid.size) == slot
            rows = np.isin(grid.slots, np.flatnonzero(abs(ranks - ranks[slot]) <= NEAR))
        rows &= (grid.values <= number).any() and (grid.values >= number).any()
    return Finding(fits.astype(float), rows)


def read_cell(grid: Grid, value: Any) -> tuple[int, float]:
    """A value's state, and its number if it is one that falls in a range."""
    column = grid.column
    if str(value) in column.states:
        return column.states.index(str(value)), math.nan
    if not pd.api.types.is_scalar(value):
        return GAP, math.nan
    read = Schema.of([column]).encode(pd.DataFrame({column.source: [value]}))
    return int(read.codes[0, 0]), float(read.numbers[0][0]) if read.numbers else math.nan


def _range(grid: Grid, ends: tuple[Any, ...]) -> Finding:
    """Both ends are inside. A slot fits by the share of its rows that are."""
    column = grid.column
    if len(ends) != 2:
        raise K2GAError(f'A range of "{column.name}" is (low, high), not {ends!r}. Use a list.')
    low, high = _end(grid, ends[0], -math.inf), _end(grid, ends[1], math.inf)
    if low > high:
        raise K2GAError(f'The range {ends!r} of "{column.name}" must have its low end first.')
    if not column.bin_codes:
        levels = np.array(column.levels, float)
        fits = (low <= levels) & (levels <= high)
        return Finding(fits.astype(float), np.isin(grid.slots, np.flatnonzero(fits)))
    cuts = grid.cuts if grid.fine else column.cuts
    first, last = np.searchsorted(cuts, [low, high], "right")
    touched = np.zeros(grid.size)
    if not grid.has_values:  # only whole ranges are known, and an end on a cut stops short of it
        last = max(first, np.searchsorted(cuts, high))
    touched[slice(first, last + 1) if grid.fine else column.bin_codes[first : last + 1]] = 1
    if not grid.has_values:
        return Finding(touched, np.isin(grid.slots, np.flatnonzero(touched)))
    rows, mass = (low <= grid.values) & (grid.values <= high), grid.dataset.masses
    inside, whole = (
        np.bincount(grid.slots[some], mass[some], grid.size)
        for some in (rows, ~np.isnan(grid.values))
    )
    return Finding(inside / np.where(whole, whole, 1) if inside.any() else touched, rows)


def _end(grid: Grid, value: Any, unbounded: float) -> float:
    if value is None:
        return unbounded
    if isinstance(value, Real) and grid.column.kind != "dates":
        number = float(value)
    else:
        state, number = read_cell(grid, value)
        if state != GAP and not grid.column.bin_codes:
            number = float(np.array(grid.column.levels, float)[state])
        elif state != GAP and math.isnan(number) and grid.has_values:  # a range's own label
            inside = grid.values[grid.dataset.codes[grid.number] == state]
            number = (np.fmin if unbounded < 0 else np.fmax).reduce(inside, initial=math.nan)
    if math.isnan(number):
        raise K2GAError(
            f'A range of "{grid.column.name}" cannot end at {value!r}. Give a value as the table '
            "has it, or None for no limit."
        )
    return number
