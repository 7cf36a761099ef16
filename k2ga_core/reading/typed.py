"""Read the formats that name their own columns: Parquet, SPSS, Stata, SAS, ARFF and JSON."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy import arff
lazy import pyarrow.parquet as pq
lazy import pyreadstat

from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import check_size
from k2ga_core.reading.scales import is_no_answer
from k2ga_core.reading.spelling import cell_text, counted, fold, on_a_scale, quoted
from k2ga_core.reading.texts import TEXT
from k2ga_core.reading.unpack import check_bytes

_SAS_MAGIC = re.escape(bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c"))
_BINARY = {
    rb"PAR1[^\0]*+\0": "Parquet",  # a header may start with PAR1 too
    rb"\$FL[23]": "SPSS",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\0\x01]": "Stata",
    _SAS_MAGIC: "SAS",
    rb"HEADER RECORD\*{7}LIB": "SAS transport",
}
_REMARK = rb"(?:```|//|#)[^\r\n]*+"  # a line of a JSON file that is not JSON
_TEXTUAL = {
    rb'(\s*+%b)*+\s*(\[\s*)?\{\s*"' % _REMARK: "JSON",
    rb"(?i)(\s*+%[^\r\n]*+)*+\s*+@relation\b": "ARFF",
}


@dataclass
class Typed:
    """Columns of text, or of labels in the file's order, and what to tell the user about them."""

    names: list[str] = field(default_factory=list)
    columns: list[pa.Array | pd.Categorical] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    about: dict[str, str] = field(default_factory=dict)  # by column


def format_of(content: bytes, text: bool) -> str | None:
    """Which of these formats the content has, among those that are `text` or those that are not."""
    formats = _TEXTUAL if text else _BINARY
    return next((name for magic, name in formats.items() if re.match(magic, content)), None)


def read_typed(kind: str, content: bytes, path: Path | None) -> Typed:
    """`path` is where the file lies, for SAS keeps its labels in another beside it."""
    readers: dict[str, Callable[[], Typed]] = {
        "Parquet": lambda: _from_frame(_parquet(content)),
        "JSON": lambda: _from_frame(_json(content)),
        "ARFF": lambda: _arff(content),
        "SPSS": lambda: _labelled(pyreadstat.read_sav, content, user_missing=True),
        "Stata": lambda: _labelled(pyreadstat.read_dta, content, user_missing=True),
        "SAS": lambda: _labelled(pyreadstat.read_sas7bdat, content, _catalog(path)),
        "SAS transport": lambda: _labelled(pyreadstat.read_xport, content),
    }
    try:
        return readers[kind]()
    except K2GAError, MemoryError, ImportError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise K2GAError(f"The {kind} file cannot be read: {error}") from error


def _parquet(content: bytes) -> pd.DataFrame:
    about = pq.read_metadata(pa.BufferReader(content))
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_size(sum(group.num_rows for group in groups), about.num_columns)
    check_bytes(sum(group.total_byte_size for group in groups))
    # As dictionaries, repeated long texts can be measured before they are spelt out.
    texts = [
        each.name
        for each in about.schema.to_arrow_schema()
        if each.type in (pa.string(), TEXT, pa.binary(), pa.large_binary())
    ]
    frame = pd.read_parquet(
        io.BytesIO(content), dtype_backend="numpy_nullable", read_dictionary=texts
    )
    return frame.reset_index([name for name in frame.index.names if name not in (None, *frame)])


def _json(content: bytes) -> pd.DataFrame:
    content = re.sub(rb"(?m)^%b" % _REMARK, b"", content.replace(b"\r", b"\n"))
    lines = not content.lstrip().startswith(b"[")
    as_written: dict[str, Any] = {"dtype": False, "convert_axes": False}
    return pd.read_json(io.BytesIO(content), lines=lines, precise_float=True, **as_written)


def _arff(content: bytes) -> Typed:
    # The library has no dates, and they are found again in text.
    text = re.sub(
        r"(?im)^(\s*@attribute\s+(?:'.*?'|\".*?\"|\S+)\s+)date\b.*", r"\1string", content.decode()
    )
    found = arff.loads(text)
    names = [name for name, _ in found["attributes"]]
    return _from_frame(pd.DataFrame(found["data"], columns=names))


def _catalog(path: Path | None) -> dict[str, Any] | None:
    """The sets of value labels in the catalogue beside a SAS file."""
    near = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")] if path else []
    found = next(filter(Path.is_file, near), None)
    return pyreadstat.read_sas7bcat(found)[1].value_labels if found else None


def _labelled(
    read: Callable[..., Any], content: bytes, formats: dict[str, Any] | None = None, **options: Any
) -> Typed:
    _, about = read(io.BytesIO(content), metadataonly=True)
    check_size(about.number_rows or 0, about.number_columns)
    frame, about = read(io.BytesIO(content), **options)
    typed = Typed(names=list(frame))
    for name, column in frame.items():
        label_set = about.variable_to_label.get(name) or ""
        labels, notes = (formats or about.value_labels).get(label_set, {}), []
        if (question := about.column_names_to_labels.get(name)) and question != name:
            notes.append(f'Labelled "{question}".')
        missing = column.isin(about.missing_user_values.get(name, []))
        for span in about.missing_ranges.get(name, []):
            missing |= column.between(span["lo"], span["hi"])
        if missing.any():
            codes = (cell_text(labels.get(code, code)) for code in column[missing].unique())
            notes.append(f"Read {quoted(sorted(codes))} as a gap, as the file says.")
        ordinal = about.variable_measure.get(name) == "ordinal"
        typed.columns.append(_with_labels(column.mask(missing), labels, ordinal))
        typed.about |= {name: " ".join(notes)} if notes else {}
    return typed


def _with_labels(
    codes: pd.Series, labels: dict[Any, str], ordinal: bool
) -> pa.Array | pd.Categorical:
    used = codes.dropna().unique().tolist()
    if labels and used and all(code in labels for code in used):
        steps = [*dict.fromkeys(labels[code] for code in sorted(used))]
        ordered = ordinal or bool(on_a_scale(steps))
        return pd.Categorical(codes.map(labels), steps, ordered=ordered)
    # Where only the ends of a scale have labels, its numbers say more.
    words = {code: label for code, label in labels.items() if is_no_answer(fold(label))}
    return _as_text(codes.astype(object).replace(words) if words else codes)


def _from_frame(frame: pd.DataFrame) -> Typed:
    typed, nested = Typed(), []
    for name, column in frame.items():
        if _is_nested(column):
            nested.append(str(name))
        else:
            typed.names.append(str(name))
            typed.columns.append(_ranked(column) if _is_ranked(column) else _as_text(column))
    if nested:
        typed.notes.append(
            f"Left out {counted(len(nested), 'column')} of lists or records: {quoted(nested)}."
        )
    return typed


def _is_nested(column: pd.Series) -> bool:
    return column.dtype == object and any(
        isinstance(cell, list | dict | np.ndarray) for cell in column
    )


def _is_ranked(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) and bool(column.dtype.ordered)


def _ranked(column: pd.Series) -> pd.Categorical:
    return column.array.rename_categories(cell_text)


def _as_text(column: pd.Series) -> pa.Array:
    """Each value as it prints."""
    if column.dtype.kind in "iuf" or isinstance(column.dtype, pd.StringDtype):
        return pc.cast(pa.array(column), TEXT).fill_null("")
    places, values = pd.factorize(column)
    texts = [*map(cell_text, values.tolist()), ""]
    check_bytes(int(np.array([*map(len, texts)])[places].sum()))
    return pa.array(texts, TEXT).take(places % len(texts))
