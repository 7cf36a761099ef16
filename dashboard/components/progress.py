"""A background job on the page: its bar, its Stop button, its live charts and its error."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.components import browser, messages
from dashboard.session.state import Session
from dashboard.text import plain


def watch(
    session: Session, name: str, draw: Callable[[], object] | None = None, every: float = 0.5
) -> None:
    """Show the job called `name`, if there is one, and call `draw` below it.

    While the job runs, both are redrawn `every` so many seconds, without the rest of the page.
    """

    def body() -> None:
        with st.container():
            if (job := session.jobs.get(name)) and job.running:
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.progress(job.progress, "Stopping…" if job.stopping else plain(job.text))
                    messages.button("Stop", job.stop, key=f"stop-{name}", icon=":material/stop:")
            elif job and job.error:
                messages.error(job.error)
        if draw:
            draw()

    live(session, name, body, every)


def live(session: Session, name: str, draw: Callable[[], object], every: float | None) -> None:
    """Like `watch`, for a view that places the bar itself. At the job's end the page reruns."""

    def outside() -> tuple[object, ...]:
        """What the rest of the page shows."""
        said = session.refusal, session.notice
        return session.jobs.under_way, session.settings, session.shown, said

    drawn = outside()

    @st.fragment(run_every=every if name in session.jobs.under_way else None)
    def frame() -> None:
        if outside() != drawn:
            st.rerun()
        with messages.refusals():
            draw()
        if (context := get_script_run_ctx()) and context.fragment_ids_this_run:
            browser.mark_drawn()

    with st.container(key=f"live-{name}"):
        frame()
