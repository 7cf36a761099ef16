"""A column as a few features: a line and perhaps curves for its numbers, indicators for its words.

A column has the same features as a parent and as a child, so equivalent networks tie.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre
from scipy.special import ndtri

from k2ga_core.data.dataset import Dataset
from k2ga_core.data.scale import Scale
from k2ga_core.data.schema import GAP
from k2ga_core.scoring.smooth.lookup import look_up

DEGREE = 6  # of the polynomials of the ranks, from which curves are made
_FEWEST_CASES = 3  # a state that is rarer than this is no evidence
_MOST_INDICATORS = 49
# Values are kept as they are if normal scores explain all but this share of their variance.
_NEARLY_NORMAL = 0.05
_LOG_HELPS, _MANY_VALUES = 0.04, 13
_LEANS = 1 - 0.7 ** np.arange(1, 30)  # as shares of the most that keeps every logarithm finite


@dataclass(frozen=True, eq=False)
class Features:
    """The line comes first, then the curves, then the indicators.

    The line is the normal scores on `scale`, unless it is `straight`. Then it is v, the values less
    `centre` in `unit`s, or for a skewed column ln(1 + v * lean) / lean.
    Each row of `curves` mixes the rows of `basis`.
    """

    states: np.ndarray  # that have an indicator
    numeric: bool = False
    straight: bool = True
    centre: float = 0.0
    unit: float = 1.0
    ends: tuple[float, float] = (0.0, 0.0)  # of the finite values
    scale: Scale | None = None
    lean: float = 0.0
    curves: np.ndarray = field(default_factory=lambda: np.empty((0, DEGREE + 1)))

    def __len__(self) -> int:
        return self.numeric + len(self.curves) + len(self.states)

    def line(self, values: np.ndarray) -> np.ndarray:
        if self.scale is None or self.straight:
            return _logged((values.clip(*self.ends) - self.centre) / self.unit, self.lean)
        return look_up(values, self.scale.knots, self._heights[:, :1])[0]

    def basis(self, values: np.ndarray, curves: np.ndarray | None = None) -> np.ndarray:
        """Normal scores and polynomials of the ranks, or these mixes of them. NaN gives zero."""
        assert self.scale
        heights = self._heights if curves is None else self._heights @ curves.T
        return look_up(values, self.scale.knots, heights)

    @cached_property
    def _heights(self) -> np.ndarray:
        assert self.scale
        heights = legendre.legvander(2 * self.scale.shares - 1, DEGREE)
        heights[:, 0] = ndtri(self.scale.shares)
        return heights

    def of(self, values: np.ndarray | None, codes: np.ndarray) -> np.ndarray:
        """[feature, row], with NaN for a gap."""
        features = np.empty((len(self), len(codes)))
        smooth = len(self) - len(self.states)
        if self.numeric and values is not None:
            features[0] = self.line(values)
            if len(self.curves):
                features[1:smooth] = self.basis(values, self.curves)
            np.copyto(features[0], 0, where=np.isnan(values))
        if len(self.states):
            features[smooth:] = codes == self.states[:, None]
        if (gaps := codes == GAP).any():
            features[:, gaps] = np.nan
        return features


def indicators(dataset: Dataset, column: int, plain: bool = False) -> Features:
    return Features(_indicated(dataset, column, None, plain))


def straight_features(dataset: Dataset, column: int, plain: bool) -> Features:
    """A column's features before it gets curves. `plain` takes its numbers as they are."""
    values, mass = dataset.values(column), dataset.mass
    if values is None:
        return indicators(dataset, column, plain)
    counts, words = dataset.counts, np.empty(0, np.uint8)
    low, high = values.min(), values.max()
    if not np.isfinite([low, high]).all():
        known = ~np.isnan(values)
        words, values = _indicated(dataset, column, known, plain), values[known]
        mass, counts = (None if each is None else each[known] for each in (mass, counts))
        finite = values[np.isfinite(values)]
        low, high = finite.min(initial=np.inf), finite.max(initial=-np.inf)
        values = values.clip(low, high)
    if low >= high:
        return indicators(dataset, column, plain)
    features = Features(words, numeric=True, ends=(low, high))
    centre, unit = low / 2 + high / 2, high / 2 - low / 2  # so that nothing overflows
    line = (values - centre) / unit
    mean = line.mean() if mass is None else line @ mass / mass.sum()
    centre += mean * unit
    if plain:
        return replace(features, centre=centre, unit=unit)
    unusual = (values > low, values < high)
    if min(each.sum() if counts is None else counts @ each for each in unusual) < _FEWEST_CASES:
        return Features(words)
    unit *= np.sqrt(np.average((line - mean) ** 2, weights=mass))
    scale = Scale.of(values, mass)
    if len(scale.knots) < 2:
        return Features(words)
    lean, misfit = _best_lean((scale.knots - centre) / unit, scale.shares)
    if misfit < _NEARLY_NORMAL:
        return replace(features, centre=centre, unit=unit, scale=scale, lean=lean)
    return replace(features, scale=scale, straight=False)


def _logged(values: np.ndarray, lean: float) -> np.ndarray:
    return np.log1p(values * lean) / lean if lean else values


def _best_lean(knots: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    """A lean that makes the values nearly normal, and the share of variance that is still not.

    The logarithm's zero is fitted too, so that it does not matter where the units have theirs.
    """
    mass = np.diff(np.concatenate([[0], (shares[1:] + shares[:-1]) / 2, [1]]))
    scores = ndtri(shares) - mass @ ndtri(shares)

    def misfit(lean: float) -> float:
        line = _logged(knots, lean)
        line = line - mass @ line
        return float(1 - (mass @ (line * scores)) ** 2 / (mass @ line**2) / (mass @ scores**2))

    if (plain := misfit(0)) < _LOG_HELPS or len(knots) < _MANY_VALUES:
        return 0, plain
    end = knots[0] if mass @ knots**3 > 0 else knots[-1]
    lean = min(-_LEANS / end, key=misfit)
    return (lean, misfit(lean)) if misfit(lean) < plain - _LOG_HELPS else (0, plain)


def _cases(dataset: Dataset, column: int, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    counts = None if dataset.counts is None else dataset.counts[rows]
    return np.bincount(dataset.codes[column, rows], counts, GAP + 1)[:GAP]


def _indicated(dataset: Dataset, column: int, known: np.ndarray | None, plain: bool) -> np.ndarray:
    """The states of the rows with no known value, or else all states but the commonest."""
    cases = _cases(dataset, column, slice(None) if known is None else ~known)
    ranked = np.argsort(-cases, kind="stable")[known is None :][:_MOST_INDICATORS]
    return ranked[cases[ranked] >= (1 if plain else _FEWEST_CASES)].astype(np.uint8)
