"""What an edge must earn on top, where rows that resemble each other make chance look larger.

Chance dependence between x and y grows by a design effect: 1 + (m - 1) ρx ρy in groups of m rows,
and 1 + 2 Σ ρx(k) ρy(k) over the lags k of a series. The edge's cost grows by the same factor. The
charge is the same in both directions, so equivalent networks still tie. Filled gaps have a design
effect too.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from k2ga_core.data import Dataset
from k2ga_core.data.cases.likeness import Series, features, within_groups
from k2ga_core.data.cases.repeats import copies_of_a_case
from k2ga_core.data.cases.steps import steps

_MARGIN = 2.0  # nats, since the design effect is itself an estimate
_CLEARLY = 0.2  # the rise in a correlation that is no accident
_HARMLESS = 1.5  # cases to each in which a pair is known; an edge's usual cost covers so many
_BLOCK = 4_096
_FEWEST_CASES = 5  # that a series is worth, however slowly it moves


def surcharge(
    dataset: Dataset, effects: np.ndarray | None, freedom: np.ndarray, penalty: float
) -> np.ndarray | None:
    """Nats for each pair of the dataset's columns, or None if its rows are independent.

    `effects` are its `design_effects`. `freedom` is each column's number of free coefficients, and
    `penalty` an edge's usual cost.
    """
    effect = _guesswork(dataset)
    if effects is not None:
        effect = effects * (1 if effect is None else effect)
    if effect is None:
        return None
    per_coefficient = np.maximum(np.log(dataset.size / effect), 2) / 2
    charge = (effect - 1) * (penalty + _MARGIN + np.outer(freedom, freedom) * per_coefficient)
    np.fill_diagonal(charge, 0)
    return charge if charge.any() else None


def design_effects(dataset: Dataset, repeats: bool = True) -> np.ndarray | None:
    """For each pair of columns, how many of the dataset's cases are worth one independent case.

    None if all are independent. With `repeats`, the copies of a row are a group, alike in all.
    """
    if dataset.groups is not None or dataset.times is not None:
        return _of_groups_and_times(dataset)
    copies = copies_of_a_case(dataset.observed) if repeats else 1
    return np.full((len(dataset.codes),) * 2, copies) if copies > 1 else None


def _of_groups_and_times(dataset: Dataset) -> np.ndarray:
    names, groups = dataset.schema.names, dataset.groups
    pasts: dict[str, list[int]] = {}
    for name, step in steps(names).items():
        if step.lag:
            pasts.setdefault(step.source, []).append(names.index(name))
    # Lags carry a series' memory themselves.
    series = None if dataset.times is None or pasts else Series(dataset.times, dataset)
    alike, memories, blocks = np.zeros(len(names)), [], []
    small = np.minimum(dataset.schema.arity, 8).sum() <= min(len(dataset) / 5, 2e7 / len(dataset))
    for column, name in enumerate(names if series or groups is not None else ()):
        centred = features(dataset, column)
        if name in pasts:
            past = np.vstack([features(dataset, each) for each in pasts[name]])
            centred -= np.linalg.lstsq(past @ past.T, past @ centred.T)[0].T @ past
        if groups is not None:
            alike[column] = within_groups(centred, groups, dataset.counts)
            blocks += [centred] * bool(small and not pasts)
        if series:
            memories.append(series.memory(centred))
    # The year varies within a person, but given their age it is a trait: the year of birth.
    for column, rest in enumerate(_residuals(blocks) if blocks else ()):
        assert groups is not None
        if (given := within_groups(rest, groups, dataset.counts)) > alike[column] + _CLEARLY:
            alike[column] = given

    effect = np.ones((len(names), len(names)))
    if groups is not None:
        sizes = np.bincount(groups, dataset.mass)
        effect += max(sizes @ sizes / sizes.sum() - 1, 0) * np.outer(alike, alike)
    if series:
        memory = np.array(memories)
        slow = 1 + 2 * (memory * series.reach) @ memory.T
        rows_to_a_case = len(dataset) / dataset.size if dataset.portions is not None else 1
        effect = np.maximum(effect, np.minimum(slow / rows_to_a_case, dataset.size / _FEWEST_CASES))
    return effect


def _guesswork(dataset: Dataset) -> np.ndarray | None:
    """Guesses repeat what the known cells show, chance included, as copies of those rows would."""
    if (guessed := dataset.guessed) is None:
        return None
    if 2 * np.average(guessed, axis=1, weights=dataset.mass).max() < 1 - 1 / _HARMLESS:
        return None
    mass, both = dataset.masses, 0.0
    for start in range(0, len(dataset), _BLOCK):
        known = 1.0 - guessed[:, start : start + _BLOCK]
        both += (known * mass[start : start + _BLOCK]) @ known.T
    return 1 + 1.5 * np.maximum(dataset.size / np.maximum(both, 1) - _HARMLESS, 0)


def _residuals(blocks: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Each block of features [feature, row], less what all the other blocks explain of it."""
    every = np.vstack(blocks)
    gram = every @ every.T
    precision = np.linalg.inv(gram + np.eye(len(gram)) * (1e-6 * gram.diagonal().max() + 1e-9))
    for start, end in pairwise(np.cumsum([0, *map(len, blocks)])):
        yield np.linalg.solve(precision[start:end, start:end], precision[start:end]) @ every
