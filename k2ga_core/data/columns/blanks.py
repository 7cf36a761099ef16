"""Whether a column's blanks are unknown values, or an answer of their own."""

from dataclasses import replace

from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.states import check_states
from k2ga_core.data.schema import BLANK, GAP, Column
from k2ga_core.settings import Settings


def treatment_of_blanks(column: Column, choices: Choices, settings: Settings) -> tuple[str, str]:
    """One of the choices of `gaps`, and the reason for it where the user gave none."""
    if not choices.gaps and len(column.states) == 1:
        return "state", ", as the column has only one other value"
    return choices.gaps or settings.gaps, ""


def with_blank_state(column: Column) -> Column:
    if BLANK not in column.states:
        value = BLANK if isinstance(column.values[0], str) else None
        column = replace(column, states=[*column.states, BLANK], values=[*column.values, value])
        check_states(column.source, len(column.states))
    blank = column.states.index(BLANK)
    spellings = {text: blank if code == GAP else code for text, code in column.spellings.items()}
    return replace(column, blank=blank, spellings=spellings)
