"""Logistic regression and gradient boosting as they are commonly run, to set beside a network."""

import numpy as np
lazy from sklearn.ensemble import HistGradientBoostingClassifier
lazy from sklearn.linear_model import LogisticRegression

from k2ga_core.data import GAP, Dataset
from k2ga_core.data.thinning import row_order, thinned
from k2ga_core.network.evidence import column_number
from k2ga_core.network.grid import Grid
from k2ga_core.network.local.blend import one_thread

MOST_CELLS = 10_000_000  # in the training rows, once categories are spread into indicators
RIVALS = "Logistic regression", "Gradient boosting"


def rival_chances(training: Dataset, test: Dataset, column: str) -> dict[str, np.ndarray]:
    """Each rival's chances [test row, state], in the test's states, as `Network.chances` gives."""
    target, names = column_number(training.schema, column), training.schema.names
    training, test = training.observed, test.observed
    training = training.take(training.codes[target] != GAP)
    training = thinned(training, max(1_000, MOST_CELLS // int(training.schema.arity.sum())))
    training = training.take(row_order(training))
    outcome, mass = Grid(test, target, False).place_rows(training), training.masses
    shares = np.bincount(outcome, mass, test.schema.arity[target]) + 0.5
    others = sorted(set(range(len(names))) - {target}, key=names.__getitem__)
    if len(np.unique(outcome)) < 2 or not others or not len(test):
        return dict.fromkeys(RIVALS, np.tile(shares / shares.sum(), (len(test), 1)))
    plain, gappy = (
        np.hstack(each) for each in zip(*(_inputs(training, test, c) for c in others), strict=True)
    )
    booster = HistGradientBoostingClassifier(
        learning_rate=0.05, max_depth=4, early_stopping=False, l2_regularization=1, random_state=0
    )
    found, rows = {}, len(training)
    for name, model, inputs in zip(
        RIVALS, (LogisticRegression(max_iter=2_000), booster), (plain, gappy), strict=True
    ):
        with one_thread():
            fitted = model.fit(inputs[:rows], outcome, mass).predict_proba(inputs[rows:])
        chances = np.tile(shares / shares.sum(), (len(test), 1))  # so that no state has none
        chances[:, model.classes_] += fitted * mass.sum()
        found[name] = chances / chances.sum(axis=1, keepdims=True)
    return found


def _inputs(training: Dataset, test: Dataset, column: int) -> tuple[np.ndarray, np.ndarray]:
    """Indicators or a standardised number, for both sets of rows: without NaN, and with."""
    grid = Grid(training, column, False)
    if not grid.has_values or np.isnan(grid.values).all():
        states = np.append(grid.slots, grid.place_rows(test))
        flags = 1.0 * (states[:, None] == np.unique(grid.slots))
        return flags, flags
    values = np.append(grid.values, Grid(test, column, False).values)
    values /= np.nanmax(abs(values)) or 1
    own = values[: len(training)]
    values = (values - np.nanmean(own)) / (np.nanstd(own) or 1)
    return np.column_stack([np.nan_to_num(values), np.isnan(values)]), values[:, None]
