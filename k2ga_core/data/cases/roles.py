"""Give a dataset its counts, weights, groups and times: those that are named, and those found."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from k2ga_core.data.cases import counts, groups, repeats, series
from k2ga_core.data.cases.source import Source, words
from k2ga_core.data.columns.outcome import Outcome
from k2ga_core.data.dataset import Dataset
from k2ga_core.data.schema import GAP, Schema
from k2ga_core.errors import K2GAError
from k2ga_core.reading.spelling import counted
from k2ga_core.settings import Settings

ROLES = ("counts", "weights", "groups", "time")
_MOST_PIECES = 200_000  # into which counted rows with gaps are split


@dataclass(frozen=True)
class Roles:
    """The columns that describe the rows, by their names in the table, whether named or found."""

    counts: str | None = None
    weights: str | None = None
    groups: str | None = None
    time: str | None = None

    @classmethod
    def of(cls, settings: Settings, find: Callable[[str], str]) -> Roles:
        """Those that the settings name."""
        given = {role: find(name) for role in ROLES if (name := getattr(settings, role))}
        for name in given.values():
            if len(both := [role for role in given if given[role] == name]) > 1:
                raise K2GAError(f'"{name}" cannot be both {" and ".join(both)}. Name another.')
        return cls(**given)

    def left_out(self, lags: int) -> dict[str, str]:
        """Those that are no node, and why."""
        reasons = {
            self.counts: "It says how many cases each row stands for.",
            self.weights: "It holds the weights.",
            self.groups: "It names the groups.",
            self.time if lags else None: "It puts the rows in order.",
        }
        return {name: reason for name, reason in reasons.items() if name}

    def summary(self, dataset: Dataset) -> str:
        """Such as 'They stand for 2,201 cases, counted by "Freq".'"""
        parts = []
        if dataset.counts is not None:
            parts.append(f'stand for {dataset.counts.sum():,.0f} cases, counted by "{self.counts}"')
        if self.weights:
            parts.append(f'are weighted by "{self.weights}"')
        if dataset.groups is not None:
            units = counted(len(np.unique(dataset.groups)), "group")
            parts.append(f'fall into {units} by "{self.groups}"')
        if self.time:
            parts.append(f'are ordered by "{self.time}"')
        return f"The rows {' and '.join(parts)}." if parts else ""


def may_have_roles(names: Sequence[str], arity: Sequence[int], settings: Settings) -> bool:
    """Whether a table of plain categories needs a closer look."""
    if settings.lags or settings.distinct or any(getattr(settings, role) for role in ROLES):
        return True
    return not counts.SHORT_NAMES.isdisjoint(map(str.lower, names)) or any(
        states >= groups.FEWEST_PEOPLE and groups.NAME.fullmatch(words(name))
        for name, states in zip(names, arity, strict=True)
    )


def free_columns(source: Source, roles: Roles, settings: Settings) -> list[str]:
    """The columns that may be given a role: the user has not spoken of them as nodes."""
    lists: list[Sequence[str]] = [
        *settings.forbidden_pairs,
        *settings.forbidden_edges,
        *settings.required_edges,
    ]
    lists += [*settings.tiers, *settings.closed_tiers, settings.order]
    taken = {settings.target, *vars(roles).values()}.union(*lists)
    taken |= {
        name
        for name, each in source.choices.items()
        if each.name in taken - {None} or (each.use is not False and (each.use or each.kind))
    }
    return [name for name in source.arrays if name not in taken]


def usable_rows(source: Source, roles: Roles, rows: np.ndarray | None) -> np.ndarray | None:
    """The rows, less those that count for nothing."""
    for name, whole in ((roles.counts, True), (roles.weights, False)):
        if name and not (values := source.amounts(name, rows, whole)).all():
            rows = np.flatnonzero(values) if rows is None else rows[values > 0]
    return rows


def arrange(
    source: Source,
    outcomes: Sequence[Outcome],
    dataset: Dataset,
    rows: np.ndarray | None,
    roles: Roles,
    settings: Settings,
) -> tuple[Dataset, np.ndarray, Roles]:
    """The dataset with all that describes its rows, their places in the table, and the roles."""
    clock = None
    if roles.time:
        clock = series.Clock(roles.time, source.moments(roles.time, rows))
        if np.isnan(clock.times).all():
            raise K2GAError(f'"{roles.time}" holds no times. Name another column.')
    else:
        clock = series.find_clock(source, outcomes, dataset, rows)
    if settings.groups is None and not roles.counts:
        free = free_columns(source, roles, settings)
        found = groups.find_groups(source, outcomes, free, dataset, rows, clock)
        if settings.lags and clock and not found and not clock.orders(None):
            found = _sets_apart(source, free, clock, rows)
        roles = replace(roles, groups=found)
    dataset = replace(
        dataset,
        counts=source.amounts(roles.counts, rows, True) if roles.counts else None,
        weights=source.amounts(roles.weights, rows, False) if roles.weights else None,
        groups=groups.numbered(source.labels(roles.groups, rows)) if roles.groups else None,
    )
    if clock and (roles.time or settings.lags or series.is_series(clock, dataset)):
        roles, dataset = replace(roles, time=clock.name), replace(dataset, times=clock.times)
    dataset = _without(dataset, roles.left_out(settings.lags))

    places = np.arange(len(dataset)) if rows is None else rows
    if settings.distinct:
        kept = repeats.once(dataset)
        dataset, places = dataset.take(kept), places[kept]
    if settings.lags:
        dataset, places = _lagged(source, dataset, places, roles, settings.lags)
    elif dataset.times is not None:  # a row with no time goes last
        latest = np.nanmax(dataset.times)
        dataset = replace(dataset, times=np.nan_to_num(dataset.times, nan=latest + 1))
    if dataset.counts is not None and dataset.has_gaps:
        dataset, places = _in_pieces(dataset, places)
    if dataset.groups is not None:
        dataset = replace(dataset, portions=groups.portions(dataset))
    return dataset, places, roles


def _sets_apart(
    source: Source, free: Sequence[str], clock: series.Clock, rows: np.ndarray | None
) -> str | None:
    """The column that tells apart a few series which share their times."""
    panels = (
        name
        for name in sorted(free)
        if clock.is_panel(groups.numbered(source.labels(name, rows))) and name != clock.name
    )
    return next(panels, None)


def _without(dataset: Dataset, sources: Iterable[str]) -> Dataset:
    columns = list(dataset.schema.columns.values())
    kept = [i for i, column in enumerate(columns) if column.source not in sources]
    if len(kept) == len(columns):
        return dataset
    return replace(
        dataset,
        schema=Schema.of([columns[i] for i in kept]),
        codes=dataset.codes[kept],
        numbers={new: dataset.numbers[i] for new, i in enumerate(kept) if i in dataset.numbers},
    )


def _lagged(
    source: Source, dataset: Dataset, places: np.ndarray, roles: Roles, lags: int
) -> tuple[Dataset, np.ndarray]:
    """With no column for time, the rows are in the table's order."""
    if dataset.times is None:
        times = places.astype(float)
        if dataset.groups is not None:
            times = np.argsort(np.argsort(dataset.groups, kind="stable")).astype(float)
        dataset = replace(dataset, times=times)
    assert dataset.times is not None
    timed = np.flatnonzero(np.isfinite(dataset.times))
    dataset, places = dataset.take(timed), places[timed]
    assert dataset.times is not None
    if (tie := series.first_tie(dataset.times, dataset.groups)) is not None:
        shown = source.shown(name := str(roles.time), places, tie)
        raise K2GAError(
            f"Two rows{' of one group' * bool(roles.groups)} have {shown} "
            f'under "{name}", so neither comes first. Set groups to the column that tells them '
            "apart, or time to a finer one."
        )
    previous = series.previous_rows(dataset.times, dataset.groups)
    dataset, kept = series.with_lags(dataset, previous, lags)
    return dataset, places[kept]


def _in_pieces(dataset: Dataset, places: np.ndarray) -> tuple[Dataset, np.ndarray]:
    """Split each counted row that has a gap, so that its cases can get different guesses."""
    assert dataset.counts is not None
    cases = dataset.counts
    wanted = np.where((dataset.codes == GAP).any(axis=0), cases, 0)
    pieces = np.ceil(wanted * min(1, _MOST_PIECES / wanted.sum())).astype(np.int64).clip(1)
    rows = np.repeat(np.arange(len(cases)), pieces)
    nth = np.arange(len(rows)) - np.repeat(pieces.cumsum() - pieces, pieces)
    sizes = (cases // pieces)[rows] + (nth < (cases % pieces)[rows])
    return replace(dataset.take(rows), counts=sizes), places[rows]
