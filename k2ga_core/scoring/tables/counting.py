"""Count rows with bits.

A *cell* is the rows that share one joint state of some columns. It is a list of pieces, each a word
number and a mask of 64 rows, with empty words left out. So one method is fast both for a few large
cells and for many tiny ones.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned  # an unsigned index spares numba a test for negatives

from k2ga_core.compute.kernels import inline, inner, kernel
from k2ga_core.compute.machine import BLOCK, count_block, lowest_bit, popcount, rows_in_state

BATCH = 64  # cells counted together
NARROW = 32  # a column with more states gets no bitsets: its rows are visited one by one
TILE = 512  # words of one block that stay in the processor's cache while a batch reads them
_SORTED_BITS = 20  # a long table's rows are sorted in runs of 2 ** this, which fit that cache too


class Rows(NamedTuple):
    """A table with no gaps, laid out for counting, with its rows in any order.

    State s of column z is counted at `first[z] + s`. The last state is never counted: it is what
    the others leave. `arity` and `first` end with one more column, a constant, which stands for
    "no column added".
    """

    length: int
    codes: np.ndarray  # [column, row], padded to whole words
    arity: np.ndarray
    first: np.ndarray
    bits: np.ndarray  # [block of states, word, state]
    totals: np.ndarray


class Cells(NamedTuple):
    """One thread's own space. A split reads one side of the first three and fills the other."""

    words: np.ndarray
    masks: np.ndarray
    starts: np.ndarray
    batch: np.ndarray  # for each cell: its next piece, its end, its rows, its end in this tile
    counts: np.ndarray  # [cell of the batch, state]


def make_rows(codes: np.ndarray, arity: np.ndarray, columns: np.ndarray) -> Rows:
    """Lay out `codes[columns]`, whose numbers of states are `arity`."""
    n, length = len(columns), codes.shape[1]
    words = -(-length // 64)
    first, narrow, wide = [0] * (n + 1), 0, []
    for z, states in enumerate(arity.tolist()):
        if states <= NARROW:
            first[z], narrow = narrow, narrow + states - 1
        else:
            wide.append(z)
    blocks = -(-narrow // BLOCK)
    width = blocks * BLOCK
    for z in wide:
        first[z], width = width, width + int(arity[z])
    padded = _aligned(n * words * 8).view(np.uint8).reshape(n, words * 64)
    padded[:, length:] = 255
    for z, column in enumerate(columns.tolist()):
        padded[z, :length] = codes[column]
    if length > 64 * TILE:
        for start in range(0, length, 1 << _SORTED_BITS):
            _bring_alike_together(
                padded[:, start : min(start + (1 << _SORTED_BITS), length)], arity
            )
    bits = _aligned(blocks * words * BLOCK).reshape(blocks, words, BLOCK)
    rows = Rows(
        length, padded, np.append(arity, 1), np.array(first), bits, np.zeros(width, np.int32)
    )
    _fill_bits(rows)
    return rows


def make_cells(rows: Rows) -> Cells:
    most = rows.length + 2
    return Cells(
        np.empty((2, most), np.uint32),
        np.empty((2, most), np.int64),
        np.empty((2, most), np.uint32),
        np.empty((BATCH, 4), np.int64),
        np.empty((BATCH, len(rows.totals)), np.int32),
    )


def _bring_alike_together(codes: np.ndarray, arity: np.ndarray) -> None:
    """Sort the rows by their first columns, so that a cell's rows fall in fewer words."""
    keys, span = np.zeros(codes.shape[1], np.int64), 1 << _SORTED_BITS
    for column, states in zip(codes, arity.tolist(), strict=True):
        span *= states
        if span >= 2**63:
            break
        keys *= states
        keys += column
    keys = keys << _SORTED_BITS | np.arange(len(keys))
    order = np.sort(keys) & (1 << _SORTED_BITS) - 1
    for column in codes:
        column[:] = column.take(order, mode="clip")


def _aligned(words: int) -> np.ndarray:
    """Words that start on a cache line, so that no vector load straddles two."""
    room = np.empty(words + 8, np.int64)
    skip = -room.__array_interface__["data"][0] % 64 // 8
    return room[skip : skip + words]


@kernel
def _fill_bits(rows: Rows) -> None:
    words = rows.bits.shape[1]
    for tile in range(0, words, TILE):
        for z in range(len(rows.codes)):
            for state in range(rows.arity[z] - 1 if rows.arity[z] <= NARROW else 0):
                at, total = rows.first[z] + state, 0
                block = rows.bits[at // BLOCK]
                for word in range(tile, min(tile + TILE, words)):
                    found = rows_in_state(rows.codes[z], word, state)
                    block[unsigned(word), unsigned(at % BLOCK)] = found
                    total += popcount(found)
                rows.totals[at] += total
    for z in range(len(rows.codes)):
        for row in range(rows.length if rows.arity[z] > NARROW else 0):
            rows.totals[rows.first[z] + rows.codes[z, row]] += 1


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
    words, count = (rows.length + 63) // 64, np.int64(1)
    for word in range(words):
        cells.words[0, unsigned(word)], cells.masks[0, unsigned(word)] = word, -1
    if rows.length % 64:
        cells.masks[0, words - 1] = (1 << rows.length % 64) - 1
    cells.starts[0, 0], cells.starts[0, 1] = 0, words
    for i in range(len(columns)):
        count = split(rows, cells, i % 2, count, np.int64(columns[i]))
    return int(count)


@inline
def cell_size(cells: Cells, side: int, cell: int) -> int:
    masks, size = cells.masks[side], 0
    for piece in range(cells.starts[side, cell], cells.starts[side, cell + 1]):
        size += popcount(masks[unsigned(piece)])
    return size


@inner
def count_batch(rows: Rows, cells: Cells, side: int, size: int, whole: bool) -> None:
    """Count every state of every column in the cells of `cells.batch[:size]`.

    If they are the `whole` table, the costliest cell is what the others leave of the totals.
    """
    words, masks, batch, counts = cells.words[side], cells.masks[side], cells.batch, cells.counts
    spared, longest, width = -1, 0, counts.shape[1]
    for b in range(size):
        for at in range(width):
            counts[b, at] = 0
        if whole and batch[b, 1] - batch[b, 0] > longest:
            spared, longest = b, batch[b, 1] - batch[b, 0]
    if whole:
        batch[spared, 0] = batch[spared, 1]

    for z in range(len(rows.codes) if width > len(rows.bits) * BLOCK else 0):
        for b in range(size if rows.arity[z] > NARROW else 0):
            for piece in range(batch[b, 0], batch[b, 1]):
                mask, row = masks[piece], 64 * int(words[piece])
                while mask:
                    counts[b, rows.first[z] + rows.codes[z, row + lowest_bit(mask)]] += 1
                    mask &= mask - 1

    for tile_end in range(TILE, rows.bits.shape[1] + TILE, TILE):
        for b in range(size):
            stop = min(batch[b, 1], batch[b, 0] + TILE)
            low = stop if tile_end >= rows.bits.shape[1] else batch[b, 0]
            while low < stop:
                middle = (low + stop) // 2
                low, stop = (middle + 1, stop) if words[middle] < tile_end else (low, middle)
            batch[b, 3] = stop
        for block in range(len(rows.bits)):
            for b in range(size):
                into = counts[b, block * BLOCK :]
                count_block(rows.bits[block], words, masks, batch[b, 0], batch[b, 3], into)
        for b in range(size):
            batch[b, 0] = batch[b, 3]

    if whole:
        rest = counts[spared]
        for at in range(width):
            rest[at] = rows.totals[at]
        for b in range(size):
            for at in range(width if b != spared else 0):
                rest[at] -= counts[b, at]
