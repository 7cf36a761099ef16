"""The heatmap of connections. A wide table is shown in blocks, or through a window."""

from collections.abc import Sequence
from statistics import median

import networkx as nx
import numpy as np
import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.text import chart_labels

LABELLED = 40  # the most columns that can each have a label, and a cell large enough to click
_MOST_BLOCKS = 150
_CROSS = {"color": style.RED, "width": 2}


def related_order(graph: nx.DiGraph) -> list[str]:
    """The columns along a walk of the network's strongest edges, so that related ones are near."""
    forest = nx.maximum_spanning_tree(graph.to_undirected(as_view=True))
    place = {name: i for i, name in enumerate(graph)}
    order: list[str] = []
    for tree in sorted(nx.connected_components(forest), key=len, reverse=True):
        end = min(tree, key=lambda name: (forest.degree[name], place[name]))
        order += nx.dfs_preorder_nodes(forest, end)
    return order


def cells(
    values: np.ndarray,
    forbidden: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    measure: str,
    height: int,
) -> go.Figure:
    """One labelled cell for each pair. A forbidden one has a cross, so colour need not tell."""
    row_names, column_names = chart_labels(rows, 80), chart_labels(columns, 80)
    hover = [
        [
            f"{row}<br>{column}<br>"
            + ("<b>0: forbidden</b>" if forbidden[i, j] else f"<b>{values[i, j]:.3f}</b> {measure}")
            for j, column in enumerate(column_names)
        ]
        for i, row in enumerate(row_names)
    ]
    diagonal = np.equal.outer(np.array(rows, object), np.array(columns, object))
    shown = np.where(diagonal, np.nan, np.where(forbidden, 0, values))
    chart = _figure(shown, forbidden, height, text=hover, hovertemplate="%{text}<extra></extra>")
    size, width = (12, 18) if len(rows) <= 12 else (10, 18) if len(rows) <= 28 else (9, 16)
    across, down = chart_labels(columns, width), chart_labels(rows, width)
    if rows == columns and median(map(len, rows)) > width:
        # Long names get the room of both axes, and numbers tie the columns to the rows.
        across = [str(n) if n % 2 or len(rows) < 20 else " " for n in range(1, len(rows) + 1)]
        down = [f"{label}  {number}" for number, label in enumerate(chart_labels(rows, 40), 1)]
    for axis, labels in (("xaxis", across), ("yaxis", down)):
        ticks = {"tickvals": list(range(len(labels))), "ticktext": labels}
        chart.layout[axis].update(ticks, tickfont_size=size, ticklabeloverflow="allow")
    return chart.update_traces(xgap=1, ygap=1, selector=0).update_xaxes(tickangle=-90)


def blocks(values: np.ndarray, forbidden: np.ndarray, order: np.ndarray, height: int) -> go.Figure:
    """All of a wide table. Each block shows its largest cell, so that none that matters is lost."""
    starts = np.linspace(0, len(order), min(len(order), _MOST_BLOCKS), endpoint=False).astype(int)
    groups = np.split(order, starts[1:])

    def largest(matrix: np.ndarray) -> np.ndarray:
        for _ in range(2):
            matrix = np.array([matrix[group].max(axis=0) for group in groups]).T
        return matrix

    chart = _figure(largest(values), largest(forbidden), height, hoverinfo="none")
    return chart.update_xaxes(showticklabels=False).update_yaxes(showticklabels=False)


def _figure(values: np.ndarray, forbidden: np.ndarray, height: int, **more: object) -> go.Figure:
    rows, columns = values.shape
    top = max(float(np.nanmax(values, initial=0)), 1e-9)
    # The square root lifts small values, which are most of a row that sums to 1.
    scale = [(x**2, f"rgba(23,125,205,{0.05 + 0.95 * x:.2f})") for x in np.linspace(0, 1, 9)]
    bar = {"thickness": 8, "len": 0.7, "outlinewidth": 0, "xpad": 4, "tickfont": {"size": 10}}
    traces = [
        go.Heatmap(
            z=values.astype(np.float32),
            zmin=0,
            zmax=top,
            colorscale=scale,
            colorbar=bar,
            hoverongaps=False,
            **more,
        )
    ]
    ys, xs = np.nonzero(forbidden)
    if len(xs) <= LABELLED**2:
        cross = {"symbol": "x-thin", "size": max(4, min(16, 220 / rows)), "line": _CROSS}
        traces.append(go.Scatter(x=xs, y=ys, mode="markers", marker=cross, hoverinfo="skip"))
    else:
        banned, red = np.where(forbidden, 1, np.nan), [(0, style.RED), (1, style.RED)]
        traces.append(
            go.Heatmap(z=banned, colorscale=red, opacity=0.4, showscale=False, hoverinfo="skip")
        )
    axis = {"fixedrange": True, "showgrid": False, "zeroline": False, "ticks": ""}
    return style.figure(
        *traces,
        height=height,
        showlegend=False,
        margin={"t": 0, "b": 0, "l": 0, "r": 0},
        xaxis=axis | {"range": [-0.5, columns - 0.5]},
        yaxis=axis | {"range": [rows - 0.5, -0.5]},
    )
