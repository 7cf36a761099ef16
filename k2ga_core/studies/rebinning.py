"""Cut a binned column again, on a fold's training rows alone."""

from typing import NamedTuple

import numpy as np

from k2ga_core import limits
from k2ga_core.data import GAP, Prepared, Schema
from k2ga_core.data.columns.binning import choose_cuts, without_empty_bins
from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.numbers import NumberStyle
from k2ga_core.data.schema import Column
from k2ga_core.reading.spelling import fold
from k2ga_core.settings import Settings


class Binned(NamedTuple):
    """A column's numbers, by prepared row. They are NaN where its state is not a range."""

    values: np.ndarray
    method: str
    bins: int | None  # the user's own number for this column

    def recut(
        self, column: Column, codes: np.ndarray, training: np.ndarray, bins: int | None
    ) -> tuple[Column, np.ndarray]:
        """The column and the codes of all rows, with cuts that only `training` has shaped."""
        known = self.values[training]
        ordered = np.sort(known[np.isfinite(known)])
        # States such as "refused" or a blank come after the ranges.
        words = [code for code in range(len(column.states)) if code not in column.bin_codes]
        bins = min(self.bins or bins or Settings().cutting.bins, limits.STATES - len(words))
        cuts = choose_cuts(ordered, bins, self.method, column.kind == "dates")
        cuts = without_empty_bins(cuts, ordered)
        ranges = list(range(len(cuts) + 1))
        moved = np.full(GAP + 1, GAP, np.uint8)
        moved[words] = range(len(ranges), len(ranges) + len(words))
        ranged = np.searchsorted(cuts, self.values, "right").astype(np.uint8)
        labels = [str(code) for code in range(len(ranges) + len(words))]
        column = Column(column.name, column.source, column.kind, labels, labels, {}, cuts, ranges)
        return column, np.where(np.isnan(self.values), moved[codes], ranged)


def choices_key(column: Column, schema: Schema, settings: Settings) -> str:
    """The name under which the user's choices for a column stand: it may be loosely spelt."""
    others = (each.source for each in schema.columns.values() if each is not column)
    alike = {name for name in settings.columns if fold(name) == fold(column.source)}
    return min(alike and alike.difference(others), default=column.source)


def binned_columns(prepared: Prepared, settings: Settings) -> dict[int, Binned]:
    """By number, the columns whose cuts are learned: not those that the user cut or merged."""
    places, found = prepared.schema.locate(prepared.table), {}
    for number, column in enumerate(prepared.schema.columns.values()):
        if not column.bin_codes:
            continue
        key = choices_key(column, prepared.schema, settings)
        choices = Choices.of(key, settings.columns.get(key, {}))
        if not (choices.cuts or choices.merge):
            cells = Cells.of(prepared.table.iloc[:, places[column.name]].array)
            by_value = (
                cells.moments(column.day_first)
                if column.kind == "dates"
                else cells.numbers(NumberStyle(column.decimal, column.unit))
            )
            values = cells.by_row(by_value)[prepared.rows]
            values[~np.isin(prepared.codes[number], column.bin_codes)] = np.nan
            found[number] = Binned(values, choices.binning or settings.cutting.method, choices.bins)
    return found
