"""Whether two sets of settings are the same, even after a trip through a project file."""

from collections.abc import Mapping
from typing import Any

from k2ga_core.settings import OPTIONS, Settings


def differing(then: Settings, now: Settings) -> list[str]:
    """The options whose values are not the same."""
    return [name for name in OPTIONS if not same(getattr(then, name), getattr(now, name))]


def alike(then: Settings, now: Settings) -> bool:
    """Whether they give the same results."""
    return differing(then, now) in ([], ["threads"])


def same(one: Any, other: Any) -> bool:
    """A file turns tuples into lists, so those are alike."""
    if one is other:
        return True
    if hasattr(one, "equals") or hasattr(other, "equals"):
        return type(one) is type(other) and bool(one.equals(other))
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(same, one, other, strict=True))
    return bool(one == other)
