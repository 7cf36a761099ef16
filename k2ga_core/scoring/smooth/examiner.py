"""Test whether an edge only makes up for what the features miss: bends and interactions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations, islice

import numpy as np
from scipy.special import chdtri

from k2ga_core.data.dataset import Dataset
from k2ga_core.scoring.smooth.features import Features

_MOST_TERMS, _ROWS_TO_A_TERM = 80, 10
_KEPT_COLUMNS = 16
_CHANCES, _RIDGE = (0.02, 1e-4), 1e-7


class Examiner:
    """For a sample with no guesses. Column i of `columns` is the sample's `position[i]`."""

    def __init__(self, sample: Dataset, position: np.ndarray, columns: list[Features]) -> None:
        self._sample, self._columns = sample, columns
        self._terms = lru_cache(_KEPT_COLUMNS)(partial(_terms_of, sample, position, columns))
        self._known: dict[tuple[int, int, tuple[int, ...]], tuple[float, float]] = {}

    def is_explained(self, child: int, parent: int, others: tuple[int, ...]) -> bool:
        """Whether the edge gains beside the others, and loses that once they get extra terms."""
        freedom = len(self._columns[child]) * len(self._columns[parent])
        if not freedom or not others:
            return False
        if (child, parent, others) not in self._known:
            self._known[child, parent, others] = self._gains(child, parent, others)
        scored, left = self._known[child, parent, others]
        notable, certain = chdtri(freedom, _CHANCES) / 2
        return scored > notable and left < min(scored / 2, max(certain, scored / 4))

    def _gains(self, child: int, parent: int, others: tuple[int, ...]) -> tuple[float, float]:
        """The nats that the parent adds to the others: as scored, and with their extra terms."""
        *given, cause, effect = (self._terms(x)[0] for x in (*others, parent, child))
        mass, seen = self._sample.mass, None
        if self._sample.has_gaps:
            seen = ~np.isnan(np.vstack([*given, cause, effect])).any(axis=0)
            mass = seen if mass is None else mass * seen
        cases = len(self._sample) if mass is None else float(mass.sum())
        if not (most := min(_MOST_TERMS, int(cases / _ROWS_TO_A_TERM))):
            return 0.0, 0.0
        extra = islice(self._extra_terms(others), most)
        terms = np.vstack([np.ones(len(self._sample)), *given, *extra, cause, effect])
        if mass is not None:
            terms *= np.sqrt(mass, dtype=float)
        if seen is not None:
            terms = terms[:, seen]
        gram = terms @ terms.T
        gram[np.diag_indices_from(gram)] += _RIDGE * (gram.diagonal() + 1)
        sizes = len(cause), len(effect)
        plain = np.r_[: 1 + sum(map(len, given)), len(gram) - sum(sizes) : len(gram)]
        scored = _information(gram[np.ix_(plain, plain)], *sizes)
        return cases * scored, cases * _information(gram, *sizes)

    def _extra_terms(self, others: Sequence[int]) -> Iterator[np.ndarray]:
        """The likeliest first."""
        shapes = []
        for own, basis in map(self._terms, others):
            yield from basis
            shapes.append([*own, *basis[1:3]])
        pairs = [
            (i + j, a, b)
            for first, second in combinations(shapes, 2)
            for i, a in enumerate(first)
            for j, b in enumerate(second)
        ]
        for _, a, b in sorted(pairs, key=lambda pair: pair[0]):
            yield a * b


def _terms_of(
    sample: Dataset, position: np.ndarray, columns: list[Features], x: int
) -> tuple[np.ndarray, np.ndarray]:
    """A column's features, and all the curves that it could have."""
    features, values = columns[x], sample.values(position[x])
    own = features.of(values, sample.codes[position[x]])
    if features.scale is None or values is None or len(features.scale.knots) < 3:
        return own, own[:0]
    return own, features.basis(values)[: len(features.scale.knots) - 1]


def _information(gram: np.ndarray, first: int, second: int) -> float:
    """Nats a row between the last two blocks of features, given those before them."""
    lower = np.linalg.cholesky(gram)[-second:, -first - second :]
    own = np.linalg.slogdet(lower @ lower.T)[1] / 2
    return float(own - np.log(lower[:, first:].diagonal()).sum())
