"""Tell a table of counts from a table of cases that happens to have a column called count."""

import math
import re
from collections.abc import Sequence

import numpy as np

from k2ga_core.data.cases.source import Source, are_amounts, words
from k2ga_core.data.columns.outcome import Outcome

_CASES = r"(cases|rows|obs|observations|records|people|persons|patients|respondents|subjects)"
SHORT_NAMES = frozenset(["n", "freq", "frequency", "frequencies", "count", "counts", "cnt"])
_SURE_NAME = re.compile("|".join([*SHORT_NAMES, rf"(n|num) ?(of )?{_CASES}"]))
_NAME = re.compile(
    rf"{_SURE_NAME.pattern}|(number of |no of |total )?{_CASES}|(row|case|cell|record) counts?"
    r"|total|number|size|len|tally|occurrences|anzahl|häufigkeit|effectif|frecuencia"
)
_EXPECTED_REPEATS = 5  # separate cases would show none of so many less than once in a hundred
_RATING = 12  # a column that goes no higher may well be an answer


def find_counts(source: Source, outcomes: Sequence[Outcome], free: Sequence[str]) -> str | None:
    """The one of the `free` columns that holds counts, if any does.

    It is named like a count, and holds whole numbers. The other columns' combinations never
    repeat, although those of separate cases would.
    """
    named = [name for name in free if _NAME.fullmatch(words(name))]
    if not named or any(each.kind == "dates" for each in outcomes):
        return None
    for name in sorted(named, key=lambda name: (not _SURE_NAME.fullmatch(words(name)), name)):
        values = source.numbers(name, None)
        if not are_amounts(values, whole=True).all() or values.max() < 2 or not np.ptp(values):
            continue
        others = [each for each in outcomes if each.source != name]
        labels = [source.labels(each.source, None) + 1 for each in others]
        shares = [_shared_pairs(each) / math.comb(len(values), 2) for each in labels]
        # Row names and percentages tell every row apart, in a table of counts too.
        keys = [
            (label, share)
            for label, share, each in zip(labels, shares, others, strict=True)
            if 0 < share < 1 and not _follows(label, values, each)
        ]
        if len(keys) < 2:
            continue
        rng = np.random.default_rng(0)
        parts = [rng.integers(2**64, size=key.max() + 1, dtype=np.uint64)[key] for key, _ in keys]
        whole = np.sum(parts, axis=0, dtype=np.uint64)
        if _shared_pairs(whole):
            continue
        # Of the pairs that agree in all columns but one, chance would have some agree in that too.
        expected = np.mean(
            [_shared_pairs(whole - part) * key[1] for part, key in zip(parts, keys, strict=True)]
        )
        grid = math.prod(len(np.unique(label)) for label, _ in keys) == len(values)
        plain = all(shares) and not any(each.column and each.column.bin_codes for each in others)
        sure = plain and values.max() > _RATING and _SURE_NAME.fullmatch(words(name))
        if grid or sure or expected >= _EXPECTED_REPEATS:
            return name
    return None


def _follows(label: np.ndarray, counts: np.ndarray, outcome: Outcome) -> bool:
    """Whether a column of numbers rises just where the counts do."""
    order = np.argsort(counts)
    same = np.array_equal(np.sign(np.diff(label[order])), np.sign(np.diff(counts[order])))
    return outcome.kind == "numbers" and same


def _shared_pairs(labels: np.ndarray) -> int:
    sizes = np.unique_counts(labels).counts
    return int(sizes @ (sizes - 1)) // 2
