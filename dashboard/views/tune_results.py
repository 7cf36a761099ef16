"""One tuning study on the page: its verdict, its charts, its trials, and what to do next."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from dashboard import messages, navigation
from dashboard.charts import style
from dashboard.charts import trials as charts
from dashboard.text import counted, plain
from dashboard.views import study_jobs
from dashboard.workspace import Workspace
from k2ga_core.export.spreadsheet import safe_csv
from k2ga_core.studies.tuning import Study

_MORE_TRIALS = 25


def show(workspace: Workspace, study: Study, running: bool, more: Callable[[int], None]) -> None:
    trials = study.trials
    with st.container():
        # The held-back gain waits for the end, so that it cannot sway when to stop.
        if not running:
            _verdict(workspace, study, more)
        if len(failed := trials[trials["error"] != ""]):
            first = failed.iloc[0]
            st.warning(
                f"{counted(len(failed), 'trial')} failed. "
                f"Trial {first['trial']}: {plain(first['error'])}"
            )
    if trials["value"].notna().any():
        _charts(study, trials)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Trials**")
        st.download_button(
            "Trials as CSV",
            lambda: safe_csv(study.trials),
            "trials.csv",
            on_click="ignore",
            icon=":material/download:",
        )
    st.dataframe(trials, hide_index=True, placeholder="", key="trials")


def _verdict(workspace: Workspace, study: Study, more: Callable[[int], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(key="tune-summary", gap=None):
            st.markdown(plain(study.summary))
            if best := study.best:
                labels = {each.name: each.label for each in study.space.dimensions}
                shown = (
                    f"{labels[name]} {value if isinstance(value, str) else format(value, '.4g')}"
                    for name, value in best.point.items()
                )
                st.caption(plain(" · ".join(shown)))
            study_jobs.note_if_outdated(workspace, study)
        trials = max(study.planned - study.done, 0) or _MORE_TRIALS
        st.button(
            f"Continue with {counted(trials, 'trial')}",
            key="tune-more",
            on_click=messages.attempt,
            args=(workspace, more, trials),
        )
        busy = workspace.jobs.running("learn")
        if st.button("Learn with the best", type="primary", disabled=best is None or busy):
            workspace.learn(**study.best_changes)
            st.switch_page(navigation.page("learn"))


def _charts(study: Study, trials: pd.DataFrame) -> None:
    left, right = st.columns([3, 2])
    with left.container(border=True, gap="xsmall"):
        st.markdown("**Every trial.** Higher is better; a triangle is off the chart.")
        style.show(charts.history(trials, study.measure), "tune-history")
    with right.container(border=True, gap="xsmall", height="stretch"):
        st.markdown("**Which settings matter**")
        if len(shares := study.importance):
            style.show(charts.importance(shares, study.space), "tune-importance")
        else:
            st.caption("It takes a few trials that differ to tell.")
    with st.container(border=True, gap="xsmall"):
        st.markdown("**Each setting against the measure**")
        style.show(charts.slices(trials, study.space), "tune-slices")
    with st.container(border=True, gap="xsmall"):
        st.markdown("**All settings together.** Each line is a trial.")
        style.show(charts.parallel(trials, study.space), "tune-parallel")
