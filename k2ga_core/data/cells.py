"""One column as a list of values and an index into it, so that work is done once for a value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, time
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from k2ga_core.data.dates import parse_dates
from k2ga_core.data.numbers import NumberStyle, number_text, parse_numbers

_PROBE = 2_000
_COULD_BE_NUMBER = re.compile(r"(?i)^[^#]*\d|inf")


def cell_text(value: Any) -> str:
    """A typed value, as a file would spell it."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return value.date().isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def column_arrays(table: pd.DataFrame) -> Iterator[Any]:
    """Each column's array. Going through a Series costs more than learning a small network."""
    return table._iter_column_arrays()


class Cells:
    """Row r holds value number `index[r]`. A column that hardly repeats lists each row's value."""

    def __init__(self, values: pa.Array | np.ndarray, index: np.ndarray, own: Any = None) -> None:
        self._values, self.index = values, index
        self.own = own  # the values in their own type, unless that is text
        self.typed_numbers = values if isinstance(values, np.ndarray) else None
        self._parsed: dict[NumberStyle | bool, np.ndarray] = {}

    @classmethod
    def of(cls, array: Any) -> Cells:
        """From the array of a DataFrame's column, whatever its type."""
        if isinstance(array, pd.Categorical):
            return cls._of_values(array.categories, array.codes)
        if isinstance(array.dtype, pd.StringDtype) or _holds_only_text(array):
            return cls._of_text(pa.array(array, pa.large_string(), from_pandas=True))
        if _is_coded_text(array):
            return cls._of_dictionaries(array.__arrow_array__().chunks)
        if array.dtype.kind == "m":
            array = pd.Series(array).dt.total_seconds().to_numpy()
        if array.dtype == np.float64 and len(pd.unique(array[:_PROBE])) > 0.9 * _PROBE:
            return cls(array, np.arange(len(array)), array)
        try:
            index, values = pd.factorize(array)
        except (TypeError, pa.ArrowException):  # lists and the like cannot be hashed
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
    def _of_text(cls, texts: pa.Array | pa.ChunkedArray, repeats: bool = False) -> Cells:
        texts = pa.chunked_array([texts]) if isinstance(texts, pa.Array) else texts
        texts = texts.fill_null("") if texts.null_count else texts
        if not repeats and len(texts[:_PROBE].unique()) > 0.8 * _PROBE:
            return cls(texts.combine_chunks(), np.arange(len(texts)))
        if not len(texts):
            return cls(texts.combine_chunks(), np.arange(0))
        chunks = texts.dictionary_encode().chunks  # they share one dictionary
        index = np.concatenate([chunk.indices.to_numpy() for chunk in chunks], dtype=np.intp)
        return cls(chunks[-1].dictionary, index)

    @classmethod
    def _of_dictionaries(cls, chunks: list[pa.DictionaryArray]) -> Cells:
        words = pa.concat_arrays([chunk.dictionary.cast(pa.large_string()) for chunk in chunks])
        merged = words.dictionary_encode()
        renumbered = merged.indices.to_numpy().astype(np.intp)
        index = np.empty(sum(map(len, chunks)), np.intp)
        row = word = 0
        for chunk in chunks:
            part = index[row : row + len(chunk)]
            renumbered[word:].take(chunk.indices.to_numpy(), out=part, mode="clip")
            row, word = row + len(chunk), word + len(chunk.dictionary)
        cells = cls(merged.dictionary, index)
        if cells.counts.all():
            return cells
        # A dictionary can outlive the rows that used a word, such as an empty row's blank.
        return cls(
            merged.dictionary.filter(cells.counts > 0), (np.cumsum(cells.counts > 0) - 1)[index]
        )

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each value."""
        return np.bincount(self.index, minlength=len(self._values))

    @cached_property
    def raw(self) -> pa.Array:
        """Each value as text, exactly as it stands."""
        if self.typed_numbers is None:
            return self._values
        return pa.array(map(cell_text, self._values.tolist()), pa.large_string())

    @cached_property
    def texts(self) -> pa.Array:
        """Each value as text, trimmed."""
        return pc.utf8_trim_whitespace(self.raw)

    @cached_property
    def blank(self) -> np.ndarray:
        """Which values are blank."""
        if self.typed_numbers is not None:
            return np.isnan(self.typed_numbers)
        return pc.equal(self.texts, "").to_numpy(zero_copy_only=False)

    def spelt(self, which: np.ndarray) -> list[str]:
        """The text of the values at these positions, exactly as it stands."""
        if self.typed_numbers is not None:
            return [cell_text(number) for number in self.typed_numbers[which].tolist()]
        return self.raw.take(which).to_pylist()

    def among(self, markers: tuple[str, ...], parsed: np.ndarray | None = None) -> np.ndarray:
        """Which values are one of the markers, in any case. `parsed` has NaN for the words."""
        found = np.zeros(len(self._values), bool)
        numeric = [marker for marker in markers if _COULD_BE_NUMBER.search(marker)]
        if self.typed_numbers is not None:
            if numeric:
                found = np.isin(self.typed_numbers, parse_numbers(pa.array(numeric), NumberStyle()))
        elif markers:
            at = np.flatnonzero(~found if parsed is None or numeric else np.isnan(parsed))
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

    def moments(self, day_first: bool) -> np.ndarray:
        """Each value as seconds since 1970, or NaN."""
        if day_first not in self._parsed:
            self._parsed[day_first] = parse_dates(self.texts, day_first)
        return self._parsed[day_first]

    def distinct(self) -> Cells:
        """The same cells, with no value listed twice."""
        if len(self._values) < _PROBE:
            return self
        if self.typed_numbers is not None:
            return self if isinstance(self.own, pd.Index) else self._factorized()
        if self.own is not None:
            return self
        inner = Cells._of_text(self._values, repeats=True)
        return Cells(inner._values, inner.index[self.index])

    def _factorized(self) -> Cells:
        index, values = pd.factorize(self._values)
        return Cells._of_values(pd.Index(values), index[self.index])

    def keep(self, rows: np.ndarray | None) -> Cells:
        """Only these rows. The values of the others stay listed, with a count of zero."""
        return self if rows is None else Cells(self._values, self.index[rows], self.own)


def _is_coded_text(array: Any) -> bool:
    kind = getattr(array.dtype, "pyarrow_dtype", pa.null())
    coded = pa.types.is_dictionary(kind) and kind.value_type == pa.string()
    return bool(coded and len(array) and not array.__arrow_array__().null_count)


def _holds_only_text(array: Any) -> bool:
    return array.dtype.kind in "OU" and pd.api.types.infer_dtype(array) == "string"
