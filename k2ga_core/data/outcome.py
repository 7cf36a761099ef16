"""Take one column from cells to codes, and keep an account of what was done to it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from k2ga_core.data.cells import Cells
from k2ga_core.data.choices import Choices
from k2ga_core.data.kinds import Reading, recognise
from k2ga_core.data.schema import BLANK, GAP, Column
from k2ga_core.data.states import check_states, find_states, given_states, rearrange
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
    column = _settle_gaps(outcome, column, len(cells), choices, settings)
    if len(column.states) < (1 if as_it_is else 2):
        outcome.kind = "constant" if column.states else "empty"
        reason = f'Every row is "{column.states[0]}".' if column.states else "It holds no values."
        outcome.notes = [f"Left out. {reason}"]
        return outcome
    if len(column.states) == 1:
        outcome.kind = "constant"
        outcome.notes.append("It has one state, so it can have no edges.")
    by_value[by_value == GAP] = column.blank
    outcome.column, outcome.codes = column, cells.by_row(by_value)
    return outcome


def _settle_gaps(
    outcome: Outcome, column: Column, rows: int, choices: Choices, settings: Settings
) -> Column:
    """The column, with a state for its blanks where they are not unknown values."""
    if not outcome.gaps or not column.states:
        return column
    treatment, reason = choices.gaps or settings.gaps, ""
    if not choices.gaps and len(column.states) == 1:
        treatment, reason = "state", ", as the column has only one other value"
    elif not choices.gaps and outcome.gaps > rows / 2:
        treatment, reason = "state", ", as the column is mostly blank"
    outcome.drops_rows = treatment == "drop"
    if treatment != "state":
        return column
    outcome.notes.append(f"Made a state of {counted(outcome.gaps, 'blank')}{reason}.")
    outcome.gaps = 0
    if BLANK not in column.states:
        value = BLANK if isinstance(column.values[0], str) else None
        column = replace(column, states=[*column.states, BLANK], values=[*column.values, value])
        check_states(column.source, len(column.states))
    blank = column.states.index(BLANK)
    spellings = {text: blank if code == GAP else code for text, code in column.spellings.items()}
    return replace(column, blank=blank, spellings=spellings)
