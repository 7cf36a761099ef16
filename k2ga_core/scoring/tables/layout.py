"""Lay a table out for counting: words of 64 rows, in each of which all rows weigh the same."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as unsigned  # an unsigned index spares numba a test for negatives

from k2ga_core.compute.kernels import kernel
from k2ga_core.compute.machine import BLOCK, STRIP, popcount, rows_in_state

TILE = 512  # words of one block that stay in the processor's cache while a batch reads them
FEW, MANY = 8, 32  # states: a column with few is always counted by bits, and one with more never
_SORTED_BITS = 20  # a long table's rows are sorted in runs of 2 ** this, which fit that cache too
_FRACTION_BITS = 20


class Rows(NamedTuple):
    """A table with no gaps, with its rows in any order.

    `arity` ends with one more column, a constant, which stands for "no column added". `ranked`
    lists the columns from the fewest states to the most, and `first` and `start` follow that list.
    Bits never count a column's last state: it is what the others leave.
    """

    codes: np.ndarray  # [column, row], padded to whole words
    present: np.ndarray  # [word]: the rows that are not padding
    weights: np.ndarray  # [word], in 2 ** -shift cases; empty if each row is one case
    shift: int
    arity: np.ndarray
    ranked: np.ndarray
    bits: np.ndarray  # [block of states, word, state], for columns of up to MANY states
    strips: np.ndarray  # the same, as [row, eight blocks, state] with a bit for each block
    first: np.ndarray  # where a column's states begin among those of `bits`
    totals: np.ndarray
    by_row: np.ndarray  # [row, column], for the last of `ranked`, which have more than FEW states
    start: np.ndarray  # where each of those columns' states begin, in one list of them all


def make_rows(columns: list[np.ndarray], arity: np.ndarray, mass: np.ndarray | None) -> Rows:
    """`mass` is what each row counts for, or None if each counts once."""
    whole: list[tuple[int, Any, int]] = [(1, slice(None), len(columns[0]))]
    classes, shift = (whole, 0) if mass is None else _classes(mass)
    lengths = [-(-size // 64) for _, _, size in classes]
    n, words, at = len(columns), sum(lengths), 0
    codes = _aligned(n * words * 8).view(np.uint8).reshape(n, words * 64)
    present = np.full(words, -1)
    for (_, members, size), length in zip(classes, lengths, strict=True):
        part, at = codes[:, 64 * at : 64 * (at + length)], at + length
        part[:, size:], present[at - 1] = 255, (1 << size % 64) - 1 or -1
        for z, column in enumerate(columns):
            part[z, :size] = column[members]
        for begin in range(0, size if length > TILE else 0, 1 << _SORTED_BITS):
            _bring_alike_together(part[:, begin : min(begin + (1 << _SORTED_BITS), size)], arity)

    weights = np.repeat([weight for weight, _, _ in classes], 0 if mass is None else lengths)
    arity = np.append(arity, 1)
    ranked = np.argsort(arity, kind="stable")
    states = arity[ranked]
    first = np.append(0, np.cumsum(states[states <= MANY] - 1))
    blocks, strips, wide = -(-first[-1] // BLOCK), -(-first[-1] // STRIP), ranked[states > FEW]
    rows = Rows(
        codes,
        present,
        weights,
        shift,
        arity,
        ranked,
        _aligned(blocks * words * BLOCK).reshape(blocks, words, BLOCK),
        _aligned(strips * words * STRIP).view(np.uint8).reshape(words * 64, strips, BLOCK),
        first,
        np.zeros(blocks * BLOCK, np.int64),
        np.ascontiguousarray(codes[wide].T),
        np.append(0, np.cumsum(arity[wide])).astype(np.uint32),
    )
    _fill_bits(rows)
    _fill_strips(rows.bits, rows.strips, np.empty(BLOCK, np.int64))
    return rows


def _classes(mass: np.ndarray) -> tuple[list[tuple[int, np.ndarray, int]], int]:
    """Classes of rows, as (weight, members, size), and the bits of a weight that are a fraction.

    Whole numbers stay exact. Others share their neighbours' mean, on a grid so fine that all the
    rounding is worth about a nat of evidence. If that leaves too many classes, each row joins one
    for each of its weight's octal digits.
    """
    rows, shift = np.flatnonzero(mass), 0
    mass = mass[rows]
    if (mass % 1).any():
        step, shift = min(0.1, math.sqrt(24 / mass.sum())), _FRACTION_BITS
        grid = np.unique(np.rint(np.log(mass) / step), return_inverse=True)[1]
        mass = np.maximum(np.rint(np.bincount(grid, mass) / np.bincount(grid) * 2**shift), 1)[grid]
    mass = mass.astype(np.int64)
    places = range(0, int(mass.max()).bit_length(), 3)
    if 64 * len(np.unique(mass)) > len(places) * (len(rows) + 7 * 64):
        digits = np.concatenate([mass & 7 << place for place in places])
        rows, mass = np.tile(rows, len(places))[digits > 0], digits[digits > 0]
    weights, sizes = np.unique(mass, return_counts=True)
    members = np.split(rows[np.argsort(mass, kind="stable")], sizes.cumsum()[:-1])
    return list(zip(weights.tolist(), members, sizes.tolist(), strict=True)), shift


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
    words = len(rows.present)
    for tile in range(0, words, TILE):
        for rank in range(len(rows.first) - 1):
            for at in range(rows.first[rank], rows.first[rank + 1]):
                block, codes, total = rows.bits[at // BLOCK], rows.codes[rows.ranked[rank]], 0
                for word in range(tile, min(tile + TILE, words)):
                    found = rows_in_state(codes, word, at - rows.first[rank])
                    block[unsigned(word), unsigned(at % BLOCK)] = found
                    total += popcount(found) * (rows.weights[word] if len(rows.weights) else 1)
                rows.totals[at] += total


@kernel
def _fill_strips(bits: np.ndarray, strips: np.ndarray, gathered: np.ndarray) -> None:
    """Every eighth row of a word is done at once, in the bytes of `gathered`."""
    for word in range(bits.shape[1]):
        for strip in range(strips.shape[1]):
            blocks = bits[8 * strip : 8 * strip + 8]
            for first in range(8):
                for state in range(BLOCK):
                    gathered[state] = 0
                for b in range(len(blocks)):
                    held = blocks[b, word]
                    for state in range(BLOCK):
                        gathered[state] |= (held[state] >> first & 0x0101010101010101) << b
                for byte in range(8):
                    row = strips[64 * word + 8 * byte + first, strip]
                    for state in range(BLOCK):
                        row[state] = gathered[state] >> 8 * byte
