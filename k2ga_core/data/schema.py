"""The states of each column, and the rules by which any row, old or new, is turned into codes."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from k2ga_core import limits
from k2ga_core.data.columns.binning import bin_numbers
from k2ga_core.data.columns.cells import Cells, column_arrays
from k2ga_core.data.columns.numbers import NumberStyle, parse_numbers
from k2ga_core.errors import K2GAError, unknown
from k2ga_core.reading.layout import distinct_names
from k2ga_core.reading.spelling import fold, tidy
from k2ga_core.reading.table import as_frame

GAP = 255
UNSEEN = 254  # becomes GAP once it has been counted
BLANK = "(blank)"


@dataclass
class Column:
    """One column in use. Every field is plain JSON."""

    name: str
    source: str  # its name in the table
    kind: str
    states: list[str]
    values: list[Any]  # what `decode` gives for each state
    spellings: dict[str, int]  # the code of each text that was seen
    cuts: list[float] = field(default_factory=list)
    bin_codes: list[int] = field(default_factory=list)  # empty unless the column is binned
    markers: list[str] = field(default_factory=list)
    blank: int = GAP
    decimal: str = "."
    unit: str = ""
    day_first: bool = False
    # On an ordered scale, each state's value, or None for a word. Ranges have them only if the user
    # set the ranges: otherwise the numbers themselves are learned from.
    levels: list[float | None] = field(default_factory=list)
    template: str = "{}"  # dresses a number as the column does
    last_year: int = 0  # the latest that a two-digit year can be, if the column has such

    def read(self, cells: Cells) -> np.ndarray:
        """The code of each of the cells' values: a state, GAP or UNSEEN."""
        codes = np.full(len(cells.blank), UNSEEN, np.uint8)
        values = None
        if self.bin_codes:
            values = self.numbers(cells)
            codes = np.array(self.bin_codes, np.uint8).take(bin_numbers(values, self.cuts))
            codes[np.isnan(values)] = UNSEEN
        codes[cells.blank | cells.among(tuple(self.markers), values)] = self.blank
        if not self.bin_codes:  # a categorical column may have a category of spaces alone
            codes[cells.blank] = UNSEEN
        rest = np.flatnonzero(codes == UNSEEN)
        codes[rest] = self.look_up(cells.spelt(rest))
        return codes

    def numbers(self, cells: Cells) -> np.ndarray:
        """Each of the cells' values as a number, or NaN. A date is in seconds since 1970."""
        if self.kind == "dates":
            return cells.moments(self.day_first, self.last_year)
        return cells.numbers(NumberStyle(self.decimal, self.unit))

    def look_up(self, texts: Sequence[str]) -> list[int]:
        """The code of each text: by its exact spelling, a looser one, or its number."""
        codes = [self._exact.get(text) for text in texts]
        if missed := [i for i, code in enumerate(codes) if code is None]:
            tidied = [tidy(texts[i]) for i in missed]
            for i, text, number in zip(missed, tidied, self._numbers(tidied), strict=True):
                loose = self._loose.get(fold(text), self._by_number.get(number, UNSEEN))
                codes[i] = self._exact.get(text, loose)
        return codes  # type: ignore[return-value]

    def _numbers(self, texts: list[str]) -> list[float]:
        style = NumberStyle(self.decimal, self.unit)
        return parse_numbers(pa.array(texts, pa.large_string()), style).tolist()

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {"": self.blank} | {state: i for i, state in enumerate(self.states)} | self.spellings

    @cached_property
    def _loose(self) -> dict[str, int]:
        return self._unambiguous([fold(text) for text in self._exact])

    @cached_property
    def _by_number(self) -> dict[float, int]:
        numbers = self._numbers([tidy(text) for text in self._exact])
        return {key: code for key, code in self._unambiguous(numbers).items() if abs(key) < 2**53}

    def _unambiguous(self, keys: list[Any]) -> dict[Any, int]:
        codes: dict[Any, int] = {}
        for key, code in zip(keys, self._exact.values(), strict=True):
            codes[key] = code if codes.get(key, code) == code else UNSEEN
        return codes


class Encoded(NamedTuple):
    """New rows as a dataset holds them, and how many cells of each column were never seen."""

    codes: np.ndarray
    numbers: dict[int, np.ndarray]
    unseen: dict[str, int]


class Schema:
    """The columns in use. Their details are worked out on first need, as a search needs none."""

    def __init__(
        self,
        names: Sequence[str],
        arity: Sequence[int],
        describe: Callable[[], list[Column]],
        may_have_scales: bool = True,
    ) -> None:
        self.names = tuple(names)
        self.arity = np.array(arity, np.int64)
        self._describe, self._may_have_scales = describe, may_have_scales

    @classmethod
    def of(cls, columns: list[Column]) -> Schema:
        return cls(
            [each.name for each in columns], [len(each.states) for each in columns], columns.copy
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Schema.from_json, (self.to_json(),)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {column.name: column for column in self._describe()}

    @cached_property
    def states(self) -> dict[str, tuple[str, ...]]:
        """The labels of each column's states, in order."""
        return {name: tuple(column.states) for name, column in self.columns.items()}

    @cached_property
    def scales(self) -> tuple[int, ...]:
        """The positions of the columns that are ordered scales."""
        columns = self.columns.values() if self._may_have_scales else ()
        return tuple(i for i, column in enumerate(columns) if column.levels)

    def locate(self, rows: pd.DataFrame) -> dict[str, int]:
        """Where each column in use stands in these rows. One that they lack is left out."""
        headers = distinct_names(rows.columns)
        exact = {header: i for i, header in enumerate(headers)}
        own = {column.source for column in self.columns.values()}
        loose = {fold(header): i for header, i in exact.items() if header not in own}
        places = {
            name: exact.get(each.source, loose.get(fold(each.source), loose.get(fold(name))))
            for name, each in self.columns.items()
        }
        return {name: place for name, place in places.items() if place is not None}

    def encode(self, rows: pd.DataFrame | str | os.PathLike[str]) -> Encoded:
        """New rows, typed or as text. A blank, an unseen value or an absent column gives GAP."""
        rows = as_frame(rows, keep_blank_rows=True)
        arrays, places = column_arrays(rows), self.locate(rows)
        codes, unseen = np.full((len(self.names), len(rows)), GAP, np.uint8), {}
        numbers = {}
        for number, (name, column) in enumerate(self.columns.items()):
            if column.bin_codes:
                numbers[number] = np.full(len(rows), np.nan)
            if name in places:
                cells = Cells.of(arrays[places[name]])
                by_value = column.read(cells)
                if (new := by_value == UNSEEN).any() and (count := cells.rows_with(new)):
                    unseen[name] = count
                by_value[new] = GAP
                codes[number] = cells.by_row(by_value)
                if column.bin_codes:
                    ranged = np.isin(by_value, column.bin_codes)
                    numbers[number] = cells.by_row(np.where(ranged, column.numbers(cells), np.nan))
        return Encoded(codes, numbers, unseen)

    def decode(self, name: str, codes: np.ndarray) -> pd.Series:
        """Codes as the column's own values. A bin is its label, and GAP is missing."""
        if name not in self.columns:
            raise unknown("column in use named", name, self.names)
        values, codes = self.columns[name].values, np.asarray(codes, np.intp)
        if (codes == GAP).any():
            values, codes = [*values, None], np.where(codes == GAP, len(values), codes)
        options = pd.Series(values, dtype=object if None in values else None, name=name)
        return options.take(codes).reset_index(drop=True)

    def to_json(self) -> dict[str, Any]:
        fields = Column.__dataclass_fields__
        return {
            "columns": [
                {key: getattr(each, key) for key in fields} for each in self.columns.values()
            ]
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Schema:
        try:
            columns = [Column(**each) for each in saved["columns"]]
            sound = len({each.name for each in columns}) == len(columns) and all(
                map(_sound, columns)
            )
        except AttributeError, KeyError, TypeError, ValueError:
            sound = False
        if not sound:
            raise K2GAError("The saved description of the columns is damaged.")
        return cls.of(columns)


def _sound(column: Column) -> bool:
    texts = [column.name, column.source, column.unit, *column.states, *column.markers]
    codes = {column.blank, *column.bin_codes, *column.spellings.values()} - {GAP}
    return (
        all(isinstance(text, str) for text in texts)
        and 0 < len(set(column.states)) == len(column.states) == len(column.values) <= limits.STATES
        and codes <= set(range(len(column.states)))
        and column.last_year in range(10_000)
        and column.decimal in (".", ",")
        and all(letter.isalpha() or letter in "°/²³" for letter in column.unit)
        and column.cuts == sorted(map(float, column.cuts))
        and len(column.bin_codes) in (0, len(column.cuts) + 1)
        and len(column.levels) in (0, len(column.states))
        and all(isinstance(level, int | float | None) for level in column.levels)
        and bool(re.fullmatch(r"[^{}]*\{\}[^{}]*", column.template))
    )
