"""Number the different texts of long columns, several times faster than Arrow's hashing does.

A text of up to seven bytes fits in a word with its length. So it is looked up without a branch on
that length, which the processor would mostly guess wrong.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy import uint64 as unsigned  # an unsigned index spares numba a test for the sign

from k2ga_core.compute.kernels import inline, kernel
from k2ga_core.compute.machine import word_at
from k2ga_core.reading.letters import all_bytes, starts

MOST_VALUES = (1 << 16) - 1
VARIED = -1
_BATCH = 256  # rows, which stay in the cache while their columns are taken in turn
_SPREAD = 0x61C8864680B583EB  # odd, with well mixed bits


class Numbering(NamedTuple):
    """By column: how many values it has, each one's first row, and the value of each row."""

    found: np.ndarray  # VARIED where there are too many to number
    first_rows: np.ndarray
    numbers: np.ndarray


def number_cells(
    data: np.ndarray, bounds: np.ndarray, gap: int, varied: np.ndarray, most: int
) -> Numbering:
    """Number up to `most` values in each column that is not flagged as `varied`.

    Cells are listed row by row, and cell c is `data[bounds[c] : bounds[c + 1] - gap]`.
    """
    width, most = len(varied), min(most, MOST_VALUES)
    numbering = Numbering(
        np.where(varied, VARIED, 0),
        np.empty((width, most), np.int32),
        np.empty((width, (len(bounds) - 1) // width), np.uint16),
    )
    slots = np.zeros((width, 1 << (2 * most).bit_length()), np.uint16)
    keys = np.empty((width, most), np.int64)
    _number(_frozen(data), _frozen(bounds), gap, slots, keys, numbering)
    return numbering


def number_texts(texts: pa.LargeStringArray) -> tuple[pa.Array, np.ndarray] | None:
    """The values in order of first appearance, and each row's. None if they are too many."""
    cells = all_bytes(texts), starts(texts)
    (found,), (first_rows,), (index,) = number_cells(*cells, 0, np.zeros(1, bool), len(texts))
    return None if found == VARIED else (texts.take(first_rows[:found]), narrowed(index, found))


def narrowed(index: np.ndarray, values: int) -> np.ndarray:
    """A copy of the index, as bytes if they will do."""
    return index.astype(np.uint8 if values <= 256 else np.uint16)


def _frozen(array: np.ndarray) -> np.ndarray:
    """A read-only view, so that numba compiles one signature."""
    view = array.view()
    view.flags.writeable = False
    return view


@kernel
def _number(
    data: np.ndarray,
    bounds: np.ndarray,
    gap: int,
    slots: np.ndarray,  # a value's number plus one, by its key
    keys: np.ndarray,
    numbering: Numbering,
) -> None:
    found, first_rows, index = numbering
    width, rows = index.shape
    for top in range(0, rows, _BATCH):
        for column in range(width):
            own = slots[column], keys[column], first_rows[column], index[column]
            span = top, min(top + _BATCH, rows)
            if found[column] != VARIED:
                found[column] = _number_rows(
                    data, bounds[column:], width, gap, span, found[column], *own
                )


@inline
def _number_rows(
    data: np.ndarray,
    bounds: np.ndarray,
    width: int,
    gap: int,
    span: tuple[int, int],
    found: int,
    slots: np.ndarray,
    keys: np.ndarray,
    first_rows: np.ndarray,
    index: np.ndarray,
) -> int:
    """Go on with one column, whose first cell is the first in `bounds`."""
    last_slot = len(slots) - 1
    for row in range(*span):
        start = bounds[unsigned(row * width)]
        length = bounds[unsigned(row * width + 1)] - gap - start
        key = _key(data, start, length)
        slot = (key * _SPREAD >> 46) & last_slot
        value = int(slots[unsigned(slot)]) - 1
        while value >= 0 and not (
            keys[value] == key
            and (length < 8 or _same(data, start, length, bounds, first_rows[value] * width, gap))
        ):
            slot = (slot + 1) & last_slot
            value = int(slots[slot]) - 1
        if value < 0:
            if found == len(keys):
                return VARIED
            keys[found], first_rows[found], slots[slot] = key, row, found + 1
            value, found = found, found + 1
        index[unsigned(row)] = value
    return found


@inline
def _key(data: np.ndarray, start: int, length: int) -> int:
    """A short text itself, under its length; for a longer one, a negative hash."""
    if length >= 8:
        key = length
        for at in range(start, start + length - 8, 8):
            key = (key ^ word_at(data, at)) * _SPREAD
            key ^= key >> 32
        return (key ^ word_at(data, start + length - 8)) | -(1 << 63)
    word = 0
    if start + 8 <= len(data):
        word = word_at(data, start) & ((1 << 8 * length) - 1)
    else:
        for i in range(length):
            word |= int(data[start + i]) << 8 * i
    return word | length << 56


@inline
def _same(
    data: np.ndarray, start: int, length: int, bounds: np.ndarray, cell: int, gap: int
) -> bool:
    """Whether a cell holds this text of eight bytes or more."""
    other = bounds[cell]
    if bounds[cell + 1] - gap - other != length:
        return False
    differ = word_at(data, start + length - 8) ^ word_at(data, other + length - 8)
    for at in range(0, length - 8, 8):
        differ |= word_at(data, start + at) ^ word_at(data, other + at)
    return differ == 0
