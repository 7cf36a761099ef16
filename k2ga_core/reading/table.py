"""Read a table from a file of any supported kind. Every cell comes back as text."""

import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import (
    HEAD_ROWS,
    Layout,
    check_size,
    distinct_names,
    find_layout,
    renamings,
    rows_to_skip,
)
from k2ga_core.reading.texts import TEXT, are_blank, without_rows
from k2ga_core.reading.unpack import Source, load

# Learning from a DataFrame loads no reader.
lazy from k2ga_core.reading import delimited, parquet, workbook

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_PREVIEW_ROWS = 12
_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)


def read_table(
    source: Source,
    *,
    name: str | None = None,
    separator: str | None = None,
    header: bool | int | None = None,
    skip_rows: int | Iterable[int] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    compact: bool = False,
    keep_blank_rows: bool = False,
) -> pd.DataFrame:
    """Read CSV, TSV, Excel or Parquet, packed or not. The content decides, not the suffix.

    Whatever is left as None is found out. `header` is True, False or the header's row number.
    `skip_rows` is a count of rows at the top, or a list of row numbers. Rows count from 0.
    `name` is what messages call a source that is not a path. With `compact`, the columns of a
    long text file that repeat their values are Arrow dictionaries of the same text.
    `keep_blank_rows` gives a row for each of the file's, however blank or odd, as predicting needs.
    """
    if isinstance(skip_rows, Iterable) and not isinstance(skip_rows, str):
        skip_rows = list(skip_rows)
    content = load(source)
    if not re.search(rb"\S", content):
        raise K2GAError(f'The file "{name}" is empty.' if name else "The file is empty.")
    if _is_parquet(content):
        body, how = parquet.read_parquet(content), {}
        layout = Layout(0, 0, set(), [each.strip() for each in body.column_names])
    else:
        grid = _open(content, separator, sheet, encoding)
        del content
        top = max(rows_to_skip(skip_rows)[0], header if isinstance(header, int) else 0)
        layout = find_layout(
            grid.head(min(top, 2**31) + HEAD_ROWS), header, skip_rows, keep_blank_rows
        )
        body, how = grid.body(layout, compact), grid.how
        del grid
        unwanted = {row - layout.start for row in layout.skipped | layout.passed}
        if not keep_blank_rows:
            unwanted |= set(np.flatnonzero(are_blank(body)).tolist())
        body = without_rows(body, unwanted)
        if skip_rows != [] and not keep_blank_rows and _ends_in_total(body):
            body = body[:-1]
            layout.notes.append("Skipped the row of totals.")
    if not len(body):
        raise K2GAError("The file has a header, but no rows below it.")
    kept = [
        i for i, given in enumerate(layout.names) if given or not are_blank(body.select([i])).all()
    ]
    check_size(len(body), len(kept))
    given = [layout.names[i] for i in kept]
    names = distinct_names(given)
    table = pd.DataFrame(
        {name: _as_array(body[i]) for name, i in zip(names, kept, strict=True)}, copy=False
    )
    table.attrs["k2ga"] = how | {
        "header": layout.header,
        "start": layout.start,
        "skipped": sorted(layout.skipped),
        "notes": [*how.get("notes", []), *layout.notes],
        "renamed": {} if layout.header is None else renamings(given, names),
    }
    return table


class Glance(NamedTuple):
    """A file's first rows as they stand, titles and all, and the names of its sheets."""

    rows: list[list[str]]
    sheets: list[str]


def glance(
    source: Source, separator: str | None, sheet: str | int | None, encoding: str | None
) -> Glance:
    """What the reading options choose among. A Parquet file leaves no choice."""
    content = load(source)
    if not content or _is_parquet(content):
        return Glance([], [])
    grid = _open(content, separator, sheet, encoding)
    return Glance(grid.head(_PREVIEW_ROWS), grid.how.get("sheets", []))


def as_frame(
    table: pd.DataFrame | str | os.PathLike[str], keep_blank_rows: bool = False
) -> pd.DataFrame:
    """The table itself, or the one in that file."""
    if isinstance(table, pd.DataFrame):
        return table
    return read_table(table, compact=True, keep_blank_rows=keep_blank_rows)


def is_compact(array: Any) -> bool:
    """Whether a DataFrame's column is such as `compact` makes: a dictionary of text, no null."""
    kind = getattr(array.dtype, "pyarrow_dtype", TEXT)
    return (
        pa.types.is_dictionary(kind)
        and kind.value_type == TEXT
        and not any(c.null_count or c.dictionary.null_count for c in array.__arrow_array__().chunks)
    )


def how_read(table: pd.DataFrame) -> dict[str, Any]:
    """What `read_table` found: separator, sheet, sheets, header, start, skipped, notes, renamed."""
    return table.attrs.get("k2ga", {})


def _is_parquet(content: bytes) -> bool:
    return bool(re.match(rb"PAR1[^\0]*+\0", content))  # a header may start with PAR1 too


def _open(content: bytes, separator: Any, sheet: Any, encoding: Any) -> Any:
    if content[:4] in workbook.MAGIC:
        return workbook.Sheet(content, sheet)
    return delimited.Delimited(content, separator, encoding)


def _as_array(column: pa.ChunkedArray) -> Any:
    if not pa.types.is_dictionary(column.type):
        return pd.array(column, _TEXT)
    whole = column.combine_chunks()
    index = whole.indices.to_numpy().astype(np.min_scalar_type(len(whole.dictionary)))
    coded = pa.DictionaryArray.from_arrays(index, whole.dictionary, safe=False)
    return pd.arrays.ArrowExtensionArray(coded)


def _ends_in_total(body: pa.Table) -> bool:
    """Whether the last row is labelled "Total", no other row is, and it holds only numbers."""
    cells = [
        (i, column[-1].as_py().strip()) for i, column in enumerate(body.columns) if len(body) > 2
    ]
    filled = [(i, cell) for i, cell in cells if cell]
    return bool(
        filled
        and _TOTAL.fullmatch(filled[0][1])
        and not any(cell[0].isalpha() for _, cell in filled[1:])
        and pc.sum(
            pc.match_substring(body[filled[0][0]].cast("large_string"), filled[0][1])
        ).as_py()
        == 1
    )
