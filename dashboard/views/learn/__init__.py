"""The Learn view: a table goes in, and a network comes out, to be read and steered."""

import streamlit as st

from dashboard import navigation
from dashboard.components import messages, progress
from dashboard.session.searching import LEARN
from dashboard.session.state import Session
from dashboard.text import plain
from dashboard.views.learn import opening
from k2ga_core.errors import K2GAError

# These need pandas, which the first screen does not.
lazy import dashboard.session.scene as scenes
lazy import dashboard.views.learn.constraints as constraints
lazy import dashboard.views.learn.downloads as downloads
lazy import dashboard.views.learn.options as options
lazy import dashboard.views.learn.workbench as workbench


def show(session: Session) -> None:
    with st.empty():
        opening.unread(session)
    if session.table is None:
        opening.welcome(session)
        return
    summary, trouble, scene = "", "", None
    with st.empty(), st.spinner("Looking at the columns…", show_time=True):
        try:
            summary, scene = session.account.summary, scenes.current(session)
        except K2GAError as refusal:
            trouble = str(refusal)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="heading"):
        st.container(key="table-summary").markdown(
            f"**{plain(session.name)}** &ensp; {plain(summary)}"
        )
        with st.popover("Options", icon=":material/settings:", key="options"):
            options.show(session)
        with st.popover(f"Constraints ({len(session.constraints)})", key="constraints"):
            constraints.show(session)
        menu = st.popover("Download", icon=":material/download:", key="download", on_change="rerun")
        if menu.open:
            with menu:
                downloads.show(session, scene)
        with st.popover("Open", icon=":material/folder_open:", key="open"):
            opening.another(session)
    if scene is None:
        messages.error(trouble)
        navigation.link("data", "See how the file was read, and choose its columns")
        return
    messages.network_banner(session, scene.made)
    every = _frame_seconds(session)

    def frame() -> None:
        if _frame_seconds(session) != every:
            st.rerun()
        # Behind the open menu the picture holds still, so that what is saved is what is seen.
        workbench.show(session, scene if menu.open else scenes.current(session))

    progress.live(session, LEARN, frame, None if menu.open else every)


def _frame_seconds(session: Session) -> float:
    """A short run needs quick frames to be seen at all. A long one needs the processor more."""
    job, narrow = session.jobs.get(LEARN), len(session.prepared.schema.names) <= 100
    return 0.2 if job and job.running and job.seconds < 2 and narrow else 0.5
