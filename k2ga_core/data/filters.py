"""Keep the rows in which a column has one of the listed values."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from k2ga_core.data.cells import Cells
from k2ga_core.data.choices import as_texts
from k2ga_core.data.kinds import are_codes
from k2ga_core.data.numbers import NumberStyle, parse_numbers
from k2ga_core.data.schema import BLANK
from k2ga_core.errors import K2GAError
from k2ga_core.reading.spelling import fold, group_spellings, in_order, quoted


def filter_values(array: Any) -> list[str]:
    """The values by which a column can be filtered."""
    return list(_groups(Cells.of(array).distinct()))


def matching_rows(name: str, array: Any, wanted: Any) -> np.ndarray:
    """Which rows hold one of the wanted values, in any spelling."""
    cells = Cells.of(array).distinct()
    groups = _groups(cells)
    loose = {fold(label): label for label in groups} | {"": BLANK}
    keep = np.zeros(len(cells.blank), bool)
    for text in as_texts(wanted):
        found = np.zeros_like(keep)
        found[groups.get(text if text in groups else loose.get(fold(text), text), [])] = True
        number = parse_numbers(pa.array([text.strip()]), NumberStyle())[0]
        if not (np.isnan(number) or are_codes(cells)):
            found |= cells.numbers(NumberStyle()) == number
        if not found.any() and text.strip() not in ("", BLANK):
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
