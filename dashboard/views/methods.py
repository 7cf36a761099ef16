"""Run the other learners beside K2GA, and overlay their scores against time."""

import time

import pandas as pd
import streamlit as st

from dashboard import progress, warmup
from dashboard.charts import convergence, style
from dashboard.jobs import Job
from dashboard.messages import attempt
from dashboard.workspace import Workspace
from k2ga_core.learning.learner import Learner
from k2ga_core.learning.result import Result
from k2ga_core.settings import OPTIONS

_NAME, _DRAWING_SECONDS = "methods", 0.4


def show(workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seconds = st.number_input("Most seconds for each", 0.1, 3600.0, 10.0, 1.0, "%g", width=160)
        st.button(
            "Run all methods",
            type="primary",
            disabled=workspace.jobs.running(_NAME),
            on_click=attempt,
            args=(workspace, _start, workspace, seconds),
        )
        st.caption("One after another, with the present options and constraints. Each is a run.")
    progress.watch(workspace, _NAME, lambda: _draw(workspace), every=1)


def _start(workspace: Workspace, seconds: float) -> None:
    prepared, settings = workspace.prepared, workspace.checked(workspace.settings)
    names = OPTIONS["method"].choices

    def work(job: Job) -> list[Result]:
        # Drawing the page, or compiling, would be counted in the first method's time.
        while not warmup.wait(0.1) or job.seconds < _DRAWING_SECONDS:
            if job.report(0, "Starting…" if warmup.wait() else warmup.NOTE):
                return []
            time.sleep(0.05)
        results: list[Result] = []
        for done, method in enumerate(names):
            if job.report(done / len(names), f"Running {method}", list(results)):
                break
            learner = Learner(prepared, settings.but(method=method, time_limit=seconds))
            job.on_stop = learner.stop
            results.append(learner.run(lambda _: job.stopping))
        return results

    def keep(results: list[Result]) -> None:
        workspace.state[_NAME] = results
        for result in results:
            workspace.keep(result, show=False)

    workspace.jobs.start(_NAME, work, keep)


def _draw(workspace: Workspace) -> None:
    job = workspace.jobs.get(_NAME)
    results = job.partial if job and job.running else workspace.state.get(_NAME)
    if not results:
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        curves = {run.settings.method: run.history for run in results}
        style.show(convergence.overlay(curves, "seconds", height=280), "methods-chart")
    best = max(run.score for run in results)
    rows = [(run.settings.method, best - run.score, run.seconds, len(run.edges)) for run in results]
    right.dataframe(
        pd.DataFrame(rows, columns=["Method", "Below the best", "Seconds", "Edges"]),
        hide_index=True,
        column_config={
            "Below the best": st.column_config.NumberColumn(format="%,.1f"),
            "Seconds": st.column_config.NumberColumn(format="%.3f"),
        },
    )
