"""Count rows, by bits or by tallies.

A *cell* is the rows that share one joint state of some columns. It is a list of pieces, each a word
number and a mask of 64 rows, with empty words left out. There are two ways to count it by bits. A
word has one state of all of a piece's rows, which wins while pieces are full. A strip has 256
states of one row. Columns of many states are tallied one value at a time.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned  # an unsigned index spares numba a test for negatives

from k2ga_core.compute.kernels import inline, inner
from k2ga_core.compute.machine import (
    BLOCK,
    MOST_LISTED,
    STRIP,
    WIDE_POPCOUNT,
    count_block,
    count_strip,
    lowest_bit,
    popcount,
    rows_in_state,
    weigh_block,
)
from k2ga_core.limits import PARENTS
from k2ga_core.scoring.tables.layout import FEW, TILE, Rows

BATCH = 64  # cells counted together
NEXT, END, HELD, TILE_END, TABLE = range(5)
# Nanoseconds to count a state in a piece and in a strip, to tally a value, and to score a count.
_BIT_COST, _STRIP_COST, _ROW_COST, _TERM_COST = 0.07, 0.007, 0.7, 1.4
# And to count a block of a piece, to list a row, and to add up a block from a strip.
_BLOCK_COST, _LIST_COST, _SUM_COST = 1.0 if WIDE_POPCOUNT else 3.9, 0.9, 5.0


class Cells(NamedTuple):
    """One thread's own space. A split reads one side of the first three and fills the other."""

    words: np.ndarray
    masks: np.ndarray
    starts: np.ndarray
    columns: np.ndarray
    batch: np.ndarray  # for each cell: its NEXT piece, its END, the cases HELD, and so on
    counts: np.ndarray  # [cell of the batch, state], counted by bits
    tallies: np.ndarray  # one cell's, counted by rows; all zero between cells
    listed: np.ndarray  # some of that cell's rows
    found: np.ndarray  # what one strip counted


def make_cells(rows: Rows) -> Cells:
    most = rows.codes.shape[1] + 2
    return Cells(
        np.empty((2, most), np.uint32),
        np.empty((2, most), np.int64),
        np.empty((2, most), np.uint32),
        np.empty(PARENTS + 1, np.int64),
        np.empty((BATCH, 5), np.int64),
        np.empty((BATCH, len(rows.totals)), np.int64),
        np.zeros(rows.start[-1], np.int64),
        np.empty(64 * TILE + 4, np.uint32),
        np.empty(STRIP, np.uint8),
    )


@inner
def split(rows: Rows, cells: Cells, side: int, count: int, column: int) -> int:
    """Split the `count` cells on `side` by a column, onto the other side. Return their number."""
    words, masks, starts = cells.words[side], cells.masks[side], cells.starts[side]
    new_words, new_masks = cells.words[1 - side], cells.masks[1 - side]
    new_starts, codes = cells.starts[1 - side], rows.codes[column]
    made, filled = 0, 0
    new_starts[0] = 0
    for cell in range(count):
        start, stop = np.int64(starts[cell]), np.int64(starts[cell + 1])
        for state in range(rows.arity[column]):
            before = filled
            for piece in range(start, stop):
                word = words[unsigned(piece)]
                mask = masks[unsigned(piece)] & rows_in_state(codes, word, state)
                new_words[unsigned(filled)], new_masks[unsigned(filled)] = word, mask
                filled += mask != 0
            made += filled > before
            new_starts[unsigned(made)] = filled
    return made


@inner
def partition(rows: Rows, cells: Cells, columns: np.ndarray) -> int:
    """Find the occupied cells of some columns, on side `len(columns) % 2`. Return their number."""
    words, count, turns = len(rows.present), np.int64(1), cells.columns
    for word in range(words):
        cells.words[0, unsigned(word)], cells.masks[0, unsigned(word)] = word, rows.present[word]
    cells.starts[0, 0], cells.starts[0, 1] = 0, words
    for i in range(len(columns)):  # most states first, while there are few pieces to try them on
        at = i
        while at and rows.arity[turns[at - 1]] < rows.arity[columns[i]]:
            turns[at], at = turns[at - 1], at - 1
        turns[at] = columns[i]
    for i in range(len(columns)):
        count = split(rows, cells, i % 2, count, turns[i])
    return int(count)


@inline
def cell_size(rows: Rows, cells: Cells, side: int, cell: int) -> int:
    words, masks, size = cells.words[side], cells.masks[side], 0
    start, stop = np.int64(cells.starts[side, cell]), np.int64(cells.starts[side, cell + 1])
    if len(rows.weights):
        for piece in range(start, stop):
            size += popcount(masks[unsigned(piece)]) * rows.weights[words[unsigned(piece)]]
    else:
        for piece in range(start, stop):
            size += popcount(masks[unsigned(piece)])
    return size


@inline
def first_row(cells: Cells, side: int, cell: int) -> int:
    piece = cells.starts[side, cell]
    return 64 * np.int64(cells.words[side, piece]) + lowest_bit(cells.masks[side, piece])


@inline
def _costs(states: int, pieces: float, cells: int, length: int) -> tuple[float, float]:
    """The cost of one column, by bits and by rows."""
    each = min(pieces * _BIT_COST, length * _STRIP_COST)
    by_bits = (states - 1) * each + states * cells * _TERM_COST
    return by_bits, length * _ROW_COST + min(states * cells, length) * _TERM_COST


@inline
def ranks_by_bits(rows: Rows, cells: Cells, side: int, total: int) -> int:
    """How many of the ranked columns are cheaper to count by bits, in these `total` cells."""
    rank, length = len(rows.ranked) - rows.by_row.shape[1], rows.codes.shape[1]
    pieces = float(cells.starts[side, total])
    while rank < len(rows.first) - 1:
        by_bits, by_rows = _costs(rows.arity[rows.ranked[rank]], pieces, total, length)
        if by_bits > by_rows:
            break
        rank += 1
    return rank


@inner
def pass_cost(rows: Rows, cells: int, ranks: int) -> int:
    """About how many nanoseconds it takes to count and score some ranks in this many cells."""
    length, cost = rows.codes.shape[1], 0.0
    pieces = length / (1 + 64 / cells) / 2
    for z in rows.ranked[:ranks]:
        by_bits, by_rows = _costs(rows.arity[z], pieces, cells, length)
        cost += min(by_bits, by_rows) if rows.arity[z] > FEW else by_bits
    return int(cost)


@inner
def count_rows(rows: Rows, cells: Cells, side: int, cell: int, low: int, high: int) -> int:
    """Tally one cell in the columns `by_row[:, low:high]`. Return its number of rows."""
    size, tallies, start = 0, cells.tallies, rows.start[low:high]
    for piece in range(cells.starts[side, cell], cells.starts[side, cell + 1]):
        mask, word = cells.masks[side, piece], np.int64(cells.words[side, piece])
        weight = rows.weights[word] if len(rows.weights) else 1
        while mask:
            row, mask = 64 * word + lowest_bit(mask), mask & (mask - 1)
            cells.listed[size & 255], size = row, size + 1
            codes = rows.by_row[row, low:high]
            for j in range(len(start)):
                tallies[unsigned(start[j]) + unsigned(codes[j])] += weight
    return size


@inline
def _is_sparse(
    rows: Rows, words: np.ndarray, masks: np.ndarray, start: int, stop: int, blocks: int
) -> bool:
    """Whether strips would count these pieces faster than words."""
    size, runs, weights = 0, 1, rows.weights
    for piece in range(start, stop):
        size += popcount(masks[unsigned(piece)])
    for piece in range(start + 1, stop if len(weights) else 0):
        runs += weights[words[unsigned(piece)]] != weights[words[unsigned(piece - 1)]]
    each = _LIST_COST + -(-blocks // 8) * STRIP * _STRIP_COST
    by_strips = size * each + (runs + size // MOST_LISTED) * blocks * _SUM_COST
    return by_strips < (stop - start) * blocks * _BLOCK_COST


@inline
def _count_strips(rows: Rows, cells: Cells, side: int, b: int, states: int) -> int:
    """Count the next pieces of `batch[b]` that weigh the same. Return the piece after them."""
    words, masks, listed, weights = cells.words[side], cells.masks[side], cells.listed, rows.weights
    piece, stop, size = cells.batch[b, NEXT], cells.batch[b, TILE_END], 0
    weight = weights[words[piece]] if len(weights) else 1
    while piece < stop and (not len(weights) or weights[words[unsigned(piece)]] == weight):
        mask, base, at = masks[unsigned(piece)], 64 * np.int64(words[unsigned(piece)]), size
        size, piece = size + popcount(mask), piece + 1
        while mask:  # four at a time, even past the last, since the end cannot be predicted
            for i in range(4):
                listed[unsigned(at + i)], mask = base + lowest_bit(mask), mask & (mask - 1)
            at += 4
    for first in range(0, size, MOST_LISTED):
        for low in range(0, states, STRIP):
            into, found = cells.counts[b, low : min(low + STRIP, states)], cells.found
            last = min(first + MOST_LISTED, size)
            count_strip(rows.strips[:, low // STRIP], listed, first, last, found)
            for state in range(len(into)):
                into[state] += found[state] if weight == 1 else found[state] * weight
    return piece


@inner
def count_batch(rows: Rows, cells: Cells, side: int, size: int, states: int, whole: bool) -> None:
    """Count the first `states` states of `bits` in the cells of `cells.batch[:size]`.

    If they are the `whole` table, the costliest cell is what the others leave of the totals.
    """
    words, masks, batch, counts = cells.words[side], cells.masks[side], cells.batch, cells.counts
    spared, longest, blocks = -1, 0, -(-states // BLOCK)
    for b in range(size):
        for at in range(blocks * BLOCK):
            counts[b, at] = 0
        if whole and batch[b, END] - batch[b, NEXT] > longest:
            spared, longest = b, batch[b, END] - batch[b, NEXT]
    if whole:
        batch[spared, NEXT] = batch[spared, END]

    for tile_end in range(TILE, rows.bits.shape[1] + TILE, TILE):
        for b in range(size):
            stop = min(batch[b, END], batch[b, NEXT] + TILE)
            low = stop if stop == batch[b, END] else batch[b, NEXT]  # a short rest is done at once
            while low < stop:
                middle = (low + stop) // 2
                low, stop = (middle + 1, stop) if words[middle] < tile_end else (low, middle)
            batch[b, TILE_END] = stop
            if _is_sparse(rows, words, masks, batch[b, NEXT], stop, blocks):
                while batch[b, NEXT] < stop:
                    batch[b, NEXT] = _count_strips(rows, cells, side, b, states)
        for block in range(blocks):
            for b in range(size):
                bits, into = rows.bits[block], counts[b, block * BLOCK :]
                start, stop = batch[b, NEXT], batch[b, TILE_END]
                if start == stop:
                    continue
                if len(rows.weights):
                    weigh_block(bits, words, masks, start, stop, into, rows.weights)
                else:
                    count_block(bits, words, masks, start, stop, into)
        for b in range(size):
            batch[b, NEXT] = batch[b, TILE_END]

    if whole:
        rest = counts[spared]
        for at in range(states):
            rest[at] = rows.totals[at]
        for b in range(size):
            for at in range(states if b != spared else 0):
                rest[at] -= counts[b, at]
