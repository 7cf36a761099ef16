"""Find out what a column holds: categories, numbers, dates, an id or free text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from k2ga_core.data.columns.binning import all_whole
from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.dates import day_comes_first, look_like_dates
from k2ga_core.data.columns.numbers import NumberStyle, common_unit, decimal_mark
from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import GAP_MARKERS
from k2ga_core.reading.spelling import quoted

FEW_WHOLE = 12  # whole numbers with no more values than this are codes or ratings
FEW_DECIMAL = 6
COMMON = 5  # rows that make a value more than a stray
_NUMBER_MARKERS = (*GAP_MARKERS, "-", "--", "–", "—", ".", "..", "n.a.", "missing")
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|key|index|zip|zipcode|postcode)$)|[a-z](ID|Id)$")
_STARTS_AS_NUMBER = re.compile(r"\W*\d")
_TWO_DIGITS = re.compile(r"\d\d")
_PROBE = 200


@dataclass
class Reading:
    """How a column's cells are to be understood."""

    kind: str
    cells: Cells
    markers: tuple[str, ...] = ()
    values: np.ndarray | None = None  # for numbers and dates; NaN where a cell is neither
    binned: bool = False
    style: NumberStyle = field(default_factory=NumberStyle)
    day_first: bool = False
    objection: str = ""  # why the column should be left out

    def __post_init__(self) -> None:
        self.marked = self.cells.among(self.markers, self.values)
        self.filled = ~(self.cells.blank | self.marked) & (self.cells.counts > 0)

    @cached_property
    def known(self) -> np.ndarray:
        """Which values are numbers or dates that some row holds."""
        return self.filled & (False if self.values is None else ~np.isnan(self.values))

    @cached_property
    def ordered(self) -> np.ndarray:
        """The known value of each row, sorted."""
        assert self.values is not None
        values = self.values[self.known]
        if self.cells.counts.max() == 1:
            values.sort()
            return values
        order = np.argsort(values)
        return np.repeat(values[order], self.cells.counts[self.known][order])


def recognise(
    name: str, cells: Cells, choices: Choices, table_decimal: Callable[[], str]
) -> Reading:
    """Decide a column's kind, unless the user has."""
    reading = None
    if choices.kind != "dates":
        reading = _as_numbers(name, cells, choices, table_decimal)
    if not reading and choices.kind in (None, "dates") and cells.typed_numbers is None:
        reading = _as_dates(cells, choices)
    if reading:
        return reading
    filled = np.flatnonzero(~cells.blank & (cells.counts > 0))
    if (choices.ask_for_bins or choices.kind == "dates") and len(filled):
        raise K2GAError(
            f'"{name}" cannot be cut into bins of {choices.kind or "numbers"}: it holds '
            f"{quoted(cells.spelt(filled[:3]))}. Make it a column of categories."
        )
    return _as_text(cells.distinct(), choices)


def _markers(choices: Choices, usual: tuple[str, ...]) -> tuple[str, ...]:
    return usual if choices.gap_markers is None else tuple(map(str.strip, choices.gap_markers))


def _probe(cells: Cells) -> pa.Array:
    """A few values from all over the column, to rule a kind out cheaply."""
    return cells.texts.take(np.arange(0, len(cells.texts), len(cells.texts) // _PROBE + 1))


def _fits(reading: Reading, forced: bool) -> bool:
    """Whether the values explain the column, but for a few strays or words such as "refused"."""
    known = reading.known
    words, counts = reading.filled & ~known, reading.cells.counts
    if forced or not words.any():
        return bool(known.any())
    few_words = words.sum() <= 3 or len(reading.cells.texts.filter(words).unique()) <= 3
    strays = counts[words].sum() <= 0.05 * counts[known].sum()
    return bool(known.sum() > FEW_WHOLE and (few_words or strays))


def _as_numbers(
    name: str, cells: Cells, choices: Choices, table_decimal: Callable[[], str]
) -> Reading | None:
    style, doubt = NumberStyle(), False
    if cells.typed_numbers is None:
        probe = _probe(cells).to_pylist()
        if not any(map(_STARTS_AS_NUMBER.match, probe)):
            return None
        mark = choices.decimal or decimal_mark(cells.texts) or "."
        mark = table_decimal() if mark == "?" else mark
        doubt = mark == "?"
        style = NumberStyle(
            "." if doubt else mark, common_unit(probe) if len(probe) > FEW_WHOLE else ""
        )
    values = cells.numbers(style)
    reading = Reading("numbers", cells, _markers(choices, _NUMBER_MARKERS), values, style=style)
    if not _fits(reading, choices.ask_for_bins):
        return None
    ordered = reading.ordered
    rows, whole = len(ordered), all_whole(ordered)
    distinct = 1 + np.count_nonzero(ordered[1:] != ordered[:-1])
    if doubt and _order_differs(cells, reading.known, style):
        example = cells.texts.filter(pc.match_substring_regex(cells.texts, r"\d[.,]\d"))[0]
        reading.objection = f'"{example}" may have a decimal mark or a thousands mark. Set decimal.'
    unique = whole and distinct == rows >= COMMON and not (choices.use or choices.kind)
    if choices.ask_for_bins:
        reading.binned = True
    elif unique and (_ID_NAME.search(name) or (rows > FEW_WHOLE and _are_serials(ordered))):
        reading.kind, reading.objection = "id", "Each row has its own value."
    elif whole and are_codes(cells):
        return None
    elif choices.kind == "categories" or distinct <= (FEW_WHOLE if whole else FEW_DECIMAL):
        reading.kind = "categories" if whole or choices.kind else "numbers"
    elif whole and _ID_NAME.search(name) and not choices.use:
        return _as_text(cells.distinct(), choices)
    else:
        reading.binned = True
    return reading


def _are_serials(ordered: np.ndarray) -> bool:
    """Whether whole numbers count the rows, or are long and close together."""
    low, high = float(ordered[0]), float(ordered[-1])
    return high - low < 2 * len(ordered) or (low >= 1e7 and high < 2 * low)


def are_codes(cells: Cells) -> bool:
    """Digits that a number would not keep: a leading zero, or more than a float holds."""
    if cells.typed_numbers is not None:
        return False
    return bool(pc.match_substring_regex(cells.texts, r"^(0\d+|-?\d{16,})$").true_count)


def _order_differs(cells: Cells, known: np.ndarray, style: NumberStyle) -> bool:
    one, other = (cells.numbers(style._replace(decimal=mark))[known] for mark in ".,")
    return bool((np.diff(other[np.argsort(one)]) < 0).any())


def _as_dates(cells: Cells, choices: Choices) -> Reading | None:
    probe = _probe(cells)
    if not any(map(_TWO_DIGITS.search, probe.to_pylist())) or not look_like_dates(probe).any():
        return None
    day_first = day_comes_first(cells.texts) if choices.day_first is None else choices.day_first
    markers, values = _markers(choices, _NUMBER_MARKERS), cells.moments(bool(day_first))
    reading = Reading("dates", cells, markers, values, binned=True, day_first=bool(day_first))
    if day_first is None:
        example = cells.texts.filter(look_like_dates(cells.texts))[0]
        reading.objection = f'"{example}" may have the day or the month first. Set day_first.'
    return reading if _fits(reading, choices.kind == "dates") else None


def _as_text(cells: Cells, choices: Choices) -> Reading:
    # A column with blanks marks its gaps that way, so its "NA" is an answer.
    reading = Reading(
        "categories", cells, _markers(choices, () if cells.blank.any() else GAP_MARKERS)
    )
    counts = np.sort(cells.counts[reading.filled])[::-1]
    if len(counts) > FEW_WHOLE and not (choices.use or choices.kind):
        top = counts[:50]
        covered = top[top >= COMMON].sum() / counts.sum()
        if (len(counts) > counts.sum() / 2 and covered < 0.25) or (
            len(counts) > 500 and covered < 0.05
        ):
            wordy = pc.mean(pc.count_substring(_probe(cells), " ")).as_py() >= 1
            reading.kind = "free text" if wordy else "id"
            reading.objection = (
                f"It has {len(counts):,} different values in {counts.sum():,} cells."
            )
    return reading
