"""Fill gaps under the smooth model, with values that other rows have.

The score never sees these guesses. They are for the local models, and for choosing cuts.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from k2ga_core.data import GAP, Dataset
from k2ga_core.data.thinning import row_order
from k2ga_core.scoring.smooth.scorer import Summary

_SWEEPS, _MOST_DONORS, _BLOCK_CELLS = 4, 128, 2**22
_LOOSE = 1e-3  # of each variance: a guess that had to be exact could never move


class Donors(NamedTuple):
    """The values that a column's gaps may take."""

    rows: np.ndarray
    features: np.ndarray  # [donor, feature]
    log_chances: np.ndarray


def fill(
    dataset: Dataset, position: np.ndarray, summary: Summary, parents: np.ndarray, seed: int
) -> Dataset:
    """Gibbs sweeps in a network of the features. `parents` are in the search's numbering."""
    columns, start, moments, _ = summary
    rng, spans = np.random.default_rng(seed), [slice(*ends) for ends in pairwise(start)]
    covariance = moments.correlation + _LOOSE * np.eye(start[-1])
    pull = _pull(covariance, start, parents)

    def features_of(part: Dataset, i: int) -> np.ndarray:
        own = columns[i].of(part.values(position[i]), part.codes[position[i]])
        return (own.T - moments.mean[spans[i]]) / moments.spread[spans[i]]

    donors, gaps = {}, dataset.codes == GAP
    for i in np.flatnonzero(gaps.any(axis=1)[position]).tolist():
        rows, mass = _donor_rows(dataset, position[i])
        own = np.nan_to_num(features_of(dataset.take(rows), i))
        bend = np.einsum("dk,kl,dl->d", own, pull[spans[i], spans[i]], own)
        donors[i] = Donors(rows, own, np.log(mass) - bend / 2)
        pull[spans[i], spans[i]] = 0

    codes = dataset.codes.copy()
    numbers = {x: values.copy() for x, values in dataset.numbers.items() if gaps[x].any()}
    gappy = np.flatnonzero(gaps.any(axis=0))
    gappy = gappy[row_order(dataset.take(gappy))]
    blocks = 1 + len(gappy) * max(start[-1], _MOST_DONORS) // _BLOCK_CELLS
    for rows in np.array_split(gappy, blocks):
        part = dataset.take(rows)
        state = np.nan_to_num(np.hstack([features_of(part, i) for i in range(len(columns))]))
        for i, each in [*donors.items()] * _SWEEPS:
            x, near = position[i], np.flatnonzero(pull[spans[i]].any(axis=0))
            at = np.flatnonzero(part.codes[x] == GAP)
            push = state[np.ix_(at, near)] @ pull[near, spans[i]]
            drawn = _draw(each.log_chances - push @ each.features.T, rng)
            state[at, spans[i]] = each.features[drawn]
            codes[x, rows[at]] = dataset.codes[x, each.rows[drawn]] % GAP
            if x in numbers:
                numbers[x][rows[at]] = dataset.numbers[x][each.rows[drawn]]
    return dataset.filled(codes, numbers)


def _pull(covariance: np.ndarray, start: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """The network's precision matrix, less that of the network with no edges."""
    pull = np.zeros_like(covariance)
    for child, listed in enumerate(parents):
        given = [f for p in listed[listed >= 0] for f in range(start[p], start[p + 1])]
        own = [*range(start[child], start[child + 1])]
        for features, sign in ((given + own, 1), (given, -1), (own, -1)) if given else ():
            block = np.ix_(features, features)
            pull[block] += sign * np.linalg.inv(covariance[block])
    return pull


def _donor_rows(dataset: Dataset, x: int) -> tuple[np.ndarray, np.ndarray]:
    """A row for each state, or for each of many ranges of numbers, and the mass it stands for."""
    codes, values = dataset.codes[x], dataset.numbers.get(x)
    rows = np.flatnonzero(codes != GAP)
    if not len(rows):  # any row will do, and its gap is read as the first state
        return np.zeros(1, np.intp), np.ones(1)
    rows = rows[np.lexsort([codes[rows]] if values is None else [values[rows], codes[rows]])]
    mass = dataset.masses[rows]
    band = codes[rows] * float(_MOST_DONORS)
    if values is not None:
        band += np.floor(np.cumsum(mass) / mass.sum() * (_MOST_DONORS - 1))
    _, first, size = np.unique(band, return_index=True, return_counts=True)
    return rows[first + size // 2], np.add.reduceat(mass, first).clip(1e-300)


def _draw(log_chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    chances = np.exp(log_chances - log_chances.max(axis=1, keepdims=True)).cumsum(axis=1)
    return (chances < rng.random((len(chances), 1)) * chances[:, -1:]).sum(axis=1)
