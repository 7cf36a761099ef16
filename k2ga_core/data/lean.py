"""Parse a large, regular file that is only going to be coded, so its cells need not stay text.

Fresh memory costs more than parsing does. So each piece of the file is shrunk as soon as it is
parsed: repeating columns to dictionaries, and plain decimals to floats.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pyarrow as pa
import pyarrow.csv

from k2ga_core.data.numbers import decimal_mark

PIECE_BYTES = 1 << 22
_CODES = pa.dictionary(pa.uint16(), pa.string())
_DECIMAL = re.compile(r"(-?\d+(\.\d+)?(e[-+]?\d+)?)?")


def read_lean(content: bytes, separator: str, start: int, head: list[list[str]]) -> pa.Table:
    """The rows from line `start` on, typed by the `head` of them. A misfit raises ArrowInvalid."""
    if not head or len(set(map(len, head))) > 1:
        raise pa.ArrowInvalid("the rows are uneven")
    types = {str(i): _lean_type(cells) for i, cells in enumerate(zip(*head, strict=True))}
    parsed_as = {name: pa.string() if kind == _CODES else kind for name, kind in types.items()}
    size = min(PIECE_BYTES, 60_000 * len(types))  # so that a piece's codes fit in 16 bits
    ends = {content.find(b"\n", at) + 1 for at in range(size, len(content), size)}
    whole = pa.py_buffer(content)

    def piece(span: tuple[int, int]) -> pa.Table:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(whole[slice(*span)]),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                column_names=list(types),
                skip_rows=0 if span[0] else start,
                block_size=2 * size,
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=parsed_as, null_values=[""], check_utf8=False),
        )
        shrunk = (
            column.dictionary_encode().cast(kind) if kind == _CODES else column
            for column, kind in zip(table.columns, types.values(), strict=True)
        )
        return pa.table(list(shrunk), list(types))

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return pa.concat_tables(pool.map(piece, pairwise(sorted({0, *ends, len(content)}))))


def _lean_type(cells: tuple[str, ...]) -> pa.DataType:
    if len(set(cells)) < 0.8 * sum(map(bool, cells)) or len(set(cells)) < 50:
        return _CODES
    plain = all(map(_DECIMAL.fullmatch, cells)) and decimal_mark(pa.array(cells)) == "."
    return pa.float64() if plain else pa.large_string()
