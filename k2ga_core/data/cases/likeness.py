"""How alike a column is in rows of one group, and in rows that are close in time."""

import math

import numpy as np

from k2ga_core.data.dataset import Dataset
from k2ga_core.data.scale import Scale
from k2ga_core.data.schema import GAP

_STATES = 8  # the commonest of a column's states stand for the rest
_LONGEST = 200_000  # rows of a series that are looked at
_LEAST = 0.1  # a weaker likeness moves no edge
_SURE = 4.5  # standard errors


def features(dataset: Dataset, column: int) -> np.ndarray:
    """[feature, row], centred and 0 in a gap: a number's ranks, or a category's indicators."""
    codes, values = dataset.codes[column], dataset.values(column)
    if values is not None:
        known, raw = ~np.isnan(values), Scale.of(values).share(values)[None]
    else:
        known, sizes = codes != GAP, np.bincount(codes)[: dataset.schema.arity[column]]
        states = np.argsort(-sizes, kind="stable")[: 1 if len(sizes) == 2 else _STATES]
        raw = codes == states[:, None]
    mean = raw.sum(axis=1, keepdims=True, where=known) / max(known.sum(), 1)
    return np.where(known, raw - mean, 0)


def within_groups(
    centred: np.ndarray, groups: np.ndarray, counts: np.ndarray | None = None
) -> float:
    """The correlation between two cases of one group: the intraclass correlation."""
    cases = np.ones(len(groups)) if counts is None else counts
    centred = centred - (centred @ cases / cases.sum())[:, None]
    sizes, own = np.bincount(groups, cases), (centred**2 @ cases).sum()
    if not (own > 1e-9 and (pairs := sizes @ (sizes - 1))):
        return 0.0
    together = sum((np.bincount(groups, each * cases) ** 2).sum() for each in centred)
    return float(np.clip((together - own) / pairs / (own / cases.sum()), 0, 1))


def differ_by_group(dataset: Dataset, groups: np.ndarray, column: int) -> bool:
    """Whether each group has a level of its own, which the next group's says nothing about."""
    centred, sizes = features(dataset, column), np.bincount(groups)
    if within_groups(centred, groups) < max(_LEAST, _SURE / math.sqrt(sizes @ (sizes - 1) / 2)):
        return False
    means = np.array([np.bincount(groups, each)[sizes > 0] for each in centred]) / sizes[sizes > 0]
    return bool((means[:, 1:] * means[:, :-1]).sum() < 0.4 * (means**2).sum())


class Series:
    """A dataset's rows in the order of time, group by group, and pairs of them at some `lags`."""

    def __init__(self, times: np.ndarray, dataset: Dataset) -> None:
        groups = np.zeros(len(times), np.int64) if dataset.groups is None else dataset.groups
        # Shuffled first, or equal rows that share a time would stand side by side.
        rows = np.random.default_rng(0).permutation(dataset.order)
        self.order = rows[np.lexsort((times[rows], groups[rows]))[:_LONGEST]]
        groups = groups[self.order]
        sizes = np.bincount(groups)
        self.length = length = float(sizes @ sizes / len(groups))
        self.lags = np.unique(np.geomspace(1, max(length / 2, 2), 24).round()).astype(int)
        self._pairs = [groups[lag:] == groups[:-lag] for lag in self.lags]
        shares = np.array([each.sum() for each in self._pairs]) / len(groups)
        self._noise = 1 / np.sqrt(np.maximum(shares * len(groups), 1))
        # Each lag stands for those nearest to it, and for the share of rows that reach so far.
        self.reach = np.gradient(self.lags) * shares

    def memory(self, centred: np.ndarray) -> np.ndarray:
        """The autocorrelation at each of the lags, up to the first at which it is lost in noise.

        It is 0 throughout for independent noise around a slow trend, which is a real relationship.
        """
        rows = centred[:, self.order]
        spread = 2 * (rows**2).mean(axis=1).sum()

        def apart(i: int) -> float:
            moves = ((rows[:, self.lags[i] :] - rows[:, : -self.lags[i]]) ** 2).sum(axis=0)
            return float(moves[self._pairs[i]].mean()) if self._pairs[i].any() else 0.0

        found = np.zeros(len(self.lags))
        far = min(int(np.searchsorted(self.lags, max(self.length / 25, 4))), len(found) - 1)
        if apart(0) < apart(far) * (1 - max(_LEAST, _SURE * self._noise[0])):
            for i in range(len(found)):
                if (alike := 1 - apart(i) / spread) < self._noise[i]:
                    break
                found[i] = alike
        return found
