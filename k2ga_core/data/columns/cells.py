"""One column as a list of values and an index into it, so that work is done once for a value."""

import re
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.arrays import NumpyExtensionArray

from k2ga_core.data.columns.dates import in_century, last_year, parse_dates
from k2ga_core.data.columns.numbers import NumberStyle, parse_numbers
from k2ga_core.reading.spelling import cell_text
from k2ga_core.reading.table import is_compact
from k2ga_core.reading.texts import are_empty, trimmed

_BLOCK = 1 << 16  # numpy widens an index to eight bytes, which is quick only within the cache
_FEW = 16  # values, for which comparing bytes is faster than counting them
_PROBE = 2_000
_VARIED = 1_600  # values in the probe, past which a column hardly repeats
_COULD_BE_DATE = re.compile(r"\d\D+\d")


def column_arrays(table: pd.DataFrame) -> list[Any]:
    """Each column's array: NumPy's, or pandas's own for a type that NumPy lacks."""
    if table.attrs:  # they would be copied for each column
        table = pd.DataFrame(table, copy=False)
    return [
        column.to_numpy() if type(array := column.array) is NumpyExtensionArray else array
        for _, column in table.items()
    ]


class Cells:
    """Row r holds value number `index[r]`. With no index, each row's value is listed in turn."""

    def __init__(
        self, values: pa.Array | np.ndarray, index: np.ndarray | None, own: Any = None
    ) -> None:
        self._values, self._index = values, index
        self.own = own  # the values in their own type, unless that is text
        self.typed_numbers = values if isinstance(values, np.ndarray) else None
        self.whole: Cells | None = None  # the column from which these rows were kept
        self._cases: np.ndarray | None = None
        self._parsed: dict[NumberStyle | bool, np.ndarray] = {}

    @classmethod
    def of(cls, array: Any) -> Cells:
        """From the array of a DataFrame's column, whatever its type."""
        if isinstance(array, pd.Categorical):
            return cls._of_values(array.categories, array.codes)
        if isinstance(array.dtype, pd.StringDtype) or _holds_only_text(array):
            return cls._of_text(pa.array(array, pa.large_string(), from_pandas=True))
        if is_compact(array):
            return cls._of_dictionary(array.__arrow_array__().combine_chunks())
        if array.dtype.kind == "m":
            array = pd.Series(array).dt.total_seconds().to_numpy()
        if array.dtype == np.float64 and _hardly_repeats(array):
            array = np.ascontiguousarray(array)
            return cls(array, None, array)
        try:
            index, values = pd.factorize(array)
        except TypeError, pa.ArrowException:  # lists and the like cannot be hashed
            return cls._of_text(pa.array(map(cell_text, array), pa.large_string()))
        return cls._of_values(pd.Index(values, tupleize_cols=False), index)

    @classmethod
    def _of_values(cls, values: pd.Index, index: np.ndarray) -> Cells:
        blank = int(index.min(initial=0) < 0)
        if blank:
            index = np.where(index < 0, len(values), index.astype(np.intp))
        kind = values.dtype.kind
        if kind in "iuf":
            exact = values.to_numpy()
            if kind == "f" and exact.itemsize < 8:  # through text, a float32's 0.1 stays 0.1
                values = pd.Index(exact.astype(str).astype(float))
            numbers = values.to_numpy(float)
            if kind == "f" or np.abs(numbers).max(initial=0) < 2**53:
                return cls(np.append(numbers, [np.nan] * blank), index, values)
        texts = values.astype(str).tolist() if kind == "M" else map(cell_text, values.tolist())
        return cls(pa.array([*texts, *[""] * blank], pa.large_string()), index, values)

    @classmethod
    def _of_text(cls, texts: pa.Array | pa.ChunkedArray) -> Cells:
        texts = texts.fill_null("") if texts.null_count else texts
        texts = pa.chunked_array([texts]) if isinstance(texts, pa.Array) else texts
        if len(texts[:_PROBE].unique()) > _VARIED:
            return cls(texts.combine_chunks(), None)
        coded = texts.dictionary_encode().combine_chunks()
        return cls(coded.dictionary, _narrow_index(coded))

    @classmethod
    def _of_dictionary(cls, coded: pa.DictionaryArray) -> Cells:
        cells = cls(coded.dictionary, _narrow_index(coded))
        if (used := cells.counts > 0).all():
            return cells
        # A dictionary can outlive the rows that used a word, such as an empty row's blank.
        return cls(coded.dictionary.filter(used), cells.by_row(np.cumsum(used) - 1))

    def __len__(self) -> int:
        """The number of rows."""
        return len(self._values if self._index is None else self._index)

    def by_row(self, by_value: np.ndarray) -> np.ndarray:
        """What each row gets, from what each value gets."""
        if self._index is None:
            return by_value
        found = np.empty(len(self), by_value.dtype)
        for at in range(0, len(self), _BLOCK):
            by_value.take(self._index[at : at + _BLOCK], out=found[at : at + _BLOCK], mode="clip")
        return found

    @property
    def has_cases(self) -> bool:
        return self._cases is not None

    @property
    def size(self) -> int:
        """The number of cases: one for each row, unless the table is of counts."""
        return len(self) if self._cases is None else int(self._cases.sum())

    def rows_with(self, which: np.ndarray) -> int:
        """How many cases hold one of the flagged values."""
        return int(np.count_nonzero(which) if self._index is None else self.counts[which].sum())

    @cached_property
    def counts(self) -> np.ndarray:
        """How many cases hold each value."""
        if self._index is None:
            return np.ones(len(self), np.int8)
        if self._cases is not None:
            return np.bincount(self._index, self._cases, len(self._values)).astype(np.int64)
        if len(self._values) <= _FEW and self._index.itemsize == 1:
            return np.array([np.count_nonzero(self._index == i) for i in range(len(self._values))])
        return np.bincount(self._index, minlength=len(self._values))

    @cached_property
    def raw(self) -> pa.Array:
        """Each value as text, exactly as it stands."""
        if self.typed_numbers is None:
            return self._values
        return pa.array(map(cell_text, self._values.tolist()), pa.large_string())

    @cached_property
    def texts(self) -> pa.Array:
        """Each value as text, trimmed."""
        return trimmed(self.raw)

    @cached_property
    def blank(self) -> np.ndarray:
        """Which values are blank."""
        if self.typed_numbers is not None:
            return np.isnan(self.typed_numbers)
        return are_empty(self.texts)

    def spelt(self, which: np.ndarray) -> list[str]:
        """The text of the values at these positions, exactly as it stands."""
        if self.typed_numbers is not None:
            return [cell_text(number) for number in self.typed_numbers[which].tolist()]
        return self.raw.take(which).to_pylist()

    def among(self, markers: tuple[str, ...], parsed: np.ndarray | None = None) -> np.ndarray:
        """Which values are one of the markers, in any case. `parsed` has NaN for the words."""
        found = np.zeros(len(self._values), bool)
        if len(numbers := _numbers_among(markers)):
            found = np.isin(self.numbers(NumberStyle()) if parsed is None else parsed, numbers)
        if self.typed_numbers is None and markers:
            dates = any(map(_COULD_BE_DATE.search, markers))
            at = np.flatnonzero(~found if parsed is None or dates else np.isnan(parsed))
            wanted = pa.array([marker.lower() for marker in markers], pa.large_string())
            found[at] = pc.is_in(pc.utf8_lower(self.texts.take(at)), wanted)
        return found

    def numbers(self, style: NumberStyle) -> np.ndarray:
        """Each value as a number, or NaN."""
        if self.typed_numbers is not None:
            return self.typed_numbers
        if style not in self._parsed:
            self._parsed[style] = parse_numbers(self.texts, style)
        return self._parsed[style]

    def moments(self, day_first: bool, until: int | None = None) -> np.ndarray:
        """Each value as seconds since 1970, or NaN. A two-digit year is `until` at the latest."""
        until = self.last_year(day_first) if until is None else until
        return in_century(self.texts, self._moments(day_first), until)

    def last_year(self, day_first: bool) -> int:
        """The latest year that two digits can mean here, or 0 if no date is written so."""
        return last_year(self.texts, self._moments(day_first))

    def _moments(self, day_first: bool) -> np.ndarray:
        if day_first not in self._parsed:
            self._parsed[day_first] = parse_dates(self.texts, day_first)
        return self._parsed[day_first]

    def distinct(self) -> Cells:
        """The same cells, with no value listed twice."""
        if self.typed_numbers is not None and not isinstance(self.own, pd.Index):
            index, values = pd.factorize(self._values)
            cells = Cells._of_values(pd.Index(values), self.by_row(index))
        elif len(self._values) > _VARIED and self.own is None:
            coded = self.raw.dictionary_encode()
            cells = Cells(coded.dictionary, self.by_row(coded.indices.to_numpy()))
        else:
            return self
        cells.whole, cells._cases = self.whole, self._cases
        return cells

    def keep(self, rows: np.ndarray | None, cases: np.ndarray | None = None) -> Cells:
        """Only these rows, each for so many cases. Other values stay listed, with a count of 0."""
        if rows is None and cases is None:
            return self
        at = np.arange(len(self)) if rows is None else rows
        kept = Cells(self._values, at if self._index is None else self._index[at], self.own)
        kept.whole, kept._cases = None if rows is None else self, cases
        return kept


@lru_cache(maxsize=64)
def _numbers_among(markers: tuple[str, ...]) -> np.ndarray:
    numbers = parse_numbers(pa.array(markers, pa.large_string()), NumberStyle())
    return numbers[~np.isnan(numbers)]


def _hardly_repeats(numbers: np.ndarray) -> bool:
    probe = np.sort(numbers[: _PROBE if len(numbers) > _BLOCK else _PROBE // 10])
    return int(np.count_nonzero(probe[1:] > probe[:-1])) > 0.8 * len(probe) > _FEW


def _narrow_index(coded: pa.DictionaryArray) -> np.ndarray:
    index = coded.indices.to_numpy()
    return index.astype(np.uint8, copy=False) if len(coded.dictionary) <= 256 else index


def _holds_only_text(array: Any) -> bool:
    return array.dtype.kind in "OU" and pd.api.types.infer_dtype(array) == "string"
