"""Halves and folds. They split counts, and keep whole groups, or blocks of time, together.

The order of the rows and columns changes none of them.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from k2ga_core.data.dataset import Dataset
from k2ga_core.errors import K2GAError

BLOCKS = 20
HELD_BACK = -1
_FEW_GROUPS = 10  # fewer series than this are split by time


class Dealt(NamedTuple):
    """Rows, and the fold of each. A row with a count may have become one row in each fold."""

    dataset: Dataset
    marks: np.ndarray


def units(dataset: Dataset, blocks: int = BLOCKS) -> np.ndarray | None:
    """Each row's group or block of time, from 0 with none missing. None if rows are independent."""
    groups = None if dataset.groups is None else np.unique_inverse(dataset.groups).inverse_indices
    if dataset.times is None or (groups is not None and groups.max() + 1 >= _FEW_GROUPS):
        return groups
    times, places = np.unique_inverse(dataset.times)
    return places * min(blocks, len(times)) // len(times)


def half(dataset: Dataset, seed: int) -> Dataset:
    """Half of the cases, or of the units, drawn without replacement."""
    rng, unit = np.random.default_rng(seed), units(dataset)
    if unit is None and dataset.counts is not None:
        dealt = deal(dataset, 2, seed)
        return dealt.dataset.take(dealt.marks == 0)
    count = len(dataset) if unit is None else unit.max() + 1
    chosen = np.zeros(count, bool)
    drawn = rng.choice(count, (count + 1) // 2, replace=False, shuffle=False)
    chosen[dataset.order[drawn] if unit is None else drawn] = True
    return dataset.take(chosen if unit is None else chosen[unit])


def deal(
    dataset: Dataset, count: int, seed: int, by: int | None = None, hold_back: bool = False
) -> Dealt:
    """Deal the cases into folds, with even shares of each state of the column `by`.

    `hold_back` marks every fifth case or unit as HELD_BACK instead.
    """
    rng, unit = np.random.default_rng(seed), units(dataset, max(BLOCKS, count))
    cases = len(dataset) if dataset.counts is None else int(dataset.counts.sum())
    have = cases if unit is None else int(unit.max()) + 1
    held = (have + 2) // 5 * hold_back
    if have - held < count or (hold_back and held < 2):
        what = "rows" if unit is None else "times" if dataset.groups is None else "groups"
        raise K2GAError(
            f"{have:,} {what} are too few for {count} folds{' and a held-back fifth' * hold_back}. "
            f"Use more {what}, or fewer folds."
        )
    if unit is None and dataset.counts is not None:
        sizes = (have - held + np.arange(count)) // count
        return _deal_counts(dataset, np.append(held, sizes), rng)
    order = rng.permutation(dataset.order if unit is None else have)
    if by is not None:
        strata = dataset.codes[by]
        if unit is not None:
            strata = (np.bincount(unit, strata) / np.bincount(unit)).round()
        order = order[np.argsort(strata[order], kind="stable")]
    marks = np.full(have, HELD_BACK, np.int16)
    order = np.delete(order, slice(2, None, 5)) if hold_back else order
    marks[order] = np.arange(len(order)) % count
    return Dealt(dataset, marks if unit is None else marks[unit])


def _deal_counts(dataset: Dataset, sizes: np.ndarray, rng: np.random.Generator) -> Dealt:
    """`sizes` are the cases to hold back, and then those of each fold."""
    assert dataset.counts is not None
    left = dataset.counts[dataset.order]
    if left.sum() < 10**9:  # NumPy's limit for draws that give each fold an exact size
        pieces = np.empty((len(left), len(sizes)), np.int64)
        for part, size in enumerate(sizes):
            pieces[:, part] = rng.multivariate_hypergeometric(left, size)
            left -= pieces[:, part]
    else:
        pieces = rng.multinomial(left, sizes / sizes.sum())
    rows, parts = np.nonzero(pieces)
    split = replace(dataset.take(dataset.order[rows]), counts=pieces[rows, parts])
    return Dealt(split, (parts + HELD_BACK).astype(np.int16))
