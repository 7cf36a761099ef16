"""Bars for the states of several columns, each column under its own heading."""

import textwrap
from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.text import chart_labels, chart_text, shortened

LINE = 21  # pixels
LETTER = 6.6
LONGEST_STATE = 30
PALE_BLUE, PALE_GREY = "rgba(43,135,200,0.4)", "rgba(138,143,152,0.6)"


def rates(frame: pd.DataFrame, overall: float) -> go.Figure:
    """An outcome's rate by column and state. The frame has rows, observed and modelled."""
    chart, common = _frame(frame, {}, letters=80)
    chart.add_bar(
        x=frame["observed"],
        name="Observed in the rows",
        marker_color=style.BLUE,
        hovertext=[f"{n:,} rows" for n in frame["rows"]],
        hovertemplate="%{customdata}<br>Observed %{x:.1%} of %{hovertext}<extra></extra>",
        orientation="h",
        width=0.7,
        **common,
    )
    chart.add_scatter(
        x=frame["modelled"],
        name="Modelled by the network",
        mode="markers",
        marker={"color": style.ORANGE, "symbol": "diamond", "size": 10},
        hovertemplate="%{customdata}<br>Modelled %{x:.1%}<extra></extra>",
        cliponaxis=False,
        **common,
    )
    chart.add_vline(overall, line={"color": style.GREY, "dash": "dot", "width": 1}, layer="below")
    most = frame[["observed", "modelled"]].max().max()
    _figures(chart, common["y"], [_percent(rate) for rate in frame["observed"]])
    return chart.update_layout(showlegend=True, xaxis_range=[0, min(1, 1.05 * most)], margin_r=52)


def chances(frame: pd.DataFrame, notes: Mapping[str, str], letters: int) -> go.Figure:
    """Each state's chance `before`, and from `low` to `high` now; and `least` to `most`, if any."""
    chart, common = _frame(frame, notes, letters)
    spans = [_span(low, high) for low, high in zip(frame["low"], frame["high"], strict=True)]
    bar = common | {"orientation": "h", "width": 0.5, "offset": -0.38}
    now = {"hovertext": spans, "hovertemplate": "%{customdata}<br>Now %{hovertext}<extra></extra>"}
    chart.add_bar(x=frame["low"], name="Now", marker_color=style.BLUE, **bar, **now)
    reach = frame["high"] - frame["low"]
    chart.add_bar(x=reach, base=frame["low"], name="Range", marker_color=PALE_BLUE, **bar, **now)
    chart.add_bar(
        x=frame["before"],
        name="Before",
        marker_color=PALE_GREY,
        hovertemplate="%{customdata}<br>Before %{x:.1%}<extra></extra>",
        **bar | {"width": 0.24, "offset": 0.14},
    )
    if "most" in frame:
        spans = [_span(*ends) for ends in zip(frame["least"], frame["most"], strict=True)]
        chart.add_scatter(
            x=frame["least"],
            y=[y - 0.13 for y in common["y"]],
            name="Resampled",
            mode="markers",
            marker={"size": 1, "color": style.ORANGE},
            error_x={
                "array": frame["most"] - frame["least"],
                "arrayminus": [0] * len(frame),
                "color": style.ORANGE,
                "width": 3,
            },
            hovertext=spans,
            hovertemplate="With resampled networks %{hovertext}<extra></extra>",
        )
    _figures(chart, common["y"], spans)
    return chart.update_layout(xaxis_range=[0, 1.01], margin_r=12 + LETTER * max(map(len, spans)))


def _frame(
    frame: pd.DataFrame, notes: Mapping[str, str], letters: int
) -> tuple[go.Figure, dict[str, Any]]:
    """Axes and headings for a frame indexed by column and state, and what its traces share."""
    labels = [state for _, state in frame.index]
    room = min(LONGEST_STATE, letters // 2)
    left = 16 + LETTER * max(6, min(room, max(map(len, labels))))
    places, headings, y, last = [], [], 0.0, None
    for column, _ in frame.index:
        if column != last:
            lines = textwrap.wrap(shortened(column, 3 * letters - 20), letters) or [column]
            text = "<b>" + "<br>".join(map(chart_text, lines)) + "</b>"
            note = notes.get(column, "")
            apart = bool(note) and len(lines[-1]) + len(note) + 2 > letters
            y += 0.35 + 0.8 * (len(lines) + apart)
            text += f"{'<br>' if apart else '  '}<i>{note}</i>" if note else ""
            headings.append({"text": text, "y": y - 0.5})
        places.append(y)
        y, last = y + 1, column
    corner = {"x": 0, "xref": "paper", "xanchor": "left", "xshift": -left, "yanchor": "bottom"}
    chart = style.figure(
        height=round(LINE * y) + 56,
        barmode="overlay",
        showlegend=False,
        uirevision=None,
        margin={"l": left, "t": 4, "b": 26},
        annotations=[each | corner | {"showarrow": False, "align": "left"} for each in headings],
        xaxis={"tickformat": ".0%", "fixedrange": True, "nticks": 5, "automargin": False},
        yaxis=_ticks(places, chart_labels(labels, room)) | {"range": [y - 0.4, -0.5]},
    )
    hover = [
        "<br>".join(map(chart_text, [*textwrap.wrap(column, 50), *textwrap.wrap(state, 50)]))
        for column, state in frame.index
    ]
    return chart, {"y": places, "customdata": hover}


def _figures(chart: go.Figure, places: list[float], texts: list[str]) -> None:
    """Write each bar's value at the right."""
    beside = {"overlaying": "y", "side": "right", "range": chart.layout.yaxis.range}
    chart.update_layout(yaxis2=_ticks(places, texts) | beside)
    chart.add_scatter(x=[], y=[], yaxis="y2", showlegend=False)  # an axis needs a trace to show


def _ticks(places: list[float], texts: list[str]) -> dict[str, Any]:
    plain = {"showgrid": False, "zeroline": False, "fixedrange": True, "automargin": False}
    return {"tickmode": "array", "tickvals": places, "ticktext": texts} | plain


def _percent(chance: float) -> str:
    return "no rows" if pd.isna(chance) else f"{chance:.1%}"


def _span(low: float, high: float) -> str:
    ends = _percent(low), _percent(high)
    return ends[0] if ends[0] == ends[1] else f"{ends[0][:-1]}–{ends[1]}"
