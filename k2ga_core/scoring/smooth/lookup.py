"""Read several functions of a column off their values at its knots."""

import numpy as np

from k2ga_core.compute.kernels import kernel


def look_up(values: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """`np.interp` for each column of `heights`, as [function, row], with zero for NaN."""
    found = np.empty((heights.shape[1], len(values)))
    _look_up(np.array(values, float), np.array(knots, float), np.ascontiguousarray(heights), found)
    return found


@kernel
def _look_up(values: np.ndarray, knots: np.ndarray, heights: np.ndarray, found: np.ndarray) -> None:
    for row in range(len(values)):
        value, low, size = values[row], 0, len(knots) - 1
        while size > 1:
            half = size >> 1
            low += half * (knots[np.uint64(low + half)] <= value)  # a branch would be mispredicted
            size -= half
        along = min(max((value - knots[low]) / (knots[low + 1] - knots[low]), 0.0), 1.0)
        for f in range(len(found)):
            height = heights[low, f] + along * (heights[low + 1, f] - heights[low, f])
            found[f, row] = 0.0 if np.isnan(value) else height
