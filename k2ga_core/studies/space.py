"""The settings that a study varies, their ranges, and their map to the unit cube."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from k2ga_core.errors import K2GAError, unknown
from k2ga_core.settings import OPTIONS, Settings

type Point = dict[str, Any]

RATES = ("first_learning_rate", "last_learning_rate")  # the two halves of `learning_rates`
LEARNED = "learned"  # as a `binning`: none is named, so the cuts are learned


@dataclass(frozen=True)
class Dimension:
    """One setting's range: `choices`, or numbers from `low` to `high`.

    `only_if` names an earlier choice, and the values of it under which this setting applies.
    """

    name: str
    low: float = 0
    high: float = 1
    log: bool = False
    choices: tuple[Any, ...] = ()
    only_if: tuple[str, tuple[Any, ...]] | None = None

    @property
    def whole(self) -> bool:
        return self.name in OPTIONS and OPTIONS[self.name].kind == "int"

    @property
    def label(self) -> str:
        if self.name in OPTIONS:
            return OPTIONS[self.name].label
        return self.name.replace("_", " ").capitalize()

    @property
    def size(self) -> float:
        """How many values there are."""
        if self.choices:
            return len(self.choices)
        return self.high - self.low + 1 if self.whole or self.low == self.high else math.inf

    def value(self, position: float) -> Any:
        """The value at a position from 0 to 1."""
        if self.choices:
            return self.choices[min(int(position * len(self.choices)), len(self.choices) - 1)]
        start, end = self._ends()
        number = start + float(position) * (end - start)
        number = math.exp(number) if self.log else number
        # Four figures are short enough to retype, and finer than any trial can tell apart.
        rounded = round(number) if self.whole else float(f"{number:.4g}")
        return min(max(rounded, self.low), self.high)

    def position(self, value: Any) -> float:
        """The inverse of `value`. A number outside the range takes the nearer end."""
        if self.choices:
            return (self.choices.index(value) + 0.5) / len(self.choices)
        start, end = self._ends()
        number = min(max(value, self.low), self.high)
        return ((math.log(number) if self.log else number) - start) / ((end - start) or 1)

    def _ends(self) -> tuple[float, float]:
        margin = 0.5 if self.whole else 0  # so that the end values get a full share
        low, high = self.low - margin, self.high + margin
        return (math.log(low), math.log(high)) if self.log else (low, high)

    def within(self, given: Any) -> Dimension:
        """This setting with the user's range: (low, high), a list of choices, or one value."""
        several = isinstance(given, list | tuple | range | np.ndarray)
        values = [_checked(self.name, value) for value in (given if several else [given])]
        if self.choices or len(values) > 2:
            if not values:
                raise K2GAError(f"The range of {self.name} needs at least one choice.")
            return replace(self, choices=tuple(dict.fromkeys(values)))
        if not values or values[0] > values[-1]:
            raise K2GAError(f"The range of {self.name} must be (low, high), not {given!r}.")
        log = self.log and values[0] > 0
        return replace(self, low=values[0], high=values[-1], log=log, choices=())


@dataclass(frozen=True)
class Space:
    """What a study may vary. A point holds the settings that apply, by name."""

    dimensions: tuple[Dimension, ...]

    @classmethod
    def from_parts(cls, saved: Sequence[Mapping[str, Any]]) -> Space:
        """The space whose dimensions had these `vars`, checked like a user's ranges."""
        dimensions = []
        for fields in saved:
            parent, values = fields["only_if"] or (None, ())
            only_if = (str(parent), tuple(values)) if parent else None
            each = Dimension(**{**fields, "only_if": only_if})
            dimensions.append(each.within(each.choices or (each.low, each.high)))
        return cls(tuple(dimensions))

    @property
    def names(self) -> list[str]:
        return [dimension.name for dimension in self.dimensions]

    def within(self, ranges: Mapping[str, Any] | None) -> Space:
        """This space with the user's ranges in place of its own."""
        if not isinstance(ranges, Mapping | None):
            raise K2GAError('ranges must map settings to ranges, as in {"ess": (0.5, 20)}.')
        given = dict(ranges or {})
        if "learning_rates" in given and RATES[0] in self.names:
            given = dict.fromkeys(RATES, given.pop("learning_rates")) | given
        for name in given:
            if name not in self.names:
                error = unknown("tuned setting", name, self.names)
                raise K2GAError(f"{error} This goal tunes {', '.join(self.names)}.")
        return Space(
            tuple(
                each.within(given[each.name]) if each.name in given else each
                for each in self.dimensions
            )
        )

    def applying(self, values: Mapping[str, Any]) -> Point:
        """The values of the settings that apply."""
        point: Point = {}
        for each in self.dimensions:
            if each.only_if is None or point.get(each.only_if[0]) in each.only_if[1]:
                point[each.name] = values[each.name]
        return point

    def point(self, positions: Sequence[float] | np.ndarray) -> Point:
        """The point at a place in the unit cube."""
        pairs = zip(self.dimensions, positions, strict=True)
        return self.applying({each.name: each.value(position) for each, position in pairs})

    def current(self, settings: Settings, columns: int, model: str = "tables") -> Point:
        """The point at which these settings stand. It may lie outside the ranges."""
        rates = dict(zip(RATES, settings.learning_rates, strict=True))
        chosen = {"score": settings.table_score, "bins": settings.cutting.bins}
        chosen["binning"] = LEARNED if settings.learns_cuts else settings.cutting.method
        chosen |= {"model": model, "edge_penalty": settings.penalty(columns)}
        return self.applying(vars(settings) | rates | chosen)

    def can_place(self, point: Point) -> bool:
        """Whether each of the point's choices is one of this space's."""
        return all(
            point[each.name] in each.choices
            for each in self.dimensions
            if each.choices and each.name in point
        )

    def features(self, points: Sequence[Point]) -> list[np.ndarray]:
        """For a regression model, one block for each setting: positions, or one-hot choices."""

        def block(each: Dimension) -> list[list[float]]:
            values = [point.get(each.name) for point in points]
            if each.choices:
                return [[float(value == choice) for choice in each.choices] for value in values]
            return [[0.5 if value is None else each.position(value)] for value in values]

        return [np.array(block(each)) for each in self.dimensions]


def keywords_of(point: Point) -> dict[str, Any]:
    """A point as keywords for `learn`."""
    keywords = {name: value for name, value in point.items() if name not in RATES}
    if RATES[0] in point:
        keywords["learning_rates"] = tuple(point[name] for name in RATES)
    if point.get("binning") == LEARNED:
        keywords |= {"binning": None, "bins": None}
    return keywords


def _checked(name: str, value: Any) -> Any:
    if name in RATES:
        return Settings().but(learning_rates=(value, value)).learning_rates[0]
    if name == "binning" and isinstance(value, str) and value == LEARNED:
        return value
    if value is None or hasattr(value, "columns"):
        raise K2GAError(f"The range of {name} must hold plain values, not {type(value).__name__}.")
    return getattr(Settings().but(**{name: value}), name)
