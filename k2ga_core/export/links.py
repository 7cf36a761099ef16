"""An edge in plain words: how its child differs in the rows, between two states of its parent."""

from typing import NamedTuple

import numpy as np

from k2ga_core.data import GAP, Dataset

_FEWEST_CASES, _LEAST_SHARE = 20, 0.03  # in a state of the parent that is worth quoting


class Contrast(NamedTuple):
    words: str
    is_rule: bool = False  # it holds in all of some rows and none of the others


def contrast(dataset: Dataset, parent: str, child: str) -> Contrast:
    """The widest contrast between two of the parent's states. Nothing is adjusted for."""
    schema = dataset.schema
    above, below = (schema.names.index(name) for name in (parent, child))
    numbers = None if schema.columns[child].kind == "dates" else dataset.numbers.get(below)
    rows = (dataset.codes[above] != GAP) & (dataset.codes[below] != GAP)
    if numbers is not None:
        rows &= ~np.isnan(numbers)
    codes = dataset.codes[above][rows].astype(np.intp)
    mass = dataset.masses[rows]
    cases = np.bincount(codes, mass, schema.arity[above])
    common = np.flatnonzero(cases >= max(_FEWEST_CASES, _LEAST_SHARE * cases.sum()))
    if len(common) < 2 and len(common := np.flatnonzero(cases)) < 2:
        return Contrast("Too few rows have both to compare.")

    if numbers is None:
        width = schema.arity[below]
        sums = np.bincount(codes * width + dataset.codes[below][rows], mass, len(cases) * width)
    else:
        sums = np.bincount(codes, mass * numbers[rows], len(cases))
    means = sums.reshape(len(cases), -1)[common] / cases[common, None]
    spreads = np.ptp(means, axis=0).round(9)
    state = np.flatnonzero(spreads == spreads.max())[-1]  # of no and yes, speak of yes
    low, high = means[:, state].argsort(kind="stable")[[0, -1]]
    first, second = (f'"{schema.states[parent][common[each]]}"' for each in (high, low))
    most, least = means[[high, low], state]
    if numbers is None:
        return Contrast(
            f'Where {parent} is {first}, {child} is "{schema.states[child][state]}" in '
            f"{most:.0%} of cases, against {least:.0%} where it is {second}.",
            bool(most - least > 0.999),
        )
    places = max(0, 1 - int(np.floor(np.log10(most - least or 1))))
    return Contrast(
        f"Where {parent} is {first}, {child} averages {most:z,.{places}f}, against "
        f"{least:z,.{places}f} where it is {second}."
    )
