"""Rows that are in a table several times over, as after a faulty join."""

import numpy as np

from k2ga_core.data.dataset import Dataset

_FEWEST = 20  # different rows, below which equal numbers of copies may be a design
_NARROW = 5  # fewer columns may well all be about one thing, which many cases lack
_WIDE = 12  # columns, a quarter of which are enough to tell rows apart


def copies(dataset: Dataset) -> int:
    """How many times over the whole table is there."""
    sizes = np.unique_counts(dataset.hashes).counts
    return int(np.gcd.reduce(sizes)) if len(sizes) >= _FEWEST else 1


def surplus(dataset: Dataset) -> int:
    """The rows that repeat another, if chance cannot explain them."""
    sizes = _unexplained(dataset)
    return 0 if sizes is None else int(sizes.sum()) - len(sizes)


def copies_of_one_row(dataset: Dataset) -> int:
    """How often the commonest row is there, if it stands out from rows that hardly repeat; or 0.

    A row that is common by chance has many neighbours, which differ from it in a few columns.
    """
    _, first, _, sizes = np.unique_all(dataset.hashes)
    most, row = int(sizes.max()), first[sizes.argmax()]
    others_differ = np.count_nonzero(sizes == 1) > max(_FEWEST, 0.9 * len(sizes))
    if most < max(_FEWEST, 0.01 * len(dataset)) or not others_differ:
        return 0
    distances = np.zeros(len(dataset), np.int64)
    for column in range(width := len(dataset.codes)):
        cells = dataset.hashes_of([column])
        distances += cells != cells[row]
    neighbours = np.count_nonzero(distances <= max(1, width // 6)) - most
    return most if width >= _NARROW and neighbours < most / 2 else 0


def copies_of_a_case(dataset: Dataset) -> float:
    """How many times a case is there on average, counting only what chance cannot explain."""
    if (sizes := _unexplained(dataset)) is None:
        return 1.0
    sizes = sizes.clip(max=np.quantile(sizes, 0.98))  # the commonest rows may well be real
    return float(sizes @ sizes / sizes.sum())


def _unexplained(dataset: Dataset) -> np.ndarray | None:
    """The cases in each different row, or None if chance can explain the repeats.

    Where it can, rows that agree in all but some of the columns are commoner still.
    """
    if dataset.counts is None:
        sizes = np.unique_counts(dataset.hashes).counts.astype(float)
    else:
        sizes = np.bincount(np.unique_inverse(dataset.hashes).inverse_indices, dataset.counts)
    repeated = np.count_nonzero(sizes > 1)
    if repeated < max(_FEWEST, 0.05 * len(sizes)) or len(sizes) < 2 * dataset.schema.arity.max():
        return None
    by_name = np.argsort(dataset.schema.names)
    step = 4 if len(by_name) >= _WIDE else 2
    rests = (dataset.hashes - dataset.hashes_of(by_name[at::step].tolist()) for at in range(step))
    apart = all(len(sizes) - len(np.unique(rest)) < repeated / 2 for rest in rests)
    return sizes if apart else None


def once(dataset: Dataset) -> np.ndarray:
    """The rows to keep: one of each, or one copy of a table that is there several times over."""
    order, times = dataset.order, copies(dataset)
    if times > 1:
        return np.sort(order[::times])
    return np.sort(order[np.unique(dataset.hashes[order], return_index=True)[1]])
