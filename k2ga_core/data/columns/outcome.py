"""Take one column from cells to codes, and keep an account of what was done to it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from k2ga_core.data.columns.blanks import treatment_of_blanks, with_blank_state
from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.kinds import Reading, recognise
from k2ga_core.data.columns.states import check_states, find_states, given_states, rearrange
from k2ga_core.data.schema import BLANK, GAP, Column
from k2ga_core.reading.spelling import counted, fold, quoted
from k2ga_core.settings import Settings


@dataclass
class Outcome:
    """What became of one of the table's columns. One that is left out has no `column`."""

    source: str
    name: str
    kind: str
    gaps: int = 0
    notes: list[str] = field(default_factory=list)
    histogram: list[int] = field(default_factory=list)  # of a binned column's values
    column: Column | None = None
    codes: np.ndarray | None = None
    numbers: np.ndarray | None = None  # by row, where the ranges are not the user's own
    drops_rows: bool = False


def settle(
    source: str,
    array: Any,
    rows: np.ndarray | None,
    choices: Choices,
    settings: Settings,
    table_decimal: Callable[[], str],
) -> Outcome:
    """Decide a column's kind, states and gaps from the given rows."""
    cells = Cells.of(array).keep(rows)
    as_it_is = isinstance(array, pd.Categorical) and not (
        choices.kind or choices.ask_for_bins or choices.gap_markers
    )
    if as_it_is:
        reading = Reading("categories", cells)
    else:
        reading = recognise(source, cells, choices, table_decimal)
    cells = reading.cells
    outcome = Outcome(source, choices.name or source, reading.kind)
    outcome.gaps = len(cells) - cells.rows_with(reading.filled)
    if choices.use is False or reading.objection:
        outcome.notes.append(f"Left out. {reading.objection or 'You chose not to use it.'}")
        return outcome
    if as_it_is:
        present = np.flatnonzero(cells.counts[: len(array.categories)])
        draft = given_states(array, present.tolist())
    else:
        draft = find_states(source, reading, choices, settings)

    def exists(text: str) -> bool:
        unused = cells.spelt(np.flatnonzero(cells.counts == 0))
        return text == BLANK or text in (choices.merge or ()) or fold(text) in map(fold, unused)

    rearrange(source, draft, choices, exists)
    check_states(source, len(draft.members))
    column = draft.column(outcome.name, source, reading)
    if as_it_is and not (choices.merge or choices.order):
        by_value = np.full(len(cells.counts), GAP, np.uint8)
        by_value[present] = range(len(present))
    else:
        by_value = column.read(cells)
    if as_it_is:
        by_value[len(array.categories) :] = GAP
    outcome.notes, outcome.histogram = draft.notes, draft.histogram
    if len(marked := np.flatnonzero(reading.marked & (cells.counts > 0))):
        outcome.notes.append(
            f"Read {quoted(sorted({*map(str.strip, cells.spelt(marked))}))} as a gap."
        )
    outcome.gaps = cells.rows_with(by_value == GAP)
    if outcome.gaps and column.states:
        treatment, reason = treatment_of_blanks(
            column, outcome.gaps / len(cells), choices, settings
        )
        outcome.drops_rows = treatment == "drop"
        if treatment == "state":
            outcome.notes.append(f"Made a state of {counted(outcome.gaps, 'blank')}{reason}.")
            column, outcome.gaps = with_blank_state(column), 0
    if len(column.states) < (1 if as_it_is else 2):
        outcome.kind = "constant" if column.states else "empty"
        reason = f'Every row is "{column.states[0]}".' if column.states else "It holds no values."
        outcome.notes = [f"Left out. {reason}"]
        return outcome
    if len(column.states) == 1:
        outcome.kind = "constant"
        outcome.notes.append("It has one state, so it can have no edges.")
    by_value[by_value == GAP] = column.blank
    column.levels = _levels(column, reading, by_value, choices)
    outcome.column, outcome.codes = column, cells.by_row(by_value)
    if column.bin_codes and not (choices.cuts or choices.merge):
        assert reading.values is not None
        known = reading.known | (cells.counts == 0)
        values = reading.values if known.all() else np.where(known, reading.values, np.nan)
        outcome.numbers = cells.by_row(values)
    return outcome


def _levels(
    column: Column, reading: Reading, by_value: np.ndarray, choices: Choices
) -> list[float | None]:
    """Where each state lies, if the column is an ordered scale."""
    codes = range(len(column.states))
    if column.bin_codes:
        own = choices.cuts or choices.merge or choices.order or choices.bins or choices.binning
        places = [*dict.fromkeys(column.bin_codes)]
        return [places.index(code) if code in places else None for code in codes] if own else []
    if reading.values is None or choices.kind == "categories" or choices.merge:
        return []
    known = reading.known & np.isfinite(reading.values)
    level = dict(zip(by_value[known].tolist(), reading.values[known].tolist(), strict=True))
    return [level.get(code) for code in codes]
