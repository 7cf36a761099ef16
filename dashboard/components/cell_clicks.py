"""Report clicks on a Plotly heatmap, which sends no selection of its own."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from dashboard.components.callbacks import uninterrupted

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def listen(
    chart_key: str, rows: Sequence[Any], columns: Sequence[Any], on_click: Callable[..., object]
) -> None:
    """Call `on_click(row, column)` with the items that lie under a click on that chart."""
    key = f"unseen-clicks-{chart_key}"

    @uninterrupted()
    def clicked() -> None:
        if cell := st.session_state[key].get("cell"):
            on_click(*cell)

    st.components.v2.component("k2ga_cell_clicks", js=_SCRIPT)(
        key=key,
        data={"chart": chart_key, "rows": list(rows), "columns": list(columns)},
        on_cell_change=clicked,
    )
