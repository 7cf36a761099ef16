"""The score by generation, in the Learn view."""

import streamlit as st

from dashboard.charts import convergence, style
from dashboard.views.scene import Scene


def show(scene: Scene) -> None:
    st.markdown(
        "**Bayes score** by generation",
        help="The log score of the best network, and the population's mean. Higher is better. "
        "Scores compare only on the same prepared table and prior.",
    )
    history, changes = (scene.search.history, scene.search.changes) if scene.search else (None, ())
    style.show(convergence.progress(history, changes, height=125), "score-chart")
