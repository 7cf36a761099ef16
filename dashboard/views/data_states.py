"""The details of one column: its states, and the choices that do not fit in its row."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard import messages
from dashboard.text import plain
from dashboard.views import data_choices
from dashboard.workspace import Workspace
from k2ga_core.data import Prepared
from k2ga_core.data.dates import date_text
from k2ga_core.data.outcome import Outcome
from k2ga_core.data.schema import BLANK, Column
from k2ga_core.errors import K2GAError
from k2ga_core.settings import OPTIONS

_SHOWN_STATES = 9


def show(workspace: Workspace, prepared: Prepared) -> None:
    sources = [each.source for each in prepared.outcomes]
    first = next((i for i, each in enumerate(prepared.outcomes) if each.column), 0)
    left, middle, right = st.columns([5, 3, 4], gap="medium")
    with left.container(key="column-details"):
        source = st.selectbox("Column", sources, first, key=f"details-{workspace.edition}")
        outcome = prepared.outcomes[sources.index(source)]
        if len(source) > 70:
            st.text(source)
        if notes := prepared.report["notes"][sources.index(source)]:
            st.caption(plain(notes))
        if column := outcome.column:
            _counts(column, prepared.codes[prepared.schema.names.index(column.name)])
        if undone := dict.fromkeys(data_choices.of(workspace, source)):
            arguments = (workspace, data_choices.choose, workspace, {source: undone})
            st.button("Reset this column", on_click=messages.attempt, args=arguments)
    if column:
        with middle:
            _merge(workspace, column)
            _reorder(workspace, column)
    with right:
        _more(workspace, outcome)


def _counts(column: Column, codes: np.ndarray) -> None:
    rows = np.bincount(codes, minlength=len(column.states))[: len(column.states)]
    st.dataframe(
        pd.DataFrame({"State": column.states, "Rows": rows}),
        hide_index=True,
        height=38 + 35 * min(len(rows), _SHOWN_STATES),
        column_config={
            "State": st.column_config.TextColumn(width=370),
            "Rows": st.column_config.ProgressColumn(
                width=110, format="localized", min_value=0, max_value=int(rows.max()), color="blue"
            ),
        },
    )


def _form(workspace: Workspace, source: str, name: str) -> tuple[Any, str]:
    """A form that starts afresh whenever its column or that column's choices change."""
    key = f"{name}-{workspace.edition}-{hash((source, repr(data_choices.of(workspace, source))))}"
    return st.form(key), key


def _submit(
    workspace: Workspace, label: str, source: str, read: Callable[[], dict[str, Any]]
) -> None:
    def chosen() -> None:
        data_choices.choose(workspace, {source: read()})

    st.form_submit_button(label, on_click=messages.attempt, args=(workspace, chosen))


def _pinned(workspace: Workspace, column: Column) -> dict[str, Any]:
    """Bins are merged and ordered by label, so their cuts may no longer move."""
    given = data_choices.of(workspace, column.source)
    kept = {key: given.get(key) for key in ("merge", "order")}
    dates = column.kind == "dates"
    cuts = [date_text(cut, bool(cut % 86_400)) if dates else cut for cut in column.cuts]
    return kept | ({"cuts": cuts} if cuts else {})


def _merge(workspace: Workspace, column: Column) -> None:
    def read() -> dict[str, Any]:
        states, name = st.session_state[f"{key}-states"], st.session_state[f"{key}-name"].strip()
        if len(states) < (1 if name else 2):
            raise K2GAError("Pick two states to merge, or one state and a new name for it.")
        name, choices = name or " or ".join(states), _pinned(workspace, column)
        merge = dict(choices["merge"] or {})
        olds = [
            old
            for state in dict.fromkeys([*states, name])
            for old in merge.pop(state, [state] * (state in states))
        ]
        order = [name if state in states else state for state in choices["order"] or ()]
        return choices | {
            "merge": merge | {name: olds},
            "order": list(dict.fromkeys(order)) or None,
        }

    form, key = _form(workspace, column.source, "merge")
    with form:
        st.multiselect("States to merge", _states(column), key=f"{key}-states")
        st.text_input("Name of the merged state", key=f"{key}-name")
        _submit(workspace, "Merge states", column.source, read)


def _reorder(workspace: Workspace, column: Column) -> None:
    def read() -> dict[str, Any]:
        return _pinned(workspace, column) | {"order": st.session_state[f"{key}-order"] or None}

    form, key = _form(workspace, column.source, "reorder")
    with form:
        st.multiselect("States, first to last", _states(column), key=f"{key}-order")
        st.caption("Those that you do not pick follow in their present order.")
        _submit(workspace, "Set the order", column.source, read)


def _states(column: Column) -> list[str]:
    return [state for state in column.states if state != BLANK]


def _more(workspace: Workspace, outcome: Outcome) -> None:
    given = data_choices.of(workspace, outcome.source)
    start = {name: given.get(name) for name in ("gaps", "binning", "decimal", "day_first")}
    start["name"] = given.get("name") or ""
    start["cuts"] = "; ".join(map(str, given.get("cuts") or ()))
    start["gap_markers"] = "; ".join(map(str, given.get("gap_markers") or ()))
    start["no_markers"] = "gap_markers" in given and not given["gap_markers"]

    def read() -> dict[str, Any]:
        now = {name: st.session_state.get(f"{key}-{name}", old) for name, old in start.items()}
        changes = {name: value for name, value in now.items() if value != start[name]}
        if "name" in changes:
            changes["name"] = changes["name"].strip() or None
        if "cuts" in changes:
            changes["cuts"] = _split(now["cuts"])
        if changes.pop("no_markers", None) is not None or "gap_markers" in changes:
            changes["gap_markers"] = [] if now["no_markers"] else _split(now["gap_markers"])
        return changes

    def pick(label: str, name: str, labels: dict[Any, str]) -> None:
        options = [None, *labels]
        st.selectbox(
            label,
            options,
            options.index(start[name]),
            lambda option: labels.get(option, "automatic"),
            key=f"{key}-{name}",
        )

    def text(label: str, name: str, example: str) -> None:
        st.text_input(label, start[name], key=f"{key}-{name}", placeholder=example)

    form, key = _form(workspace, outcome.source, "more")
    with form:
        text("Short name", "name", "")
        left, right = st.columns(2)
        with left:
            pick("This column's gaps", "gaps", {each: each for each in OPTIONS["gaps"].choices})
            text("Values that mean a gap", "gap_markers", "-99; refused")
            st.checkbox("Only blanks are gaps", bool(start["no_markers"]), key=f"{key}-no_markers")
        with right:
            if outcome.kind in ("numbers", "dates"):
                pick(
                    "This column's binning",
                    "binning",
                    {each: each for each in OPTIONS["binning"].choices},
                )
                text("Own cuts", "cuts", "18; 65" if outcome.kind == "numbers" else "2024-01-01")
            if outcome.kind == "numbers":
                pick("Decimal mark", "decimal", {".": "point", ",": "comma"})
            if outcome.kind == "dates":
                pick("01/02/2024 is", "day_first", {True: "1 February", False: "2 January"})
        _submit(workspace, "Apply", outcome.source, read)


def _split(text: str) -> list[str] | None:
    parts = text.replace(", ", ";").split(";")
    return [part.strip() for part in parts if part.strip()] or None
