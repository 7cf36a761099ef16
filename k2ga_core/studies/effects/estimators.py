"""Doubly robust, cross-fitted estimates, given the columns to adjust for.

Each has a model of the outcome and a model of the cause, and holds if either is right. A row is
always measured by models that were fitted to the other folds.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from k2ga_core.studies.effects.models import Covariate, Design, Model, curve
from k2ga_core.studies.effects.question import Question
from k2ga_core.studies.effects.sample import Interval, Sample

type Predict = Callable[[Design, np.ndarray], Sequence[np.ndarray]]

_CHUNK = 50_000
_RARE = 0.02  # a row has no match if its chance of a state is this share of the usual one, or less
_FEW_UNMATCHED, _MOST_UNMATCHED = 0.15, 0.6
# The shares of each arm that look like the other, summed: 1 if the arms are alike, 0 if apart.
_LEAST_OVERLAP = 0.1
_LEAST_FREE = 0.01  # of a number's variance, once the other columns have explained what they can


class NoOverlap(Exception):
    """The columns adjusted for all but decide the cause."""


class Measured(NamedTuple):
    interval: Interval
    unmatched: float = 0  # the share of the cases that was left out for want of overlap


def measure(sample: Sample, question: Question, covariates: Sequence[Covariate]) -> Measured:
    if question.kind == "states":
        return _between_states(sample, covariates, question.ends)
    if question.kind == "values":
        return _between_values(sample, covariates, question.ends)
    return _per_unit(sample, covariates)


def _cross_fitted(
    sample: Sample, covariates: Sequence[Covariate], fit: Callable[[Design, Sample], Predict]
) -> np.ndarray:
    """Each line's predictions, as [prediction, line], from a fit that did not see its fold."""
    lines, parts = [], []
    for fold in np.unique(sample.fold):
        training, held = sample.cases(sample.fold != fold), np.flatnonzero(sample.fold == fold)
        predict = fit(Design.of(covariates, training), sample.take(training))
        for chunk in np.array_split(held, 1 + len(held) // _CHUNK):
            lines.append(chunk)
            parts.append(np.vstack(predict(Design.of(covariates, chunk), chunk)))
    return np.hstack(parts)[:, np.argsort(np.concatenate(lines))]


def _between_states(
    sample: Sample, covariates: Sequence[Covariate], ends: tuple[float, ...]
) -> Measured:
    """Augmented inverse probability weighting, with each arm's weights scaled to a mean of 1."""
    two = np.isin(sample.cause, ends).all()
    states = np.unique(sample.cause)

    def fit(design: Design, seen: Sample) -> Predict:
        def with_state(design: Design, cause: np.ndarray | float) -> Design:
            cause = np.broadcast_to(cause, len(design.wide))
            return design.beside(cause[:, None] == states, for_trees=True)

        outcome = Model(with_state(design, seen.cause), seen.outcome, seen.weight)
        causes = [Model(design, 1.0 * (seen.cause == end), seen.weight) for end in ends[: 2 - two]]

        def predict(new: Design, _: np.ndarray) -> list[np.ndarray]:
            chances = [model(new) for model in causes]
            means = [outcome(with_state(new, end)) for end in ends]
            return [*means, chances[0], 1 - chances[0] if two else chances[1]]

        return predict

    means, chances = np.split(_cross_fitted(sample, covariates, fit), 2)
    arms = sample.cause == np.array(ends)[:, None]
    floors = _RARE * np.array([[sample.mean(arm)] for arm in arms])
    matched = (chances > floors).all(axis=0)
    leaning = np.argmax(chances / floors, axis=0)
    mistaken = sum(
        sample.mean(arm & (leaning != i)) / sample.mean(arm) for i, arm in enumerate(arms)
    )
    unmatched = sample.mean(~matched)
    if (
        mistaken < _LEAST_OVERLAP
        or unmatched > _MOST_UNMATCHED
        or not arms[:, matched].any(1).all()
    ):
        raise NoOverlap
    if unmatched > _FEW_UNMATCHED:
        sample = sample.take(matched)
        means, chances, arms = means[:, matched], chances[:, matched], arms[:, matched]
    else:
        unmatched = 0
    sides = []
    for mean, inverse in zip(means, arms / np.maximum(chances, floors), strict=True):
        sides.append(mean + inverse / sample.mean(inverse) * (sample.outcome - mean))
    estimate = sample.mean(difference := sides[1] - sides[0])
    return Measured(sample.interval(estimate, difference - estimate), unmatched)


def _per_unit(sample: Sample, covariates: Sequence[Covariate]) -> Measured:
    """The slope of what the covariates leave of the outcome on what they leave of the cause."""
    cases = sample.cause[sample.cases(sample.count > 0)]
    centre, spread, bends = cases.mean(), cases.std(), curve(cases, 4)

    def with_cause(design: Design, cause: np.ndarray) -> Design:
        return design.beside(np.column_stack([(cause - centre) / spread, 0.1 * bends(cause)]))

    def fit(design: Design, seen: Sample) -> Predict:
        outcome = Model(with_cause(design, seen.cause), seen.outcome, seen.weight)
        cause = Model(design, seen.cause, seen.weight)
        return lambda new, _: [usual := cause(new), outcome(with_cause(new, usual))]

    usual, expected = _cross_fitted(sample, covariates, fit)
    free, rest = sample.cause - usual, sample.outcome - expected
    _check_free(sample, sample.cause, free)
    variance = sample.mean(free**2)
    slope = sample.mean(free * rest) / variance
    return Measured(sample.interval(slope, free * (rest - slope * free) / variance))


def _between_values(
    sample: Sample, covariates: Sequence[Covariate], ends: tuple[float, ...]
) -> Measured:
    """The outcome model's own answer, corrected by a curve through its errors.

    The curve is fitted on the part of each spline of the cause that the covariates do not predict.
    It has more pieces than would predict best, because the interval knows nothing of its bias.
    """
    cases = sample.cause[sample.cases(sample.count > 0)]
    splines = curve(cases, round(np.clip(1.3 * sample.count.sum() ** 0.2, 2, 12)))
    ranks = np.sort(cases)

    def rank(cause: np.ndarray) -> np.ndarray:
        return np.searchsorted(ranks, cause) / len(ranks)

    def fit(design: Design, seen: Sample) -> Predict:
        outcome = Model(design.beside(splines(seen.cause)), seen.outcome, seen.weight)
        cause = Model(design, rank(seen.cause), seen.weight)
        around = curve(np.append(fitted := cause(design), [0, 1]), 5)
        shapes = Ridge().fit(around(fitted), splines(seen.cause), seen.weight)

        def predict(new: Design, lines: np.ndarray) -> list[np.ndarray]:
            causes = *(np.full(len(lines), end) for end in ends), sample.cause[lines]
            means = [outcome(new.beside(splines(each))) for each in causes]
            likely = cause(new)
            return [*means, likely, *shapes.predict(around(likely)).T]

        return predict

    start, end, fitted, usual, *expected = _cross_fitted(sample, covariates, fit)
    _check_free(sample, rank(sample.cause), rank(sample.cause) - usual)
    # The splines sum to 1, so one of them says nothing.
    free = (splines(sample.cause) - np.transpose(expected))[:, 1:]
    contrast = np.diff(splines(np.array(ends)), axis=0)[0, 1:]
    inverse = np.linalg.pinv(free.T * sample.mass @ free / sample.mass.sum(), hermitian=True)
    errors = sample.outcome - fitted
    missed = inverse @ (free.T @ (sample.mass * errors)) / sample.mass.sum()
    own = sample.mean(end - start)
    influence = end - start - own + free @ inverse @ contrast * (errors - free @ missed)
    return Measured(sample.interval(own + contrast @ missed, influence))


def _check_free(sample: Sample, cause: np.ndarray, free: np.ndarray) -> None:
    if sample.mean(free**2) < _LEAST_FREE * sample.mean((cause - sample.mean(cause)) ** 2):
        raise NoOverlap
