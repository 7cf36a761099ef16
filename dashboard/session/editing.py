"""Change the choices about columns and rows.

Each change is one step of Undo. Whatever stands in its way, such as a constraint on a column that
goes, gives way and is named. A change that the table cannot bear raises, and changes nothing.
"""

import re
from collections.abc import Mapping
from typing import Any

from dashboard.session import searching, staleness
from dashboard.session.state import Session, data_key
from dashboard.text import counted
from k2ga_core.data import Prepared
from k2ga_core.data.columns.choices import as_texts
from k2ga_core.data.columns.dates import date_text
from k2ga_core.data.filters import filter_values
from k2ga_core.data.patterns import SkippedBlock
from k2ga_core.data.preparation import survey
from k2ga_core.data.schema import Column
from k2ga_core.errors import K2GAError
from k2ga_core.graph.constraint_list import ConstraintList
from k2ga_core.reading.layout import distinct_names
from k2ga_core.sameness import same
from k2ga_core.settings import OPTIONS, Settings
lazy from k2ga_core.learning.notes import Note

_BY_LABEL = ("merge", "order")
_REPLACES = {"kind": ("cuts", "bins", "binning"), "bins": ("cuts",), "binning": ("cuts",)}


def surveyed(session: Session, settings: Settings | None = None) -> Prepared:
    """The table's columns, even if too few are usable to learn from. May raise K2GAError."""
    settings = settings or session.settings
    try:
        return session.prepared_for(settings)
    except K2GAError:
        return session.remember(
            "survey", data_key(settings), lambda: survey(session.table, settings)
        )


def unfiltered(session: Session) -> Prepared:
    """The columns as they would be with every row."""
    if not session.settings.filters:
        return surveyed(session)
    whole = session.settings.but(filters={})
    return session.remember("unfiltered", data_key(whole), lambda: survey(session.table, whole))


def choices(session: Session, source: str) -> Mapping[str, Any]:
    return session.settings.columns.get(source, {})


def choose(session: Session, source: str, **new: Any) -> None:
    """Change one column's choices. None takes a choice back."""
    replaced = {old for name in new for old in _REPLACES.get(name, ())}
    kept = {name: each for name, each in choices(session, source).items() if name not in replaced}
    settings = _with_choices(session.settings, source, kept | new)
    if new == {"use": False}:
        label = f"Left out {source}"
    else:
        label = f"Using {source}" if new.keys() == {"use"} else f"Changed {source}"
    apply(session, settings, label)


def use(session: Session, source: str, wanted: bool) -> None:
    """Tick or untick a column. Ticking it again leaves no trace, where K2GA would use it anyway."""
    if wanted and choices(session, source).get("use") is False:
        plain = _with_choices(session.settings, source, {**choices(session, source), "use": None})
        if any(each.source == source and each.column for each in surveyed(session, plain).outcomes):
            choose(session, source, use=None)
            return
    choose(session, source, use=wanted)


def reset(session: Session) -> None:
    apply(session, session.settings.but(columns={}, filters={}), "Reset the choices")


def keep_rows(session: Session, source: str, wanted: list[str] | dict[str, str]) -> None:
    """Filter by these values, or by a range with "from" and "to". Nothing removes the filter."""
    filters = {**session.settings.filters, source: wanted}
    settings = session.settings.but(filters={name: each for name, each in filters.items() if each})
    if wanted:
        # Among fewer rows, a column of names or notes can pass for one of categories.
        left_out = {each.source for each in unfiltered(session).outcomes if not each.column}
        for each in _fitted(session, settings)[1].outcomes:
            if each.column and each.source in left_out:
                given = {**settings.columns.get(each.source, {}), "use": False}
                settings = _with_choices(settings, each.source, given)
    apply(
        session, settings, f"Filtered by {source}" if wanted else f"Removed the filter on {source}"
    )


def leave_out_block(session: Session, block: SkippedBlock) -> None:
    """Filter away the rows whose one answer explains a block of blanks."""
    column = session.prepared.schema.columns[block.column]
    given = session.settings.filters.get(column.source)
    listed = given is not None and not isinstance(given, Mapping)
    values = list(as_texts(given)) if listed else values_of(session, column.source)
    keep_rows(session, column.source, block.other_answers(session.prepared.schema, values))


def values_of(session: Session, source: str) -> list[str]:
    """The values by which a column can be filtered."""
    table = session.table
    assert table is not None
    array = table.iloc[:, distinct_names(table.columns).index(source)].array
    return session.remember("filter values", source, lambda: filter_values(array))


def take_remedy(session: Session, note: Note) -> None:
    """Make the change that a note offers, and learn again."""
    apply(session, session.settings.but(**note.changes), note.remedy)
    searching.learn(session)


def change_data(session: Session, name: str, value: Any) -> None:
    """Change one of the options that concern the whole table."""
    label = f"{OPTIONS[name].label}: {staleness.spelt(value)}"
    apply(session, session.settings.but(**{name: value}), label)


def merge_states(session: Session, column: Column, states: list[str], name: str) -> None:
    if len(states) < (1 if name else 2):
        raise K2GAError("Pick two states to merge, or one state and a new name for it.")
    name, given = name or " or ".join(states), choices(session, column.source)
    merge = dict(given.get("merge") or {})
    olds = [
        old
        for state in dict.fromkeys([*states, name])
        for old in merge.pop(state, [state] * (state in states))
    ]
    order = dict.fromkeys(name if each in states else each for each in given.get("order") or ())
    new = {"merge": merge | {name: olds}, "order": list(order) or None}
    choose(session, column.source, **_pinned(column), **new)


def order_states(session: Session, column: Column, first: list[str]) -> None:
    choose(session, column.source, **_pinned(column), order=first or None)


def typed_list(text: str) -> list[str] | None:
    """Values with semicolons between them, or else commas and spaces."""
    parts = text.split(";" if ";" in text else ", ")
    return [part.strip() for part in parts if part.strip()] or None


def typed_cuts(text: str, decimal: str) -> list[str] | None:
    """Commas divide cuts too, unless they could be part of one number."""
    if ";" in text or not (parts := typed_list(text)):
        return typed_list(text)
    for part in parts:
        if "," in part and (decimal == "," or re.search(r"\d,\d{3}(?!\d)", part)):
            one = part.replace(",", "." if decimal == "," else "")
            raise K2GAError(
                f'Is "{part}" one cut or more? Write {one} for one, or {part.replace(",", "; ")}.'
            )
    return typed_list(";".join(parts).replace(",", ";") + ";")


def apply(session: Session, settings: Settings, label: str) -> None:
    """Take up other data settings. Constraints follow a column that is renamed."""
    assert session.table is not None
    fitted, prepared = _fitted(session, settings)
    lost = [
        f"Merges and order of states that are gone from {source} went too"
        for source, given in settings.columns.items()
        if not same(given, fitted.columns.get(source, {}))
    ]
    in_use = set(prepared.schema.names)
    sources = distinct_names(session.table.columns)
    names = {name: name for name in in_use}  # the lagged columns among them
    names |= {_name(session.settings, source): _name(fitted, source) for source in sources}
    fitted = _with_names(fitted, names, in_use)
    if gone := len(session.constraints) - len(ConstraintList.of(fitted)):
        lost.append(f"{counted(gone, 'constraint')} went too")
    with session.jobs.lock:
        session.take_step(fitted, ". ".join([label, *lost]))


def _fitted(session: Session, settings: Settings) -> tuple[Settings, Prepared]:
    """The settings without merges and orders of states that no longer exist, and their table."""
    try:
        return settings, surveyed(session, settings)
    except K2GAError:
        arranged = {s: each for s, each in settings.columns.items() if each.keys() & {*_BY_LABEL}}
        if not arranged:
            raise
    bare = settings
    for source, given in arranged.items():
        bare = _with_choices(bare, source, {**given, **dict.fromkeys(_BY_LABEL)})
    for each in survey(session.table, bare).outcomes:
        if each.column and (given := arranged.get(each.source, {})):
            states = set(each.column.states)
            merge = {
                new: kept
                for new, olds in (given.get("merge") or {}).items()
                if (kept := [old for old in olds if old in states])
            }
            order = [state for state in given.get("order") or () if state in {*states, *merge}]
            left = {**given, "merge": merge or None, "order": order or None}
            settings = _with_choices(settings, each.source, left)
    return settings, surveyed(session, settings)


def _with_choices(settings: Settings, source: str, given: Mapping[str, Any]) -> Settings:
    made = {name: value for name, value in given.items() if value is not None}
    columns = {**settings.columns, source: made}
    return settings.but(columns={name: each for name, each in columns.items() if each})


def _pinned(column: Column) -> dict[str, Any]:
    """Bins are merged and ordered by label, so their cuts may no longer move."""
    dates = column.kind == "dates"
    cuts = [date_text(cut, bool(cut % 86_400)) if dates else cut for cut in column.cuts]
    return {"cuts": cuts} if cuts else {}


def _name(settings: Settings, source: str) -> str:
    return str(settings.columns.get(source, {}).get("name") or source).strip()


def _with_names(settings: Settings, names: dict[str, str], in_use: set[str]) -> Settings:
    """The settings under the columns' new names, without what they say of columns not in use."""
    moved = (
        each._replace(source=names.get(each.source, ""), target=names.get(each.target, ""))
        for each in ConstraintList.of(settings)
    )
    kept = (
        each for each in moved if each.source in in_use and (each.tier or each.target in in_use)
    )
    start, target = settings.initial_connections, names.get(settings.target or "")
    edges = [(names.get(parent, ""), names.get(child, "")) for parent, child in settings.start]
    return settings.but(
        **ConstraintList().add(*kept).keywords(),
        target=target if target in in_use else None,
        start=[edge for edge in edges if in_use.issuperset(edge)],
        order=[names[name] for name in settings.order if names.get(name) in in_use],
        initial_connections=start
        if isinstance(start, str)
        else start.rename(index=names, columns=names),
    )
