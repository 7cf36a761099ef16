"""What the Confidence, Check and Tune views share: starting a study, and saying how it stands."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.components import fields, messages
from dashboard.session import studying
from dashboard.session.state import Session
from dashboard.session.studying import Kind
from dashboard.text import counted
from k2ga_core.studies.base import BaseStudy


def scheduler_field(session: Session) -> None:
    fields.text(
        "Dask scheduler",
        fields.of(session, "scheduler"),
        placeholder="none: use this machine",
        help="The address that `dask scheduler` prints. The table's rows are sent to that "
        "cluster, so name only one that you trust.",
        width=230,
    )


def start_button(session: Session, kind: Kind[Any], label: str) -> None:
    look: dict[str, Any] = {"type": "primary", "icon": ":material/play_arrow:"}
    busy = session.jobs.running(kind.job)
    messages.button(label, studying.start, session, kind, disabled=busy, **look)


def banner(session: Session, kind: Kind[Any]) -> None:
    again, study = partial(studying.start, session, kind), studying.on_show(session, kind)
    messages.banner(session, study, "Run it again", again, session.jobs.running(kind.job))


def mark_if_partial(session: Session, kind: Kind[Any], study: BaseStudy) -> None:
    """Say that a study was cut short, and offer to finish it."""
    if study.done >= study.planned or session.jobs.running(kind.job):
        return
    earlier = not kind.all_kept and len(studying.kept(session, kind)) > 1
    with st.container(key="partial", horizontal=True, vertical_alignment="center"):
        st.container(key="beside-partial").warning(
            f"**Partial:** {study.done:,} of {counted(study.planned, kind.step)}."
            + " Discard it to have the finished one back." * earlier
        )
        messages.button("Continue", studying.resume, session, kind, study)
        messages.button("Discard", studying.discard, session, study)
