"""Read numbers as people write them: 1,234.50 and 1.234,50, 12%, $40, (5) and 3 kg."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_SYMBOLS = r"[$€£¥₹%]"
_PATTERNS = {
    ".": r"^[-+]?((\d+|[1-9]\d{0,2}((,\d\d)*([, ']\d{3})+))(\.\d*)?|\.\d+)([eE][-+]?\d+)?$",
    ",": r"^[-+]?((\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?|,\d+)([eE][-+]?\d+)?$",
}
_REWRITES = [
    (rf"\s*{_SYMBOLS}\s*", ""),
    ("[−–]", "-"),
    ("’", "'"),
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),
]
_PROBE = 200


class NumberStyle(NamedTuple):
    """How one column writes its numbers."""

    decimal: str = "."
    unit: str = ""


def parse_numbers(texts: pa.Array, style: NumberStyle) -> np.ndarray:
    """The value of each trimmed text, or NaN. One that can be read two ways follows `style`."""
    if style.decimal == ".":
        with suppress(pa.ArrowInvalid):
            pc.cast(_without_blanks(texts[:_PROBE]), pa.float64())  # failing on all is slow
            return _floats(_without_blanks(texts))
    bare = _bare(texts, style.unit)
    values = _read(bare, style.decimal)
    if len(rest := np.flatnonzero(np.isnan(values))):
        values[rest] = _read(bare.take(rest), "," if style.decimal == "." else ".")
    return values


def decimal_mark(texts: pa.Array) -> str | None:
    """The decimal mark that the texts prove; "?" if they read both ways; None if they use none."""
    for part in (texts[:_PROBE], texts):
        bare = _bare(part.filter(pc.match_substring_regex(part, r"\d[.,]\d")), r"\p{L}+")
        point, comma = (pc.match_substring_regex(bare, _PATTERNS[mark]) for mark in ".,")
        if point.true_count != comma.true_count:
            return "." if point.true_count > comma.true_count else ","
    return "?" if point.true_count else None


def common_unit(texts: pa.Array) -> str:
    """The one unit, such as kg, that follows the numbers, if there is just one."""
    found = pc.extract_regex(texts, r"^[-+]?[\d.,]*\d ?(?P<unit>[\p{L}°][\p{L}/²³]{0,7})$")
    units = pc.struct_field(found.drop_null(), "unit")
    if len(distinct := units.unique()) != 1:
        return ""
    unit = distinct[0].as_py()
    # Beside bare numbers, 5k is more likely a multiple than a unit.
    return "" if unit.lower() in ("k", "m", "b") and len(units) < 0.9 * len(texts) else unit


def number_text(value: float) -> str:
    """The shortest text for a number: 1, never 1.0."""
    return str(int(value)) if abs(value) < 1e16 and value == int(value) else repr(float(value))


def label_template(example: str, unit: str) -> str:
    """A format that dresses a number as the column does."""
    if symbol := re.search(_SYMBOLS, example):
        return symbol[0] + "{}" if symbol.start() < 2 and symbol[0] != "%" else "{}" + symbol[0]
    return f"{{}} {unit}".strip()


def _bare(texts: pa.Array, unit: str) -> pa.Array:
    if pc.string_is_ascii(texts).false_count:
        texts = pc.utf8_normalize(texts, "NFKC")
    if pc.match_substring_regex(texts, r"[^\d.,]").true_count:
        for pattern, replacement in [(rf" ?{unit}$", "")] * bool(unit) + _REWRITES:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _read(bare: pa.Array, decimal: str) -> np.ndarray:
    valid = pc.match_substring_regex(bare, _PATTERNS[decimal] + r"|^[-+]?(?i:inf|infinity)$")
    for mark in {",", ".", " ", "'"} - {decimal}:
        bare = pc.replace_substring(bare, mark, "")
    return _floats(pc.if_else(valid, pc.replace_substring(bare, decimal, "."), None))


def _without_blanks(texts: pa.Array) -> pa.Array:
    filled = pc.not_equal(texts, "")
    return pc.if_else(filled, texts, None) if filled.false_count else texts


def _floats(texts: pa.Array) -> np.ndarray:
    return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False, writable=True)
