"""Any DataFrame as a Parquet member of flat columns, plus a description in JSON."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype, pandas_dtype

from k2ga_core import limits
from k2ga_core.project.archive import Archive, is_flat
from k2ga_core.project.values import from_json, to_json
from k2ga_core.reading.table import is_compact

LISTED_LABELS = 5_000  # more labels than this get a member of their own
MATRIX_WIDTH = 16  # Parquet pays by the column, so a wider block of floats is stored as one

Description = dict[str, Any]


def write_frame(archive: Archive, stem: str, frame: pd.DataFrame) -> Description:
    description: Description = {
        "member": f"{stem}.parquet",
        "index": _write_labels(archive, f"{stem}.index", frame.index),
        "labels": _write_labels(archive, f"{stem}.labels", frame.columns),
        "attrs": to_json(frame.attrs),
    }
    kinds = set(frame.dtypes.astype(str)) if frame.shape[1] > MATRIX_WIDTH else None
    if kinds in ({"float64"}, {"float32"}):
        cells = pa.table({"cells": frame.to_numpy().ravel()})
        archive.write_table(description["member"], cells, deflate=False)
        return description | {"columns": "matrix"}
    stored = [
        _write_column(archive, f"{stem}.{place}", column)
        for place, (_, column) in enumerate(frame.items())
    ]
    names = [f"{place}: {ascii(label)[:200]}" for place, label in enumerate(frame.columns)]
    archive.write_table(description["member"], pa.table([array for array, _ in stored], names))
    return description | {"columns": [about for _, about in stored]}


def read_frame(archive: Archive, description: Description) -> pd.DataFrame:
    table = archive.read_table(description["member"])
    index, labels = (_read_labels(archive, description[axis]) for axis in ("index", "labels"))
    if description["columns"] == "matrix":
        frame = pd.DataFrame(np.array(table["cells"]).reshape(len(index), len(labels)), copy=False)
    else:
        pairs = zip(table.columns, description["columns"], strict=True)
        frame = pd.DataFrame(dict(enumerate(_read_column(archive, *pair) for pair in pairs)))
    frame.index, frame.columns = index, labels
    frame.attrs = from_json(description["attrs"])
    return frame


def _write_column(archive: Archive, stem: str, column: pd.Series) -> tuple[pa.Array, Description]:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        categories = _write_labels(archive, f"{stem}.categories", dtype.categories)
        return pa.array(column.array.codes), {"categories": categories, "ordered": dtype.ordered}
    if is_compact(column.array):  # so that a table opens alike, however it was read
        return pa.array(column).cast(pa.large_string()), {"dtype": "str"}
    name = "arrow" if isinstance(dtype, pd.ArrowDtype) else str(dtype)
    with suppress(TypeError, ValueError, NotImplementedError):  # Parquet has no such type
        if name == "arrow" or _flat_dtype(name) == dtype:
            array = pa.array(column)
            if is_flat(array.type):
                return array, {"dtype": name}
    codes, values = _distinct(column.to_numpy(object))
    return pa.array(codes), {"values": values, "dtype": name if _is_boxed(dtype) else "object"}


def _read_column(archive: Archive, array: pa.ChunkedArray, about: Description) -> pd.Series:
    if "categories" in about:
        categories = _read_labels(archive, about["categories"])
        return pd.Series(pd.Categorical.from_codes(array.to_numpy(), categories, about["ordered"]))
    if "values" in about:
        values = np.fromiter(map(from_json, about["values"]), object)
        column, dtype = pd.Series(values[array.to_numpy()], dtype=object), about["dtype"]
        return column.astype(dtype) if _is_boxed(pandas_dtype(dtype)) else column
    dtype = pd.ArrowDtype(array.type) if about["dtype"] == "arrow" else _flat_dtype(about["dtype"])
    if isinstance(dtype, np.dtype):
        return pd.Series(array.to_numpy().astype(dtype, casting="same_kind"))
    return pd.Series(dtype.__from_arrow__(array))


def _flat_dtype(name: str) -> Any:
    dtype = pandas_dtype(name)
    if _is_boxed(dtype) or not (dtype.kind in "biufmM" or isinstance(dtype, pd.StringDtype)):
        raise TypeError(f"{name} is not a flat type")
    return dtype


def _is_boxed(dtype: Any) -> bool:
    """Whether a column of this type is stored as single values, and then takes its type again."""
    if isinstance(dtype, pd.SparseDtype):
        return dtype.subtype.kind in "biuf"
    return isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype) or dtype.kind == "c"


def _distinct(cells: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """Each cell's number among the distinct values, where 1, 1.0, True and "1" all differ."""
    if infer_dtype(cells, skipna=False) == "string":
        keys = cells
    else:
        keys = np.fromiter((f"{type(cell).__name__} {to_json(cell)!r}" for cell in cells), object)
    codes, _ = pd.factorize(keys)
    firsts = np.unique(codes, return_index=True)[1]
    return codes.astype(np.int32), [to_json(cell) for cell in cells[firsts]]


def _write_labels(archive: Archive, stem: str, labels: pd.Index) -> Description:
    about: Description = {"names": to_json(list(labels.names))}
    if isinstance(labels, pd.RangeIndex):
        return about | {"range": [labels.start, labels.stop, labels.step]}
    simple = labels.nlevels == 1 and str(labels.dtype) in ("str", "int64", "object")
    if simple and len(labels) <= LISTED_LABELS:
        return about | {"values": list(map(to_json, labels)), "dtype": str(labels.dtype)}
    levels = labels.to_frame(index=False, name=range(labels.nlevels) if labels.nlevels > 1 else 0)
    levels.columns = pd.RangeIndex(labels.nlevels)
    return about | {"levels": write_frame(archive, stem, levels)}


def _read_labels(archive: Archive, about: Description) -> pd.Index:
    if "range" in about:
        labels = pd.RangeIndex(*about["range"])
        if len(labels) > limits.CELLS:
            raise ValueError("an index is too long")
    elif "values" in about:
        values = np.fromiter(map(from_json, about["values"]), object)
        dtype = object if about["dtype"] == "object" else _flat_dtype(about["dtype"])
        labels = pd.Index(values, dtype=dtype, tupleize_cols=False)
    elif (levels := read_frame(archive, about["levels"])).shape[1] > 1:
        labels = pd.MultiIndex.from_frame(levels)
    else:
        labels = pd.Index(levels[0], dtype=levels[0].dtype, tupleize_cols=False)
    return labels.set_names(from_json(about["names"]))
