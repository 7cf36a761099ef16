"""One pass: sum a term over the cells of a set of columns, with each other column added in turn.

A *sum* is the number of occupied cells and then the term's total: one number for a classic score,
and one for each strength for the blend. The flags `blend` and `fractions` are constants wherever a
loop is hot, so that each kind of term gets a loop of its own.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from k2ga_core.compute.kernels import inline, inner
from k2ga_core.scoring.tables.blend import Lanes, blended
from k2ga_core.scoring.tables.counting import (
    BATCH,
    END,
    HELD,
    NEXT,
    TABLE,
    Cells,
    cell_size,
    count_batch,
    count_rows,
    first_row,
    ranks_by_bits,
)
from k2ga_core.scoring.tables.formulas import Terms, table_for, term
from k2ga_core.scoring.tables.layout import Rows

type Sum = tuple[int, int, int, int, int]
_NOTHING = (0, 0, 0, 0, 0)


class Space(NamedTuple):
    """One thread's own space."""

    cells: Cells
    terms: Terms
    blend: np.ndarray  # the table of the blend's term, which threads share
    priors: np.ndarray  # [a_setting or a_cell, column]
    sums: np.ndarray  # two passes; each is a sum for every column, then how many ranks it did
    family: np.ndarray


class Prior(NamedTuple):
    """What a pass's term depends on: `by_column` added, or for the blend, the cell's state."""

    by_column: np.ndarray
    by_state: np.ndarray  # empty for a classic score
    column: int  # whose state that is


@inline
def _whole(space: Space, table: int, count: int, blend: bool) -> Lanes:
    if blend:
        return blended(space.blend, table, count, space.terms.scale)
    return term(space.terms, table, count), 0, 0, 0


@inline
def _plus(
    total: Sum, space: Space, table: int, count: int, shift: int, blend: bool, fractions: bool
) -> Sum:
    """The sum with one more cell. Between whole numbers of cases, a term is a straight line."""
    whole = count >> shift if fractions else count
    a, b, c, d = _whole(space, table, whole, blend)
    if fractions:
        part = (count - (whole << shift)) * (1.0 / (1 << shift))
        e, f, g, h = _whole(space, table, whole + 1, blend)
        a, b = a + np.int64((e - a) * part), b + np.int64((f - b) * part)
        c, d = c + np.int64((g - c) * part), d + np.int64((h - d) * part)
    return total[0] + (count > 0), total[1] + a, total[2] + b, total[3] + c, total[4] + d


@inner
def _plus_any(total: Sum, space: Space, table: int, count: int, shift: int, blend: bool) -> Sum:
    return _plus(total, space, table, count, shift, blend, shift > 0)


@inline
def _add(out: np.ndarray, z: int, total: Sum, blend: bool) -> None:
    at = unsigned(z * (5 if blend else 2))
    out[at] += total[0]
    out[at + unsigned(1)] += total[1]
    if blend:
        out[at + unsigned(2)] += total[2]
        out[at + unsigned(3)] += total[3]
        out[at + unsigned(4)] += total[4]


@inline
def _share(rows: Rows, cells: Cells, side: int, cell: int, prior: Prior) -> np.int64:
    return np.int64(prior.by_state[rows.codes[prior.column, first_row(cells, side, cell)]])


@inner
def sum_alone(rows: Rows, space: Space, side: int, count: int, prior: Prior) -> Sum:
    """The sum over the `count` cells on a side, with no column added."""
    total, blend = _NOTHING, len(prior.by_state) > 0
    table = 0 if blend else table_for(space.terms, prior.by_column[-1])
    for cell in range(count):
        table = _share(rows, space.cells, side, cell, prior) if blend else table
        held = cell_size(rows, space.cells, side, cell)
        total = _plus_any(total, space, table, held, rows.shift, blend)
    return total


@inner
def sum_cells(
    rows: Rows, space: Space, side: int, count: int, prior: Prior, ranks: int, out: np.ndarray
) -> None:
    """The sums over the `count` cells on a side, for the first `ranks` of the ranked columns."""
    cells, blend, cell = space.cells, len(prior.by_state) > 0, np.int64(0)
    cut = min(ranks, ranks_by_bits(rows, cells, side, count))
    for i in range(len(out)):
        out[i] = 0
    out[-1], lone, yes, no = ranks, _NOTHING, np.bool_(True), np.bool_(False)
    while cell < count:
        size = np.int64(0)
        while cell < count and size < BATCH:
            held, entry = cell_size(rows, cells, side, cell), cells.batch[size]
            share = _share(rows, cells, side, cell, prior) if blend else 0
            if held == 1 << rows.shift == 1 and count > BATCH:  # no column can split one row
                lone = _plus(lone, space, share, held, 0, yes, no) if blend else _one_more(lone)
            else:
                entry[NEXT], entry[END] = cells.starts[side, cell], cells.starts[side, cell + 1]
                entry[HELD], entry[TABLE], size = held, share, size + 1
                if cut < ranks:
                    _sum_rows(rows, space, side, cell, prior, share, cut, ranks, out)
            cell += 1
        count_batch(rows, cells, side, size, rows.first[cut], count <= BATCH)
        if rows.shift and blend:
            _sum_batch(rows, space, size, prior, cut, out, yes, yes)
        elif rows.shift:
            _sum_batch(rows, space, size, prior, cut, out, no, yes)
        elif blend:
            _sum_batch(rows, space, size, prior, cut, out, yes, no)
        else:
            _sum_batch(rows, space, size, prior, cut, out, no, no)
    for z in rows.ranked[: ranks if lone[0] else 0]:
        if not blend:
            each = term(space.terms, table_for(space.terms, prior.by_column[z]), np.int64(1))
            lone = lone[0], lone[0] * each, 0, 0, 0
        _add(out, z, lone, blend)


@inline
def _one_more(total: Sum) -> Sum:
    return total[0] + 1, 0, 0, 0, 0


@inline
def _sum_batch(
    rows: Rows,
    space: Space,
    size: int,
    prior: Prior,
    ranks: int,
    out: np.ndarray,
    blend: bool,
    fractions: bool,
) -> None:
    batch, counts, shift = space.cells.batch, space.cells.counts, rows.shift
    for rank in range(ranks):
        z, total = rows.ranked[rank], _NOTHING
        table = 0 if blend else table_for(space.terms, prior.by_column[z])
        first, last = rows.first[rank], rows.first[rank + 1]
        for b in range(size):
            rest, table = batch[b, HELD], batch[b, TABLE] if blend else table
            for at in range(first, last):
                count = counts[b, unsigned(at)]
                total = _plus(total, space, table, count, shift, blend, fractions)
                rest -= count
            total = _plus(total, space, table, rest, shift, blend, fractions)
        _add(out, z, total, blend)


@inner
def _sum_rows(
    rows: Rows,
    space: Space,
    side: int,
    cell: int,
    prior: Prior,
    share: int,
    low: int,
    high: int,
    out: np.ndarray,
) -> None:
    """Add one cell's terms for the ranks from `low` to `high`, counted row by row."""
    skipped, blend = len(rows.ranked) - rows.by_row.shape[1], len(prior.by_state) > 0
    size = count_rows(rows, space.cells, side, cell, low - skipped, high - skipped)
    yes, no = np.bool_(True), np.bool_(False)
    for rank in range(low, high):
        z, j = rows.ranked[rank], rank - skipped
        table = share if blend else table_for(space.terms, prior.by_column[z])
        if rows.shift:
            total = _take_tallies(rows, space, j, size, table, blend, yes)
        elif blend:
            total = _take_tallies(rows, space, j, size, table, yes, no)
        else:
            total = _take_tallies(rows, space, j, size, table, no, no)
        _add(out, z, total, blend)


@inline
def _take_tallies(
    rows: Rows, space: Space, j: int, size: int, table: int, blend: bool, fractions: bool
) -> Sum:
    """Sum and clear a column's tallies, visiting its states or the cell's rows, as are fewer."""
    tallies, total = space.cells.tallies[rows.start[j] : rows.start[j + 1]], _NOTHING
    sparse = size < len(tallies)
    for i in range(min(size, len(tallies))):
        state = unsigned(rows.by_row[space.cells.listed[i], unsigned(j)]) if sparse else unsigned(i)
        total = _plus(total, space, table, tallies[state], rows.shift, blend, fractions)
        tallies[state] = 0
    return total
