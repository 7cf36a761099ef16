"""Run the other learners beside K2GA, and overlay their scores against time."""

import pandas as pd
import streamlit as st

from dashboard.charts import convergence, style
from dashboard.components import fields, messages, progress, sheet
from dashboard.session.searching import METHODS, run_every_method
from dashboard.session.state import Session


def show(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        slot = fields.of(session.forms.runs, "seconds")
        fields.number("Most seconds for each", slot, 0.1, 3600.0, step=1.0, format="%g", width=160)
        busy = session.jobs.running(METHODS)
        messages.button("Run all methods", run_every_method, session, type="primary", disabled=busy)
        st.container(key="beside-methods").caption(
            "One after another, with the present options and constraints. Each is a run."
        )
    progress.watch(session, METHODS, lambda: _draw(session), every=1)


def _draw(session: Session) -> None:
    raced = {n: run for n, run in enumerate(session.runs, 1) if n in session.forms.runs.raced}
    if not raced:
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        curves = {run.settings.method: run.history for run in raced.values()}
        style.show(convergence.overlay(curves, "seconds", height=280), "methods-chart")
    best = max(run.score for run in raced.values())
    lines = [
        (number, run.settings.method, best - run.score, run.seconds, len(run.edges))
        for number, run in raced.items()
    ]
    with right:
        frame = pd.DataFrame(lines, columns=["Run", "Method", "Below the best", "Seconds", "Edges"])
        sheet.show(frame, "methods", {"Below the best": ",.1f", "Seconds": ".3f"})
