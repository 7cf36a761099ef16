"""Read numbers as people write them: 1,234.50 and 1.234,50, 12%, $40, (5) and 3 kg."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from k2ga_core.reading.texts import all_bytes, are_empty, starts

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
_PROOF = re.compile(r"-?\d+([.,])(?:\d\d?|\d{4,})|-?0([.,])\d+")  # cannot be a thousands mark
_UNIT = re.compile(r"[-+]?[\d.,]*\d ?((?:[^\W\d_]|°)(?:[^\W\d_]|/){0,7})")
_MULTIPLES = [(r"(\d) ?[kK]$", r"\1e3"), (r"(\d) ?M$", r"\1e6"), (r"(\d) ?(B|bn)$", r"\1e9")]
_DURATION = (
    r"^(?:(?P<days>-?\d+) days?,? \+?)?(?:(?P<hours>\d+):)?"
    r"(?P<minutes>\d+):(?P<seconds>[0-5]\d(?:\.\d+)?)$"
)
_PROBE = 200


class NumberStyle(NamedTuple):
    """How one column writes its numbers."""

    decimal: str = "."
    unit: str = ""


def parse_numbers(texts: pa.Array, style: NumberStyle) -> np.ndarray:
    """The value of each trimmed text, or NaN. One that can be read two ways follows `style`."""
    if style.decimal == ".":
        with suppress(pa.ArrowInvalid):
            _plain(texts[:_PROBE])  # failing on all of them would be slow
            return _plain(texts)
    bare = _bare(texts, style.unit)
    values = _read(bare, style.decimal).copy()
    if len(rest := np.flatnonzero(np.isnan(values))):
        values[rest] = _read(bare.take(rest), "," if style.decimal == "." else ".")
    return np.fmax(values, _seconds(texts)) if style.unit == "s" else values


def are_durations(texts: list[str]) -> bool:
    """Whether the texts are such as 38:16 or "2 days 04:00:00", and cannot be times of day."""
    found = [each for text in texts if (each := re.match(_DURATION, text))]
    return any(each["days"] or int(each["hours"] or each["minutes"]) > 24 for each in found)


def decimal_mark(texts: pa.Array) -> str | None:
    """The decimal mark that the texts prove; "?" if they read both ways; None if they use none."""
    votes = {".": 0, ",": 0}
    for text in texts[:_PROBE].to_pylist():
        if proof := _PROOF.fullmatch(text):
            votes[proof[1] or proof[2]] += 1
    if votes["."] != votes[","]:
        return max(votes, key=votes.__getitem__)
    if not any(mark in all_bytes(texts) for mark in b".,"):
        return None
    marked = texts.filter(pc.or_(*(pc.match_substring(texts, mark) for mark in ".,")))
    if not len(marked):
        return None
    bare = _bare(marked, r"[a-zA-Z°/]+")
    point, comma = (pc.match_substring_regex(bare, _PATTERNS[mark]).true_count for mark in ".,")
    return "." if point > comma else "," if comma > point else "?" if point else None


def common_unit(texts: list[str]) -> str:
    """The one unit, such as kg, that follows the numbers, if there is just one."""
    units = [found[1] for found in map(_UNIT.fullmatch, texts) if found]
    if len(set(units)) != 1:
        return ""
    # Beside bare numbers, 5k is more likely a multiple than a unit.
    return "" if units[0].lower() in ("k", "m", "b") and len(units) < 0.9 * len(texts) else units[0]


def label_template(example: str, unit: str) -> str:
    """A format that dresses a number as the column does."""
    if symbol := re.search(_SYMBOLS, example):
        return symbol[0] + "{}" if symbol.start() < 2 and symbol[0] != "%" else "{}" + symbol[0]
    return f"{{}} {unit}".strip()


def _bare(texts: pa.Array, unit: str) -> pa.Array:
    if pc.string_is_ascii(texts).false_count:
        texts = pc.utf8_normalize(texts, "NFKC")
    if pc.match_substring_regex(texts, r"[^\d.,]").true_count:
        for pattern, replacement in (
            [(rf" ?{unit}$", ""), *_REWRITES] if unit else _REWRITES + _MULTIPLES
        ):
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _read(bare: pa.Array, decimal: str) -> np.ndarray:
    valid = pc.match_substring_regex(bare, _PATTERNS[decimal] + r"|^[-+]?(?i:inf|infinity)$")
    for mark in {",", ".", " ", "'"} - {decimal}:
        bare = pc.replace_substring(bare, mark, "")
    return _floats(pc.if_else(valid, pc.replace_substring(bare, decimal, "."), None))


def _plain(texts: pa.Array) -> np.ndarray:
    """Numbers as a program writes them, among the commonest gaps. Anything else raises."""
    gaps = are_empty(texts)
    if all_bytes(texts).max(initial=0) > ord("9"):  # a word, or an exponent
        short = np.flatnonzero(np.diff(starts(texts)) <= 2)
        gaps[short] = pc.is_in(texts.take(short), pa.array(["", "NA", "?"], texts.type))
    return _floats(pc.if_else(gaps, None, texts) if gaps.any() else texts)


def _seconds(texts: pa.Array) -> np.ndarray:
    parts = pc.extract_regex(texts, _DURATION).flatten()
    amounts = [_floats(pc.if_else(pc.equal(part, ""), "0", part)) for part in parts]
    return np.array([86_400, 3600, 60, 1]) @ np.array(amounts)


def _floats(texts: pa.Array) -> np.ndarray:
    return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)
