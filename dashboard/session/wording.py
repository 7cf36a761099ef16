"""Between the page's words and the core's, whose refusals name keywords as Python spells them."""

import re

from k2ga_core.errors import K2GAError
from k2ga_core.settings import OPTIONS

ENDINGS = {
    "converged": "converged",
    "generations": "reached the last generation",
    "time_limit": "reached the time limit",
    "work_limit": "reached the work limit",
    "target_score": "reached the target score",
    "stopped": "stopped by you",
    "given": "is your own network, fitted",
    "consensus": "is the resamples' consensus, fitted",
}
_LABELS = {name: option.label for name, option in OPTIONS.items()} | {
    "first_learning_rate": "First learning rate",
    "last_learning_rate": "Last learning rate",
    "skip_rows": "Rows to skip",
    "day_first": "the order of day and month",
    "gap_markers": "Values that mean a gap",
}
# Quoted text is the user's. A keyword that is also a plain word counts only before "must".
_KEYWORD = re.compile(r'"[^"]*"|\b[a-z]+(?:_[a-z]+)+\b|\b[a-z]+(?= must be\b)')


def in_page_words(message: object) -> str:
    return _KEYWORD.sub(lambda word: _LABELS.get(word[0], word[0]), str(message))


def typed_number(text: str) -> float | None:
    """The number in a field, or None if it is empty. A comma is read only between thousands."""
    bare = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text) if text[:1] != "0" else text
    try:
        return float(bare) if text.strip() else None
    except ValueError:
        raise K2GAError(f'"{text}" is not a number. Write one such as 1500 or 2.5.') from None
