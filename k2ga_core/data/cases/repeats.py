"""Rows that are in a table several times over, as after a faulty join."""

import numpy as np

from k2ga_core.data.dataset import Dataset

_FEWEST = 20  # different rows, below which equal numbers of copies may be a design


def copies(dataset: Dataset) -> int:
    """How many times over the whole table is there."""
    sizes = np.unique_counts(dataset.hashes).counts
    return int(np.gcd.reduce(sizes)) if len(sizes) >= _FEWEST else 1


def surplus(dataset: Dataset) -> int:
    """The rows that repeat another, if chance cannot explain them.

    Where it can, rows that agree in just half of the columns are commoner still.
    """
    sizes = np.unique_counts(dataset.hashes).counts
    repeated = np.count_nonzero(sizes > 1)
    if repeated < max(_FEWEST, 0.05 * len(sizes)):
        return 0
    by_name = np.argsort(dataset.schema.names)
    halves = (dataset.hashes_of(by_name[start::2].tolist()) for start in (0, 1))
    apart = all(len(sizes) - len(np.unique(half)) < repeated / 2 for half in halves)
    return len(dataset) - len(sizes) if apart else 0


def once(dataset: Dataset) -> np.ndarray:
    """The rows to keep: one of each, or one copy of a table that is there several times over."""
    order, times = dataset.order, copies(dataset)
    if times > 1:
        return np.sort(order[::times])
    return np.sort(order[np.unique(dataset.hashes[order], return_index=True)[1]])
