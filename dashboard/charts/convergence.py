"""The score as a search goes on."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.text import chart_text

_MOST_POINTS = 500


def progress(history: pd.DataFrame | None, changes: Iterable[int], height: int) -> go.Figure:
    """The best and the mean score by generation, with a line at each change of the constraints."""
    rows = _thinned(history) if history is not None else {"generation": [], "best": [], "mean": []}
    lines = [
        _line(rows["generation"], rows[column], name, colour)
        for column, name, colour in (("mean", "Mean", style.ORANGE), ("best", "Best", style.BLUE))
    ]
    marks = [
        {
            "type": "line",
            "x0": generation,
            "x1": generation,
            "y0": 0,
            "y1": 1,
            "yref": "paper",
            "line": {"color": style.PINK, "dash": "dot", "width": 2},
            "name": "Constraints changed",
            "showlegend": place == 0,
        }
        for place, generation in enumerate(changes)
    ]
    return style.figure(
        *lines,
        height=height,
        shapes=marks,
        margin={"t": 22, "b": 0},
        hovermode="x unified",
        legend={"x": 1, "xanchor": "right", "font": {"size": 11}},
        xaxis={"visible": history is not None, "dtick": 1 if len(rows["best"]) < 8 else None},
        yaxis={"tickformat": ",~f", "nticks": 5, "visible": history is not None},
    )


def overlay(histories: Mapping[str, pd.DataFrame], along: str, height: int = 340) -> go.Figure:
    """Several runs' best scores, along "generation" or "seconds"."""
    chart = style.figure(
        height=height,
        showlegend=True,
        xaxis={"title": along.capitalize()},
        yaxis={"title": "Best score", "tickformat": ",~f"},
    )
    for place, (name, history) in enumerate(histories.items()):
        rows, colour = _thinned(history), style.SERIES[place % len(style.SERIES)]
        line = _line(rows[along], rows["best"], chart_text(name), colour)
        ends = [0] * (len(rows) - 1) + [10]
        marker = {"size": ends, "symbol": place, "opacity": 1, "line": {"width": 0}}
        chart.add_trace(line.update(mode="lines+markers", line_shape="hv", marker=marker))
    if along == "seconds":
        chart.update_xaxes(type="log", dtick=1, tickformat="~g")
    return chart


def _line(x: Iterable[float], y: Iterable[float], name: str, colour: str) -> go.Scatter:
    along = list(x)
    return go.Scatter(
        x=along,
        y=list(y),
        name=name,
        mode="lines" if len(along) > 8 else "lines+markers",
        line={"color": colour, "width": 2},
        hovertemplate="%{y:,.1f}",
    )


def _thinned(history: pd.DataFrame) -> pd.DataFrame:
    """A long history, sampled more densely at its start, where the score moves."""
    if len(history) <= _MOST_POINTS:
        return history
    return history.iloc[
        np.unique(np.geomspace(1, len(history), _MOST_POINTS).round()).astype(int) - 1
    ]
