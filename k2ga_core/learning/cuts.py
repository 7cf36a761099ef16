"""Cut each number where that tells most about its parents and children, by dynamic programming."""

import math

import numpy as np
from scipy.special import gammaln

from k2ga_core.compute.kernels import kernel
from k2ga_core.data import Dataset
from k2ga_core.data.recutting import most_ranges
from k2ga_core.scoring.dependence import design_effects

PLACES, MOST_RANGES = 64, 8
_FAIR_SHARE, _CLEAR, _ABRUPT = 0.05, 10, 5
_SHARES = np.r_[0.004, 0.008, np.arange(1, PLACES) / PLACES, 0.992, 0.996]
_NEAR = np.array([-3, -2, -1, 0, 1, 2, 3])
_LOOKING, _MOST_LOOKING = (1, 2), 10**7  # for hidden edges: in which rounds; rows times pairs
_LONGEST_TABLE = 100_000  # of log-gammas; a greater mass of rows is scaled down to it


class Cutter:
    """For a dataset with no gaps. A column is cut by the rows in which it was seen.

    Rows that resemble each other count for less, or cuts would tell one person from the next.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._mass = dataset.masses * min(1, _LONGEST_TABLE / dataset.size)
        effects = design_effects(dataset)
        self._effects = np.ones((len(dataset.codes),) * 2) if effects is None else effects
        self._rows = {
            x: np.argsort(values)[: len(values) - np.isnan(values).sum()]
            for x, values in dataset.observed.numbers.items()
        }

    def best_cuts(
        self, dataset: Dataset, x: int, parents: list[list[int]], zoom: int
    ) -> list[float] | None:
        """Given the other columns' present states. None if x has no neighbour, or one value.

        Cuts may lie at even steps through the rows, or at steps 4 ** zoom times finer around the
        present ones. With no zoom, every cut that gains anything is kept.
        """
        rows, column = self._rows[x], dataset.schema.columns[dataset.schema.names[x]]
        values, mass = dataset.numbers[x][rows], self._mass[rows]
        if not len(rows) or not len(starts := _places(values, mass, column.cuts, zoom)):
            return None
        place = np.repeat(np.arange(len(starts) + 1), np.diff([0, *starts, len(rows)]))
        terms = [(list[int](), parents[x])] if parents[x] else []
        terms += [([p for p in each if p != x], [y]) for y, each in enumerate(parents) if x in each]
        gains = np.full((len(starts) + 2,) * 2, -math.log(min(len(starts) + 1, PLACES)))
        if zoom in _LOOKING and (y := self._hidden_child(dataset, x, parents, place)) is not None:
            terms.append((parents[y], [y]))
        if not terms:
            return None
        for given, told in terms:
            setting, state = _joint(dataset, given, rows), _joint(dataset, told, rows)
            prior = 1 / dataset.schema.arity[[*given, x]].prod(dtype=float)
            add_evidence(place, setting, state, mass / self._effects[x, told].max(), prior, gains)
        partitions, totals = best_partitions(gains, min(MOST_RANGES, most_ranges(column)))
        if len(totals) < 2:
            return None
        chosen = partitions[_worthwhile(totals) if zoom else 1 + totals[1:].argmax()]
        return [_roundest(*values[starts[at - 1] - 1 :][:2].tolist()) for at in chosen]

    def _hidden_child(
        self, dataset: Dataset, x: int, parents: list[list[int]], place: np.ndarray
    ) -> int | None:
        """The category that one cut of x tells most about, if the search has not joined them.

        The search cannot find an edge that the present cuts hide, such as from a tail of x.
        """
        rows, n, above = self._rows[x], len(parents), [x]
        for each in above:
            above += [p for p in parents[each] if p not in above]
        free = [y for y in range(n) if not (y in dataset.numbers or y in above or x in parents[y])]
        if len(rows) * (n - len(dataset.numbers)) * len(dataset.numbers) > _MOST_LOOKING:
            return None
        effects = self._effects[x]
        gains = {
            y: _best_split(dataset, y, parents[y], rows, place, self._mass[rows] / effects[y])
            for y in sorted(free, key=dataset.schema.names.__getitem__)
        }
        best = max(gains, key=gains.__getitem__, default=None)
        return best if best is not None and gains[best] > math.log(PLACES * n * n) else None


def _best_split(
    dataset: Dataset,
    y: int,
    given: list[int],
    rows: np.ndarray,
    place: np.ndarray,
    mass: np.ndarray,
) -> float:
    """The most that y's BDeu score gains from splitting the rows at one place."""
    setting, states = _joint(dataset, given, rows), dataset.schema.arity[y]
    shape = place[-1] + 1, setting.max() + 1, states
    cells = np.ravel_multi_index((place, setting, dataset.codes[y][rows]), shape)
    below = np.bincount(cells, mass, math.prod(shape)).reshape(shape).cumsum(axis=0)

    def evidence(counts: np.ndarray, prior: float) -> np.ndarray:
        each = (gammaln(counts + prior / states) - gammaln(prior / states)).sum(axis=-1)
        return (each + gammaln(prior) - gammaln(counts.sum(axis=-1) + prior)).sum(axis=-1)

    prior = 1 / dataset.schema.arity[given].prod(dtype=float)
    split = evidence(below, prior / 2) + evidence(below[-1] - below, prior / 2)
    return round(float(split.max() - evidence(below[-1], prior)), 6)


def _places(values: np.ndarray, mass: np.ndarray, cuts: list[float], zoom: int) -> np.ndarray:
    """The positions in the sorted values before which a cut may lie."""
    below = np.append(0, np.cumsum(mass)) / mass.sum()
    near = below[np.searchsorted(values, cuts), None] + _NEAR / (PLACES * 4**zoom)
    at = np.searchsorted(below, np.append(_SHARES, near) + 1e-9) - 1
    marks = values[at.clip(0, len(values) - 1)]
    starts, ends = np.searchsorted(values, marks), np.searchsorted(values, marks, "right")
    # A value that many rows share gets a place on each side.
    starts = np.union1d(starts, ends[below[ends] - below[starts] > 1 / PLACES])
    starts = starts[(starts > 0) & (starts < len(values))]
    return starts[np.isfinite(values[starts]) & np.isfinite(values[starts - 1])]


def _joint(dataset: Dataset, columns: list[int], rows: np.ndarray) -> np.ndarray:
    """Each row's setting of these columns, numbered among the settings that occur."""
    joint = np.zeros(len(rows), np.int64)
    for x in columns:
        joint = _renumbered(joint * dataset.schema.arity[x] + dataset.codes[x][rows])
    return joint


def _renumbered(keys: np.ndarray) -> np.ndarray:
    return (np.cumsum(np.bincount(keys) > 0) - 1)[keys]


def add_evidence(
    place: np.ndarray,
    setting: np.ndarray,
    state: np.ndarray,
    mass: np.ndarray,
    prior: float,
    gains: np.ndarray,
) -> None:
    """Add to `gains[i, j]` the Dirichlet evidence for the states of the rows whose place is from i
    up to j, where each setting has `prior` imaginary rows."""
    states = state.max() + 1
    for keys, imagined, sign in (
        (_renumbered(setting * states + state), prior / states, 1.0),
        (setting, prior, -1.0),
    ):
        terms = gammaln(imagined + np.arange(np.bincount(keys, mass).max() + 2)) - gammaln(imagined)
        width = keys.max() + 1
        both = np.bincount(place * width + keys, mass)
        held = np.flatnonzero(both)
        first = np.searchsorted(held, np.arange(len(gains)) * width)
        _add_terms(first, held % width, both[held], sign * terms, np.empty(width), gains)


@kernel
def _add_terms(
    first: np.ndarray,
    keys: np.ndarray,
    mass: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Sum `terms[count]` over the keys, for each run of places. Place i starts at `first[i]`."""
    for i in range(len(first) - 1):
        for key in range(len(counts)):
            counts[key] = 0.5  # so that a fraction of a case is rounded
        total = 0.0
        for j in range(i + 1, len(first)):
            for entry in range(first[j - 1], first[j]):
                before = counts[keys[entry]]
                counts[keys[entry]] = after = before + mass[entry]
                total += terms[int(after)] - terms[int(before)]
            gains[i, j] += total


def best_partitions(gains: np.ndarray, most: int) -> tuple[list[list[int]], np.ndarray]:
    """For each number of runs, the inner ends of those whose gains sum highest, and that sum."""
    gains = np.where(np.tri(len(gains), dtype=bool), -np.inf, gains.round(6))
    best, ends = gains[0], [list[int]()] * len(gains)
    partitions, totals = [ends[-1]], [best[-1]]
    for _ in range(min(most, len(gains) - 1) - 1):
        longer = best[:, None] + gains
        best, ends = longer.max(axis=0), [[*ends[i], i] for i in longer.argmax(axis=0).tolist()]
        partitions.append(ends[-1])
        totals.append(best[-1])
    return partitions, np.array(totals)


def _worthwhile(totals: np.ndarray) -> int:
    """How many cuts to keep, from the best total with none, one, two and so on.

    Along a slope each further cut gains a little, but widens tables until edges are lost. So a cut
    has to bring a fair share of the whole gain, or else be the last of some clear steps.
    """
    gains = np.diff(totals)
    fair = gains > _FAIR_SHARE * (totals.max() - totals[0])
    raw = gains - min(gains.min(), 0) + _CLEAR  # before what any cut costs
    last_step = (gains > _CLEAR) & (raw > _ABRUPT * np.append(raw[1:], np.inf))
    return int(np.flatnonzero(fair | last_step).max(initial=0)) + 1


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is over `low` and at most `high`."""
    middle = low / 2 + high / 2
    rounded = (float(f"{each:.{digits}e}") for digits in range(16) for each in (middle, high))
    return next((each for each in (0.0, *rounded) if low < each <= high), high)
