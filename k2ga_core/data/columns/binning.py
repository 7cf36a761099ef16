"""Cut a column of numbers or dates into ranges, none of them empty, and label the ranges.

A cut is the lowest value of the range above it.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from k2ga_core.data.columns.dates import DAY, date_text
from k2ga_core.reading.spelling import number_text

_SLACK = 0.002  # the share of a bin's width by which a cut may move to be rounder
_FEW_TIES = 0.02  # as a share of the rows
_KMEANS_GRID = 256
_BLOCK = 1 << 14


def choose_cuts(
    ordered: np.ndarray, bins: int, method: str, dates: bool, counts: np.ndarray | None = None
) -> list[float]:
    """At most `bins - 1` cuts for these sorted, finite values, each there `counts` times."""
    starts = (ordered[1:] != ordered[:-1]).nonzero()[0] + 1
    if not len(starts):
        return []
    if method == "width":
        width = ordered[-1] / bins - ordered[0] / bins
        ideal = ordered[0] + width * np.arange(1, bins)
        spans = [(cut - _SLACK * width, cut + _SLACK * width) for cut in ideal]
        return [_roundest(*span, dates) for span in spans]
    if method == "kmeans":
        places = _kmeans(ordered, starts, bins, np.ones(len(ordered)) if counts is None else counts)
    elif counts is None:
        places = _quantiles(starts, len(ordered), bins)
    else:
        below = np.append(0, np.cumsum(counts, dtype=np.int64))
        places = np.searchsorted(below, _quantiles(below[starts], int(below[-1]), bins)).tolist()
    return [_roundest(ordered[place - 1], ordered[place], dates) for place in places]


def bin_numbers(values: np.ndarray, cuts: Sequence[float]) -> np.ndarray:
    """The range that each value falls in. For a few cuts, comparing is faster than searching."""
    if len(cuts) > 16:
        return np.searchsorted(cuts, values, "right")
    found = np.zeros(len(values), np.uint8)
    for cut in cuts:
        found += (values >= cut).view(np.uint8)
    return found


def all_whole(values: np.ndarray, step: float = 1) -> bool:
    """Whether every value is a multiple of `step`. The first value usually says no."""
    if len(values) and float(values[0]) % step > 0:
        return False
    parts = (values[at : at + _BLOCK] for at in range(0, len(values), _BLOCK))
    return all((np.floor(part / step) * step == part).all() for part in parts)


def without_empty_bins(cuts: Sequence[float], ordered: np.ndarray) -> list[float]:
    """The cuts, less those that leave a range with no rows."""
    below = dict(zip(ordered.searchsorted(cuts).tolist(), cuts, strict=True))
    return [cut for count, cut in below.items() if 0 < count < len(ordered)]


def label_bins(cuts: Sequence[float], ordered: np.ndarray, template: str | None) -> list[str]:
    """A label for each range. `template` dresses a number; without one, the values are dates."""
    step = DAY if template is None else 1
    whole = all_whole(ordered, step) and all_whole(np.array(cuts), step)
    whole = whole and max(-ordered[0], ordered[-1]) < 2**53
    show: Callable[[float], str] = (
        (lambda value: date_text(value, not whole))
        if template is None
        else (lambda value: template.format(number_text(value)))
    )
    under, over = ("before {}", "from {}") if template is None else ("under {}", "{} and over")
    edges = pairwise([0, *ordered.searchsorted(cuts), len(ordered)])
    labels = []
    for low, high, (start, end) in zip([None, *cuts], [*cuts, None], edges, strict=True):
        if ordered[start] == ordered[end - 1]:
            labels.append(show(ordered[start]))
        elif low is None:
            labels.append("any" if high is None else under.format(show(high)))
        elif high is None:
            labels.append(over.format(show(low)))
        else:
            labels.append(
                f"{show(low)} to {show(high - step) if whole else under.format(show(high))}"
            )
    return labels


def _quantiles(starts: np.ndarray, rows: int, bins: int) -> list[int]:
    def nearest(place: float, options: np.ndarray) -> int:
        after = int(options.searchsorted(math.ceil(place)))
        return int(min(options[max(after - 1, 0) : after + 1], key=lambda at: abs(at - place)))

    def after_quantile(share: float) -> int:
        # As is usual, rows that tie with the quantile go below it, unless they are many.
        after = starts[starts.searchsorted(int(share * (rows - 1)), "right") :][:1]
        close = len(after) and after[0] - share * rows <= max(1, _FEW_TIES * rows)
        return int(after[0]) if close else nearest(share * rows, starts)

    places = {after_quantile(i / bins) for i in range(1, bins)}
    # Where ties swallowed a cut, halve the fullest range that can still be split.
    while len(places) < min(bins - 1, len(starts)):
        ranges = sorted(pairwise([0, *sorted(places), rows]), key=lambda ends: ends[0] - ends[1])
        for low, high in ranges:
            inside = starts[starts.searchsorted(low, "right") : starts.searchsorted(high)]
            if len(inside):
                places.add(nearest((low + high) / 2, inside))
                break
    return sorted(places)


def _kmeans(ordered: np.ndarray, starts: np.ndarray, bins: int, counts: np.ndarray) -> list[int]:
    """The split with the least squared error, by dynamic programming over a grid of places."""
    scaled = ordered / np.abs(ordered[[0, -1]]).max()
    if len(starts) > 2 * _KMEANS_GRID:
        even = np.searchsorted(scaled, np.linspace(scaled[0], scaled[-1], _KMEANS_GRID))
        starts = np.union1d(starts[:: len(starts) // _KMEANS_GRID], even[even > 0])
    grid = np.array([0, *starts, len(ordered)])
    sums = np.append(0, np.cumsum(counts * (scaled - np.average(scaled, weights=counts))))[grid]
    below = np.append(0, np.cumsum(counts))[grid]
    sizes = below - below[:, None]
    gain = np.where(sizes > 0, (sums - sums[:, None]) ** 2 / np.maximum(sizes, 1), -np.inf)
    best, choices = gain[0], []
    for _ in range(min(bins - 1, len(starts))):
        totals = best[:, None] + gain
        best = totals.max(0)
        choices.append(totals.argmax(0))
    places, at = [], len(grid) - 1
    for choice in reversed(choices):
        at = choice[at]
        places.append(int(grid[at]))
    return places[::-1]


def _roundest(low: float, high: float, dates: bool) -> float:
    """The number in (low, high] with the fewest digits; for dates, a whole day, hour or minute."""
    low, high = float(low), float(high)
    if dates:
        options = (high // step * step for step in (DAY, 3600, 60, 1))
    else:
        size = math.floor(math.log10(max(abs(low), abs(high), 1e-300)))
        middle = low / 2 + high / 2
        # At most one multiple of a step wider than the gap lies in it, so wider ones add nothing.
        widest = min(size, math.ceil(math.log10(max(high / 2 - low / 2, 1e-300))) + 1)
        options = (
            round(at, digits) for digits in range(-widest, 17 - size) for at in (middle, high)
        )
    return next((option + 0.0 for option in options if low < option <= high), high)
