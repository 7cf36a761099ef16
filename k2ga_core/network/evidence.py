"""Turn the names and values in a question into column and state numbers, or refuse them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from k2ga_core.data import GAP, Schema
from k2ga_core.errors import K2GAError, unknown


def column_number(schema: Schema, column: object) -> int:
    if str(column) not in schema.states:
        raise unknown("column in the network named", column, schema.names)
    return schema.names.index(str(column))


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
