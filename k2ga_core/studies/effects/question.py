"""What is asked, in terms of the rows: which outcome, which change in the cause, and among whom."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from k2ga_core.data import GAP, Dataset
from k2ga_core.errors import K2GAError, unknown
from k2ga_core.network.evidence import by_name, finding, read_cell, read_state
from k2ga_core.network.grid import Grid

FEWEST_IN_A_STATE = 10
_DAY = 86_400  # dates are held in seconds


class Question(NamedTuple):
    """Each array has a value for each row, NaN where it is unknown.

    `kind` is "states" (`cause` holds codes, and `ends` are two of them), "values" (`ends` are two
    numbers) or "slope" (no `ends`). `labels` are the ends as the user knows them.
    """

    outcome: np.ndarray
    state: str | None
    cause: np.ndarray
    kind: str
    ends: tuple[float, ...]
    labels: tuple[str, ...]
    rows: np.ndarray  # those that fit the evidence, and have both the cause and the outcome


def ask(
    dataset: Dataset, outcome: str, cause: str, state: Any, values: Any, evidence: Any
) -> Question:
    """Check the question, and find its rows."""
    seen = by_name(evidence)
    for name in (outcome, cause, *seen):
        if name not in dataset.schema.names:
            raise unknown("column in use named", name, dataset.schema.names)
    if outcome == cause:
        raise K2GAError(f'"{cause}" cannot be its own cause. Name two columns.')
    if named := {outcome, cause} & set(seen):
        raise K2GAError(
            f'"{min(named)}" is part of the question, so it cannot be evidence too. Leave it out.'
        )
    measured, label = _outcome(dataset, outcome, state)
    given, kind, ends, labels = _change(dataset, cause, values)
    rows = ~np.isnan(measured) & ~np.isnan(given)
    for name, value in seen.items():
        if isinstance(value, Mapping):
            raise K2GAError(
                f'An effect is measured on the rows that fit the evidence, so "{name}" cannot be '
                "given as chances. Give a state, a list of states or a range."
            )
        rows &= finding(_grid(dataset, name), value).rows
    return Question(measured, label, given, kind, ends, labels, rows)


def amounts(dataset: Dataset, name: str) -> np.ndarray | None:
    """A column's own numbers, dates in days. None for words, and for a column of two states."""
    at, column = dataset.schema.names.index(name), dataset.schema.columns[name]
    if at in dataset.numbers:
        return np.asarray(dataset.numbers[at], float) / (_DAY if column.kind == "dates" else 1)
    steps = [
        value
        for value, level in zip(column.values, column.levels, strict=False)
        if level is not None
    ]
    if len(steps) > 2 and all(any(map(str.isdigit, str(step))) for step in steps):
        return dataset.values(at)
    return None


def _codes(dataset: Dataset, name: str) -> np.ndarray:
    codes = dataset.codes[dataset.schema.names.index(name)]
    return np.where(codes == GAP, np.nan, codes)


def _real_states(dataset: Dataset, name: str) -> list[int]:
    """The states, less the one that stands for a blank unless nothing could be compared then."""
    column = dataset.schema.columns[name]
    every = list(range(len(column.states)))
    return real if len(real := [code for code in every if code != column.blank]) > 1 else every


def _outcome(dataset: Dataset, name: str, state: Any) -> tuple[np.ndarray, str | None]:
    if state is None and (numbers := amounts(dataset, name)) is not None:
        return numbers, None
    code = _real_states(dataset, name)[-1] if state is None else _state(dataset, name, state)
    codes = _codes(dataset, name)
    return np.where(np.isnan(codes), np.nan, codes == code), dataset.schema.states[name][code]


def _change(
    dataset: Dataset, name: str, values: Any
) -> tuple[np.ndarray, str, tuple[float, ...], tuple[str, ...]]:
    numbers, states = amounts(dataset, name), dataset.schema.states[name]
    if values is None:
        if numbers is not None:
            return numbers, "slope", (), ()
        real = _real_states(dataset, name)
        cases = np.bincount(dataset.codes[dataset.schema.names.index(name)], dataset.counts, GAP)
        if len(common := [code for code in real if cases[code] >= FEWEST_IN_A_STATE]) > 1:
            real = common
        values = states[real[0]], states[real[-1]]
    if not pd.api.types.is_list_like(values, allow_sets=False) or len(values := [*values]) != 2:
        raise K2GAError(f'values must be two values of "{name}", from and to, not {values!r}.')
    ends = tuple(_number(dataset, name, value) for value in values)
    if numbers is not None and not np.isnan(ends).any():
        labels = tuple(f"{each:,.6g}" if isinstance(each, float) else str(each) for each in values)
        change = numbers, "values", ends, labels
    else:
        codes = tuple(_state(dataset, name, value) for value in values)
        change = _codes(dataset, name), "states", codes, tuple(states[code] for code in codes)
    if change[2][0] == change[2][1]:
        raise K2GAError(f'Both values of "{name}" are "{change[3][0]}". Name two that differ.')
    return change


def _grid(dataset: Dataset, name: str) -> Grid:
    return Grid(dataset, dataset.schema.names.index(name), False)


def _state(dataset: Dataset, name: str, value: Any) -> int:
    return read_state(_grid(dataset, name), value)[0]


def _number(dataset: Dataset, name: str, value: Any) -> float:
    """A value on the scale of `amounts`, or NaN."""
    column, (code, number) = dataset.schema.columns[name], read_cell(_grid(dataset, name), value)
    if column.kind == "dates":
        return number / _DAY
    if isinstance(value, int | float | np.number):
        return float(value)
    if column.bin_codes:
        return number
    level = column.levels[code] if code < len(column.levels) else None
    return np.nan if level is None else level
