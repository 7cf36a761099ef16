"""How two columns go together in the rows: a scatter with its curve, boxes, or shares."""

import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.text import chart_labels, chart_text, shortened
from k2ga_core.network.relationship import Boxes, Relationship, Scatter, Shares

MOST_STATES = 20
_LINE = 34  # pixels


def chart(found: Relationship) -> go.Figure:
    if isinstance(found, Scatter):
        return _scatter(found)
    return _boxes(found) if isinstance(found, Boxes) else _shares(found)


def _scatter(found: Scatter) -> go.Figure:
    dots = {"color": style.BLUE, "size": 5, "opacity": 0.6 if len(found.points) < 500 else 0.3}
    line = {"color": style.ORANGE, "width": 3}
    return style.figure(
        go.Scatter(found.points.to_dict("list"), name="Rows", mode="markers", marker=dots),
        go.Scatter(found.curve.to_dict("list"), name="Mean", mode="lines", line=line),
        height=400,
        xaxis_title=_title(found.x),
        yaxis_title=_title(found.y),
    )


def _boxes(found: Boxes) -> go.Figure:
    boxes = found.boxes[found.boxes["rows"].rank(method="first", ascending=False) <= MOST_STATES]
    ends = {"lowerfence": "low", "q1": "q1", "median": "median", "q3": "q3", "upperfence": "high"}
    trace = go.Box(
        {name: boxes[column].tolist() for name, column in ends.items()},
        y=list(range(len(boxes))),
        orientation="h",
        marker_color=style.BLUE,
        hoverinfo="x",
    )
    return _by_state([trace], list(boxes.index), found.category, _title(found.number))


def _shares(found: Shares) -> go.Figure:
    common = found.totals.rank(method="first", ascending=False) <= MOST_STATES
    shares = found.shares[(common & (found.totals > 0)).reindex(found.shares.index)]
    bars = [
        go.Bar(
            x=shares[state].tolist(),
            name=label,
            orientation="h",
            marker_color=style.SERIES[place % len(style.SERIES)],
            hovertemplate="%{x:.1%}",
        )
        for place, (state, label) in enumerate(zip(shares, chart_labels(shares), strict=True))
    ]
    chart = _by_state(bars, list(shares.index), found.given, f"Share of {_title(found.of)}")
    few = len(bars) <= len(style.SERIES)
    return chart.update_layout(
        barmode="stack", showlegend=few, legend_traceorder="normal", xaxis_tickformat=".0%"
    )


def _by_state(
    traces: list[go.Box | go.Bar], states: list[str], down: str, across: str
) -> go.Figure:
    ticks = {"tickvals": list(range(len(states))), "ticktext": chart_labels(states, 22)}
    return style.figure(
        *traces,
        height=max(240, 130 + _LINE * len(states)),
        showlegend=False,
        xaxis_title=across,
        yaxis=ticks | {"title": _title(down), "autorange": "reversed", "zeroline": False},
    )


def _title(name: str) -> str:
    return chart_text(shortened(name, 40))
