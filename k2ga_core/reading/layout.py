"""Where the table lies among a file's rows, what its columns are called, and how big it may be."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Integral
from typing import Any

from k2ga_core import limits
from k2ga_core.errors import K2GAError
from k2ga_core.reading.spelling import counted, quoted

HEAD_ROWS = 200  # rows from which the layout is worked out
GAP_MARKERS = (
    *("NA", "N/A", "NaN", "NaT", "NULL", "?", "<NA>", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
NUMBER = re.compile(r"[-+−]?[$€£]?\.?\d[\d.,]*([eE][-+]?\d+)?%?")
_YEAR = re.compile(r"(1[89]|20)\d\d(\.0)?")
_UNSAID = {*GAP_MARKERS, "", "*", "."}  # cells that tell nothing about their column
_MOST_TITLE_ROWS = 30
_MOST_HEADER_ROWS = 4

type Rows = Sequence[Sequence[str]]


@dataclass
class Layout:
    """Rows are counted from 0, as they stand in the file."""

    header: int | None
    start: int  # the first row of data
    skipped: set[int]  # rows after `start` to pass over
    names: list[str]
    notes: list[str] = field(default_factory=list)
    passed: set[int] = field(default_factory=set)  # comments and footnotes


def find_layout(head: Rows, header: Any, skip_rows: Any, every_row: bool, like_r: bool) -> Layout:
    """Work out whatever the user has not said. `head` holds the file's first rows.

    With `every_row`, none is taken for a second header. With `like_r`, rows may have names.
    """
    top, skipped = rows_to_skip(skip_rows)
    rows = {
        i: [cell.strip() for cell in row]
        for i, row in enumerate(head)
        if i >= top and i not in skipped and any(map(str.strip, row))
    }
    notes = []
    if header is not None and not isinstance(header, bool):
        if not isinstance(header, Integral) or header not in rows:
            raise K2GAError(
                f"Line {int(header) + 1:,} cannot be the header: it is blank or skipped."
                if isinstance(header, Integral) and int(header) >= 0
                else f"header must be true, false or a row's number, not {header!r}."
            )
        first = int(header)
    elif not rows:
        raise K2GAError("No rows are left after skipping." if skip_rows else "The file is empty.")
    else:
        first, widest = min(rows), max(sum(map(bool, row)) for row in rows.values())
        whole = every_row and sum(map(bool, rows[first])) == widest
        first = first if whole or isinstance(skip_rows, Integral) else _after_title(rows)
        if above := [max(row, key=len) for i, row in rows.items() if i < first]:
            notes.append(
                f"Skipped {counted(len(above), 'row')} above the table: {quoted(above, 1)}."
            )
    later = [i for i in rows if i > first]
    below = [rows[i] for i in later]
    if header is not False and like_r and _have_row_names(rows[first], below):
        notes.append("Each row starts with its own name, as R writes it.")
        return Layout(first, first + 1, skipped, ["", *rows[first]], notes)
    if header is False or (header is None and _evidence(rows[first], below) < 0):
        if header is None:
            notes.append("The first row looks like data, so the columns are numbered.")
        return Layout(None, first, skipped, [""] * len(rows[first]), notes)
    if header is None and skip_rows is None and not every_row:
        more = _more_headers(below)
        skipped.update(later[:more])
        if more:
            what = "a second header row" if more == 1 else f"{more} more header rows"
            notes.append(f"Skipped {what}: {quoted(dict.fromkeys(filter(None, below[0])), 2)}.")
    return Layout(first, first + 1, skipped, rows[first], notes)


def rows_to_skip(skip_rows: Any) -> tuple[int, set[int]]:
    """How many rows to skip at the top, and which others."""
    listed = isinstance(skip_rows, Iterable) and not isinstance(skip_rows, str)
    numbers = list(skip_rows) if listed else [skip_rows or 0]
    if not all(isinstance(number, Integral) and int(number) >= 0 for number in numbers):
        raise K2GAError(f"skip_rows must be a count, or a list of row numbers; not {skip_rows!r}.")
    return (0, set(map(int, numbers))) if listed else (int(numbers[0]), set())


def distinct_names(given: Iterable[Any], nameless: str = "column {}") -> list[str]:
    """The names as text, with a number for one that is missing or already taken."""
    names = [str(name) for name in given]
    taken = set(names)
    if len(taken) == len(names) and all(map(str.strip, names)):
        return names
    copies: Counter[str] = Counter()
    for i, name in enumerate(names):
        stem = name if name.strip() else nameless.format(i + 1)
        copies[stem] += 1
        if copies[stem] > 1 or stem != name:
            while (new := f"{stem} ({copies[stem]})" if copies[stem] > 1 else stem) in taken:
                copies[stem] += 1
            names[i] = new
            taken.add(new)
    return names


def renamings(given: Sequence[Any], names: Sequence[str]) -> dict[str, str]:
    """A note for each column that `distinct_names` had to name."""
    return {
        new: f'Renamed, as another column is also "{old}".' if old.strip() else "It had no name."
        for old, new in zip(map(str, given), names, strict=True)
        if old != new
    }


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is past a limit."""
    for count, limit, what in (
        (columns, limits.COLUMNS, "columns"),
        (rows, limits.ROWS, "rows"),
        (rows * columns, limits.CELLS, "cells"),
    ):
        if count > limit:
            raise K2GAError(
                f"The table has {count:,} {what} or more; the limit is {limit:,}. Use a part of it."
            )


def _after_title(rows: dict[int, list[str]]) -> int:
    """The first row of the table proper, below any title, comment or list of properties."""
    numbers, cells = list(rows), list(rows.values())
    length = Counter(map(len, cells[len(cells) // 2 :])).most_common(1)[0][0]
    used = {j for row in cells[len(cells) // 2 :] for j, cell in enumerate(row[:length]) if cell}
    most_filled = 0
    for k, row in enumerate(cells[:_MOST_TITLE_ROWS]):
        filled = sum(map(bool, row))
        # In two columns, a lone name in the second is a header whose first name is missing.
        lone = filled == 1 and (len(used) > 2 or (len(used) == 2 and not any(row[max(used) :])))
        if k == 0 and not lone and filled >= len(used) > 2:
            break
        if k and filled >= 2 and filled > len(used) / 2:
            evidence = _evidence(row, cells[k + 1 :])
            set_apart = numbers[k] > numbers[k - 1] + 1 and filled >= most_filled
            wider = filled > most_filled and (most_filled <= 2 or most_filled <= len(used) / 2)
            if most_filled == 0 or ((set_apart or wider) and evidence > filled / 2):
                return numbers[k]
        if not (lone or (row[0].startswith("#") and len(row) != length)):
            most_filled = max(most_filled, filled)
    return numbers[0]


def _evidence(row: Sequence[str], below: Rows) -> int:
    """How many of a row's cells look like names, less how many look like data."""
    numbers = [cell for cell in row if cell.isascii() and cell.isdigit() and len(cell) < 10]
    if 0 < below.count(row) <= max(1, len(below) / 10):  # a header may come again
        below = [other for other in below if other != row]
    votes = _votes(row, below)
    if _are_periods(row, below, votes):
        return len(row)
    count_up = all(int(number) == int(numbers[0]) + i for i, number in enumerate(numbers))
    # Years, or columns that a program has numbered. A row of ratings can run 1, 2, 3 by chance.
    if count_up and len(numbers) >= max(3, len(row) / 2):
        unseen = any(cell not in _column(below, j) for j, cell in enumerate(row))
        return len(row) if unseen or len(numbers) > 5 or numbers[0] == "0" else sum(votes)
    return sum(votes)


def _are_periods(row: Sequence[str], below: Rows, votes: list[int]) -> bool:
    """Whether a row's numbers head the columns, as years or doses do that run in order."""
    places = [j for j, cell in enumerate(row) if re.fullmatch(r"\d{1,9}(\.\d+)?", cell)]
    steps = {float(row[a]) < float(row[b]) for a, b in pairwise(places)}
    words = [j for j in range(len(row)) if j not in places]
    distinct = len({row[j] for j in places}) == len(places)
    if len(steps) != 1 or not distinct or any(votes[j] < 0 for j in words):
        return False
    named = any(votes[j] > 0 and _are_numbers(_column(below, j)) for j in words)
    if not all(_YEAR.fullmatch(row[j]) for j in places):
        return named
    cells = [cell for j in places for cell in _column(below, j)]
    return named or sum(bool(_YEAR.fullmatch(cell)) for cell in cells) < len(cells) / 2


def _have_row_names(names: Sequence[str], below: Rows) -> bool:
    """Whether every row has one cell more than the header, the first of them unique."""
    rows = [row for row in below if len(row) == len(names) + 1]
    unique = len({row[0] for row in rows}) == len(rows) > max(1, 0.9 * len(below))
    return unique and any(row[-1] for row in rows)


def _are_numbers(cells: list[str]) -> bool:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > 0.9 * len(cells)


def _column(rows: Rows, j: int) -> list[str]:
    return [row[j] for row in rows if j < len(row) and row[j] not in _UNSAID]


def _votes(row: Sequence[str], below: Rows) -> list[int]:
    votes = []
    for j, cell in enumerate(row):
        column = _column(below, j)
        values = set(column)
        if cell in _UNSAID or not column:
            votes.append(0)
        elif sum(bool(NUMBER.fullmatch(each)) for each in values) > 0.8 * len(values):
            unlike = len(column) >= 20 and len(values) <= 5 and cell not in values
            votes.append(1 if unlike or not NUMBER.fullmatch(cell) else -1)
        elif cell in values:
            votes.append(-1 if len(values) > 1 else 0)
        else:
            folded = cell.casefold() in {each.casefold() for each in values}
            votes.append(int(len(values) <= len(column) / 2 and not folded))
    return votes


def _more_headers(below: Rows) -> int:
    """How many of the first rows hold units or sub-headings: no cell is like those beneath."""
    if len(below) < 20:
        return 0
    for count, row in enumerate(below[:_MOST_HEADER_ROWS]):
        if any(map(NUMBER.fullmatch, row)):
            return count
        votes = _votes(row, below[_MOST_HEADER_ROWS:])
        dashes = not "".join(row).strip("-–—")  # a rule, or units where there are none
        if min(votes) < 0 or sum(votes) < (1 if dashes else max(2, len(votes) / 3)):
            return count
    return 0
