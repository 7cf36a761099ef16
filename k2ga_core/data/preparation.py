"""Turn a table into the codes that the search counts."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from k2ga_core.data import report
from k2ga_core.data.cases.counts import find_counts
from k2ga_core.data.cases.roles import Roles, arrange, free_columns, may_have_roles, usable_rows
from k2ga_core.data.cases.source import Source
from k2ga_core.data.columns.cells import Cells, column_arrays
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.numbers import decimal_mark
from k2ga_core.data.columns.outcome import Outcome, settle
from k2ga_core.data.dataset import Dataset
from k2ga_core.data.filters import matching_rows, rows_in_range
from k2ga_core.data.patterns import SkippedBlock, skipped_blocks
from k2ga_core.data.schema import GAP, Schema
from k2ga_core.errors import K2GAError, unknown
from k2ga_core.reading.layout import check_size, distinct_names
from k2ga_core.reading.spelling import counted, fold
from k2ga_core.reading.table import as_frame, how_read
from k2ga_core.settings import Settings

_WORTH_THREADS = 50_000  # rows
_NO_CHOICES, _NO_ROLES = Choices(), Roles()


class Prepared:
    """A table, the dataset that was made of it, and an account of how.

    `rows` gives the position in `table` of each row that was kept, and `roles` names the columns
    that describe the rows. `choices` has the user's overrides, by the table's own names.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        dataset: Dataset,
        rows: np.ndarray,
        explain: Callable[[], list[Outcome]],
        roles: Roles = _NO_ROLES,
        choices: Mapping[str, Choices] | None = None,
    ) -> None:
        self.table, self.dataset, self.rows, self.roles = table, dataset, rows, roles
        self.codes, self.schema = dataset.codes, dataset.schema
        self.choices, self._explain = choices or {}, explain

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """What became of each of the table's columns."""
        return self._explain()

    @cached_property
    def skipped(self) -> list[SkippedBlock]:
        """The blocks of blanks that one answer explains."""
        return skipped_blocks(self.codes, self.schema)

    @cached_property
    def report(self) -> pd.DataFrame:
        """One row for each of the table's columns: what was done to it, and why."""
        return report.column_report(
            self.table, self.outcomes, self.codes, self.schema, self.skipped
        )

    @cached_property
    def summary(self) -> str:
        """What was done, in one line."""
        kept = len(self.rows if self.dataset.counts is None else np.unique(self.rows))
        line = report.summary(self.table, self.outcomes, kept)
        return f"{line} {self.roles.summary(self.dataset)}".rstrip()


def prepare(
    table: pd.DataFrame | str | os.PathLike[str], settings: Settings, rows: np.ndarray | None = None
) -> Prepared:
    """Find each column's states, and code the rows. With `rows`, only those positions take part."""
    prepared = survey(table, settings, rows)
    if (usable := len(prepared.schema.names)) < 2:
        left_out = [each for each in prepared.outcomes if not each.column]
        reasons = "".join(f' "{each.source}": {each.notes[0]}' for each in left_out[:3])
        raise K2GAError(
            f"The table has {counted(usable, 'usable column')}, and a network needs two."
            + (reasons or " If it should have more, check the separator.")
        )
    return prepared


def survey(
    table: pd.DataFrame | str | os.PathLike[str], settings: Settings, rows: np.ndarray | None = None
) -> Prepared:
    """As `prepare`, however few columns are usable."""
    table = as_frame(table).copy(deep=False)  # so that later edits change no lazy part
    check_size(*table.shape)
    if not len(table):
        raise K2GAError("The table has no rows.")
    names, arrays = distinct_names(table.columns.tolist()), list(column_arrays(table))
    untouched = rows is None and not (settings.columns or settings.filters or settings.gap_markers)
    plain = untouched and names and _plain_categories(arrays)
    choices = _choices(settings.columns, names)
    source = Source(
        dict(zip(names, arrays, strict=True)), choices, cache(partial(_decimal_mark, table))
    )
    if plain and not may_have_roles(names, plain[1], settings):
        explain = cache(partial(_settle_all, source, None, _NO_ROLES, settings))
        schema = Schema(
            names,
            plain[1],
            lambda: [each.column for each in explain() if each.column],
            may_have_scales=any(array.ordered for array in arrays),
        )
        return Prepared(table, Dataset(schema, plain[0]), np.arange(len(table)), explain)

    roles = Roles.of(settings, partial(_source_of, names, choices))
    rows = _filtered(table, settings, choices, rows)
    outcomes, kept = _settled(source, rows, roles, settings)
    looking = settings.counts is None and not settings.lags
    if found := looking and find_counts(source, outcomes, free_columns(source, roles, settings)):
        roles = replace(roles, counts=found)
        outcomes, kept = _settled(source, rows, roles, settings)
    used = [each for each in outcomes if each.column]
    dataset = Dataset(
        Schema.of([each.column for each in used if each.column]),
        _stacked([each.codes for each in used], len(table if kept is None else kept)),
        {i: each.numbers for i, each in enumerate(used) if each.numbers is not None},
    )
    cuts_stand = settings.named_model == "tables" and not settings.learns_cuts
    for each in outcomes:
        if each.numbers is not None and each.column and not (cuts_stand or each.column.levels):
            each.as_number, each.cutting = True, "A number. Learning gives it a curve, or cuts."
        each.codes = each.numbers = None
    dataset, kept, roles = arrange(source, outcomes, dataset, kept, roles, settings)
    reasons = roles.left_out(settings.lags)
    outcomes = [
        Outcome(each.source, each.name, each.kind, notes=[f"Left out. {reasons[each.source]}"])
        if each.source in reasons
        else each
        for each in outcomes
    ]
    return Prepared(table, dataset, kept, outcomes.copy, roles, choices)


def _settled(
    source: Source, rows: np.ndarray | None, roles: Roles, settings: Settings
) -> tuple[list[Outcome], np.ndarray | None]:
    """Each column's outcome, and the rows that are left once those to be dropped are."""
    rows = usable_rows(source, roles, rows)
    outcomes = _settle_all(source, rows, roles, settings)
    while gappy := [each for each in outcomes if each.drops_rows and each.codes is not None]:
        complete = np.flatnonzero(np.logical_and.reduce([each.codes != GAP for each in gappy]))
        if not len(complete):
            raise K2GAError('Every row has a gap, so dropping leaves none. Set gaps to "estimate".')
        rows = complete if rows is None else rows[complete]
        outcomes = _settle_all(source, rows, roles, settings)
    return outcomes, rows


def _plain_categories(arrays: list[Any]) -> tuple[np.ndarray, list[int]] | None:
    """The codes and arities of a table whose own codes will do: all categorical, all in use."""
    parts, arity = [], []
    for array in arrays:
        if not isinstance(array, pd.Categorical) or array.codes.itemsize > 1:
            return None
        # Searching bytes stops at the first hit, where counting would read every row.
        codes, states = array.codes.tobytes(), len(array.categories)
        if GAP in codes or not all(map(codes.__contains__, range(states))):
            return None
        parts.append(codes)
        arity.append(states)
    return _stacked(parts, len(parts[0])), arity


def _stacked(columns: list[Any], rows: int) -> np.ndarray:
    return np.frombuffer(bytearray().join(columns), np.uint8).reshape(len(columns), rows)


def _settle_all(
    source: Source, rows: np.ndarray | None, roles: Roles, settings: Settings
) -> list[Outcome]:
    apart = roles.left_out(settings.lags)
    cases = source.amounts(roles.counts, rows, True) if roles.counts else None

    def one(name: str) -> Outcome:
        own = source.choices.get(name, _NO_CHOICES)
        own = Choices(use=False, name=own.name) if name in apart else own
        return settle(name, source.arrays[name], rows, own, settings, source.table_decimal, cases)

    if all(len(array) < _WORTH_THREADS for array in source.arrays.values()):
        return list(map(one, source.arrays))
    with ThreadPoolExecutor(min(settings.threads or os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(one, source.arrays))


def _decimal_mark(table: pd.DataFrame) -> str:
    """The decimal mark for a column that reads both ways, going by the rest of the table."""
    heads = map(Cells.of, column_arrays(table.head(1000)))
    marks = {decimal_mark(head.texts) for head in heads if head.typed_numbers is None}
    if len(proven := marks & {".", ","}) == 1:
        return str(proven.pop())
    return "?" if how_read(table).get("separator") == ";" else "."


def _find(name: str, names: Mapping[str, str]) -> str:
    if name in names:
        return names[name]
    if len(near := {names[each] for each in names if fold(each) == fold(name)}) == 1:
        return near.pop()
    raise unknown("column", name, names)


def _source_of(names: list[str], choices: Mapping[str, Choices], name: str) -> str:
    """The table's own name for a column, which may be given by its short one."""
    known = {each.name: source for source, each in choices.items() if each.name}
    return _find(name, known | {each: each for each in names})


def _choices(given: Mapping[str, Any], names: list[str]) -> dict[str, Choices]:
    known = {name: name for name in names}
    choices = {_find(name, known): Choices.of(name, each) for name, each in given.items()}
    shown = Counter(choices.get(name, _NO_CHOICES).name or name for name in names)
    if twice := [name for name, count in shown.items() if count > 1]:
        raise K2GAError(f'Two columns would be named "{twice[0]}". Give one another name.')
    return choices


def rows_outside(rows: pd.DataFrame, settings: Settings) -> dict[str, int]:
    """For each filter, how many of these new rows have a value that it would not keep."""
    names, found, markers = distinct_names(rows.columns), {}, settings.gap_markers
    choices = _choices({n: each for n, each in settings.columns.items() if n in names}, names)
    for name, wanted in settings.filters.items():
        with suppress(K2GAError):  # the rows lack that column, or its numbers
            kept = _kept(rows, choices, name, wanted, markers, strict=False)
            found[name] = int(
                (~kept & ~_kept(rows, choices, name, "", markers, strict=False)).sum()
            )
    return {name: count for name, count in found.items() if count}


def _filtered(
    table: pd.DataFrame, settings: Settings, choices: dict[str, Choices], rows: np.ndarray | None
) -> np.ndarray | None:
    for name, wanted in settings.filters.items():
        keep = _kept(table, choices, name, wanted, settings.gap_markers)
        rows = np.flatnonzero(keep) if rows is None else rows[keep[rows]]
        if not len(rows):
            raise K2GAError(
                f'No row is left after the filter on "{name}". Keep more of its values.'
            )
    return rows


def _kept(
    table: pd.DataFrame,
    choices: dict[str, Choices],
    name: str,
    wanted: Any,
    markers: tuple[str, ...],
    strict: bool = True,
) -> np.ndarray:
    names = distinct_names(table.columns)
    source = _source_of(names, choices, name)
    array = table.iloc[:, names.index(source)].array
    if isinstance(wanted, Mapping):
        own = choices.get(source, _NO_CHOICES)
        return rows_in_range(name, array, wanted, own, partial(_decimal_mark, table), markers)
    return matching_rows(name, array, wanted, strict)
