"""Find the edges that only make up for what the features miss: bends and interactions.

An edge is bogus if it tells little once the child's other parents are given every curve, and the
products of their features.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from k2ga_core.data.dataset import Dataset
from k2ga_core.data.schema import GAP
from k2ga_core.scoring.smooth.features import Features

_LEFT = 0.5  # the most of its gain that a bogus edge keeps
_MOST_TERMS, _ROWS_TO_A_TERM = 120, 10
_RIDGE = 1e-7


class Examiner:
    """Columns are numbered as in `columns`, whose i is the dataset's `position[i]`."""

    def __init__(self, dataset: Dataset, position: Sequence[int], columns: list[Features]) -> None:
        self._dataset, self._position, self._columns = dataset, position, columns

    def gains(self, child: int, parent: int, others: Sequence[int]) -> tuple[float, float]:
        """The nats a row that the parent adds to the others: as scored, and with their extra terms."""
        dataset, family = self._dataset, [*others, parent, child]
        if dataset.has_gaps:
            codes = dataset.codes[[self._position[x] for x in family]]
            dataset = dataset.take((codes != GAP).all(axis=0))
        most = min(_MOST_TERMS, int(dataset.size / _ROWS_TO_A_TERM))
        if not most:
            return 0.0, 0.0
        *given, cause, effect = (self._features(dataset, x) for x in family)
        extra = [*islice(self._extra_terms(dataset, others, given), most)]
        terms = np.vstack([*given, *extra, cause, effect])
        terms -= np.average(terms, axis=1, weights=dataset.mass)[:, None]
        terms *= 1 if dataset.mass is None else np.sqrt(dataset.mass)
        gram = terms @ terms.T
        gram[np.diag_indices_from(gram)] += _RIDGE * (gram.diagonal() + 1)
        scored, pair = sum(map(len, given)), len(cause) + len(effect)
        plain = np.r_[:scored, len(gram) - pair : len(gram)]
        return (
            _information(gram[np.ix_(plain, plain)], len(cause), len(effect)),
            _information(gram, len(cause), len(effect)),
        )

    def _features(self, dataset: Dataset, x: int) -> np.ndarray:
        column = self._position[x]
        return self._columns[x].of(dataset.values(column), dataset.codes[column])

    def _extra_terms(
        self, dataset: Dataset, others: Sequence[int], given: list[np.ndarray]
    ) -> Iterator[np.ndarray]:
        """The likeliest first."""
        shapes = []
        for x, own in zip(others, given, strict=True):
            values, features = dataset.values(self._position[x]), self._columns[x]
            if features.scale and values is not None:
                basis = np.nan_to_num(features.basis(values))
                yield from basis[: len(features.scale.knots) - 1]
                own = np.vstack([own, basis[1 : min(3, len(features.scale.knots) - 1)]])
            shapes.append(own)
        pairs = [
            (i + j, a, b)
            for first, second in combinations(shapes, 2)
            for i, a in enumerate(first)
            for j, b in enumerate(second)
        ]
        for _, a, b in sorted(pairs, key=lambda pair: pair[0]):
            yield a * b


def _information(gram: np.ndarray, first: int, second: int) -> float:
    """Between the last two blocks of features, given those before them."""
    lower = np.linalg.cholesky(gram)[-second:, -first - second :]
    own = np.linalg.slogdet(lower @ lower.T)[1] / 2
    return float(own - np.log(lower[:, first:].diagonal()).sum())
