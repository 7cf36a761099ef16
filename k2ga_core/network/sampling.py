"""Draw rows from a network, and estimate what is too dense to work out exactly."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from k2ga_core.network.local.protocol import Model


class Estimate(NamedTuple):
    """Chances by column, the half-width of their 95% interval, and the evidence's log chance."""

    chances: dict[int, np.ndarray]
    error: float
    log_evidence: float


def draw(
    model: Model, rows: int, rng: np.random.Generator, known: Mapping[int, int] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Codes [column, row] by forward sampling, and each row's log chance of the known states."""
    known = known or {}
    width = 1 + max(max(family.members) for family in model.values())
    codes, log_weights = np.zeros((width, rows), np.uint8), np.zeros(rows)
    for column, state in known.items():
        if column < width:
            codes[column] = state
    for child, family in model.items():
        if child in known:
            log_weights += family.log_chances(codes)
        else:
            codes[child] = family.draw(codes, rng)
    return codes, log_weights


def estimate(
    model: Model, targets: Collection[int], known: Mapping[int, int], draws: int
) -> Estimate:
    """Likelihood weighting. The seed is fixed, so that one question has one answer."""
    codes, log_weights = draw(model, draws, np.random.default_rng(0), known)
    weights = np.exp(log_weights - log_weights.max())
    total = weights.sum()
    chances = {
        target: np.bincount(codes[target], weights, model[target].shape[-1]) / total
        for target in targets
    }
    # Two standard errors of a proportion at its widest, one half, over the effective draws.
    error = float(np.sqrt(np.square(weights).sum()) / total)
    return Estimate(chances, error, float(log_weights.max() + np.log(total / draws)))
