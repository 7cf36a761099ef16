"""Charts of a cross-validation."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.text import chart_labels, chart_text

HEIGHT = 360
_NUMBERED_STATES = 12
_DASHES = ("solid", "dash", "dot")


def likelihoods(folds: pd.DataFrame) -> go.Figure:
    """Each fold's held-out log-likelihood, for the network and for one with no edges."""
    traces = [
        go.Scatter(x=folds["fold"], y=folds[figure], name=name, mode="markers", marker=marker)
        for figure, name, marker in (
            ("log_likelihood", "Network", {"color": style.BLUE, "size": 10}),
            ("no_edges", "No edges", {"color": style.GREY, "size": 10, "symbol": "diamond"}),
        )
    ]
    axis = {"title": "Fold", "dtick": max(1, len(folds) // 6)}
    return style.figure(*traces, height=HEIGHT, xaxis=axis)


def confusion(counts: pd.DataFrame) -> go.Figure:
    """Shaded by the share of each actual state, so that a rare state's errors show too."""
    cells, states = counts.to_numpy(), [chart_text(state) for state in counts.index]
    pairs = [[[actual, guess] for guess in states] for actual in states]
    trace = go.Heatmap(
        z=cells / np.maximum(cells.sum(axis=1, keepdims=True), 1),
        text=[[f"{count:,}" for count in line] for line in cells],
        texttemplate="%{text}" if len(states) <= _NUMBERED_STATES else None,
        textfont={"color": "#111111", "size": 13},
        customdata=pairs,
        hovertemplate="Actual: %{customdata[0]}<br>Predicted: %{customdata[1]}<br>"
        "%{text} rows<extra></extra>",
        colorscale=[(0, "#f1f7fc"), (1, style.SKY)],
        zmin=0,
        zmax=1,
        xgap=1,
        ygap=1,
        showscale=False,
    )
    step = -(-len(states) // _NUMBERED_STATES)
    crowded = len(states) * max(map(len, counts.index)) > 40
    ticks = {
        "ticklabeloverflow": "allow",
        "tickvals": list(range(0, len(states), step)),
        "ticktext": chart_labels(counts.index[::step], 18),
        "showgrid": False,
        "zeroline": False,
    }
    return style.figure(
        trace,
        height=HEIGHT,
        xaxis=ticks | {"title": "Predicted", "tickangle": -40 if crowded else 0},
        yaxis=ticks | {"title": "Actual", "autorange": "reversed"},
    )


def roc(curves: pd.DataFrame, by_state: pd.DataFrame) -> go.Figure:
    """The curves of the commonest states, each with its area."""
    shown = by_state.dropna(subset="auc").nlargest(len(style.SERIES) - 1, "rows")
    chance = {"color": style.GREY, "width": 1, "dash": "dot"}
    traces = [go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line=chance, showlegend=False)]
    for place, (state, label) in enumerate(
        zip(shown.index, chart_labels(shown.index, 24), strict=True)
    ):
        curve = curves[curves["state"] == state]
        traces.append(
            go.Scatter(
                x=curve["false_positive_rate"],
                y=curve["true_positive_rate"],
                mode="lines",
                name=f"{label} ({shown['auc'][state]:.2f})",
                line={"color": style.SERIES[place], "dash": _DASHES[place // 2]},
            )
        )
    return style.figure(
        *traces,
        height=HEIGHT,
        xaxis={"title": "False positive rate", "range": [-0.02, 1.02]},
        yaxis={"title": "True positive rate", "range": [-0.02, 1.02]},
    )
