"""Tell numbers that only name something, such as ids and postal codes, from amounts."""

import re
from collections import defaultdict

import numpy as np
import pyarrow.compute as pc

from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.columns.numbers import NumberStyle

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|code|zip\d?|zip_?code|post(al)?_?code|postal|plz|fips|sku)$)"
    r"|[a-z](ID|Id|Code|Zip)$"
)
_INDEX_NAME = re.compile(r"(?i)column 1|unnamed: \d+(\.\d+)?|index|level_0|\.\.\.1|row_?(names?)?")
_DAY = re.compile(r"(19|20)\d\d(0[1-9]|1[012])([0-3]\d)?")
_MOST_CODES = 2_000


def count_the_rows(name: str, ordered: np.ndarray, enough: bool) -> bool:
    """Whether whole numbers, each in one row, are ids. With `enough`, no name need say so."""
    low, high = float(ordered[0]), float(ordered[-1])
    if _INDEX_NAME.fullmatch(name):  # a filter or a sample leaves holes in an index
        by_design = len(ordered) ** 2 > 10 * (high - low)  # amounts would have met by chance
        from_the_start = low < high / 4 < 50 * len(ordered)
        return low >= 0 and (name != "column 1" or by_design or from_the_start)
    serial = high - low < 2 * len(ordered) or (low >= 1e7 and high < 2 * low)
    return bool(_ID_NAME.search(name)) or (enough and serial)


def name_things(name: str, ordered: np.ndarray, distinct: int, rows: int) -> bool:
    """Whether whole numbers that repeat are codes. The name decides if the values cannot."""
    low, high = float(ordered[0]), float(ordered[-1])
    if low < 0:
        return False
    if _ID_NAME.search(name):
        thirds = np.searchsorted(ordered, [(2 * low + high) / 3, (low + 2 * high) / 3])
        humped = high - low < 2 * distinct and thirds[1] - thirds[0] > 0.55 * len(ordered)
        return not (humped and distinct > 12)
    # Amounts that repeat lie close together or are round. Codes of one length are scattered.
    one_length = 10_000 <= low <= high < 1e9 and len(str(int(low))) == len(str(int(high)))
    if not (one_length and 5 <= distinct <= rows / 3 and high - low > 30 * distinct):
        return False
    values = np.unique(ordered).astype(np.int64)
    dates = all(_DAY.fullmatch(str(value)) for value in values[:100])
    return not dates and np.mean((values % 5 == 0) | (values % 100 == 99)) < 0.6


def spelling_matters(cells: Cells, whole: bool = True) -> bool:
    """Whether the cells have digits that a number would not keep: 007, or 3.10 beside 3.1."""
    if cells.typed_numbers is not None:
        return False
    if len(cells.texts) <= _MOST_CODES and _has_twins(cells):
        return True
    return whole and bool(pc.match_substring_regex(cells.texts, r"^(0\d+|-?\d{16,})$").true_count)


def _has_twins(cells: Cells) -> bool:
    """Whether one fraction is often spelt in each of two ways, in a column of few, far values."""
    if not pc.match_substring_regex(cells.texts, r"^\d+\.\d+0$").true_count:
        return False
    spellings: dict[float, dict[str, int]] = defaultdict(dict)
    numbers, counts = cells.numbers(NumberStyle()).tolist(), cells.counts.tolist()
    for text, number, count in zip(cells.texts.to_pylist(), numbers, counts, strict=True):
        if re.fullmatch(r"\d+\.\d+", text):
            spellings[number][text] = spellings[number].get(text, 0) + count
    twins = [sorted(each.values())[-2:] for each in spellings.values() if len(each) > 1]
    scattered = len(spellings) <= 20 or max(spellings) - min(spellings) > len(spellings)
    fractions = any(not number.is_integer() for number in spellings)
    return scattered and fractions and any(rarer >= max(2, usual / 10) for rarer, usual in twins)
