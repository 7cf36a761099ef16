"""Read a column that describes the rows: as amounts, as labels, or as places in time."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.dates import day_comes_first, look_like_dates
from k2ga_core.data.columns.numbers import NumberStyle, decimal_mark
from k2ga_core.errors import K2GAError
from k2ga_core.reading.spelling import in_order

_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_NO_CHOICES = Choices()


def words(name: str) -> str:
    """A name in small letters, with one space between its words."""
    return _BETWEEN_WORDS.sub(" ", name).strip().lower()


@dataclass(frozen=True)
class Source:
    """A table's own columns, by name. `rows` are positions in it, and None is all of them."""

    arrays: Mapping[str, Any]
    choices: Mapping[str, Choices]
    table_decimal: Callable[[], str]

    def cells(self, name: str, rows: np.ndarray | None) -> Cells:
        return Cells.of(self.arrays[name] if rows is None else self.arrays[name].take(rows))

    def numbers(self, name: str, rows: np.ndarray | None) -> np.ndarray:
        """Each row's number, or NaN."""
        cells = self.cells(name, rows)
        return cells.by_row(self._numbers(name, cells))

    def amounts(self, name: str, rows: np.ndarray | None, whole: bool) -> np.ndarray:
        """Counts if `whole`, or else weights. Anything else in the column is refused."""
        values = self.numbers(name, rows)
        what, kind = ("counts", "a whole number") if whole else ("weights", "a number")
        if len(wrong := np.flatnonzero(~are_amounts(values, whole))):
            raise K2GAError(
                f'"{name}" cannot be the {what}: it holds {self.shown(name, rows, wrong[0])}, and '
                f"each must be {kind} from 0 up. Correct it, or filter those rows out."
            )
        if whole and values.sum() >= 2**53:
            raise K2GAError(
                f'The counts in "{name}" sum to {values.sum():.3g}. Use them as weights.'
            )
        if not values.any():
            raise K2GAError(f'"{name}" cannot be the {what}: it is 0 in every row. Name another.')
        return values.astype(np.int64) if whole else values

    def labels(self, name: str, rows: np.ndarray | None) -> np.ndarray:
        """Each row's value as a number from 0, in the order of the values. A blank is -1."""
        cells = self.cells(name, rows)
        keys = cells.typed_numbers
        if keys is None:
            keys = pc.rank(cells.texts, tiebreaker="dense").to_numpy()
            # Complex numbers sort by their real part first: 2 precedes 10, and 01 is not 1.
            keys = np.nan_to_num(self._numbers(name, cells), posinf=0, neginf=0) + 1j * keys
        ranks = np.full(len(keys), -1)
        ranks[~cells.blank] = np.unique(keys[~cells.blank], return_inverse=True)[1]
        return cells.by_row(ranks)

    def moments(self, name: str, rows: np.ndarray | None) -> np.ndarray:
        """Each row's time, or NaN: seconds for a date, a number as it is, and a label's rank."""
        cells = self.cells(name, rows)
        filled = ~cells.blank
        if cells.typed_numbers is None and look_like_dates(cells.texts).sum() > filled.sum() / 2:
            day_first = self.choices.get(name, _NO_CHOICES).day_first
            if day_first is None and (day_first := day_comes_first(cells.texts)) is None:
                raise K2GAError(f'"{name}" may have the day or the month first. Set its day_first.')
            return cells.by_row(cells.moments(day_first))
        values = self._numbers(name, cells)
        if cells.typed_numbers is None and np.isnan(values[filled]).sum() > filled.sum() / 2:
            texts = cells.texts.to_pylist()
            rank = {text: i for i, text in enumerate(in_order(filter(None, texts)))}
            values = np.array([rank.get(text, np.nan) for text in texts], float)
        return cells.by_row(np.where(np.isfinite(values), values, np.nan))

    def shown(self, name: str, rows: np.ndarray | None, at: int) -> str:
        """The cell of one of these rows, for a message."""
        cells = self.cells(name, np.array([at if rows is None else rows[at]]))
        text = cells.spelt(cells.by_row(np.arange(len(cells.blank))))[0].strip()
        return f'"{text[:60]}"' if text else "a blank"

    def _numbers(self, name: str, cells: Cells) -> np.ndarray:
        if cells.typed_numbers is not None:
            return cells.typed_numbers
        mark = self.choices.get(name, _NO_CHOICES).decimal or decimal_mark(cells.texts)
        mark = self.table_decimal() if mark == "?" else mark
        return cells.numbers(NumberStyle("," if mark == "," else "."))


def are_amounts(values: np.ndarray, whole: bool) -> np.ndarray:
    return (values >= 0) & (values < 2**53) & ((np.floor(values) == values) | (not whole))
