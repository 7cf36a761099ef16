"""Take one column from cells to codes, and keep an account of what was done to it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from k2ga_core.data.columns.binning import bin_numbers
from k2ga_core.data.columns.blanks import treatment_of_blanks, with_blank_state
from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.dates import date_text
from k2ga_core.data.columns.kinds import FEW_WHOLE, Reading, recognise
from k2ga_core.data.columns.states import check_states, find_states, given_states, rearrange
from k2ga_core.data.schema import BLANK, GAP, Column
from k2ga_core.reading.scales import is_no_answer
from k2ga_core.reading.spelling import counted, fold, on_a_scale, quoted
from k2ga_core.settings import Settings


class Caution(NamedTuple):
    """What to know about a column before trusting the network, and the choices that undo it."""

    kind: Literal["missing-code", "guess"]
    text: str
    undo: dict[str, Any]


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
    warnings: list[Caution] = field(default_factory=list)
    cutting: str = ""  # how its ranges were chosen
    as_number: bool = False  # learned from its numbers, not its ranges


def settle(
    source: str,
    array: Any,
    rows: np.ndarray | None,
    choices: Choices,
    settings: Settings,
    table_decimal: Callable[[], str],
    cases: np.ndarray | None = None,
) -> Outcome:
    """Decide a column's kind, states and gaps from the given rows, each for so many `cases`."""
    cells = Cells.of(array).keep(rows, cases)
    as_it_is = isinstance(array, pd.Categorical) and not (
        choices.kind or choices.ask_for_bins or choices.gap_markers
    )
    if as_it_is:
        reading = Reading("categories", cells, settings.gap_markers * (choices.gap_markers is None))
    else:
        reading = recognise(source, cells, choices, table_decimal, settings.gap_markers)
    cells = reading.cells
    outcome = Outcome(source, choices.name or source, reading.kind)
    outcome.gaps = cells.size - cells.rows_with(reading.filled)
    if choices.use is False or reading.objection:
        outcome.notes.append(f"Left out. {reading.objection or 'You chose not to use it.'}")
        return outcome
    if as_it_is:
        present = np.flatnonzero((cells.counts * ~reading.marked)[: len(array.categories)])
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
    elif column.bin_codes == [*range(len(column.states))] and reading.known.all():
        by_value = bin_numbers(column.numbers(cells), column.cuts).astype(np.uint8, copy=False)
    else:
        by_value = column.read(cells)
    if as_it_is:
        by_value[len(array.categories) :] = GAP
    outcome.notes, outcome.histogram = draft.notes, draft.histogram
    outcome.cutting = draft.cutting
    _account_for_guesses(outcome, reading, column, choices)
    outcome.gaps = cells.rows_with(by_value == GAP)
    if outcome.gaps and column.states:
        treatment, reason = treatment_of_blanks(column, choices, settings)
        outcome.drops_rows = treatment == "drop"
        if treatment == "state":
            outcome.notes.append(f"Made a state of {counted(outcome.gaps, 'blank')}{reason}.")
            column, outcome.gaps = with_blank_state(column), 0
    if len(column.states) < (1 if as_it_is else 2):
        outcome.kind = "constant" if column.states else "empty"
        reason = f'Every row is "{column.states[0]}".' if column.states else "It holds no values."
        outcome.notes, outcome.cutting, outcome.warnings = [f"Left out. {reason}"], "", []
        return outcome
    if len(column.states) == 1:
        outcome.kind = "constant"
        outcome.notes.append("It has one state, so it can have no edges.")
    if column.blank != GAP:
        by_value[by_value == GAP] = column.blank
    if as_it_is and not choices.order:
        column.levels = _ranks(column, column.states if array.ordered else [], answers_only=True)
    else:
        column.levels = _levels(column, reading, by_value, choices, draft.first)
    outcome.column, outcome.codes = column, cells.by_row(by_value)
    if column.bin_codes and not (choices.cuts or choices.merge):
        assert reading.values is not None
        known = reading.known | (cells.counts == 0)
        values = reading.values if known.all() else np.where(known, reading.values, np.nan)
        outcome.numbers = cells.by_row(values)
    return outcome


def _account_for_guesses(
    outcome: Outcome, reading: Reading, column: Column, choices: Choices
) -> None:
    cells = reading.cells

    def spelt(which: np.ndarray) -> list[str]:
        return sorted({*map(str.strip, cells.spelt(np.flatnonzero(which & (cells.counts > 0))))})

    if reading.marked.any() and (marked := spelt(reading.marked)):
        outcome.notes.append(f"Read {quoted(marked)} as a gap.")
        coded = cells.among(reading.codes, reading.values)
        if codes := spelt(coded):
            text = (
                f'In "{outcome.name}", {quoted(codes)} looks like a code for no answer, and was '
                f"read as a gap in {counted(cells.rows_with(coded), 'row')}."
            )
            undo = {"gap_markers": [each for each in marked if each not in codes]}
            outcome.warnings.append(Caution("missing-code", text, undo))
    if "NA" in column.states and choices.gap_markers is None and cells.own is None:
        outcome.notes.append('Kept "NA" as a state.')
        text = f'In "{outcome.name}", "NA" was taken for an answer, not for a gap.'
        outcome.warnings.append(Caution("guess", text, {"gap_markers": [*reading.markers, "NA"]}))
    if reading.nominal and len(column.states) > FEW_WHOLE:
        outcome.notes.append("Read its numbers as codes, not amounts.")
    if reading.last_year:
        first, last = (date_text(each, False)[:4] for each in reading.ordered[[0, -1]])
        outcome.notes.append(f"Read its two-digit years as {first} to {last}.")


def _ranks(column: Column, steps: list[str], answers_only: bool = False) -> list[float | None]:
    """Levels for a scale with these steps. Two states gain nothing from an order."""
    steps = [step for step in steps if not (answers_only and is_no_answer(fold(step)))]
    if len(steps) < 3:
        return []
    return [steps.index(state) if state in steps else None for state in column.states]


def _levels(
    column: Column, reading: Reading, by_value: np.ndarray, choices: Choices, ordered: list[str]
) -> list[float | None]:
    """Where each state lies, if the column is an ordered scale."""
    codes = range(len(column.states))
    if column.bin_codes:
        own = choices.cuts or choices.merge or choices.order or choices.bins or choices.binning
        places = [*dict.fromkeys(column.bin_codes)]
        return [places.index(code) if code in places else None for code in codes] if own else []
    if given := _ranks(column, ordered):
        return given
    if choices.kind == "categories" or reading.nominal:
        return []
    if reading.values is None or choices.merge:
        return _ranks(column, on_a_scale(column.states))
    known = reading.known & np.isfinite(reading.values)
    level = dict(zip(by_value[known].tolist(), reading.values[known].tolist(), strict=True))
    return [level.get(code) for code in codes] if level else []
