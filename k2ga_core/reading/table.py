"""Read a table from a file of any supported kind. Its content decides which. Cells are text."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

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
from k2ga_core.reading.strays import find_strays
from k2ga_core.reading.texts import TEXT, are_blank, without_rows
from k2ga_core.reading.unpack import Source, load

# Learning from a DataFrame loads no reader.
lazy from k2ga_core.reading import decoding, delimited, typed, workbook

_WORKBOOK = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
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
    """Read delimited text, a workbook, Parquet, SPSS, Stata, SAS, ARFF or JSON, packed or not.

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
    opened, how = _open(content, separator, sheet, encoding, source)
    del content
    if isinstance(opened, typed.Typed):
        layout = Layout(0, 0, set(), [each.strip() for each in opened.names], opened.notes)
        columns, how = opened.columns, how | {"about": opened.about}
    else:
        top = max(rows_to_skip(skip_rows)[0], header if isinstance(header, int) else 0)
        head = opened.head(min(top, 2**31) + HEAD_ROWS)
        layout = find_layout(head, header, skip_rows, keep_blank_rows, opened.like_r)
        body = opened.body(layout, compact)
        del opened
        columns = _cases(body, layout, keep_blank_rows, strays=skip_rows != []).columns
    if not columns or not len(columns[0]):
        raise K2GAError("The file has a header, but no rows below it.")
    kept = [i for i, given in enumerate(layout.names) if given or not _is_empty(columns[i])]
    check_size(len(columns[0]), len(kept))
    given = [layout.names[i] for i in kept]
    names = distinct_names(given)
    table = pd.DataFrame(
        {name: _as_array(columns[i]) for name, i in zip(names, kept, strict=True)}, copy=False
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
    """What the reading options choose among. A file that names its own columns leaves no choice."""
    content = load(source)
    if not content or typed.format_of(content, text=False) or typed.format_of(content, text=True):
        return Glance([], [])
    opened, how = _open(content, separator, sheet, encoding, source)
    rows = [] if isinstance(opened, typed.Typed) else opened.head(_PREVIEW_ROWS)
    return Glance(rows, how.get("sheets", []))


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
    """What `read_table` found: separator, sheets, header, skipped, notes and the like."""
    return table.attrs.get("k2ga", {})


def _open(
    content: bytes, separator: Any, sheet: Any, encoding: Any, source: Source
) -> tuple[typed.Typed | workbook.Sheet | delimited.Delimited, dict[str, Any]]:
    if kind := typed.format_of(content, text=False):
        path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
        return typed.read_typed(kind, content, path), {}
    if content.startswith(_WORKBOOK):
        cells = workbook.Sheet(content, sheet)
        return cells, cells.how
    content, notes = decoding.as_utf8(content, encoding)
    if kind := typed.format_of(content, text=True):
        return typed.read_typed(kind, content, None), {"notes": notes}
    text = delimited.Delimited(content, separator)
    return text, {"separator": text.separator, "notes": notes}


def _cases(body: pa.Table, layout: Layout, every_row: bool, strays: bool) -> pa.Table:
    """The rows that are cases. Any strays join those that the layout skips."""
    unwanted = {row - layout.start for row in layout.skipped | layout.passed}
    if every_row:
        return without_rows(body, unwanted)
    unwanted |= set(np.flatnonzero(are_blank(body)).tolist())
    cases = without_rows(body, unwanted)
    if not strays or not len(cases):
        return cases
    found, notes = find_strays(cases, None if layout.header is None else layout.names)
    if found:
        places = np.delete(np.arange(len(body)), [row for row in unwanted if 0 <= row < len(body)])
        layout.skipped |= {layout.start + int(places[row]) for row in found}
        layout.notes += notes
    return without_rows(cases, found)


def _is_empty(column: Any) -> bool:
    return not isinstance(column, pd.Categorical) and bool(
        are_blank(pa.table([column], ["cells"])).all()
    )


def _as_array(column: Any) -> Any:
    if isinstance(column, pd.Categorical):
        return column
    if not pa.types.is_dictionary(column.type):
        return pd.array(column, _TEXT)
    whole = column.combine_chunks()
    index = whole.indices.to_numpy().astype(np.min_scalar_type(len(whole.dictionary)))
    coded = pa.DictionaryArray.from_arrays(index, whole.dictionary, safe=False)
    return pd.arrays.ArrowExtensionArray(coded)
