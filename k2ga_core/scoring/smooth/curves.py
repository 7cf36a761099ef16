"""Give curves to the columns that bend against another, and measure what is still left out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import chdtri

from k2ga_core.data.dataset import Dataset
from k2ga_core.scoring.smooth.features import Features

MOST_CURVES = 4
_WORTH_A_CURVE = 0.1  # of what the column already tells about the other
_FALSE_CURVES = 0.005  # the chance that a table of independent columns gets any
_NOTHING = 1e-8


def with_curves(
    dataset: Dataset, position: Sequence[int], columns: list[Features]
) -> tuple[list[Features], np.ndarray]:
    """The features with their curves, and the misfit of each pair of columns.

    `misfit[y, x]` is the nats a row that still more curves of y would tell about x.
    """
    n, mass = len(columns), dataset.masses
    blocks = [
        each.of(dataset.values(x), dataset.codes[x])
        for x, each in zip(position, columns, strict=True)
    ]
    owner = np.repeat(np.arange(n), list(map(len, blocks)))
    targets = np.concatenate(blocks)
    seen = ~np.isnan(targets)
    targets = _standardised(targets, mass)
    curved, misfit = list(columns), np.zeros((n, n))
    for y, features in enumerate(columns):
        if features.scale is None or len(features.scale.knots) < 3:
            continue
        values = dataset.values(position[y])
        assert values is not None
        known = ~np.isnan(values)
        rows = slice(None) if known.all() else known
        values, own = values[rows], mass[rows]
        if len(values) < 3:
            continue
        basis = np.vstack([features.line(values), features.basis(values)])
        basis -= (basis @ own / own.sum())[:, None]
        mix = _orthonormal((basis * own) @ basis.T / own.sum())
        if len(mix) < 2:
            continue
        others = targets[:, rows]
        if dataset.has_gaps or not known.all():
            cases = seen[:, rows] @ own
            spread = np.sqrt(np.maximum(others**2 @ own * cases, _NOTHING))
        else:
            cases = spread = np.full(len(owner), own.sum())
        basis = mix @ basis
        links = (basis * own) @ others.T / spread * (owner != y)
        chance = _FALSE_CURVES / (n * len(owner))
        chosen, left = _bends(
            links[0], links[1:], cases, chance, partial(_spread_out, basis, others, own)
        )
        np.maximum.at(misfit[y], owner, left)
        # A curve need not be at right angles to the line, only span the same space with it.
        curved[y] = replace(features, curves=chosen @ mix[1:, 1:])
    return curved, misfit


def _standardised(features: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """In place, with zero for a gap."""
    for each in features:
        gaps = np.isnan(each)
        each[gaps] = 0
        cases = max(mass @ ~gaps, _NOTHING)
        each -= each @ mass / cases
        each[gaps] = 0
        each /= np.sqrt(max(each**2 @ mass / cases, _NOTHING))
    return features


def _orthonormal(covariance: np.ndarray) -> np.ndarray:
    """Rows that mix a basis into uncorrelated features of variance 1, its first coming first."""
    if covariance[0, 0] < _NOTHING:
        return np.empty((0, len(covariance)))
    first = np.eye(len(covariance))[0] / np.sqrt(covariance[0, 0])
    rest = np.eye(len(covariance))[1:] - np.outer(covariance[1:] @ first, first)
    variances, axes = np.linalg.eigh(rest @ covariance @ rest.T)
    real = variances > 1e-6
    return np.vstack([first, (axes[:, real] / np.sqrt(variances[real])).T @ rest])


def _spread_out(
    basis: np.ndarray, targets: np.ndarray, mass: np.ndarray, curve: np.ndarray, target: int
) -> float:
    """A χ² for the curve that a few rows cannot make large, since it is scaled by their squares."""
    rest = targets[target] - basis[0] * (basis[0] * targets[target] @ mass / mass.sum())
    products = curve @ basis[1:] * rest
    return float((products @ mass) ** 2 / max(products**2 @ mass, _NOTHING))


def _bends(
    straight: np.ndarray,
    links: np.ndarray,
    cases: np.ndarray,
    chance: float,
    support: Callable[[np.ndarray, int], float],
) -> tuple[np.ndarray, np.ndarray]:
    """From the correlations of the line and of each curve with each target: the mixes of curves
    that some target needs, and the nats a row, beyond chance, that the rest would tell about each.
    """
    told, chosen = straight**2, np.empty((0, len(links)))
    hopeful = np.ones(len(told), bool)
    while True:
        freedom, more = len(links) - len(chosen), (links**2).sum(axis=0)
        unexplained = np.maximum(1 - told, 1e-4)
        gain = -np.log(np.maximum(1 - more / unexplained, 1e-4))
        excess = gain * (cases - (len(links) + 4) / 2) - chdtri(max(freedom, 1), chance)
        needed = excess * hopeful * (gain > -_WORTH_A_CURVE * np.log(unexplained))
        if not freedom or len(chosen) == MOST_CURVES or needed.max() <= 0:
            usual = chdtri(max(freedom, 1), 0.001) / np.maximum(cases, 1)
            return chosen, np.maximum(gain - usual, 0) / 2
        best = int(needed.argmax())
        curve = links[:, best] / np.linalg.norm(links[:, best])
        if support(curve, best) < chdtri(1, chance):
            hopeful[best] = False
            continue
        along = curve @ links
        told, links = told + along**2, links - np.outer(curve, along)
        chosen = np.vstack([chosen, curve])
