"""The names of lagged columns. A name alone says which step in time a column belongs to."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_LAGGED = re.compile(r"(.+) \(t-([1-9]\d{0,2})\)", re.DOTALL)


class Step(NamedTuple):
    source: str
    lag: int


def lagged_name(name: str, lag: int) -> str:
    return f"{name} (t-{lag})"


def steps(names: Iterable[str]) -> dict[str, Step]:
    """Each lagged column, and its present at lag 0. Any other column does not change in time."""
    known, found = dict.fromkeys(names), {}
    for name in known:
        if name.endswith(")") and (parts := _LAGGED.fullmatch(name)) and parts[1] in known:
            found[name] = Step(parts[1], int(parts[2]))
            found.setdefault(parts[1], Step(parts[1], 0))
    return found
