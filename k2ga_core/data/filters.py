"""Keep the rows in which a column has one of the listed values, or lies in a range."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.columns.choices import Choices, as_texts
from k2ga_core.data.columns.dates import DAY, parse_dates
from k2ga_core.data.columns.kinds import recognise
from k2ga_core.data.columns.labels import spelling_matters
from k2ga_core.data.columns.numbers import NumberStyle, parse_numbers
from k2ga_core.data.schema import BLANK
from k2ga_core.errors import K2GAError
from k2ga_core.reading.spelling import fold, group_spellings, in_order, quoted


def filter_values(array: Any) -> list[str]:
    """The values by which a column can be filtered."""
    return list(_groups(Cells.of(array).distinct()))


def rows_in_range(
    name: str,
    array: Any,
    ends: Mapping[str, Any],
    choices: Choices,
    decimal: Callable[[], str],
    markers: tuple[str, ...] = (),
) -> np.ndarray:
    """Which rows hold a number or a date from `ends["from"]` to `ends["to"]`, both included."""
    given = {key: as_texts(end)[0].strip() for key, end in ends.items() if end is not None}
    texts = pa.array(given.values(), pa.large_string())
    kind, limits = "numbers", parse_numbers(texts, NumberStyle())
    if np.isnan(limits).any():
        kind, limits = "dates", parse_dates(texts, bool(choices.day_first))
    if not given or given.keys() - {"from", "to"} or np.isnan(limits).any():
        raise K2GAError(
            f'A range of "{name}" runs "from" and "to" a number or a date, such as 18 or '
            f"2024-01-31. It cannot have {quoted(given.values()) or 'no end'}."
        )
    bounds = {"from": -np.inf, "to": np.inf} | dict(zip(given, limits, strict=True))
    if kind == "dates" and ":" not in given.get("to", ":"):
        bounds["to"] = np.nextafter(bounds["to"] + DAY, -np.inf)  # all of the last day
    reading = recognise(name, Cells.of(array), replace(choices, kind=kind), decimal, markers)
    if reading.objection:
        raise K2GAError(f'"{name}" cannot be filtered by a range. {reading.objection}')
    values = np.nan if reading.values is None else reading.values
    return reading.cells.by_row(
        reading.known & (values >= bounds["from"]) & (values <= bounds["to"])
    )


def matching_rows(name: str, array: Any, wanted: Any, strict: bool = True) -> np.ndarray:
    """Which rows hold one of the wanted values, in any spelling. If `strict`, each must occur."""
    cells = Cells.of(array).distinct()
    groups = _groups(cells)
    loose = {fold(label): label for label in groups} | {"": BLANK}
    keep = np.zeros(len(cells.blank), bool)
    for text in as_texts(wanted):
        found = np.zeros_like(keep)
        found[groups.get(text if text in groups else loose.get(fold(text), text), [])] = True
        number = parse_numbers(pa.array([text.strip()]), NumberStyle())[0]
        if not (np.isnan(number) or spelling_matters(cells)):
            found |= cells.numbers(NumberStyle()) == number
        if strict and not found.any() and text.strip() not in ("", BLANK):
            raise K2GAError(f'No row has "{text}" in "{name}". It holds {quoted(groups, 12)}.')
        keep |= found
    return cells.by_row(keep)


def _groups(cells: Cells) -> dict[str, list[int]]:
    """The positions of the values under each label."""
    at = np.flatnonzero(~cells.blank)
    places = dict(zip(cells.spelt(at), at.tolist(), strict=True))
    groups = group_spellings(Counter({text: int(cells.counts[i]) for text, i in places.items()}))
    blanks = np.flatnonzero(cells.blank).tolist()
    ordered = {label: [places[text] for text in groups[label]] for label in in_order(groups)}
    return ordered | ({BLANK: ordered.get(BLANK, []) + blanks} if blanks else {})
