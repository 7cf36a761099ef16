"""Between the names in a question or an answer, and column and state numbers."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from k2ga_core.data import GAP, Schema
from k2ga_core.errors import K2GAError, unknown


def column_number(schema: Schema, column: object) -> int:
    if str(column) not in schema.states:
        raise unknown("column in the network named", column, schema.names)
    return schema.names.index(str(column))


def column_numbers(schema: Schema, columns: Iterable[str] | None) -> list[int]:
    """None means every column."""
    if columns is None:
        return list(range(len(schema.names)))
    names = [columns] if isinstance(columns, str) else columns
    if not (numbers := list(dict.fromkeys(column_number(schema, name) for name in names))):
        raise K2GAError("Name at least one column.")
    return numbers


def state_index(schema: Schema, columns: Iterable[int]) -> pd.MultiIndex:
    names = [schema.names[number] for number in columns]
    pairs = [(name, state) for name in names for state in schema.states[name]]
    return pd.MultiIndex.from_tuples(pairs, names=["column", "state"])


def known_states(
    schema: Schema, evidence: Mapping[str, Any] | None, fixed: Mapping[int, int] | None = None
) -> dict[int, int]:
    """The evidence by number, with the `fixed` states, which it may not contradict.

    A value is a state's label, or a cell as the table would have it, such as 37.5 for a range.
    """
    if evidence is not None and not isinstance(evidence, Mapping | pd.Series):
        raise K2GAError(f"Give the evidence as a mapping from column to state, not {evidence!r}.")
    known = dict(fixed or {})
    for column, value in ({} if evidence is None else evidence).items():
        number = column_number(schema, column)
        name, states = str(column), schema.states[str(column)]
        state = _state_number(schema, number, value)
        listing = "Its states are " + ", ".join(f'"{label}"' for label in states) + "."
        if state == GAP:
            raise K2GAError(f'"{name}" has no state "{value}". {listing}')
        if known.setdefault(number, state) != state:
            raise K2GAError(
                f'"{name}" cannot be seen as "{value}" while it is set to '
                f'"{states[known[number]]}". {listing}'
            )
    return known


def _state_number(schema: Schema, number: int, value: object) -> int:
    name = schema.names[number]
    if str(value) in schema.states[name]:
        return schema.states[name].index(str(value))
    if not pd.api.types.is_scalar(value):
        return GAP
    return int(schema.encode(pd.DataFrame({schema.columns[name].source: [value]})).codes[number, 0])
