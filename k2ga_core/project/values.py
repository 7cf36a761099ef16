"""Single values as JSON. What JSON lacks is written as {"$": [kind, content]}."""

import datetime as dt
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

TAG = "$"


def to_json(value: Any) -> Any:
    """The value, exactly. An object of a kind that is not listed here is kept as its text."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = pd.Series([value])[0]
    elif isinstance(value, np.floating):
        value = float(str(value))  # a short float keeps the digits that it shows
    elif isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value) in (str, bool, int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    for kind, (family, write, _) in _KINDS.items():
        if isinstance(value, family):
            return {TAG: [kind, write(value)]}
    return str(value)


def from_json(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return saved
    kind, content = saved[TAG]
    return _KINDS[kind][2](content)


def _write_all(values: Any) -> list[Any]:
    return [to_json(value) for value in values]


def _read_all(saved: list[Any]) -> list[Any]:
    return [from_json(value) for value in saved]


def _write_moment(moment: pd.Timestamp) -> list[Any]:
    return [moment.isoformat(), moment.unit, getattr(moment.tzinfo, "key", None)]


def _read_moment(saved: list[Any]) -> pd.Timestamp:
    text, unit, zone = saved
    moment = pd.Timestamp(text).as_unit(unit)
    return moment.tz_convert(zone) if zone else moment


# A subclass comes before its base.
_KINDS: dict[str, tuple[Any, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, repr, float),
    "NA": (type(pd.NA), str, lambda _: pd.NA),
    "NaT": (type(pd.NaT), str, lambda _: pd.NaT),
    "timestamp": (pd.Timestamp, _write_moment, _read_moment),
    "datetime": (dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "duration": (
        pd.Timedelta,
        lambda span: [str(span), span.unit],
        lambda saved: pd.Timedelta(saved[0]).as_unit(saved[1]),
    ),
    "timedelta": (
        dt.timedelta,
        lambda span: [span.days, span.seconds, span.microseconds],
        lambda saved: dt.timedelta(*saved),
    ),
    "period": (pd.Period, lambda at: [str(at), at.freqstr], lambda saved: pd.Period(*saved)),
    "interval": (
        pd.Interval,
        lambda span: _write_all([span.left, span.right, span.closed]),
        lambda saved: pd.Interval(*_read_all(saved)),
    ),
    "decimal": (Decimal, str, Decimal),
    "complex": (complex, str, complex),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "tuple": (tuple, _write_all, lambda saved: tuple(_read_all(saved))),
    "list": (list | np.ndarray, _write_all, _read_all),
    "set": (set | frozenset, _write_all, lambda saved: set(_read_all(saved))),
    "mapping": (Mapping, lambda pairs: _write_all(pairs.items()), lambda s: dict(_read_all(s))),
}
