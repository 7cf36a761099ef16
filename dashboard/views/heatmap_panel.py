"""The heatmap in the Learn view: its switch, its replay, its window, and clicks on its cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.charts import heatmap, style
from dashboard.components import cell_clicks
from dashboard.messages import attempt
from dashboard.views.scene import Scene
from dashboard.workspace import Workspace
from k2ga_core.errors import K2GAError
from k2ga_core.graph.constraint_list import FORBID_CONNECTION, Constraint
from k2ga_core.graph.constraints import make_rules

_CHART, _WINDOW, _HEIGHT = "heatmap", 24, 400
_SEARCH, _SHARE = "Looks next", "Members"
_NOTES = {
    _SEARCH: "Where the search looks next, not the chance of an edge: each row sums to 1, so a "
    "column of noise has strong cells too.",
    _SHARE: "The share of the population's networks that hold each connection.",
}


def show(workspace: Workspace, scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown("**Connection heatmap**", width="stretch")
        measure = st.segmented_control(
            "Heatmap shows",
            list(_NOTES),
            default=_SEARCH,
            required=True,
            size="small",
            key="heatmap-measure",
            label_visibility="collapsed",
        )
    chart, below = st.container(key="heatmap-slot"), st.container(gap="xsmall")
    if scene.search is None:
        chart.caption("It appears as soon as the search starts.")
        return
    with below:
        matrix = scene.search.member_shares if measure == _SHARE else _replayed(workspace, scene)
    names = list(matrix.index)
    values, forbidden = matrix.to_numpy(), _forbidden(workspace, scene, names)
    order = _order(workspace, scene, names)
    window = _window(workspace, values, order, names)
    with chart:
        if window is None:
            key = (scene, measure, st.session_state.get("replay"), workspace.settings)
            figure = workspace.remember(
                "blocks", key, lambda: heatmap.blocks(values, forbidden, order, _HEIGHT)
            )
            style.show(figure, _CHART)
            places = np.linspace(0, len(order) - 1, min(len(order), 400)).astype(int).tolist()
            cell_clicks.listen(_CHART, places, places, lambda *at: _zoom(workspace, at))
        else:
            rows, columns = ([names[i] for i in side] for side in window)
            part, unit = np.ix_(*window), "of members" if measure == _SHARE else "of this row"
            height = min(_HEIGHT, 130 + 22 * len(rows))
            figure = heatmap.cells(values[part], forbidden[part], rows, columns, unit, height)
            style.show(figure, _CHART)
            cell_clicks.listen(
                _CHART, rows, columns, lambda *pair: attempt(workspace, _toggle, workspace, *pair)
            )
    action = "Click to zoom in." if window is None else "Click a cell to forbid or allow the pair."
    below.caption(f"{action} :orange[**✕**] is forbidden. {_NOTES[measure]}")
    if window is not None and len(names) > heatmap.LABELLED:
        below.button("Show all columns", size="small", on_click=_zoom, args=(workspace, None))


def _replayed(workspace: Workspace, scene: Scene) -> pd.DataFrame:
    """C as it stands, or at the generation that the slider is on."""
    generations = sorted(scene.search.frames) if scene.finished else []
    st.session_state["replay"] = None
    if len(generations) > 1:
        key = f"replay-{workspace.edition}-{workspace.number(scene.search)}"
        chosen = st.select_slider("Replay by generation", generations, generations[-1], key=key)
        if chosen != generations[-1]:
            st.session_state["replay"] = chosen
            return scene.search.frames[chosen]
    return scene.search.connection_probabilities


def _forbidden(workspace: Workspace, scene: Scene, names: Sequence[str]) -> np.ndarray:
    """The pairs that may have no edge either way, in the search that is on show."""
    learner = workspace.search.learner
    settings = scene.search.settings if scene.finished or not learner else learner.settings

    def compute() -> np.ndarray:
        allowed = make_rules(settings, names, [1] * len(names)).allowed
        return ~(allowed | allowed.T | np.eye(len(names), dtype=bool))

    return workspace.remember("forbidden", (settings, names), compute)


def _order(workspace: Workspace, scene: Scene, names: Sequence[str]) -> np.ndarray:
    """The columns' numbers. It settles with the first finished run, so that cells stay put."""
    settled, kept_names, order = workspace.state.get("heatmap-order", (False, None, None))
    if kept_names != names or (scene.finished and not settled):
        order = pd.Index(names).get_indexer(heatmap.related_order(scene.graph))
        workspace.state["heatmap-order"] = (scene.finished, names, order)
    return order


def _window(
    workspace: Workspace, values: np.ndarray, order: np.ndarray, names: Sequence[str]
) -> tuple[np.ndarray, np.ndarray] | None:
    """The rows and columns to show cell by cell, or None for all of a wide table in blocks."""
    if len(order) <= heatmap.LABELLED:
        return order, order
    around = workspace.state.get("heatmap-window")
    if isinstance(around, tuple):
        top, left = (max(0, min(at - _WINDOW // 2, len(order) - _WINDOW)) for at in around)
        return order[top : top + _WINDOW], order[left : left + _WINDOW]
    if around not in names:
        return None

    def partners() -> np.ndarray:
        found = names.index(around)
        nearest = np.argsort(-(values[found] + values[:, found]), kind="stable")
        return np.array([found, *nearest[nearest != found][: _WINDOW - 1]])

    near = workspace.remember("partners", (around, names), partners)
    return near, near


def _zoom(workspace: Workspace, around: Any) -> None:
    workspace.state["heatmap-window"] = around


def _toggle(workspace: Workspace, row: str, column: str) -> None:
    if row == column:
        return
    constraints, pair = workspace.constraints, Constraint(FORBID_CONNECTION, row, column)
    if pair in constraints:
        workspace.steer(constraints.remove(pair))
        return
    schema = workspace.prepared.schema
    allowed = make_rules(workspace.settings, schema.names, schema.arity.tolist()).allowed
    if {row, column} <= set(schema.names):
        i, j = schema.names.index(row), schema.names.index(column)
        if not (allowed[i, j] or allowed[j, i]):
            raise K2GAError(
                f'"{row}" and "{column}" are kept apart by forbidden directions, tiers or the '
                "starting heatmap. Change those under Constraints or Options."
            )
    workspace.steer(constraints.add(pair))
