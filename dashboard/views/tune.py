"""The Tune view: pick a goal, edit the ranges, and watch the trials come in."""

from typing import Any

import streamlit as st

from dashboard import navigation
from dashboard.views import study_jobs, tune_results
from dashboard.workspace import Workspace
from k2ga_core.settings import OPTIONS
from k2ga_core.studies.folds import MOST_FOLDS
from k2ga_core.studies.goals import GOALS
from k2ga_core.studies.optimizers import OPTIMIZERS
from k2ga_core.studies.space import Dimension
from k2ga_core.studies.tuning import MOST_TRIALS, Study

_JOB = "tune"


def show(workspace: Workspace) -> None:
    if navigation.needs_table(workspace):
        return
    busy = workspace.jobs.running(_JOB)
    _plan(workspace, busy)
    shown = _chosen_study(workspace)

    def draw() -> None:
        if study := study_jobs.on_show(workspace, _JOB, shown):
            tune_results.show(workspace, study, busy, lambda n: _continue(workspace, study, n))
        elif not busy:
            st.caption(
                "Each trial learns with other settings, and the first is the current ones. Your "
                "constraints hold in all. The winner is checked on held-back rows or fresh seeds."
            )

    study_jobs.watch(workspace, _JOB, busy, draw, every=0.75)


def _plan(workspace: Workspace, busy: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        goal = st.selectbox(
            "Goal", list(GOALS), format_func=lambda name: GOALS[name].label, key="goal", width=370
        )
        target = None
        if goal == "predict":
            names, key = workspace.prepared.schema.names, f"tune-target-{workspace.edition}"
            target = st.selectbox("Column to predict", names, None, key=key, width=220)
        optimizer = st.selectbox(
            "Optimiser",
            list(OPTIMIZERS),
            format_func=lambda name: OPTIMIZERS[name].label,
            width=190,
        )
        trials = st.number_input("Trials", 1, MOST_TRIALS, 50, 10, width=125)
        with st.popover("Ranges", icon=":material/tune:"), st.container(width=460):
            dimensions = GOALS[goal].space(workspace.settings).dimensions
            ranges = {each.name: _range(goal, each) for each in dimensions}
            with st.container(horizontal=True):
                label = "Seeds" if goal == "search" else "Folds"
                folds = st.number_input(label, 2, MOST_FOLDS, 5, help="For each trial.")
                study_jobs.scheduler_field(workspace)
        plan = goal, optimizer, trials, target, folds, ranges
        study_jobs.start_button(workspace, "Start", busy, _start, *plan)


def _range(goal: str, dimension: Dimension) -> list[Any]:
    key, label = f"range-{goal}-{dimension}", dimension.label
    if dimension.choices:
        return st.multiselect(label, OPTIONS[dimension.name].choices, dimension.choices, key=key)
    ends = {"from": dimension.low, "to": dimension.high}
    shape = "%d" if dimension.whole else "%g"
    step = 1 if dimension.whole else 0.05 if dimension.high <= 1 else 0.25
    with st.container(horizontal=True):
        return [
            st.number_input(
                f"{label}, {word}", value=end, step=step, format=shape, key=f"{key}-{word}"
            )
            for word, end in ends.items()
        ]


def _chosen_study(workspace: Workspace) -> Study | None:
    studies = study_jobs.kept(workspace, Study)
    if len(studies) < 2 or workspace.jobs.running(_JOB):
        return studies[-1] if studies else None

    def title(place: int) -> str:
        study = studies[place]
        goal = study.goal if study.target is None else f"predict {study.target}"
        return f"Study {place + 1}: {goal}, {study.optimizer}, {study.done} trials"

    # The key changes with the studies, so that the latest is the one on show.
    key = f"study-{len(studies)}-{studies[-1].done}"
    places = range(len(studies))
    place = st.selectbox(
        "Study", places, places[-1], title, key, label_visibility="collapsed", width=370
    )
    return studies[place]


def _start(workspace: Workspace, *plan: Any) -> None:
    study = Study(workspace.table, *plan, **workspace.settings.keywords())
    study_jobs.start(workspace, _JOB, study, "trials", lambda done: workspace.studies.append(done))


def _continue(workspace: Workspace, earlier: Study, trials: int) -> None:
    # A duplicated tab holds the same study, so the trials are added to a copy.
    study = Study.from_parts(earlier.table, earlier.to_parts())
    study.plan_more(trials)

    def keep(study: Study) -> None:
        workspace.studies = [*(each for each in workspace.studies if each is not earlier), study]

    study_jobs.start(workspace, _JOB, study, "trials", keep)
