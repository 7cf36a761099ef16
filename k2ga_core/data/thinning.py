"""Fewer rows that stand for a long table, the same whatever the order of its rows and columns."""

from dataclasses import replace

import numpy as np

from k2ga_core.data.dataset import Dataset


def row_order(dataset: Dataset) -> np.ndarray:
    """The rows sorted by their cells, taking columns by name and those of numbers first."""
    names, ranks = dataset.schema.names, np.zeros(len(dataset), np.int64)
    by_name = sorted(range(len(names)), key=names.__getitem__)
    keys = [dataset.numbers[x] for x in by_name if x in dataset.numbers]
    keys += [dataset.codes[x] for x in by_name]
    for key in keys if dataset.weights is None else [*keys, dataset.weights]:
        values, own = np.unique(key, return_inverse=True)
        ranks = np.unique(ranks * len(values) + own, return_inverse=True)[1] if ranks.any() else own
        if ranks.max(initial=0) == len(dataset) - 1:
            return np.argsort(ranks)
    return np.argsort(ranks, kind="stable")


def thinned(dataset: Dataset, most: int) -> Dataset:
    """At most this many cases, evenly spread. Counts give the cases that their expansion would."""
    if dataset.counts is None and len(dataset) <= most:
        return dataset
    counts = dataset.cases
    if (cases := counts.sum()) <= most:
        return dataset
    order = row_order(dataset)
    # One case at random from each stretch, since a fixed step could fall in with a design's own.
    places = (np.arange(most) + np.random.default_rng(0).random(most)) * (cases / most)
    rows = order[np.searchsorted(np.cumsum(counts[order]), places, "right")]
    return replace(dataset.take(np.sort(rows)), counts=None)
