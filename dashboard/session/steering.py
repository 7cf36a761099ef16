"""Change the options and the constraints, go back to a run, and undo."""

from collections.abc import Iterable
from typing import Any

from dashboard.session import searching, staleness
from dashboard.session.searching import LEARN, checked
from dashboard.session.state import DATA_OPTIONS, Session
from k2ga_core.errors import K2GAError
from k2ga_core.graph.constraint_list import (
    FORBID_CONNECTION,
    FORBID_DIRECTION,
    REQUIRE,
    Constraint,
    ConstraintList,
)
from k2ga_core.sameness import differing
from k2ga_core.settings import CONSTRAINTS, OPTIONS, PRESETS


def set_option(session: Session, name: str, value: Any) -> None:
    """Change an option, for the next run. A bad value raises K2GAError, and changes nothing."""
    if name == "preset":
        _switch_preset(session, value)
    elif name in ("initial_connections", "start"):
        session.settings = checked(session, session.settings.but(**{name: value}))
    else:
        session.settings = session.settings.but(**{name: value})


def _switch_preset(session: Session, preset: str) -> None:
    """Take the new preset's value for each option in which the presets differ."""
    names = differing(PRESETS[session.settings.preset], PRESETS[preset])
    if not isinstance(session.settings.initial_connections, str):
        names = [name for name in names if name != "initial_connections"]
    _take_from(session, preset, names)


def reset_options(session: Session) -> None:
    _take_from(session, "default", OPTIONS.keys() - {*CONSTRAINTS, *DATA_OPTIONS})


def _take_from(session: Session, preset: str, names: Iterable[str]) -> None:
    session.settings = session.settings.but(**{n: getattr(PRESETS[preset], n) for n in names})


def steer(session: Session, constraints: ConstraintList, label: str = "") -> None:
    """Replace the constraints, and have the network follow. A contradiction changes nothing."""
    with session.jobs.lock:
        if set(constraints) != set(before := session.constraints):
            label = label or _described(before, constraints)
            settings = checked(session, session.settings.but(**constraints.keywords()))
            session.take_step(settings, label)
            searching.follow(session, label)


def constrain(session: Session, *wanted: Constraint, label: str = "") -> None:
    """Add constraints. Each replaces those on its pair that say the opposite."""
    opposed = [other for each in wanted for other in _opposed(each)]
    steer(session, session.constraints.remove(*opposed).add(*wanted), label)


def release(session: Session, *unwanted: Constraint) -> None:
    steer(session, session.constraints.remove(*unwanted))


def go_back(session: Session, number: int) -> None:
    """Show an earlier run, and take up its settings again."""
    with session.jobs.lock:
        if session.jobs.running(LEARN):
            raise K2GAError("A search is running. Stop it first, or let it end.")
        session.take_step(session.runs[number - 1].settings, f"Back to run {number}")
        session.show(number)


def undo(session: Session) -> None:
    """Take back the last step. The run that was on show returns, if it answers for the settings."""
    with session.jobs.lock:
        if not session.undo:
            return
        step = session.undo[-1]
        settings = session.settings.but(**step.before)
        steers = step.before.keys() <= set(CONSTRAINTS)
        session.settings = checked(session, settings) if steers else settings
        session.undo, session.notice = session.undo[:-1], f"Undone: {step.label}"
        search, earlier = session.search, session.runs[step.shown - 1] if step.shown else None
        own_search = session.jobs.running(LEARN) and not (search and search.before)
        outdated = staleness.parts(staleness.changes(session, earlier)) if earlier else set()
        if step.shown and not own_search and outdated <= {"options"}:
            session.jobs.abandon(LEARN)
            session.search = None
            session.show(step.shown)
        elif steers or own_search:
            searching.follow(session, session.notice)


def _opposed(constraint: Constraint) -> list[Constraint]:
    kind, source, target, _ = constraint
    ahead, back = (source, target), (target, source)
    return {
        FORBID_CONNECTION: [Constraint(REQUIRE, *ahead), Constraint(REQUIRE, *back)],
        FORBID_DIRECTION: [Constraint(REQUIRE, *ahead)],
        REQUIRE: [
            Constraint(REQUIRE, *back),
            Constraint(FORBID_DIRECTION, *ahead),
            Constraint(FORBID_CONNECTION, *ahead),
        ],
    }.get(kind, [])


def _described(before: ConstraintList, after: ConstraintList) -> str:
    added, removed = after.remove(*before).items, before.remove(*after).items
    if len(added) == 1 and len(removed) <= 2:
        return f"{added[0]}" + "".join(f", in place of {each}" for each in removed)
    if added:
        return "New constraints"
    return f"Removed: {removed[0]}" if len(removed) == 1 else f"Removed {len(removed)} constraints"
