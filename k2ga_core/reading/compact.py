"""A compact column is an Arrow dictionary of text: the same cells, in a tenth of the memory."""

from typing import Any

import numpy as np
import pyarrow as pa

_TYPES = {pa.dictionary(index, pa.large_string()) for index in (pa.uint8(), pa.uint16())}
_BLOCK = 1 << 16  # numpy widens an index to eight bytes, which is quick only within the cache
_FEW = 16  # values, for which comparing bytes is faster than counting them


def is_compact(array: Any) -> bool:
    """Whether a DataFrame's column is such as `read_table` makes: text, with no null."""
    return getattr(array.dtype, "pyarrow_dtype", None) in _TYPES and not any(
        each.null_count or each.dictionary.null_count for each in array.__arrow_array__().chunks
    )


def look_up(by_value: np.ndarray, index: np.ndarray) -> np.ndarray:
    """`by_value[index]`."""
    found = np.empty(len(index), by_value.dtype)
    for at in range(0, len(index), _BLOCK):
        by_value.take(index[at : at + _BLOCK], out=found[at : at + _BLOCK], mode="clip")
    return found


def tally(index: np.ndarray, values: int) -> np.ndarray:
    """How often each number below `values` occurs."""
    if values <= _FEW and index.itemsize == 1:
        return np.array([np.count_nonzero(index == i) for i in range(values)], np.intp)
    step = max(_BLOCK, 4 * values)
    blocks = (index[at : at + step] for at in range(0, len(index), step))
    return sum((np.bincount(each, minlength=values) for each in blocks), np.zeros(values, np.intp))
