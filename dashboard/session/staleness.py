"""Whether a run or a study still answers for the session, and if not, what has changed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from dashboard.session.state import DATA_OPTIONS, Session
from k2ga_core.graph.constraint_list import ConstraintList
from k2ga_core.sameness import differing, same
from k2ga_core.settings import CONSTRAINTS, OPTIONS, Settings

_CHANGE_NO_RESULT = ("threads",)


class Change(NamedTuple):
    """`part` is "data", "options" or "constraints". `text` may hold the user's names."""

    part: str
    text: str


def changes(session: Session, made: Any) -> list[Change]:
    """What has changed since this run, study or search was made. Nothing, if it is up to date."""
    then = made.settings
    if hasattr(made, "folds"):  # such a study has a target of its own, and names it
        then = then.but(target=session.settings.target)
    found = differences(then, session.settings)
    # A project saved from Python can hold a study of other rows.
    own = getattr(made, "table", None)
    if own is not None and not session.remember(
        f"same table {type(made).__name__}", made, lambda: own.equals(session.table)
    ):
        found.insert(0, Change("data", "it was made from another table"))
    return found


def parts(found: list[Change]) -> set[str]:
    return {each.part for each in found}


def differences(then: Settings, now: Settings) -> list[Change]:
    if then is now:
        return []
    found = [Change("data", text) for text in (*_filters(then, now), *_columns(then, now))]
    for name in differing(then, now):
        if name not in (*CONSTRAINTS, *_CHANGE_NO_RESULT, "columns", "filters"):
            option, old, new = OPTIONS[name], getattr(then, name), getattr(now, name)
            text = f"{option.label} is {spelt(new)}, not {spelt(old)}"
            found.append(Change("data" if name in DATA_OPTIONS else "options", text))
    old, new = ConstraintList.of(then), ConstraintList.of(now)
    found += [Change("constraints", f"{each} is new") for each in new.remove(*old)]
    return found + [Change("constraints", f"{each} is gone") for each in old.remove(*new)]


def spelt(value: object) -> str:
    """An option's value, in the page's words."""
    match value:
        case None | ():
            return "unset"
        case bool():
            return "on" if value else "off"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:g}"
        case [[_, _], *_]:
            return f"{len(value):,} edges"
        case tuple() | list():
            return ", ".join(map(spelt, value))
        case str():
            return value
    return "your own"


def _filters(then: Settings, now: Settings) -> Iterator[str]:
    for name in {**then.filters, **now.filters}:
        if name not in then.filters:
            yield f"rows are filtered by {name}"
        elif name not in now.filters:
            yield f"rows are no longer filtered by {name}"
        elif not same(then.filters[name], now.filters[name]):
            yield f"the filter on {name} has changed"


def _columns(then: Settings, now: Settings) -> Iterator[str]:
    for name in {**then.columns, **now.columns}:
        old, new = then.columns.get(name, {}), now.columns.get(name, {})
        if old.get("use") != new.get("use") and False in (old.get("use"), new.get("use")):
            yield f"{name} is {'left out' if new.get('use') is False else 'no longer left out'}"
        elif not same(old, new):
            yield f"the choices for {name} have changed"
