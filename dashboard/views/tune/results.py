"""One tuning study on the page: its verdict, its charts, its trials, and what to do next."""

import pandas as pd
import streamlit as st

from dashboard import navigation
from dashboard.charts import style
from dashboard.charts import trials as charts
from dashboard.components import messages, sheet, studies
from dashboard.session import searching, studying
from dashboard.session.state import Session
from dashboard.session.studying import TUNING
from dashboard.session.wording import in_page_words
from dashboard.text import counted, plain
from k2ga_core.studies.goals import GOALS
from k2ga_core.studies.tuning import Study

_MORE_TRIALS = 25


def show(session: Session, study: Study) -> None:
    trials, running = study.trials, session.jobs.running(TUNING.job)
    labels = {each.name: each.label for each in study.space.dimensions}
    flat = studying.makes_no_difference(study)
    with st.container():
        about = f": {plain(study.target)}" if study.target else ""
        st.container(key="tune-title").markdown(f"**{GOALS[study.goal].label}**{about}")
        studies.mark_if_partial(session, TUNING, study)
        # The held-back gain waits for the end, so that it cannot sway when to stop.
        if flat:
            st.container(key="tune-summary").success(
                "Every setting finds the same network, so there is nothing to tune here."
            )
        elif not running:
            _verdict(session, study, labels)
        if len(failed := trials[trials["error"] != ""]):
            first = failed.iloc[0]
            st.warning(
                f"{counted(len(failed), 'trial')} failed. "
                f"Trial {first['trial']}: {plain(in_page_words(first['error']))}"
            )
    if trials["value"].notna().any() and not flat:
        _charts(study, trials)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Trials**, best first")
        sheet.download(
            "Trials as CSV",
            lambda: study.trials,
            "trials.csv",
            disabled=running,  # each live frame would withdraw the file
        )
    lines = trials.sort_values("value", ascending=False, kind="stable").drop(columns="error")
    lines["dropped"] = lines["dropped"].map({True: "early", False: ""})
    names = labels | {"trial": "Trial", "value": study.measure, "dropped": "Dropped"}
    sheet.show(lines.rename(columns=names), "trials", {study.measure: ",.4f"})


def _verdict(session: Session, study: Study, labels: dict[str, str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(key="beside-verdict"), st.container(key="tune-summary", gap=None):
            st.markdown(plain(study.summary))
            if best := study.best:
                shown = (
                    f"{labels[name]} {value if isinstance(value, str) else format(value, '.4g')}"
                    for name, value in best.point.items()
                )
                st.caption(plain(" · ".join(shown)))
        if study.done >= study.planned:
            label = f"Continue with {counted(_MORE_TRIALS, 'trial')}"
            messages.button(label, studying.resume, session, TUNING, study, _MORE_TRIALS)
        idle = best is not None and not session.jobs.running(searching.LEARN)
        act = navigation.leading_to("learn", studying.learn_with_best)
        messages.button(
            "Learn with the best", act, session, study, type="primary", disabled=not idle
        )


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
