"""Find the values that stand for "no answer": words such as NA, and codes such as -99."""

import re
from collections.abc import Mapping
from statistics import median

import numpy as np

from k2ga_core.reading.layout import GAP_MARKERS
from k2ga_core.reading.scales import scale_ranks
from k2ga_core.reading.spelling import fold, number_text

NUMBER_MARKERS = (*GAP_MARKERS, "-", "--", "–", "—", ".", "..", "*", "**", "***", "n.a.", "missing")
_CODE = re.compile(r"-[1-9]|[89]|-?(9+[6-9](\.9+)?|77+|88+)|-999\.25")
_CODE_AMONG_WORDS = re.compile(r"[*.]|-9+(\.0)?|99+(\.0)?")
_EITHER_OR = {"yes", "no", "y", "n", "true", "false", "t", "f", "m", "male", "female"}
_REGIONS = {"eu", "apac", "emea", "latam", "mea", "europe", "asia"}
_FOLDED_MARKERS = {*map(fold, GAP_MARKERS)}
_MOST_CODES = 4  # at one end of a column
_EDGE = 12  # different values that show how close together they lie at one end
_SPIKE = 5  # rows


def text_markers(counts: Mapping[str, int], has_blanks: bool) -> tuple[str, ...]:
    """The markers for a column of text, from how many rows hold each of its values."""
    codes = [text for text in counts if _CODE_AMONG_WORDS.fullmatch(text)]
    others = {
        t: n for t, n in counts.items() if t.lower() not in _FOLDED_MARKERS and t not in codes
    }
    if len(others) < 2 or not all(text[0].isalpha() for text in others):
        codes = []
    if others and all(text.lower() in _EITHER_OR for text in others):
        return (*GAP_MARKERS, *codes)
    if has_blanks:  # the column marks its gaps that way, so its "NA" is an answer
        return tuple(codes)
    named = _na_is_a_name(counts, others)
    return (*(marker for marker in GAP_MARKERS if not (named and marker == "NA")), *codes)


def _na_is_a_name(counts: Mapping[str, int], others: Mapping[str, int]) -> bool:
    """Whether it is North America, Namibia or sodium: one abbreviation among others like it."""
    if "Na" in counts:
        return all(len(text) <= 2 for text in others)
    if "NA" not in counts or not others:
        return False
    if len(_REGIONS & {*map(fold, others)}) and not any("america" in fold(t) for t in others):
        return True
    genotypes = len({*"".join(others)}) <= 4 and any(text == text[0] * 2 for text in others)
    return (
        all(re.fullmatch("[A-Z]{2,5}", text) for text in others)
        and sum(len(text) == 2 for text in others) > len(others) / 2
        and not (genotypes or scale_ranks([*map(fold, others)]))
        and median(others.values()) / 3 <= counts["NA"] <= 3 * max(others.values())
    )


def missing_codes(ordered: np.ndarray, cases: np.ndarray | None) -> list[str]:
    """The codes among sorted numbers: those spelt as codes are, and far outside the others."""
    if not (_is_code(ordered[0]) or _is_code(ordered[-1])):
        return []
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    values = ordered[starts]
    counts = np.add.reduceat(np.ones(len(ordered), int) if cases is None else cases, starts)
    found: list[float] = []
    for _ in range(2):  # a code at one end can hide a nearer one
        for sign in (-1, 1):
            if many := _codes_at_end(values[::sign], counts[::sign]):
                found += values[::sign][-many:].tolist()
                values, counts = values[::sign][:-many][::sign], counts[::sign][:-many][::sign]
    return [*map(number_text, sorted(found))]


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(number_text(value)))


def _codes_at_end(values: np.ndarray, counts: np.ndarray) -> int:
    """How many of the last values are codes. The values run outwards, up or down."""
    for many in range(min(_MOST_CODES, len(values) - 2), 0, -1):
        if all(map(_is_code, values[-many:])):
            rest, rows = values[:-many], counts[-many:].sum()
            if len(rest) > 2 and abs(rest[0]) > 9 and _is_code(rest[0]):
                rest = rest[1:]
            if _lies_apart(values[-many], rest, rows, rows / counts.sum()):
                return many
    return 0


def _lies_apart(code: float, rest: np.ndarray, rows: int, share: float) -> bool:
    distance, span = abs(float(code) - float(rest[-1])), abs(float(rest[-1]) - float(rest[0]))
    only_negative = code < 0 <= rest.min()
    if (code > 0) != (code > rest[-1]) or np.mean(np.isin(rest[-_EDGE:] % 10, (9, 9.99))) >= 0.5:
        return False  # 99 below the others, or a price among others that end in nines
    if only_negative and code <= -77:
        return rows > 1 or distance >= span
    if code > 0 and share > 2 / 3:  # what nearly every row holds is an answer, such as "never"
        return False
    if len(rest) > _EDGE:
        long_tail = abs(rest[len(rest) // 2] - rest[0]) < span / 5
        if long_tail and share < 0.02:  # its last few values may have been capped at some nines
            return distance >= 5 * span
        spacing = abs(rest[-1] - rest[-_EDGE]) / (_EDGE - 1)
        if rows >= _SPIKE and distance >= max(10 * spacing, span / 10):
            return True
    if abs(code) < 10:  # only beside a short run of ratings
        run = span == len(rest) - 1 and rest.min() in (0, 1)
        return run and distance >= 3 + (code > 0) and rows >= _SPIKE and share < 0.3
    return distance >= span * (1 if rows >= _SPIKE and len(rest) > _EDGE else 2)
