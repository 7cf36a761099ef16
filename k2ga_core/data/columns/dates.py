"""Read dates and times of day in their common spellings, as seconds since 1970 in UTC."""

import warnings
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

DAY = 86_400
_YEARS_AHEAD = 12  # as far as due dates run
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)?"
_THEN_TIME = rf"(,?[ T]{_TIME} ?(z|utc|gmt|[-+]\d\d:?(\d\d)?)?)?$"
_YEAR_FIRST = rf"^\d{{4}}([-/.]\d\d?[-/.]\d\d?|-(0\d|1[012])){_THEN_TIME}"
_YEAR_LAST = rf"^\d\d?[-/.]\d\d?[-/.](\d\d|\d{{4}}){_THEN_TIME}"
_NAMED = (
    rf"^([a-z]+,? )?((\d\d?(st|nd|rd|th|\.)?[- ]?)?{_MONTH}|{_MONTH} \d\d?(st|nd|rd|th)?)"
    rf",?[- ]?(\d\d|\d{{4}}){_THEN_TIME}"
)
_CLOCK = rf"^{_TIME}$"


def look_like_dates(texts: pa.Array) -> np.ndarray:
    """Which texts have the shape of a date or a time."""
    return _matches(texts, "|".join([_YEAR_FIRST, _YEAR_LAST, _NAMED, _CLOCK]))


def day_comes_first(texts: pa.Array) -> bool | None:
    """Whether 01/02/2024 is in February, going by the other dates. None if they do not tell."""
    open_to_doubt = texts.filter(_matches(texts, _YEAR_LAST))
    parts = pc.extract_regex(open_to_doubt, r"^(?P<a>\d+)(?P<mark>.)(?P<b>\d+)")
    first, second = (pc.cast(pc.struct_field(parts, part), pa.int64()).to_numpy() for part in "ab")
    days_first, days_second = (first > 12).sum(), (second > 12).sum()
    if days_first != days_second or (first == second).all():
        return bool(days_first > days_second)
    return True if set(pc.struct_field(parts, "mark").unique().to_pylist()) == {"."} else None


def parse_dates(texts: pa.Array, day_first: bool) -> np.ndarray:
    """The moment that each text names, or NaN."""
    seconds = np.full(len(texts), np.nan)
    left = np.arange(len(texts))
    for shape in (_YEAR_FIRST, _YEAR_LAST, _NAMED, _CLOCK):
        fits = _matches(texts.take(left), shape)
        if fits.any():
            part = texts.take(left[fits]).to_pandas()
            part = "1970-01-01 " + part if shape == _CLOCK else part
            seconds[left[fits]] = _parse(part, day_first and shape == _YEAR_LAST)
        left = left[~fits]
    return seconds


def last_year(texts: pa.Array, seconds: np.ndarray) -> int:
    """The latest year that two digits can mean among these dates, or 0 if none is written so.

    The century turns in the longest run of years that no date has.
    """
    used = np.unique(_years(seconds[_have_short_years(texts, seconds)]) % 100)
    if not len(used):
        return 0
    now = datetime.now().year
    runs = np.diff(used, append=used[0] + 100)
    longest = int(runs.argmax())
    latest = now + _YEARS_AHEAD - (now + _YEARS_AHEAD - int(used[longest])) % 100
    earliest = latest + int(runs[longest]) - 100
    return now if runs[longest] <= 2 or earliest < 1900 else latest + int(runs[longest]) // 2


def in_century(texts: pa.Array, seconds: np.ndarray, until: int) -> np.ndarray:
    """The moments, with each two-digit year in the century up to `until`, unless that is 0."""
    if not until:
        return seconds
    short, moved = _have_short_years(texts, seconds), seconds.copy()
    months = seconds[short].astype("M8[s]").astype("M8[M]")
    right = months + ((until - _years(seconds[short])) // 100 * 1200).astype("m8[M]")
    moved[short] += (right.astype("M8[s]") - months.astype("M8[s]")).astype(float)
    return moved


def _have_short_years(texts: pa.Array, seconds: np.ndarray) -> np.ndarray:
    return ~np.isnan(seconds) & ~_matches(texts, rf"^[^:]*\d{{4}}|{_CLOCK}")


def _years(seconds: np.ndarray) -> np.ndarray:
    return seconds.astype("M8[s]").astype("M8[Y]").astype(int) + 1970


def date_text(seconds: float, with_time: bool) -> str:
    """A moment in ISO spelling. A time of day has no date."""
    moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    if not with_time:
        return moment.date().isoformat()
    precision = "auto" if seconds % 60 else "minutes"
    return moment.isoformat(" ", precision).removeprefix("1970-01-01 ")


def _parse(texts: pd.Series, day_first: bool) -> np.ndarray:
    seconds = np.full(len(texts), np.nan)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guess = guess_datetime_format(texts.iloc[0], dayfirst=day_first) or ""
    # One format for all is many times as fast as "mixed". A guess from one odd date is no guide.
    if "%m" in guess and day_first != guess.startswith("%d"):
        guess = ""
    for spelling in filter(None, (guess, "mixed")):
        left = np.isnan(seconds)
        moments = pd.to_datetime(
            texts[left], format=spelling, dayfirst=day_first, errors="coerce", utc=True
        )
        moments = moments.where(moments.dt.year.between(1, 9998))
        seconds[left] = (moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds()
    return seconds


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern, ignore_case=True).to_numpy(zero_copy_only=False)
