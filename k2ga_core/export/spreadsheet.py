"""CSV that a spreadsheet shows as text and never runs."""

import numpy as np
import pandas as pd

from k2ga_core.data import read_table
from k2ga_core.formulas import escape, unescape

__all__ = ["safe_csv", "unescape"]


def safe_csv(frame: pd.DataFrame, index: bool = False) -> bytes:
    """The frame as CSV, in UTF-8. Cells, names and the index are all escaped."""
    if index:
        names = ["" if name is None else name for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    cells = pd.DataFrame({i: _escaped(column) for i, (_, column) in enumerate(frame.items())})
    header = [str(escape(str(name))) for name in frame.columns]
    # With this line end the writer also quotes a lone carriage return inside a cell.
    text = cells.to_csv(index=False, header=header, lineterminator="\r\n")
    # Without a byte order mark, Excel takes UTF-8 for the system's own encoding.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _escaped(column: pd.Series) -> np.ndarray | pd.api.extensions.ExtensionArray:
    if column.dtype.kind in "biufmM":
        return column.array
    if column.dtype == object:
        return np.fromiter(map(escape, column), object, len(column))
    codes, values = pd.factorize(column)
    return np.fromiter([*map(escape, values), None], object)[codes]


def read_matrix(source: str | bytes, name: str | None = None) -> pd.DataFrame:
    """Read back a frame that was written with its index, such as a heatmap."""
    table = read_table(source, name=name, header=True)
    return table.set_index(table.columns[0]).rename(index=unescape, columns=unescape)
