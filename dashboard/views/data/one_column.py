"""The details of one column: its states, and every choice that can be made about it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.components import fields, messages, options, sheet
from dashboard.components.fields import Slot
from dashboard.session import editing
from dashboard.session.state import Session
from dashboard.text import plain
from k2ga_core.data import Prepared
from k2ga_core.data.columns.choices import KINDS, as_texts
from k2ga_core.data.columns.outcome import Outcome
from k2ga_core.data.schema import BLANK, Column
from k2ga_core.settings import OPTIONS


def show(session: Session, prepared: Prepared) -> None:
    sources = [each.source for each in prepared.outcomes]
    first = next((each.source for each in prepared.outcomes if each.column), sources[0])
    left, right = st.columns(2, gap="medium")
    with left.container(key="column-details"):
        source = fields.select(
            "Column", fields.of(session.forms.data, "column"), sources, default=first
        )
        outcome = prepared.outcomes[sources.index(source)]
        if len(source) > 40:
            st.text(source)
        if notes := prepared.report["notes"][sources.index(source)]:
            st.caption(plain(notes))
        if column := outcome.column:
            _counts(column, prepared.codes[prepared.schema.names.index(column.name)])
    with right:
        _choices(session, outcome)
        if column:
            _arrange(session, column)
        if undone := dict.fromkeys(editing.choices(session, source)):
            messages.button("Reset this column", lambda: editing.choose(session, source, **undone))


def _counts(column: Column, codes: np.ndarray) -> None:
    rows = np.bincount(codes, minlength=len(column.states))[: len(column.states)]
    lines = pd.DataFrame({"State": column.states, "Rows": rows, "Share": rows / rows.sum()})
    sheet.show(lines, "states", {"Share": sheet.share})


def _choices(session: Session, outcome: Outcome) -> None:
    source, given = outcome.source, editing.choices(session, outcome.source)

    def slot(name: str, value: Any, read: Callable[[Any], Any] = lambda new: new) -> Slot:
        def write(new: Any) -> None:
            session.forms.data.column = source
            editing.choose(session, source, **{name: read(new)})

        return Slot(f"column-{name}-{source}", value, write)

    def pick(label: str, name: str, labels: dict[Any, str]) -> None:
        fields.select(label, slot(name, given.get(name)), labels, labels.__getitem__, "automatic")

    def typed(label: str, name: str, example: str, read: Callable[[str], Any]) -> None:
        text = "; ".join(as_texts(given.get(name) or ()))
        fields.text(label, slot(name, text, read), placeholder=example)

    with st.grid(2, min_column_width=160, vertical_alignment="bottom"):
        typed("Short name", "name", "", lambda text: text.strip() or None)
        pick("Kind", "kind", {each: each for each in KINDS})
        pick("This column's gaps", "gaps", {each: each for each in OPTIONS["gaps"].choices})
        typed("Values that mean a gap", "gap_markers", "-99; refused", editing.typed_list)
        if outcome.kind in ("numbers", "dates"):
            own_bins = replace(OPTIONS["bins"], label="This column's bins", help="")
            options.widget(slot("bins", given.get("bins")), own_bins)
            pick("This column's binning", "binning", {e: e for e in OPTIONS["binning"].choices})
            example = "18; 65" if outcome.kind == "numbers" else "2024-01-01"
            mark = outcome.column.decimal if outcome.column else "."
            typed("Own cuts", "cuts", example, lambda text: editing.typed_cuts(text, mark))
        if outcome.kind == "numbers":
            pick("Decimal mark", "decimal", {".": "point", ",": "comma"})
        if outcome.kind == "dates":
            pick("01/02/2024 is", "day_first", {True: "1 February", False: "2 January"})
    no_markers = "gap_markers" in given and not given["gap_markers"]
    only_blanks = slot("gap_markers", no_markers, lambda ticked: [] if ticked else None)
    fields.tick("Only blanks are gaps", only_blanks._replace(name=f"only-blanks-{source}"))


def _arrange(session: Session, column: Column) -> None:
    form, source = session.forms.data, column.source
    states = [state for state in column.states if state != BLANK]

    def merge() -> None:
        picked = [state for state in form.merging.get(source, []) if state in states]
        editing.merge_states(session, column, picked, form.merged_name.get(source, "").strip())
        form.merging.pop(source, None)
        form.merged_name.pop(source, None)

    with st.container(border=True):
        fields.several("States to merge", fields.entry("merging", form.merging, source, []), states)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            slot = fields.entry("merged-name", form.merged_name, source, "")
            fields.text("Name of the merged state", slot)
            messages.button("Merge states", merge)
    order = editing.choices(session, source).get("order") or []
    fields.several(
        "States, first to last",
        Slot(f"order-{source}", order, lambda first: editing.order_states(session, column, first)),
        sorted(states),
        help="Those that you do not pick follow in their present order.",
    )
