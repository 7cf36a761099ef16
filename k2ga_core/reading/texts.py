"""Cells as Arrow arrays of text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()


def starts(texts: pa.Array) -> np.ndarray:
    """Where each text starts among the bytes, and where the last one ends."""
    kind = np.int64 if texts.type == pa.large_string() else np.int32
    return np.frombuffer(texts.buffers()[1], kind)[texts.offset :][: len(texts) + 1]


def all_bytes(texts: pa.Array) -> np.ndarray:
    """The bytes of the texts, after those of any that were sliced off before them."""
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[: starts(texts)[-1]]


def are_empty(texts: pa.Array) -> np.ndarray:
    bounds = starts(texts)
    return bounds[1:] == bounds[:-1]


def trimmed(texts: pa.Array) -> pa.Array:
    """The texts without spaces around them. Most columns hold no space, and need no copy."""
    # As signed bytes, all that is not ASCII lies below a space too.
    least = all_bytes(texts).view(np.int8).min(initial=127)
    return texts if least > ord(" ") else pc.utf8_trim_whitespace(texts)


def as_arrow(rows: list[list[str]], width: int) -> pa.Table:
    """Rows of equal length, as columns of text."""
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pa.table({str(i): pa.array(each, TEXT) for i, each in enumerate(columns)})


def are_blank(table: pa.Table) -> np.ndarray:
    """Which rows hold nothing but spaces."""
    blank = np.ones(len(table), bool)
    for column in table.columns:
        if blank.any():
            whole = column.combine_chunks()
            if pa.types.is_dictionary(whole.type):
                blank &= are_empty(trimmed(whole.dictionary))[whole.indices.to_numpy()]
            else:
                blank &= are_empty(trimmed(whole))
    return blank


def without_rows(table: pa.Table, rows: set[int]) -> pa.Table:
    """The table less these rows. If they are few, no copy is made."""
    ends = sorted(row for row in rows if 0 <= row < len(table))
    if len(ends) >= 100:
        return table.take(np.delete(np.arange(len(table)), ends))
    spans = zip([-1, *ends], [*ends, len(table)], strict=True)
    return pa.concat_tables([table[after + 1 : end] for after, end in spans])
