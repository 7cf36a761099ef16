"""What each edge must earn under the smooth score, in nats. It is the same in both directions."""

import math

import numpy as np
from scipy.special import chdtrc, chdtri, lambertw

from k2ga_core.scoring.smooth.moments import Moments

_FALSE_EDGES = 0.005  # the chance that a table of independent columns gets an edge
# Nats a row. Misfit that is too slight to be seen on a sample can still make edges on a long table.
_FLOOR, _LINEAR_FLOOR = 4e-4, 2e-5
_LEAK = 4.0
_LENIENCE = 0.5  # nats off each edge where many are real, which finds more than it invents
_DEAREST = 1e6  # times the rows, which no edge can earn


def edge_costs(
    moments: Moments, start: np.ndarray, cases: float, penalty: float | None
) -> np.ndarray:
    """An edge of any number of coefficients is as unlikely by chance as one of a single one.

    That one costs ln(cases) / 2 plus the penalty. With no penalty named it is ln(columns), or more
    on a table in which few columns are related, where most of what passes would be chance.
    """
    sizes = np.diff(start)
    n, freedom = len(sizes), np.maximum(np.outer(sizes, sizes), 1)
    stretch = _stretch(moments, start, cases)

    def costs_at(nats: float) -> np.ndarray:
        level = min(nats, 500)  # a smaller chance would round to zero
        distinct = np.unique(np.outer(*[np.unique(sizes)] * 2).clip(1))
        quantiles = chdtri(distinct, chdtrc(1, 2 * level)) / 2 + nats - level
        chance = quantiles[np.searchsorted(distinct, freedom)] * stretch
        return chance + _coincidences(moments, start, cases, level)

    nats = math.log(cases) / 2 + (math.log(n) if penalty is None else penalty)
    if penalty is None:
        pairs = n * (n - 1) / 2
        gains = by_column(cases * information(moments.correlation**2), start)
        np.fill_diagonal(gains, 0)
        related = (gains > costs_at(chdtri(1, _FALSE_EDGES / pairs) / 2)).any(axis=1).sum()
        nats = max(nats - _LENIENCE, chdtri(1, _FALSE_EDGES * max(related**2 / 4, 1) / pairs) / 2)
    return costs_at(nats)


def gaussian_costs(moments: Moments, start: np.ndarray, cases: float, penalty: float) -> np.ndarray:
    """The BIC's ln(cases) / 2 a coefficient, plus the penalty."""
    costs = np.outer(*[np.diff(start)] * 2) * (math.log(cases) / 2) + penalty
    return costs if moments.known is None else costs * _stretch(moments, start, cases)


def by_column(cells: np.ndarray, start: np.ndarray) -> np.ndarray:
    """From pairs of features to pairs of columns, by sums."""
    n, filled = len(start) - 1, np.flatnonzero(np.diff(start))
    sums = np.zeros((n, n))
    if len(filled):
        rows = np.add.reduceat(cells, start[filled], axis=0)
        sums[np.ix_(filled, filled)] = np.add.reduceat(rows, start[filled], axis=1)
    return sums


def information(squared: np.ndarray) -> np.ndarray:
    """Nats a row, from squared correlations."""
    return -np.log(np.maximum(1 - squared, 1e-10)) / 2


def _stretch(moments: Moments, start: np.ndarray, cases: float) -> np.ndarray:
    """How much the score overstates the evidence: by the gaps, and by Bartlett's correction."""
    sizes, real = np.diff(start), cases
    if moments.known is not None:
        real = cases * by_column(moments.known, start) / np.outer(sizes, sizes).clip(1)
    return cases / np.maximum(real - (sizes + sizes[:, None] + 3) / 2, 1 / _DEAREST)


def _coincidences(moments: Moments, start: np.ndarray, cases: float, nats: float) -> np.ndarray:
    """What the score overstates where two features are nearly always zero, up to a gain of `nats`.

    Their product sums a few jumps, so its tail is a Poisson's and not a normal's.
    """
    n, owner = len(start) - 1, np.repeat(np.arange(len(start) - 1), np.diff(start))
    rare = np.flatnonzero(moments.kurtosis > 3.5)
    squared = moments.correlation[np.ix_(rare, rare)] ** 2
    first, second = np.nonzero(squared * cases > 4)
    squared, first, second = squared[first, second], rare[first], rare[second]
    expected = cases / ((moments.kurtosis[first] - 1) * (moments.kurtosis[second] - 1))
    proof = np.expm1(1 + lambertw((nats / expected - 1) / math.e).real)
    excess = np.minimum(np.sqrt(squared * cases / expected), proof)
    deviance = expected * ((1 + excess) * np.log1p(excess) - excess)
    overstated = cases * information(excess**2 * expected / cases) - deviance
    return np.bincount(owner[first] * n + owner[second], overstated, n * n).reshape(n, n)


def floor(misfit: np.ndarray, linear: bool) -> np.ndarray:
    """Nats a row. What the features of y miss about both x and z would look like an edge x - z."""
    return _LEAK * misfit.T @ misfit + (_LINEAR_FLOOR if linear else _FLOOR)
