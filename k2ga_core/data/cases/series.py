"""Rows in time: find the column that orders them, and make columns of earlier steps."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from k2ga_core.data.cases.likeness import Series, features
from k2ga_core.data.cases.source import Source, words
from k2ga_core.data.cases.steps import lagged_name
from k2ga_core.data.columns.dates import DAY
from k2ga_core.data.columns.outcome import Outcome
from k2ga_core.data.dataset import Dataset
from k2ga_core.data.schema import GAP, Schema
from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import check_size

NAME = re.compile(
    r"t|time|date|timestamp|datetime|(time ?)?step|tick|year|yr|quarter|month|week|day|hour|minute"
    r"|second|period|wave|visit|round|session|trial|occasion|epoch|cycle|day of (the )?year"
)
_FEWEST = 30  # rows in which a series can show itself


class Clock(NamedTuple):
    """A column that may put the rows in order, and each row's value in it."""

    name: str
    times: np.ndarray

    def orders(self, groups: np.ndarray | None) -> bool:
        """Whether it gives each row of a group a time of its own."""
        return first_tie(self.times, groups) is None

    def is_panel(self, groups: np.ndarray) -> bool:
        """Whether these groups are each seen once at most of the same few times."""
        cells = len(np.unique(self.times)) * len(np.unique(groups))
        return cells <= 2 * len(groups) and self.orders(groups)


def find_clock(
    source: Source, outcomes: Sequence[Outcome], dataset: Dataset, rows: np.ndarray | None
) -> Clock | None:
    """Of the columns of dates, or of numbers named like a time, the one with the most values."""
    read = {
        column.source: dataset.values(i)
        for i, column in enumerate(dataset.schema.columns.values())
        if column.kind == "dates"
    }
    named = [each.source for each in outcomes if NAME.fullmatch(words(each.source))]
    read = {name: source.numbers(name, rows) for name in named if name not in read} | read
    clocks = [
        Clock(name, times)
        for name, times in sorted(read.items())
        if times is not None and np.isfinite(times).mean() >= 0.95
    ]
    return max(clocks, key=lambda clock: len(np.unique(clock.times[:100_000])), default=None)


def is_series(clock: Clock, dataset: Dataset) -> bool:
    """Whether rows resemble those just before them.

    Uneven times, such as birthdays, must show it in most columns.
    """
    if len(dataset) < _FEWEST or len(np.unique(clock.times)) < 3:
        return False
    times, groups = clock.times, dataset.groups
    order = np.argsort(times) if groups is None else np.lexsort((times, groups))
    strides = np.diff(times[order])[slice(None) if groups is None else np.diff(groups[order]) == 0]
    strides = strides[np.isfinite(strides)]
    if not len(strides) or (strides == 0).mean() > 0.1:
        return False
    columns = [i for i, c in enumerate(dataset.schema.columns.values()) if c.source != clock.name]
    needed = 1 if _usual(strides) else max(3, len(columns) // 2)
    series = Series(times, dataset)
    for column in columns:
        needed -= bool(series.memory(features(dataset, column)).any())
        if not needed:
            return True
    return False


def first_tie(times: np.ndarray, groups: np.ndarray | None) -> int | None:
    """A row that shares its time with another of its group."""
    groups = np.zeros(len(times)) if groups is None else groups
    order = np.lexsort((times, groups))
    tied = order[1:][(np.diff(times[order]) == 0) & (np.diff(groups[order]) == 0)]
    return int(tied[0]) if len(tied) else None


def previous_rows(times: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """The row one step before each, or -1 at a group's start and after a step that is missing."""
    groups = np.zeros(len(times)) if groups is None else groups
    order = np.lexsort((times, groups))
    strides, joined = np.diff(_working_days(times[order])), np.diff(groups[order]) == 0
    if joined.any() and (usual := _usual(strides[joined])):
        joined &= strides < 1.5 * usual
    previous = np.full(len(times), -1)
    previous[order[1:][joined]] = order[:-1][joined]
    return previous


def with_lags(dataset: Dataset, previous: np.ndarray, lags: int) -> tuple[Dataset, np.ndarray]:
    """The rows that have a whole past, with that past as more columns, and which rows they are."""
    past = [np.arange(len(dataset))]
    for _ in range(lags):
        past.append(np.where(past[-1] < 0, -1, previous[past[-1]]))
    if len(kept := np.flatnonzero(past[-1] >= 0)) < 2:
        raise K2GAError(f"Too few rows have {lags} steps before them. Use fewer lags.")
    later = np.flatnonzero(previous >= 0)
    moving = [i for i in range(len(dataset.codes)) if _changes(dataset, i, later, previous[later])]
    check_size(len(kept), len(dataset.codes) + lags * len(moving))
    present, own = dataset.take(kept), list(dataset.schema.columns.values())
    columns, codes, numbers = own.copy(), [present.codes], dict(present.numbers)
    for lag in range(1, lags + 1):
        rows = past[lag][kept]
        codes.append(dataset.codes[np.ix_(moving, rows)])
        for i in moving:
            if (name := lagged_name(own[i].name, lag)) in dataset.schema.names:
                raise K2GAError(f'A lag would be named "{name}", as a column is. Rename that one.')
            if i in dataset.numbers:
                numbers[len(columns)] = dataset.numbers[i][rows]
            columns.append(replace(own[i], name=name, source=lagged_name(own[i].source, lag)))
    return replace(
        present, schema=Schema.of(columns), codes=np.vstack(codes), numbers=numbers
    ), kept


def _changes(dataset: Dataset, column: int, now: np.ndarray, before: np.ndarray) -> bool:
    codes = dataset.codes[column]
    if ((codes[now] != codes[before]) & (codes[now] != GAP) & (codes[before] != GAP)).any():
        return True
    values = dataset.numbers.get(column)
    return values is not None and bool((np.abs(values[now] - values[before]) > 0).any())


def _usual(strides: np.ndarray) -> float | None:
    """The stride that half of them keep to, give or take the length of a month."""
    middle = float(np.quantile(strides, 0.5, method="lower"))
    return middle if (np.abs(strides - middle) <= 0.15 * middle).mean() >= 0.5 else None


def _working_days(times: np.ndarray) -> np.ndarray:
    """Dates that skip every weekend, counted so that Monday comes straight after Friday."""
    if (times % DAY).any() or np.abs(times).max() > 1e12:
        return times
    days = (times // DAY).astype("datetime64[D]")
    return np.busday_count(days.min(), days) if np.is_busday(days).all() else times
