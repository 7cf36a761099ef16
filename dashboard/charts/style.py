"""The look that all charts share. Its colours suit colour-blind readers, on light and on dark.

Leave backgrounds, fonts and grids unset: Streamlit fills them in from the theme. Users' text goes
through `dashboard.text.chart_text`.
"""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

BLUE, ORANGE, GREEN, PINK = "#2b87c8", "#e69f00", "#009e73", "#cc79a7"
RED, SKY, GREY = "#d55e00", "#56b4e9", "#8a8f98"
SERIES = (BLUE, ORANGE, GREEN, PINK, RED, SKY, GREY)


def figure(*traces: Any, height: int = 300, **layout: Any) -> go.Figure:
    """A figure with tight margins and its legend on top. Zoom survives a redraw."""
    base = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": None},
        "xaxis": {"automargin": True},
        "yaxis": {"automargin": True},
        "uirevision": "kept",
    }
    return go.Figure(list(traces), base).update_layout(**layout)


def show(chart: go.Figure, key: str, **more: Any) -> Any:
    """Draw a figure. In the page it is found under the class `st-key-KEY`."""
    return st.plotly_chart(chart, key=key, config={"displayModeBar": False}, **more)
