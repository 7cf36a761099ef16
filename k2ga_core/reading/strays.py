"""Find rows that are no cases: the header again, totals and averages, or one unlike all others."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from k2ga_core.reading.layout import GAP_MARKERS, HEAD_ROWS, NUMBER
from k2ga_core.reading.spelling import counted, fold, quoted
from k2ga_core.reading.texts import TEXT

SUMMARY = re.compile(
    r"((grand|sub|overall|column) ?-?)?(totals?|sums?|means?|averages?|avg|medians?)( \(.*\))?:?"
)
_LABEL = re.compile(r"(min(imum)?|max(imum)?|count|n|sd|std\.? ?(dev\w*)?|stdev|variance):?")
_MARKERS = {marker.lower() for marker in GAP_MARKERS}
_END_ROWS = 8  # of summaries below a table, at most
_LEAST_ROWS = 20  # among which one can be odd
_FEW_VALUES = 20
_MOST_ODD = 10


def find_strays(body: pa.Table, names: list[str] | None) -> tuple[set[int], list[str]]:
    """The stray rows, and a note for each kind. `names` is the header, if the file has one."""
    rows, notes = _Rows(body), []
    found = set(rows.headers(names)) if names else set()
    if found:
        notes.append(f"Skipped {counted(len(found), 'repeat')} of the header.")
    for place in sorted(set(rows.summaries()) - found):
        found.add(place)
        notes.append(f"Skipped a row of totals or averages: {rows.shown(place)}.")
    for place in sorted(set(rows.oddities()) - found):
        found.add(place)
        notes.append(f"Skipped a row that is unlike all others: {rows.shown(place)}.")
    return found, notes


class _Rows:
    """A table, and a sample from all over it that rules most rows out cheaply."""

    def __init__(self, body: pa.Table) -> None:
        self.body = body
        margin = min(_END_ROWS, len(body) // 5)
        starts = range(margin, len(body) - margin, max(HEAD_ROWS // 4, len(body) // 4))
        parts = [body[at : min(at + HEAD_ROWS // 4, len(body) - margin)] for at in starts]
        self.sample = [
            Counter(_filled(column.cast(TEXT).to_pylist()))
            for column in pa.concat_tables([body[:0], *parts]).columns
        ]
        self.numeric = [
            sum(n for cell, n in each.items() if NUMBER.fullmatch(cell)) > 0.9 * each.total()
            for each in self.sample
        ]
        self.few = [1 < len(each) <= min(_FEW_VALUES, each.total() / 4) for each in self.sample]

    def cells(self, place: int) -> list[str]:
        return [column[place].as_py().strip() for column in self.body.columns]

    def shown(self, place: int) -> str:
        return quoted(filter(None, self.cells(place)), 3)

    def holding(self, j: int, cell: str) -> np.ndarray:
        """The rows in which column j is exactly this."""
        column = self.body[j]
        if pa.types.is_dictionary(column.type):
            whole = column.combine_chunks()
            code = pc.index(whole.dictionary, cell).as_py()
            return np.flatnonzero(whole.indices.to_numpy() == code) if code >= 0 else np.arange(0)
        return np.flatnonzero(pc.equal(column, cell).to_numpy())

    def is_rare(self, j: int, place: int, most: int) -> bool:
        return len(self.holding(j, self.body[j][place].as_py())) <= most

    def headers(self, names: list[str]) -> list[int]:
        """Where files were joined. In a column of ticks, a name can be an answer too."""
        named = [j for j, name in enumerate(names) if name]
        if len(named) < 2:
            return []
        places = self.holding(named[0], names[named[0]])
        places = np.union1d(places, self.holding(named[1], names[named[1]]))
        if not len(places) or len(places) > len(self.body) / 2:
            return []
        rows = zip(places.tolist(), self.body.take(places).to_pylist(), strict=True)
        wanted = [*map(fold, names)]
        same = [place for place, row in rows if [*map(fold, row.values())] == wanted]
        return same if len(same) == len(places) else []

    def summaries(self) -> Iterator[int]:
        """Rows at either end that are named as summaries, or hold their columns' sums or means."""
        end = len(self.body)
        if end < 3 or not any(self.numeric):
            return
        labels = [self._label(place) for place in range(end - 1, max(1, end - _END_ROWS) - 1, -1)]
        block = [*takewhile(bool, labels)]
        if len(block) > 1 or (block and SUMMARY.fullmatch(block[0])):
            end -= len(block)
            yield from range(end, len(self.body))
        for extra in (2, 1):  # a sum and a mean may follow each other
            rest = range(end - extra)
            if all(self._sums_up(place, rest) for place in range(end - extra, end)):
                yield from range(end - extra, end)
                end -= extra
                break
        if self._sums_up(0, range(1, end)):
            yield 0

    def _label(self, place: int) -> str:
        """The row's one word, such as "mean", if no other row has it there."""
        words = [
            (j, cell) for j, cell in enumerate(self.cells(place)) if re.match(r"[^\W\d]", cell)
        ]
        words = [(j, fold(cell)) for j, cell in words if cell.lower() not in _MARKERS]
        if len({word for _, word in words}) != 1:
            return ""
        j, word = words[0]
        known = SUMMARY.fullmatch(word) or _LABEL.fullmatch(word)
        return word if known and self.is_rare(j, place, 1) else ""

    def _sums_up(self, place: int, others: range) -> bool:
        """Whether each number in the row is its column's sum or mean, and that is no accident."""
        cells, chance, odd = self.cells(place), 1.0, False
        if len(others) < 5 or any(
            few and not numeric and cell in sample
            for cell, few, numeric, sample in zip(
                cells, self.few, self.numeric, self.sample, strict=True
            )
        ):
            return False
        places = [j for j, cell in enumerate(cells) if self.numeric[j] and NUMBER.fullmatch(cell)]
        if not all(self._could_sum_up(j, cells[j]) for j in places):
            return False
        for j in places:
            [value], slack = _numbers([cells[j]]), _half_a_step(cells[j])
            column = _numbers(self.body[j][others.start : others.stop].cast(TEXT))
            column = column[np.isfinite(column)]
            if (
                not len(column)
                or min(abs(value - column.sum()), abs(value - column.mean())) > slack
            ):
                return False
            chance *= (1 + np.count_nonzero(abs(column - value) <= slack)) / (1 + len(column))
            odd |= bool(value > column.max() or (value % 1 and not (column % 1).any()))
        odd |= any(not cell or (self.few[j] and j not in places) for j, cell in enumerate(cells))
        return chance < 1e-6 or (odd and chance < 0.03 and (len(places) > 1 or chance < 0.01))

    def _could_sum_up(self, j: int, cell: str) -> bool:
        """Whether the sample allows it. Only a long table is worth ruling out this way."""
        if len(self.body) < 50 * HEAD_ROWS:
            return True
        seen = _numbers([*self.sample[j].elements()])
        [value], low, high = _numbers([cell]), np.nanmin(seen), np.nanmax(seen)
        central = abs(value - np.nanmean(seen)) < np.nanstd(seen) / 2
        return cell not in self.sample[j] and (central or not low <= value <= high)

    def oddities(self) -> Iterator[int]:
        """Rows with a value of their own in every column that has few, as in a count of states."""
        few = np.flatnonzero(self.few).tolist()
        if len(self.body) < _LEAST_ROWS or not few:
            return
        tally = pc.value_counts(self.body[few[0]]).to_pylist()
        rare = [each["values"] for each in tally if each["counts"] == 1]
        for place in [int(self.holding(few[0], cell)[0]) for cell in rare[:_MOST_ODD]]:
            cells = self.cells(place)
            if not all(cells[j] and self.sample[j][cells[j]] <= 1 for j in few):
                continue
            misfits = {  # a word among numbers, or a number among words
                j
                for j, cell in enumerate(cells)
                if any(_filled([cell])) and self.numeric[j] != bool(NUMBER.fullmatch(cell))
            }
            odd = len(misfits.union(few))
            plain = odd >= len(cells) / 2 and (odd > 2 or len(misfits) == 2)
            if plain and all(self.is_rare(j, place, 1) for j in few):
                yield place


def _filled(cells: list[str]) -> Iterator[str]:
    return (cell for cell in map(str.strip, cells) if cell and cell.lower() not in _MARKERS)


def _numbers(cells: list[str] | pa.ChunkedArray) -> np.ndarray:
    plain = pd.Series(pd.array(cells, dtype="str"))
    with suppress(pa.ArrowInvalid):  # many times as fast, where it will do
        return pc.cast(pa.array(plain.mask(plain == "")), pa.float64()).to_numpy(
            zero_copy_only=False
        )
    plain = plain.str.replace(r"[\s$€£%]", "", regex=True)
    if plain.str.fullmatch(r"-?[\d.]*,(\d\d?|\d{4,})").any():
        plain = plain.str.replace(".", "").str.replace(",", ".")
    return pd.to_numeric(plain.str.replace(",", ""), errors="coerce").to_numpy(float)


def _half_a_step(cell: str) -> float:
    """How far rounding may have moved a number that is written so."""
    decimals = re.search(r"(?:\.|,(?!\d{3}\b))(\d+)\D*$", cell)
    return 0.501 * 10.0 ** -min(len(decimals[1]) if decimals else 0, 6)
