"""The Gram matrix of the features, a block of rows at a time. Gaps are estimated by EM."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.kernels import kernel
from k2ga_core.data.dataset import Dataset
from k2ga_core.scoring.smooth.features import Features

_BLOCK_CELLS, _FEWEST_ROWS = 2**20, 2_048
_MOST_ROUNDS, _SETTLED = 25, 0.2  # EM ends when no correlation moves by this many standard errors

type Blocks = Callable[[], Iterator[tuple[np.ndarray, np.ndarray]]]


class Moments(NamedTuple):
    """Of all columns' features, side by side."""

    mean: np.ndarray
    spread: np.ndarray
    correlation: np.ndarray
    kurtosis: np.ndarray
    known: np.ndarray | None  # the share of the evidence on each pair that the gaps leave


def moments_of(
    dataset: Dataset, position: Sequence[int], columns: list[Features], going: Callable[[], bool]
) -> Moments:
    """With gaps, the estimate is rougher if `going` says to stop."""
    blocks = partial(_blocks, dataset, position, columns)
    width, cases = sum(map(len, columns)), dataset.size
    if len(dataset) <= _block_rows(width) and dataset.has_gaps:
        blocks = list(blocks()).__iter__  # type: ignore[assignment]
    products, powers = np.zeros((width, width)), np.zeros((4, width))
    together = np.zeros((width, width)) if dataset.has_gaps else np.full((1, 1), cases)
    for features, mass in blocks():
        root = np.sqrt(mass)
        if dataset.has_gaps:
            seen = ~np.isnan(features) * root
            together += seen @ seen.T
            features = np.nan_to_num(features)
        weighted = features if dataset.mass is None else features * root
        products += weighted @ weighted.T
        _add_powers(features, mass, powers)
    mean, second, third, fourth = powers / np.maximum(together.diagonal(), 1e-9)
    variance = np.maximum(second - mean**2, 1e-12)
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2
    if dataset.has_gaps:
        start = Moments(mean, np.sqrt(variance), products, kurtosis, together / cases)
        return _estimated(blocks, start, cases, going)
    products /= cases
    products -= np.outer(mean, mean)
    return Moments(mean, *_standardised(products), kurtosis, None)


@kernel
def _add_powers(features: np.ndarray, mass: np.ndarray, powers: np.ndarray) -> None:
    """Add each feature's sums of its first four powers."""
    for f in range(len(features)):
        first = second = third = fourth = 0.0
        for row in range(len(mass)):
            value = features[f, row]
            once, square = value * mass[row], value * value
            first, second = first + once, second + once * value
            third, fourth = third + once * square, fourth + once * value * square
        for i, total in enumerate((first, second, third, fourth)):
            powers[i, f] += total


def _block_rows(width: int) -> int:
    return max(_FEWEST_ROWS, _BLOCK_CELLS // max(width, 1))


def _blocks(
    dataset: Dataset, position: Sequence[int], columns: list[Features]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    step, masses = _block_rows(sum(map(len, columns))), dataset.masses.astype(float)
    for first in range(0, len(dataset), step):
        rows = slice(first, first + step)
        part = dataset if step >= len(dataset) else dataset.take(np.arange(len(dataset))[rows])
        features = [
            each.of(part.values(x), part.codes[x])
            for x, each in zip(position, columns, strict=True)
        ]
        yield np.concatenate(features), masses[rows]


def _standardised(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spread = np.sqrt(np.maximum(covariance.diagonal(), 1e-12))
    covariance /= spread
    covariance /= spread[:, None]
    np.fill_diagonal(covariance, 1)
    return spread, covariance


def _estimated(blocks: Blocks, start: Moments, cases: float, going: Callable[[], bool]) -> Moments:
    """EM for the features as if jointly normal, from the correlations of the pairs that are seen.

    No network takes part, so no edge can confirm itself through the guesses.
    """
    mean, spread, _, kurtosis, together = start
    assert together is not None
    width, products = len(mean), np.zeros_like(together)
    for features, mass in blocks():
        rows = np.nan_to_num((features.T - mean) / spread) * np.sqrt(mass)[:, None]
        products += rows.T @ rows
    sizes, axes = np.linalg.eigh(products / (together * cases + 1))
    _, correlation = _standardised(axes * np.maximum(sizes, -sizes.min(initial=0)) @ axes.T)
    # Few rows to a feature cannot tell a full matrix, so the guesses lean towards independence.
    lean = np.clip((width / (cases * together.mean())) ** 2, 1e-6, 0.5)
    for _ in range(_MOST_ROUNDS):
        precision = np.linalg.inv((1 - lean) * correlation + lean * np.eye(width))
        products, doubt, total = np.zeros((width, width)), np.zeros((width, width)), 0.0
        for features, mass in blocks():
            rows = np.ascontiguousarray((features.T - mean) / spread)
            room = np.empty(width, np.int64), np.empty((width, width + 1))
            expect(rows, mass, precision, doubt, *room)
            total += mass @ rows
            rows *= np.sqrt(mass)[:, None]
            products += rows.T @ rows
        shift, before = total / cases, correlation
        change, correlation = _standardised((products + doubt) / cases - np.outer(shift, shift))
        mean, spread = mean + shift * spread, spread * change
        if np.abs(correlation - before).max(initial=0) < _SETTLED / cases**0.5 or not going():
            break
    # A gap in a neighbour also hides part of what a feature has of its own.
    hidden = np.einsum("ij,ij->i", precision @ doubt, precision) / precision.diagonal() / cases
    kept = np.clip((1 - hidden) / np.maximum(together.diagonal(), 1e-9), 0, 1)
    return Moments(mean, spread, correlation, kurtosis, together * np.outer(kept, kept))


@kernel
def expect(
    rows: np.ndarray,
    mass: np.ndarray,
    precision: np.ndarray,
    doubt: np.ndarray,
    gaps: np.ndarray,
    inverse: np.ndarray,
) -> None:
    """Give each NaN its mean given the rest of its row, and add their covariance to `doubt`."""
    for r in range(len(rows)):
        row, size = rows[r], 0
        for f in range(len(row)):
            if np.isnan(row[f]):
                gaps[size], row[f], size = f, 0.0, size + 1
        # The gaps' block of the precision is inverted in place, with their pull as a last column.
        for i in range(size):
            pull = 0.0
            for f in range(len(row)):
                pull -= precision[gaps[i], f] * row[f]
            for j in range(size):
                inverse[i, j] = precision[gaps[i], gaps[j]]
            inverse[i, size] = pull
        for k in range(size):
            pivot, inverse[k, k] = 1 / inverse[k, k], 1.0
            for j in range(size + 1):
                inverse[k, j] *= pivot
            for i in range(size):
                if i != k:
                    factor, inverse[i, k] = inverse[i, k], 0.0
                    for j in range(size + 1):
                        inverse[i, j] -= factor * inverse[k, j]
        for i in range(size):
            row[gaps[i]] = inverse[i, size]
            for j in range(size):
                doubt[gaps[i], gaps[j]] += mass[r] * inverse[i, j]
