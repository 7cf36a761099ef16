"""The Learn view: a table goes in, and a network comes out, to be read and steered."""

import time

import streamlit as st

from dashboard import messages, navigation, progress, warmup
from dashboard.text import plain
from dashboard.views import downloads, opening, search_options
from dashboard.workspace import Workspace
from k2ga_core.errors import K2GAError

_DOUBLE_CLICK_SECONDS = 0.5


def show(workspace: Workspace) -> None:
    with st.empty():
        opening.unread(workspace)
    if workspace.table is None:
        opening.welcome(workspace)
        with st.container(horizontal=True, vertical_alignment="center"):
            _learn_button(workspace)
            _compiling_note("Choose a table first.")
        return

    from dashboard.views import constraints  # it needs pandas, which the first screen does not

    summary, trouble = "", ""
    with st.empty(), st.spinner("Looking at the columns…", show_time=True):
        try:
            summary = workspace.prepared.summary
        except K2GAError as refusal:
            trouble = str(refusal)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="heading"):
        title = st.container(key="table-summary")
        with st.popover("Options", icon=":material/settings:", key="options"):
            search_options.show(workspace)
        with st.popover(f"Constraints ({len(workspace.constraints)})", key="constraints"):
            constraints.show(workspace)
        with st.popover("Download", icon=":material/download:", key="download"):
            downloads.show(workspace)
        with st.popover("Open", icon=":material/folder_open:", key="open"):
            opening.another(workspace)
    title.markdown(f"**{plain(workspace.name)}** &ensp; {plain(summary)}")
    if trouble:
        messages.error(trouble)
        navigation.link("data", "See how the file was read, and choose its columns")
        return
    every = _frame_seconds(workspace)

    def frame() -> None:
        if _frame_seconds(workspace) != every:
            st.rerun()
        _workbench(workspace)

    progress.live(workspace, "learn", frame, every)


def _frame_seconds(workspace: Workspace) -> float:
    """A short run needs quick frames to be seen at all. A long one needs the processor more."""
    job, narrow = workspace.jobs.get("learn"), len(workspace.prepared.schema.names) <= 100
    return 0.2 if job and job.running and job.seconds < 2 and narrow else 0.5


def _workbench(workspace: Workspace) -> None:
    from dashboard.views import heatmap_panel, network_panel, run_status, scene, score_panel

    shown = scene.current(workspace)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="controls"):
        _learn_button(workspace)
        run_status.show(workspace)
    with st.empty():
        if (job := workspace.jobs.get("learn")) and job.error:
            messages.error(job.error)
    left, right = st.columns([3, 2])
    with left.container(border=True, gap="xsmall", key="panel-network"):
        network_panel.show(workspace, shown)
    with right.container(border=True, gap="xsmall", key="panel-charts"):
        if not network_panel.show_clicked_table(workspace, shown):
            score_panel.show(shown)
            heatmap_panel.show(workspace, shown)


def _learn_button(workspace: Workspace) -> None:
    def learn() -> None:
        # A small table is learned between the two halves of a double click.
        if time.monotonic() - workspace.search.started > _DOUBLE_CLICK_SECONDS:
            workspace.learn()

    st.button(
        "Learn",
        key="learn",
        type="primary",
        icon=":material/play_arrow:",
        width=120,
        disabled=workspace.table is None or workspace.jobs.running("learn"),
        on_click=messages.attempt,
        args=(workspace, learn),
    )


def _compiling_note(text: str) -> None:
    was_ready = warmup.wait()

    @st.fragment(run_every=None if was_ready else 1)
    def note() -> None:
        if warmup.wait() != was_ready:
            st.rerun()
        st.caption(text if was_ready else f"{text} {warmup.NOTE}")

    note()
