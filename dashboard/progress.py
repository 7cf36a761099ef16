"""A background job on the page: its bar, its Stop button, its live charts and its error."""

from collections.abc import Callable

import streamlit as st

from dashboard import messages
from dashboard.jobs import Job
from dashboard.text import plain
from dashboard.workspace import Workspace


def watch(
    workspace: Workspace, name: str, draw: Callable[[], object] | None = None, every: float = 0.5
) -> None:
    """Show the job called `name`, if there is one, and call `draw` below it.

    While the job runs, both are redrawn `every` so many seconds, without the rest of the page. When
    it ends, the whole page reruns. `draw` is called with or without a job, so one function can show
    `workspace.jobs.get(name).partial` or else the kept result.
    """

    def body() -> None:
        with st.container():
            if job := workspace.jobs.get(name):
                show(job, name)
        if draw:
            draw()

    live(workspace, name, body, every)


def live(workspace: Workspace, name: str, draw: Callable[[], object], every: float = 0.5) -> None:
    """Like `watch`, for a view that places the bar itself."""
    was_running, settings = workspace.jobs.running(name), workspace.settings

    @st.fragment(run_every=every if was_running else None)
    def frame() -> None:
        changed = workspace.settings is not settings or workspace.refusal
        if changed or workspace.jobs.running(name) != was_running:
            st.rerun()
        with messages.refusals():
            draw()

    with st.container(key=f"live-{name}"):
        frame()


def show(job: Job, name: str) -> None:
    """The bar and Stop of a running job, or the error of a failed one."""
    if job.running:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(job.progress, "Stopping…" if job.stopping else plain(job.text))
            st.button("Stop", key=f"stop-{name}", icon=":material/stop:", on_click=job.stop)
    elif job.error:
        messages.error(job.error)
