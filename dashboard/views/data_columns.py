"""One editable row for each column."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit import column_config

from dashboard import messages, options
from dashboard.views import data_choices
from dashboard.workspace import Workspace
from k2ga_core import limits
from k2ga_core.data import Prepared
from k2ga_core.data.choices import KINDS

_LONG_NAME, _LONG_NOTE = 24, 105  # characters that fit on one line of a cell
_ROW_PIXELS, _WRAPPED_ROW_PIXELS, _TABLE_PIXELS = 35, 62, 420
_FOUND_KINDS = ("id", "free text", "constant", "empty")


def show(workspace: Workspace, prepared: Prepared) -> None:
    _editor(workspace, prepared)
    options.edit(workspace, ["bins", "binning", "gaps"], across=3)


def _editor(workspace: Workspace, prepared: Prepared) -> None:
    rows = workspace.remember("column rows", prepared, lambda: _rows(prepared))
    # A new key after each edit empties the editor's own record of edits.
    count = st.session_state.get("columns-edits", 0)
    key = f"columns-{workspace.edition}-{count}"

    def edited() -> None:
        edits = st.session_state[key]["edited_rows"]
        changes = {rows["column"][int(row)]: _changes(cells) for row, cells in edits.items()}
        st.session_state["columns-edits"] = count + 1
        data_choices.choose(workspace, changes)

    long_names = rows["column"].str.len().max() > _LONG_NAME
    wrapped = long_names or rows["notes"].str.len().max() > _LONG_NOTE
    row_height = _WRAPPED_ROW_PIXELS if wrapped else _ROW_PIXELS
    shown = min(len(rows), (_TABLE_PIXELS - 70 * bool(prepared.skipped)) // row_height)
    with st.container(key="column-table"):
        st.data_editor(
            rows,
            key=key,
            hide_index=True,
            height=38 + shown * row_height,
            row_height=row_height,
            placeholder="",
            disabled=["column", "states", "gaps", "histogram", "notes"],
            on_change=messages.attempt,
            args=(workspace, edited),
            column_config=_layout(long_names),
        )


def _layout(long_names: bool) -> dict[str, Any]:
    text, number = column_config.TextColumn, column_config.NumberColumn
    return {
        "use": column_config.CheckboxColumn("Use", width=60, pinned=True),
        "column": text("Column", width=440 if long_names else 170),
        "name": text("Short name", width=110),
        "kind": column_config.SelectboxColumn("Kind", width=84, options=[*KINDS, *_FOUND_KINDS]),
        "states": number("States", width=54),
        "gaps": number("Gaps", width=58, format="localized"),
        "histogram": column_config.BarChartColumn("Histogram", width=90, y_min=0, color="blue"),
        "bins": number("Bins", width=62, min_value=2, max_value=limits.STATES, step=1),
        "notes": text("What was done", width=320 if long_names else 590),
    }


def _rows(prepared: Prepared) -> pd.DataFrame:
    report, codes = prepared.report, dict(zip(prepared.schema.names, prepared.codes, strict=True))
    histograms, bins = [], []
    for each in prepared.outcomes:
        states = len(each.column.states) if each.column else 0
        counts = np.bincount(codes[each.name])[:states].tolist() if states else None
        histograms.append(each.histogram or counts)
        bins.append(len(each.column.bin_codes) or None if each.column else None)
    return pd.DataFrame(
        {
            "use": report["used"],
            "column": report["column"],
            "name": report["name"].where(report["name"] != report["column"], ""),
            "kind": report["kind"],
            "states": report["states"].where(report["used"]).astype("Int64"),
            "gaps": report["gaps"],
            "histogram": histograms,
            "bins": pd.array(bins, "Int64"),
            "notes": report["notes"],
        }
    )


def _changes(cells: dict[str, Any]) -> dict[str, Any]:
    """An edited row as choices. An emptied cell takes its choice back."""
    if cells.get("kind") in _FOUND_KINDS:
        return {"use": False}
    name = {"name": (cells["name"] or "").strip() or None} if "name" in cells else {}
    return cells | name | ({"use": None} if cells.get("kind") else {})
