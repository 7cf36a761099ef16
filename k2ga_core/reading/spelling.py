"""When two spellings mean one state, and the order in which states are shown."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, time
from typing import Any

import pandas as pd

from k2ga_core.reading.scales import are_numbered, is_no_answer, scale_ranks

_PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---", "\u200b\ufeff\u00ad\0")
_SHORT_WORDS = {"no", "ok", "ja", "si", "na"}
_BELOW = re.compile(
    r"^(under|below|(less|fewer|younger) than|up to|<=?|≤) ?| or (less|fewer|under)$"
)
_ABOVE = re.compile(r"^(over|above|(more|greater|older) than|>=?|≥) ?|\+$| (or|and) (more|over)$")
_NUMBER = re.compile(r"((?:^-)?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:[km]\b)?)")
_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_CALENDARS = [
    [word[:end] for word in words.split()] for words in (_MONTHS, _DAYS) for end in (None, 3)
]


def number_text(value: float) -> str:
    """The shortest text for a number: 1, never 1.0."""
    return str(int(value)) if abs(value) < 1e16 and value == int(value) else repr(float(value))


def cell_text(value: Any) -> str:
    """A typed value, as a file would spell it."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return value.date().isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def tidy(text: str) -> str:
    """The text without stray spaces."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def fold(text: str) -> str:
    """What is left of a spelling once case, spaces and typography are set aside."""
    plain = tidy(unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)).casefold()
    # A spreadsheet guards text with a leading apostrophe.
    return plain.removeprefix("'").removesuffix(".") or plain


def group_spellings(counts: Mapping[str, int]) -> dict[str, list[str]]:
    """The spellings of each state, under the commonest one."""
    groups: dict[str, list[str]] = defaultdict(list)
    for text in counts:
        groups[fold(text)].append(text)
    states: dict[str, list[str]] = {}
    for key, texts in groups.items():
        tally: Counter[str] = Counter()
        for text in texts:
            tally[tidy(text)] += counts[text]
        ranked = sorted(tally, key=lambda text: (-tally[text], text))
        # In short codes (a and A, Aa and AA) case carries meaning, unless one form is a rare slip.
        is_code = len(key) <= 2 and key.isalpha() and key not in _SHORT_WORDS
        labels = [text for text in ranked if is_code and tally[text] >= 0.1 * tally[ranked[0]]]
        for text in texts:
            states.setdefault(tidy(text) if tidy(text) in labels else ranked[0], []).append(text)
    return states


def in_order(labels: Iterable[str]) -> list[str]:
    """Labels by their place on a familiar scale, or else by their numbers and the alphabet."""
    folded = {label: fold(label) for label in labels}
    for names in _CALENDARS:
        if set(folded.values()) <= set(names):
            return sorted(folded, key=lambda label: names.index(folded[label]))
    ranks = scale_ranks(folded.values())
    natural = sorted(folded, key=lambda label: (_natural_key(folded[label]), folded[label], label))
    return sorted(natural, key=lambda label: ranks.get(folded[label], math.inf))


def on_a_scale(labels: Iterable[str]) -> list[str]:
    """The labels that are steps of an ordered scale, lowest first, if three or more are."""
    steps = [label for label in labels if not is_no_answer(fold(label))]
    folded = [*map(fold, steps)]
    ordered = len(steps) >= 3 and (scale_ranks(folded) or are_numbered(folded))
    return in_order(steps) if ordered else []


def side_of(label: str) -> int:
    """-1 for a bound such as "<0.5", 1 for one such as "100+", and 0 for any other label."""
    text = fold(label)
    return (-1 if _BELOW.search(text) else 1 if _ABOVE.search(text) else 0) * bool(
        _NUMBER.search(text)
    )


def _natural_key(text: str) -> list[str | float]:
    bare = re.sub(r"[$€£¥₹]|^[(\[]", "", _ABOVE.sub("", _BELOW.sub("", text)))
    parts = _NUMBER.split(bare)
    if len(parts) == 1:
        return [text]
    key: list[str | float] = [_value(part) if i % 2 else part for i, part in enumerate(parts)]
    key.insert(2, side_of(text))
    return key


def _value(number: str) -> float:
    return float(number.rstrip("km").replace(",", "")) * {"k": 1e3, "m": 1e6}.get(number[-1], 1)


def quoted(texts: Iterable[str], most: int = 4) -> str:
    """A few texts for a message, each in quotes."""
    listed = list(texts)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(f'"{text[:60]}{"…" * (len(text) > 60)}"' for text in listed[:most]) + more


def counted(count: int, noun: str) -> str:
    """Such as "1 row" or "1,204 rows"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
