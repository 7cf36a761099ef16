"""Take a long, regular text file straight to each column's values and their numbers.

A general parser first copies out every cell, which alone takes as long as all of this. Here only
the first cell of each value is copied. Whatever is not regular is left to such a parser.
"""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy import uint64 as unsigned  # an unsigned index spares numba a test for the sign

from k2ga_core.compute.kernels import inline, kernel
from k2ga_core.compute.machine import lowest_bit, popcount, put_word, rows_in_state, word_at
from k2ga_core.reading.compact import look_up
from k2ga_core.reading.numbering import VARIED, Numbering, narrowed, number_cells, number_texts
from k2ga_core.reading.scan import count
from k2ga_core.reading.unpack import let_go

PIECE_BYTES = 1 << 21
_HELD_BYTES = 1 << 27  # of the file, in memory beside the table
_LONGEST_ROW = 1 << 17
_ONES = 0x0101010101010101
_LINE_END = re.compile(b"\n")
_NEW_LINE, _RETURN, _QUOTE = b'\n\r"'


class _Part(NamedTuple):
    """One column of one piece. With no numbers, the values are those of its rows."""

    values: pa.Array
    numbers: np.ndarray | None


def read_in_pieces(lines: memoryview, separator: str, width: int) -> pa.Table:
    """The rows as text, in dictionaries where values repeat. Or raises ArrowInvalid."""
    size = PIECE_BYTES * (1 + width // 1000)  # enough rows to repay the calls for each column
    varied = np.zeros(width, bool)  # once a column is, the later pieces do not try it

    def read(span: tuple[int, int]) -> list[_Part]:
        start, end = span
        if start // _HELD_BYTES < end // _HELD_BYTES:
            let_go(lines)
        return _read_piece(lines[start:end], ord(separator), varied)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        pieces = pool.map(read, pairwise(_cuts(lines, size)))
        columns = list(pool.map(_joined, zip(*pieces, strict=True)))
    return pa.table(columns, [str(place) for place in range(width)])


def _cuts(lines: memoryview, size: int) -> Iterator[int]:
    """Where the pieces begin and end: at line ends that are outside quotes. None is short."""
    cut = at = quotes = 0
    yield cut
    while end := _LINE_END.search(lines, max(at, cut + size), len(lines) - size // 2):
        quotes, at = quotes + count(lines[at : end.end()], b'"'), end.end()
        if quotes % 2 == 0:
            yield (cut := at)
        elif at > cut + size + _LONGEST_ROW:
            raise pa.ArrowInvalid("a quote is never closed")
    yield len(lines)


def _read_piece(piece: memoryview, separator: int, varied: np.ndarray) -> list[_Part]:
    piece = piece if piece[-1] == _NEW_LINE else memoryview(bytes(piece) + b"\n")
    data, width = np.frombuffer(piece.toreadonly(), np.uint8), len(varied)
    bounds = np.empty(min(count(piece, b"\n") * width, len(data)) + 9, np.int64)
    rows, cells = _split(data, separator, bounds)
    bounds = bounds[: cells + 1]
    whole = cells == rows * width and bounds[-1] == len(data)
    if not whole or (data[bounds[width::width] - 1] != _NEW_LINE).any():
        raise pa.ArrowInvalid("the rows are uneven")
    numbering = number_cells(data, bounds, 1, varied, rows * 3 // 4 + 100)
    varied[numbering.found == VARIED] = True
    starts = np.cumsum([0, *np.where(numbering.found == VARIED, rows, numbering.found)])
    offsets, letters = np.empty(starts[-1] + 1, np.int64), np.empty(len(data) + 8, np.uint8)
    if not _copy_values(data, bounds, numbering, offsets, letters):
        raise pa.ArrowInvalid("a quote or a line end is out of place")
    letters.resize(offsets[-1], refcheck=False)
    texts = pa.LargeStringArray.from_buffers(starts[-1], *map(pa.py_buffer, (offsets, letters)))
    if letters.max(initial=0) > 127:
        texts.validate(full=True)
    return [
        _Part(texts[start:end], None if found == VARIED else narrowed(index, found))
        for (start, end), found, index in zip(
            pairwise(starts.tolist()), numbering.found, numbering.numbers, strict=True
        )
    ]


def _joined(parts: tuple[_Part, ...]) -> pa.Array | pa.ChunkedArray:
    indices = [index for _, index in parts if index is not None]
    if len(indices) == len(parts):
        listed = [values for values, _ in parts]
        if merged := number_texts(pa.concat_arrays(listed)):
            renumbering = np.split(merged[1], np.cumsum([*map(len, listed)]))
            index = np.concatenate([*map(look_up, renumbering, indices, strict=False)])
            return pa.DictionaryArray.from_arrays(index, merged[0], safe=False)
    return pa.chunked_array(each if index is None else each.take(index) for each, index in parts)


@kernel
def _split(data: np.ndarray, separator: int, bounds: np.ndarray) -> tuple[int, int]:
    """Note where each cell starts, and count rows and cells, for as long as `bounds` has room."""
    rows, cells, inside = 0, 0, 0
    bounds[0] = 0
    for word in range((len(data) + 63) // 64):
        quoted = _places(data, word, _QUOTE)
        for shift in (1, 2, 4, 8, 16, 32):  # a bit becomes the parity of the quotes up to it
            quoted ^= quoted << shift
        inside = quoted ^ (inside >> 63)
        line_ends = _places(data, word, _NEW_LINE) & ~inside
        ends = line_ends | (_places(data, word, separator) & ~inside)
        if cells + popcount(ends) + 8 >= len(bounds):
            break
        before, cells, rows = cells, cells + popcount(ends), rows + popcount(line_ends)
        for first in range(before + 1, cells + 1, 8):  # in eights, to spare a branch for each
            for cell in range(8):
                bounds[unsigned(first + cell)] = 64 * word + lowest_bit(ends) + 1
                ends &= ends - 1
    return rows, cells


@inline
def _places(data: np.ndarray, word: int, byte: int) -> int:
    """Bit i says whether `data[64 * word + i] == byte`."""
    if 64 * word + 64 <= len(data):
        return rows_in_state(data, word, byte)
    bits = 0
    for i in range(len(data) % 64):
        bits |= int(data[64 * word + i] == byte) << i
    return bits


@kernel
def _copy_values(
    data: np.ndarray,
    bounds: np.ndarray,
    numbering: Numbering,
    offsets: np.ndarray,
    letters: np.ndarray,
) -> bool:
    """Copy out each column's values, unquoted. Every cell equals one, so this checks them all."""
    (width, rows), written, size = numbering.numbers.shape, 0, 0
    offsets[0] = 0
    for column in range(width):
        found = numbering.found[column]
        for value in range(rows if found == VARIED else found):
            row = value if found == VARIED else numbering.first_rows[column, value]
            at, end = bounds[row * width + column], bounds[row * width + column + 1] - 1
            if column == width - 1 and at < end and data[end - 1] == _RETURN:
                end -= 1
            quoted = end - at > 1 and data[at] == _QUOTE and data[end - 1] == _QUOTE
            at, end = at + quoted, end - quoted
            while at < end and at + 8 <= len(data) and _is_plain(word_at(data, at)):
                put_word(letters, size, word_at(data, at))
                step = min(8, end - at)
                at, size = at + step, size + step
            while at < end:
                letter = data[unsigned(at)]
                if letter == _QUOTE and quoted and at + 1 < end and data[at + 1] == _QUOTE:
                    at += 1
                elif letter == _QUOTE or (letter == _RETURN and not quoted):
                    return False
                letters[unsigned(size)] = letter
                at, size = at + 1, size + 1
            written += 1
            offsets[written] = size
    return True


@inline
def _is_plain(word: int) -> bool:
    """Whether none of eight bytes is a quote or a return. Only a zero byte borrows a top bit."""
    quotes, returns = word ^ _QUOTE * _ONES, word ^ _RETURN * _ONES
    return ((quotes - _ONES) & ~quotes | (returns - _ONES) & ~returns) >> 7 & _ONES == 0
