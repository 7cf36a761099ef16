"""The heatmap in the Learn view: its switch, its replay, its window, and clicks on its cells."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.charts import heatmap, style
from dashboard.components import cell_clicks, fields, messages
from dashboard.session.scene import Scene
from dashboard.session.state import Session
from dashboard.views.learn import selection
from k2ga_core.graph.constraints import make_rules

_CHART, _WINDOW, _HEIGHT = "heatmap", 24, 400
_SEARCH, _SHARE = "Looks next", "Members"
_NOTES = {
    _SEARCH: "Where the search looks next, not the chance of an edge: each row sums to 1, so a "
    "column of noise has strong cells too.",
    _SHARE: "The share of the population's networks that hold each connection.",
}


def show(session: Session, scene: Scene) -> None:
    form = session.forms.learn
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Connection heatmap**", width="stretch")
        measure = fields.segments("Heatmap shows", fields.of(form, "measure"), _NOTES, size="small")
    chart, below = st.container(key="heatmap-slot"), st.container(gap="xsmall")
    if scene.course is None:
        chart.caption("It appears as soon as the search starts.")
        return
    with below:
        matrix = scene.course.member_shares if measure == _SHARE else _replayed(session, scene)
    names = list(matrix.index)
    values, forbidden = matrix.to_numpy(), _forbidden(session, scene, names)
    order = _order(session, scene, names)
    window = _window(session, values, order, names)
    with chart:
        if window is None:
            key = (scene, measure, form.generation)
            figure = session.remember(
                "blocks", key, lambda: heatmap.blocks(values, forbidden, order, _HEIGHT)
            )
            places = np.linspace(0, len(order) - 1, min(len(order), 400)).astype(int)
            rows = columns = [names[i] for i in order[places]]
        else:
            rows, columns = ([names[i] for i in side] for side in window)
            part, unit = np.ix_(*window), "of members" if measure == _SHARE else "of this row"
            height = min(_HEIGHT + 3 * len(rows), 130 + 22 * len(rows))
            figure = heatmap.cells(values[part], forbidden[part], rows, columns, unit, height)
        style.show(figure, _CHART)
        act = _zoom if window is None else selection.select
        cell_clicks.listen(_CHART, rows, columns, partial(messages.attempt, act, session))
    with below:
        action = "Click to zoom in." if window is None else "Click a cell to select its pair."
        st.caption(f"{action} :orange[**✕**] is forbidden. {_NOTES[measure]}")
        if window is not None and len(names) > heatmap.LABELLED:
            messages.button("Show all columns", _zoom, session, size="small")


def _replayed(session: Session, scene: Scene) -> pd.DataFrame:
    """C as it stands, or at the generation that the slider is on."""
    if scene.finished and len(generations := sorted(scene.course.frames)) > 1:
        slot = fields.of(session.forms.learn, "generation")
        return scene.course.frames[fields.slider("Replay by generation", slot, generations)]
    return scene.course.connection_probabilities


def _forbidden(session: Session, scene: Scene, names: Sequence[str]) -> np.ndarray:
    """The pairs that may have no edge either way, in the search that is on show."""
    settings = scene.made.settings

    def compute() -> np.ndarray:
        allowed = make_rules(settings, names, [1] * len(names)).allowed
        return ~(allowed | allowed.T | np.eye(len(names), dtype=bool))

    return session.remember("forbidden", (settings, names), compute)


def _order(session: Session, scene: Scene, names: list[str]) -> np.ndarray:
    """The columns' numbers. It settles with the first finished run, so that cells stay put."""

    def related() -> np.ndarray:
        return pd.Index(names).get_indexer(heatmap.related_order(scene.graph))

    settled = any(list(run.schema.names) == names for run in session.runs)
    return session.remember("heatmap order", (names, settled), related)


def _window(
    session: Session, values: np.ndarray, order: np.ndarray, names: list[str]
) -> tuple[np.ndarray, np.ndarray] | None:
    """The rows and columns to show cell by cell, or None for all of a wide table in blocks."""
    if len(order) <= heatmap.LABELLED:
        return order, order
    around = [names.index(name) for name in session.forms.learn.window if name in names]
    if len(around) == 2:
        places = np.argsort(order)[around]
        top, left = np.clip(places - _WINDOW // 2, 0, len(order) - _WINDOW)
        return order[top : top + _WINDOW], order[left : left + _WINDOW]
    if not around:
        return None

    def partners() -> np.ndarray:
        found = around[0]
        nearest = np.argsort(-(values[found] + values[:, found]), kind="stable")
        return np.array([found, *nearest[nearest != found][: _WINDOW - 1]])

    near = session.remember("partners", (around, names), partners)
    return near, near


def _zoom(session: Session, *around: str) -> None:
    session.forms.learn.window = list(around)
