"""The live part of the Learn view: the controls, the network, and the panel beside it."""

import streamlit as st

from dashboard.charts import convergence, style
from dashboard.session.scene import Scene
from dashboard.session.state import Session
from dashboard.views.learn import heatmap_panel, network_panel, notes, selection, status


def show(session: Session, scene: Scene) -> None:
    status.show(session)
    with st.container(key="notes", gap="xsmall"):
        notes.show(session)
    left, right = st.columns([3, 2])
    with left.container(border=True, gap="xsmall", key="panel-network"):
        network_panel.show(session, scene)
    with right.container(border=True, gap="xsmall", key="panel-charts"):
        if not selection.show_details(session, scene):
            _score(scene)
            heatmap_panel.show(session, scene)


def _score(scene: Scene) -> None:
    st.markdown(
        "**Bayes score** by generation",
        help="The log score of the best network, and the population's mean. Higher is better. "
        "Scores compare only on the same prepared table and prior.",
    )
    history, changes = (scene.course.history, scene.course.changes) if scene.course else (None, ())
    style.show(convergence.progress(history, changes, height=125), "score-chart")
