"""The Tune view: pick a goal, edit the ranges, and watch the trials come in."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard import navigation
from dashboard.components import fields, progress, studies
from dashboard.components.fields import Slot
from dashboard.session import studying
from dashboard.session.state import Session
from dashboard.session.studying import TUNING
from dashboard.views.tune import results
from k2ga_core.settings import OPTIONS
from k2ga_core.studies.folds import MOST_FOLDS
from k2ga_core.studies.goals import GOALS
from k2ga_core.studies.optimizers import OPTIMIZERS
from k2ga_core.studies.space import Dimension
from k2ga_core.studies.tuning import MOST_TRIALS


def show(session: Session) -> None:
    if navigation.needs_table(session):
        return
    _plan(session)
    with st.container():
        _pick_study(session)

    def draw() -> None:
        if study := studying.on_show(session, TUNING):
            results.show(session, study)
        elif not session.jobs.running(TUNING.job):
            st.caption(
                "Each trial learns with other settings, and the first is the current ones. Your "
                "constraints hold in all. The winner is checked on held-back rows or fresh seeds."
            )

    progress.watch(session, TUNING.job, draw, every=0.75)
    studies.banner(session, TUNING)


def _plan(session: Session) -> None:
    of = partial(fields.of, session.forms.tune)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        goal = fields.select("Goal", of("goal"), GOALS, lambda name: GOALS[name].label, width=370)
        if goal == "predict":
            names = session.prepared.schema.names
            fields.select("Column to predict", of("target"), names, width=220)
        fields.select(
            "Optimiser", of("optimizer"), OPTIMIZERS, lambda n: OPTIMIZERS[n].label, width=190
        )
        fields.number("Trials", of("trials"), 1, MOST_TRIALS, step=10, width=125)
        with st.popover("Ranges", icon=":material/tune:", key="ranges"), st.container(width=460):
            for each in studying.dimensions(session):
                _range(session, each)
            with st.container(horizontal=True):
                label = "Seeds" if goal == "search" else "Folds"
                fields.number(label, of("folds"), 2, MOST_FOLDS, help="For each trial.")
                studies.scheduler_field(session)
        studies.start_button(session, TUNING, "Start")


def _range(session: Session, dimension: Dimension) -> None:
    name, ranges = dimension.name, session.forms.tune.ranges
    given = studying.range_of(session, dimension)
    if dimension.choices:
        slot = fields.entry("range", ranges, name)._replace(value=given)
        fields.several(
            dimension.label, slot, dict.fromkeys(dimension.choices + OPTIONS[name].choices)
        )
        return

    def move(end: int, value: float) -> None:
        ranges[name] = list(studying.range_of(session, dimension))
        ranges[name][end] = value

    kind: Any = int if dimension.whole else float
    look = {"step": kind(1 if dimension.whole else 0.05 if dimension.high <= 1 else 0.25)}
    look["format"] = "%d" if dimension.whole else "%g"
    with st.grid(2, min_column_width=130, vertical_alignment="bottom"):
        for end, word in enumerate(("from", "to")):
            slot = Slot(f"range-{name}-{word}", kind(given[end]), partial(move, end))
            fields.number(f"{dimension.label}, {word}", slot, **look)


def _pick_study(session: Session) -> None:
    kept = studying.kept(session, TUNING)
    if len(kept) < 2 or session.jobs.running(TUNING.job):
        return

    def title(number: int) -> str:
        study = kept[number - 1]
        goal = study.goal if study.target is None else f"predict {study.target}"
        return f"Study {number}: {goal}, {study.optimizer}"

    slot, numbers = fields.of(session.forms.tune, "study"), range(1, len(kept) + 1)
    fields.select(
        "Study", slot, numbers, title, default=len(kept), label_visibility="collapsed", width=370
    )
