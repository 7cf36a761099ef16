"""Charts of a tuning study's trials."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts import style
from k2ga_core.studies.space import Dimension, Space

_GAP = 0.025  # between the panels of `slices`, as a share of the width
_BANDS = (
    ("The rest", 0.5, style.GREY, 0.3, 1),
    ("Better half", 0.8, style.SKY, 0.6, 1),
    ("Best fifth", 1.0, style.BLUE, 0.9, 1.5),
)


def history(trials: pd.DataFrame, measure: str) -> go.Figure:
    """Every trial, and the best so far."""
    number, value = trials["trial"], trials["value"]
    low, high = _value_range(value)
    failed = trials[value.isna()]
    return style.figure(
        go.Scatter(x=number, name="Trial", **_points(value)),
        go.Scatter(
            x=number,
            y=value.cummax().ffill(),
            name="Best so far",
            mode="lines",
            line={"color": style.ORANGE, "shape": "hv"},
        ),
        go.Scatter(
            x=failed["trial"],
            y=[low] * len(failed),
            name="Failed",
            mode="markers",
            marker={"color": style.RED, "symbol": "x"},
            hoverinfo="x+name",
        ),
        height=240,
        xaxis={"title": "Trial", "dtick": 1 if len(trials) < 10 else None},
        yaxis={"title": {"text": measure, "font": {"size": 12}}, **_value_axis(low, high)},
    )


def importance(shares: pd.Series, space: Space) -> go.Figure:
    labels = {each.name: each.label for each in space.dimensions}
    bars = go.Bar(
        x=shares,
        y=[labels[name] for name in shares.index],
        orientation="h",
        marker_color=style.BLUE,
        hovertemplate="%{x:.0%}<extra></extra>",
    )
    axis = {"tickformat": ".0%", "range": [0, 1], "showgrid": True}
    return style.figure(bars, height=240, xaxis=axis, yaxis={"autorange": "reversed"})


def slices(trials: pd.DataFrame, space: Space) -> go.Figure:
    """Each setting against the measure, side by side."""
    traces, axes, count = [], {}, len(space.dimensions)
    points = _points(trials["value"])
    for place, each in enumerate(space.dimensions):
        suffix = str(place + 1) if place else ""
        at = [_position(each, value) for value in trials[each.name]]
        traces.append(go.Scatter(x=at, xaxis=f"x{suffix}", name=each.label, **points))
        positions, labels = _ticks(each)
        axes[f"xaxis{suffix}"] = {
            "domain": [place / count + _GAP * bool(place), (place + 1) / count],
            "title": {"text": each.label, "font": {"size": 12}},
            "range": [-0.08, 1.08],
            "tickvals": positions,
            "ticktext": labels,
            "tickangle": 0,
            "showline": True,
            "zeroline": False,
            "automargin": True,
        }
    values = _value_axis(*_value_range(trials["value"]))
    return style.figure(*traces, height=230, showlegend=False, yaxis=values, **axes)


def parallel(trials: pd.DataFrame, space: Space) -> go.Figure:
    """Parallel coordinates, as plain lines: Plotly's own kind needs WebGL."""
    trials = trials.dropna(subset="value")
    low, high = _value_range(trials["value"])
    measure = Dimension("measure", low, high)
    axes = [*space.dimensions, measure]
    rows = trials.rename(columns={"value": "measure"})[[each.name for each in axes]]
    lines = np.array([[_position(each, value) for value in rows[each.name]] for each in axes]).T
    ranks = trials["value"].rank(pct=True).to_numpy()
    traces, floor = [], 0.0
    for name, top, colour, opacity, width in _BANDS:
        traces.append(_lines(lines[(ranks > floor) & (ranks <= top)], name, colour, width, opacity))
        floor = top
    traces.append(_lines(lines[[trials["value"].argmax()]], "Best", style.ORANGE, 3, 1))
    for place, each in enumerate(axes):
        positions, labels = _ticks(each)
        traces.append(
            go.Scatter(
                x=[place] * len(positions),
                y=positions,
                text=labels,
                mode="markers+text",
                textposition="top right",
                textfont={"weight": "bold"},
                marker={"color": style.GREY, "size": 5},
                hoverinfo="skip",
                showlegend=False,
            )
        )
    across = {
        "tickvals": list(range(len(axes))),
        "ticktext": [each.label for each in axes],
        "range": [-0.3, len(axes) - 0.5],
        "showgrid": True,
        "zeroline": False,
    }
    up = {"visible": False, "range": [-0.05, 1.12]}
    return style.figure(*traces, height=300, xaxis=across, yaxis=up)


def _lines(lines: np.ndarray, name: str, colour: str, width: float, opacity: float) -> go.Scatter:
    """One trace for many trials. A line passes over a setting that did not apply to it."""
    x: list[int | None] = []
    y: list[float | None] = []
    for line in lines:
        held = np.flatnonzero(~np.isnan(line))
        x += [*held.tolist(), None]
        y += [*line[held].tolist(), None]
    look = {"color": colour, "width": width}
    return go.Scatter(
        x=x, y=y, name=name, mode="lines", line=look, opacity=opacity, hoverinfo="skip"
    )


def _value_range(values: pd.Series) -> tuple[float, float]:
    """Leaves out the few dreadful trials that would squash the rest into a line."""
    if values.isna().all():
        return 0.0, 1.0
    third, high = values.quantile([1 / 3, 1])
    low = max(values.min(), third - 3 * (high - third)) if high > third else values.min()
    return (low, high) if high > low else (low - 0.5, high + 0.5)


def _value_axis(low: float, high: float) -> dict[str, Any]:
    margin = 0.06 * (high - low)
    return {"range": [low - margin, high + margin], "tickformat": ",~f", "zeroline": False}


def _points(values: pd.Series) -> dict[str, Any]:
    """Markers for the values. One that is off the chart is a triangle at its foot."""
    low, _ = _value_range(values)
    symbols = np.where(values < low, "triangle-down-open", "circle")
    return {
        "y": values.clip(lower=low),
        "mode": "markers",
        "marker": {"color": style.BLUE, "symbol": symbols, "opacity": 0.75},
        "customdata": np.column_stack([np.arange(1, len(values) + 1), values]),
        "hovertemplate": "Trial %{customdata[0]}: %{customdata[1]:,.4f}<extra></extra>",
    }


def _position(dimension: Dimension, value: Any) -> float:
    if pd.isna(value) or (dimension.choices and value not in dimension.choices):
        return np.nan
    return dimension.position(value)


def _ticks(dimension: Dimension) -> tuple[list[float], list[str]]:
    if dimension.choices:
        values = list(dimension.choices)
        labels = [str(value).replace("-", "<br>") for value in values]
    elif dimension.name == "measure":
        values = [dimension.low, dimension.high]
        labels = [f"{value:,.{3 if abs(value) < 1000 else 1}f}" for value in values]
    else:
        middle = float(f"{dimension.value(0.5):.2g}")
        values = sorted(
            {dimension.low, max(min(middle, dimension.high), dimension.low), dimension.high}
        )
        labels = [f"{value:g}" for value in values]
    return [dimension.position(value) for value in values], labels
