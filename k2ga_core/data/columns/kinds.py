"""Find out what a column holds: categories, numbers, dates, an id or free text."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from k2ga_core.data.columns.binning import all_whole
from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.dates import day_comes_first, look_like_dates
from k2ga_core.data.columns.labels import count_the_rows, name_things, spelling_matters
from k2ga_core.data.columns.markers import NUMBER_MARKERS, missing_codes, text_markers
from k2ga_core.data.columns.numbers import NumberStyle, are_durations, common_unit, decimal_mark
from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import GAP_MARKERS
from k2ga_core.reading.spelling import quoted, side_of

FEW_WHOLE = 12  # whole numbers with no more values than this are codes or ratings
FEW_DECIMAL = 6
COMMON = 5  # rows that make a value more than a stray
_STARTS_AS_NUMBER = re.compile(r"\W*\d")
_TWO_DIGITS = re.compile(r"\d\d")
_PROBE = 200
_MOST_WORDS = 1_000  # values, past which a column of text gets the usual markers unexamined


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
    last_year: int = 0
    objection: str = ""  # why the column should be left out
    nominal: bool = False  # its numbers only name things
    codes: tuple[str, ...] = ()  # the markers that were guessed from this column's values

    def __post_init__(self) -> None:
        self.marked = self.cells.among(self.markers, self.values)
        self.filled = ~(self.cells.blank | self.marked) & (self.cells.counts > 0)
        # Which values are numbers or dates that some row holds.
        self.known = self.filled & (False if self.values is None else ~np.isnan(self.values))

    @cached_property
    def ordered(self) -> np.ndarray:
        """The known value of each row, sorted. With `cases`, each stands for that many."""
        assert self.values is not None
        values = self.values if self.known.all() else self.values[self.known]
        if self.cells.has_cases or self.cells.counts.max() == 1:
            return np.sort(values)
        order = np.argsort(values)
        return np.repeat(values[order], self.cells.counts[self.known][order])

    @cached_property
    def cases(self) -> np.ndarray | None:
        """How many cases each of `ordered` stands for, in a table of counts."""
        if self.values is None or not self.cells.has_cases:
            return None
        return self.cells.counts[self.known][np.argsort(self.values[self.known])]


def recognise(
    name: str,
    cells: Cells,
    choices: Choices,
    table_decimal: Callable[[], str],
    table_markers: tuple[str, ...] = (),
) -> Reading:
    """Decide a column's kind, unless the user has."""
    reading, markers = None, _markers(choices, NUMBER_MARKERS, table_markers)
    if choices.kind != "dates":
        reading = _as_numbers(name, cells, choices, markers, table_decimal)
    if not reading and choices.kind in (None, "dates") and cells.typed_numbers is None:
        reading = _as_dates(cells, choices, markers)
    if reading and reading.kind != "codes":
        return reading
    filled = np.flatnonzero(~cells.blank & (cells.counts > 0))
    if (choices.ask_for_bins or choices.kind == "dates") and len(filled):
        raise K2GAError(
            f'"{name}" cannot be cut into bins of {choices.kind or "numbers"}: it holds '
            f"{quoted(cells.spelt(filled[:3]))}. Make it a column of categories."
        )
    text = _as_text(
        cells.distinct(), choices, (*table_markers, *(reading.codes if reading else ()))
    )
    if reading:
        text.nominal, text.codes = True, reading.codes
    return text


def _markers(choices: Choices, usual: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
    given = (*usual, *more) if choices.gap_markers is None else choices.gap_markers
    return tuple(map(str.strip, given))


def _probe(cells: Cells) -> pa.Array:
    """A few values from all over the column, to rule a kind out cheaply."""
    return cells.texts.take(np.arange(0, len(cells.texts), len(cells.texts) // _PROBE + 1))


def _fits(reading: Reading, forced: bool) -> bool:
    """Whether the values explain the column, but for a few strays or words such as "refused"."""
    known = reading.known
    words, counts = reading.filled & ~known, reading.cells.counts
    if forced or not words.any():
        return bool(known.any())
    if known.sum() <= FEW_WHOLE:
        return False
    if counts[words].sum() <= 0.05 * counts[known].sum():
        return True
    different = (
        reading.cells.texts.filter(words).unique() if reading.cells.typed_numbers is None else []
    )
    return len(different) <= FEW_WHOLE and sum(not side_of(str(each)) for each in different) <= 3


def _as_numbers(
    name: str,
    cells: Cells,
    choices: Choices,
    markers: tuple[str, ...],
    table_decimal: Callable[[], str],
) -> Reading | None:
    """None if the cells are not numbers. The kind is "codes" if they should be read as text."""
    style, doubt = NumberStyle(), False
    if cells.typed_numbers is None:
        probe = _probe(cells).to_pylist()
        if not any(map(_STARTS_AS_NUMBER.match, probe)):
            return None
        mark = choices.decimal or decimal_mark(cells.texts) or "."
        mark = table_decimal() if mark == "?" else mark
        doubt = mark == "?"
        unit = "s" if are_durations(probe) else common_unit(probe) if len(probe) > FEW_WHOLE else ""
        style = NumberStyle("." if doubt else mark, unit)
    reading = Reading("numbers", cells, markers, cells.numbers(style), style=style)
    if not _fits(reading, choices.ask_for_bins):
        return None
    if choices.gap_markers is None and (codes := missing_codes(reading.ordered, reading.cases)):
        reading = replace(reading, markers=(*markers, *codes), codes=tuple(codes))
    ordered, whole = reading.ordered, all_whole(reading.ordered)
    rows = len(ordered) if reading.cases is None else int(reading.cases.sum())
    distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    if doubt and _order_differs(cells, reading.known, style):
        example = cells.texts.filter(pc.match_substring_regex(cells.texts, r"\d[.,]\d"))[0]
        reading.objection = f'"{example}" may have a decimal mark or a thousands mark. Set decimal.'
    unique = whole and distinct == rows >= COMMON and not (choices.use or choices.kind)
    if choices.ask_for_bins:
        reading.binned = True
    elif unique and count_the_rows(name, ordered, rows > FEW_WHOLE):
        reading.kind, reading.objection = "id", "Each row has its own value."
    elif not style.unit and spelling_matters(cells, whole):
        reading.kind = "codes"
    elif choices.kind == "categories" or distinct <= (FEW_WHOLE if whole else FEW_DECIMAL):
        reading.kind = "categories" if whole or choices.kind else "numbers"
        reading.nominal = whole and name_things(name, ordered, distinct, rows)
    elif (
        whole
        and not (choices.use and distinct > rows / 2)
        and name_things(name, ordered, distinct, rows)
    ):
        reading.kind = "codes"
    else:
        reading.binned = True
    return reading


def _order_differs(cells: Cells, known: np.ndarray, style: NumberStyle) -> bool:
    one, other = (cells.numbers(style._replace(decimal=mark))[known] for mark in ".,")
    return bool((np.diff(other[np.argsort(one)]) < 0).any())


def _as_dates(cells: Cells, choices: Choices, markers: tuple[str, ...]) -> Reading | None:
    probe = _probe(cells)
    if not any(map(_TWO_DIGITS.search, probe.to_pylist())) or not look_like_dates(probe).any():
        return None
    day_first = day_comes_first(cells.texts) if choices.day_first is None else choices.day_first
    values = cells.moments(bool(day_first))
    reading = Reading("dates", cells, markers, values, binned=True, day_first=bool(day_first))
    reading.last_year = cells.last_year(bool(day_first))
    if day_first is None:
        example = cells.texts.filter(look_like_dates(cells.texts))[0]
        reading.objection = f'"{example}" may have the day or the month first. Set day_first.'
    return reading if _fits(reading, choices.kind == "dates") else None


def _as_text(cells: Cells, choices: Choices, more_markers: tuple[str, ...]) -> Reading:
    usual: tuple[str, ...] = () if cells.blank.any() else GAP_MARKERS
    if len(cells.blank) <= _MOST_WORDS:
        tally: Counter[str] = Counter()
        for text, count in zip(cells.texts.to_pylist(), cells.counts.tolist(), strict=True):
            tally[text] += count
        del tally[""]
        usual = text_markers(tally, has_blanks=not usual)
    reading = Reading("categories", cells, _markers(choices, usual, more_markers))
    if choices.gap_markers is None:
        reading.codes = tuple(marker for marker in usual if marker not in GAP_MARKERS)
    if len(cells.blank) > COMMON and not (choices.use or choices.kind):
        # A filter must not bring back a column that is left out of the whole table.
        whole = [Reading("", cells.whole.distinct(), reading.markers)] if cells.whole else []
        if objection := next(filter(None, map(_too_varied, [reading, *whole])), ""):
            wordy = pc.mean(pc.count_substring(_probe(cells), " ")).as_py() >= 1
            reading.kind, reading.objection = "free text" if wordy else "id", objection
    return reading


def _too_varied(reading: Reading) -> str:
    counts = np.sort(reading.cells.counts[reading.filled])[::-1]
    filled, top = counts.sum(), counts[:50]
    if len(counts) <= (COMMON if filled < reading.cells.size / 10 else FEW_WHOLE):
        return ""
    covered = top[top >= COMMON].sum() / filled
    varied = (len(counts) > filled / 2 and covered < 0.25) or (len(counts) > 500 and covered < 0.05)
    return f"It has {len(counts):,} different values in {filled:,} cells." if varied else ""
