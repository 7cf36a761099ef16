"""How well probabilities predict a column. Plain NumPy: it loads at once, and runs per trial."""

import numpy as np


def confusion(actual: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Counts by [actual, likeliest] state, from codes and their chances [row, state]."""
    states = chances.shape[1]
    cells = actual.astype(np.int64) * states + chances.argmax(axis=1)
    return np.bincount(cells, minlength=states * states).reshape(states, states)


def f1_by_state(counts: np.ndarray) -> np.ndarray:
    """2 TP / (2 TP + FP + FN). NaN for a state that neither occurs nor is predicted."""
    both = counts.sum(axis=0) + counts.sum(axis=1)
    return np.where(both, 2 * counts.diagonal() / np.maximum(both, 1), np.nan)


def macro_f1(counts: np.ndarray) -> float:
    return float(np.nanmean(f1_by_state(counts)))


def roc_curve(positive: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rates of false and of true positives, as the threshold falls past each chance."""
    levels, level = np.unique(-chances, return_inverse=True)
    alarms, hits = (np.bincount(level + 1, rows, len(levels) + 1) for rows in (~positive, positive))
    return alarms.cumsum() / alarms.sum(), hits.cumsum() / hits.sum()
