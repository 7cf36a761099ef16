"""Find the column that names the person, site or unit which several rows share."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from k2ga_core.data.cases import series
from k2ga_core.data.cases.likeness import differ_by_group
from k2ga_core.data.cases.source import Source, words
from k2ga_core.data.columns.binning import all_whole
from k2ga_core.data.columns.outcome import Outcome
from k2ga_core.data.dataset import Dataset
from k2ga_core.data.schema import GAP

_PERSON = r"(person|subject|subj|patient|participant|respondent|individual|animal|user|customer)"
_PERSON_NAME = re.compile(rf"id|pid|{_PERSON} ?(id|nr|no|num|number|code)?")
NAME = re.compile(
    rf"{_PERSON_NAME.pattern}|(.* )?(id|uuid|nr)|(unit|site|cluster|group|firm|company|household"
    r"|hh|school|clinic|hospital|centre|center|store|team|student|employee|device|machine|batch)"
    r" ?(id|no|num|number|code)?"
)
FEWEST, FEWEST_PEOPLE = 20, 8
_MANY = 50  # more values than a factor has levels
_SAMPLE, _PAIRS = 20_000, 2_000


def find_groups(
    source: Source,
    outcomes: Sequence[Outcome],
    free: Sequence[str],
    dataset: Dataset,
    rows: np.ndarray | None,
    clock: series.Clock | None,
) -> str | None:
    """The one of the `free` columns whose values behave most like units, if any does."""
    every = np.arange(len(dataset))
    draw = cache(lambda: np.sort(np.random.default_rng(0).choice(len(every), _SAMPLE, False)))
    place = {column.source: i for i, column in enumerate(dataset.schema.columns.values())}
    found, allowed = [], set(free)
    for each in outcomes:
        name, own = each.source, place.get(each.source)
        if name not in allowed or not _has_many_labels(each, dataset.numbers.get(own)):  # type: ignore[arg-type]
            continue
        named = bool(NAME.fullmatch(words(name)))
        if len(every) > _SAMPLE:
            some = source.labels(name, draw() if rows is None else rows[draw()])
            if not _traits(dataset, draw(), some, own) and not (named and _repeats(some)):
                continue
        labels = source.labels(name, rows)
        sizes = np.bincount(labels[labels >= 0], minlength=1)
        sizes = sizes[sizes > 0]
        fewest = FEWEST_PEOPLE if _PERSON_NAME.fullmatch(words(name)) else FEWEST
        if len(sizes) < fewest or sizes.sum() < max(
            len(every) / 2, len(sizes) * (1.2 if named else 2)
        ):
            continue
        groups, traits = numbered(labels), _traits(dataset, every, labels, own)
        even = np.bincount(sizes).max() >= 0.8 * len(sizes)
        panel = clock is not None and clock.is_panel(groups)
        planned = named or panel or (even and len(sizes) > _MANY)
        if (
            (named and panel)
            or (planned and traits)
            or ((even or len(sizes) > _MANY) and traits >= max(2, len(place) / 5))
            or (
                planned
                and any(differ_by_group(dataset, groups, i) for i in place.values() if i != own)
            )
        ):
            found.append((traits, named, len(sizes), name))
    return max(found)[-1] if found else None


def numbered(labels: np.ndarray) -> np.ndarray:
    """Labels as group numbers. A row with none is a group of its own."""
    return np.where(labels < 0, labels.max() + np.cumsum(labels < 0), labels)


def portions(dataset: Dataset) -> np.ndarray | None:
    """Where nearly every column is a trait of the group, shares that make each group one case.

    Dearer edges cannot do this: a family's chance gain grows with its cells, not its edges.
    """
    assert dataset.groups is not None
    sizes, last = (
        np.bincount(dataset.groups, dataset.counts),
        np.zeros(dataset.groups.max() + 1, int),
    )
    last[dataset.groups[dataset.order]] = dataset.order
    partner = last[dataset.groups]
    shared = partner != np.arange(len(partner))
    varying = sum(
        ((own != own[partner]) & (own != GAP) & (own[partner] != GAP)).sum() > 0.005 * shared.sum()
        for own in dataset.codes
    )
    few = max(1, len(dataset.codes) // 10) if np.count_nonzero(sizes) >= 100 else 0
    if varying > min(few, len(dataset.codes) // 5) or not shared.any():
        return None
    return 1 / sizes[dataset.groups]


def _has_many_labels(outcome: Outcome, numbers: np.ndarray | None) -> bool:
    measured = outcome.column is not None and outcome.column.template != "{}"  # such as 12% or $40
    if measured or outcome.kind in ("dates", "constant", "empty"):
        return False
    if numbers is not None:
        many = all_whole((some := numbers[:_PAIRS])[np.isfinite(some)])
    elif outcome.column and (states := len(outcome.column.states)) < FEWEST:
        grouped = "(other)" in outcome.column.states
        many = grouped or (
            states >= FEWEST_PEOPLE and bool(_PERSON_NAME.fullmatch(words(outcome.source)))
        )
    else:
        many = True
    return many and not series.NAME.fullmatch(words(outcome.source))


def _repeats(labels: np.ndarray) -> bool:
    return bool(np.bincount(labels[labels >= 0], minlength=1).max() > 1)


def _traits(dataset: Dataset, rows: np.ndarray, labels: np.ndarray, own: int | None) -> int:
    """How many columns stay the same under each label, without being mere ranges of the labels."""
    order = np.argsort(labels, kind="stable")[(labels < 0).sum() :]
    same, rows = labels[order[1:]] == labels[order[:-1]], rows[order]

    def changes(pairs: np.ndarray) -> tuple[np.ndarray, int]:
        at = np.flatnonzero(pairs)
        at = at[:: len(at) // _PAIRS + 1]
        one, next_one = dataset.codes[:, rows[at]], dataset.codes[:, rows[at + 1]]
        return ((one != next_one) & (one != GAP) & (next_one != GAP)).sum(axis=1), len(at)

    (within, inner), (between, outer) = changes(same), changes(~same)
    expected = between * inner / max(outer, 1)
    scattered = between > np.minimum(2 * dataset.schema.arity, outer / 2)
    traits = (expected >= 10) & (within <= 0.02 * expected) & scattered
    return int(traits.sum() - (own is not None and traits[own]))
