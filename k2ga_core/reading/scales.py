"""Recognise answers that form an ordered scale. Labels come folded: lower case, plain spaces."""

import re
from collections.abc import Collection

# The steps of each ladder, lowest first. A bar joins words for one step.
_LADDERS = [
    "never|not at all, almost never|hardly ever|very rarely, rarely|seldom, occasionally|once in a "
    "while, sometimes|some of the time, about half the time|half the time|about half of the time, "
    "often|frequently|regularly, very often|very frequently, usually|most of the time|mostly, "
    "almost always|nearly always, always|all the time|all of the time",
    "none of the time, a little of the time, some of the time, most of the time, all of the time",
    "never, once a year or less, yearly|annually|once a year, a few times a year|several times a "
    "year, less than once a month, once a month or less, monthly|once a month, a few times a month|"
    "a few times per month|several times a month, weekly|once a week, a few times a week|a few "
    "times per week|several times a week, daily|every day|once a day, several times a day",
    "not at all, several days, more than half the days, nearly every day",
    "none|not at all|none at all, very little, a little|a little bit, some|somewhat, a moderate "
    "amount|moderately, quite a bit, a lot|much, a great deal|very much|extremely",
    "none|zero|no, very low, low, below average|below normal, normal|average, mid|med|medium|middle"
    "|moderate, above average|above normal|elevated, high, very high, extreme|critical",
    "none|absent|normal, minimal, mild|slight|light, moderate, moderately severe, severe|heavy, "
    "very severe, extreme|critical",
    "xs|tiny|extra small, s|small, m|medium, l|large|big, xl|extra large|huge, xxl",
    "terrible|awful, very poor|very bad, poor|bad, below average, fair, average|ok|okay|neutral, "
    "above average, good, very good, great, excellent, outstanding",
    "beginner|novice, intermediate, advanced, expert",
    "no, maybe|sometimes|partly, yes",
    "cold, cool, mild, warm, hot",
    "underweight, normal|normal weight, overweight, obese",
    "definitely not, probably not, maybe|possibly|might or might not, probably|probably yes, "
    "definitely|definitely yes",
    "none, primary|elementary|less than high school|less than high school degree, secondary|high "
    "school|high school degree, some college|some college or associate degree, tertiary|college|"
    "university|bachelor|bachelors|bachelor's|bachelor degree|bachelor's degree, master|masters|"
    "master's|master's degree|graduate degree, phd|doctorate",
]
_STRENGTHS = (
    "not at all, not|not very|not so|not too, slightly|a little|a bit|mildly|tend to, somewhat|"
    "fairly|moderately|rather, , quite|mostly, very|strongly|much|highly, "
    "extremely|completely|totally|very strongly"
)
_OPPOSITES = {
    **{"bad": "good", "poor": "good", "worse": "better", "less": "more", "lower": "higher"},
    **{"difficult": "easy", "hard": "easy", "oppose": "support", "negative": "positive"},
    **{"liberal": "conservative", "false": "true", "sad": "happy"},
}
_MIDDLE = re.compile(r"neither .*|neutral|undecided|moderate|(about )?the same|no change")
_NO_ANSWER = re.compile(
    r"\(?(do(n'?t| not) know|dk|not sure|unsure|unknown|no (answer|opinion|response)|refus(ed|al)"
    r"|(prefer|rather) not .*|not (applicable|asked|stated)|n/?a|missing|other|blank)\)?"
)
# A range, a bound, or a numbered answer such as "1 - poor".
_NUMBERED = re.compile(
    r"[(\[]?((under|below|over|above|up to|\w+ than|[<>]=?|[≤≥]) ?)?-?[$€£¥₹]?\d[\d.,]*[km%]?"
    r"(\+.*|[ ,:=)–-].*)?"
)


def _steps(ladder: str) -> dict[str, int]:
    return {word: i for i, step in enumerate(ladder.split(", ")) for word in step.split("|")}


_RANKS = [*map(_steps, _LADDERS)]
_STRENGTH = _steps(_STRENGTHS)
_GRADED = re.compile(
    rf"(?:(?:yes|no), )?(?:({'|'.join(sorted(filter(None, _STRENGTH), key=len)[::-1])})\b ?)?"
    r"(.*?)(?: (strongly|somewhat|slightly|a little|completely))?"
)


def is_no_answer(label: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(label))


def scale_ranks(labels: Collection[str]) -> dict[str, int]:
    """Each label's rank, if they are words of one scale. One such as "don't know" has none."""
    answers = [label for label in labels if not is_no_answer(label)]
    if len(answers) < 3:
        answers = list(labels)
    spaced = [label.replace("_", " ") for label in answers]
    for ranks in (*_RANKS, _graded(spaced)):
        if all(label in ranks for label in spaced):
            return {label: ranks[key] for label, key in zip(answers, spaced, strict=True)}
    return {}


def are_numbered(labels: Collection[str]) -> bool:
    """Whether the labels are ranges, or answers that begin with numbers of their own."""
    starts = {re.sub(r"(\d)[ :=)–-].*", r"\1", label) for label in labels}
    return len(starts) == len(labels) and all(map(_NUMBERED.fullmatch, labels))


def _graded(labels: list[str]) -> dict[str, int]:
    """Ranks for degrees of one quality, or of it and its opposite: "very unlikely"."""
    ranks = {label: 0 for label in labels if _MIDDLE.fullmatch(label)}
    parts = [
        found for label in labels if label not in ranks and (found := _GRADED.fullmatch(label))
    ]
    qualities = sorted({part[2] for part in parts}, key=len)
    if len(labels) < 3 or len(qualities) not in (1, 2):
        return {}
    low = None
    if len(qualities) == 2:
        lows = [a for a, b in (qualities, qualities[::-1]) if _is_opposite(a, b)]
        if not lows:
            return {}
        low = lows[0]
    for part in parts:
        strength = _STRENGTH[part[1] or part[3] or ""]
        rank = strength - 2 if strength < 2 else strength  # "not" lies below the middle
        ranks[part[0]] = -rank if part[2] == low else rank
    return ranks


def _is_opposite(low: str, high: str) -> bool:
    prefixed = low in (prefix + high for prefix in ("un", "dis", "in", "im", "ir"))
    return prefixed or _OPPOSITES.get(low) == high or (low, high[:4]) == ("oppose", "favo")
