"""Learn, Stop and Undo, and the line beside them: how far the search is, or how it ended."""

import streamlit as st

from dashboard import warmup
from dashboard.components import messages
from dashboard.session import searching
from dashboard.session.state import Session
from dashboard.session.wording import ENDINGS
from dashboard.text import counted, plain


def show(session: Session) -> None:
    job, result = session.jobs.get(searching.LEARN), session.result
    running = job is not None and job.running
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="controls"):
        messages.button(
            "Learn",
            searching.learn,
            session,
            key="learn",
            type="primary",
            icon=":material/play_arrow:",
            width=120,
            disabled=running,
        )
        stop = ":material/stop:"
        messages.button(
            "Stop", searching.stop, session, key="stop-learn", icon=stop, disabled=not running
        )
        messages.undo_button(session, "learn")
        if job and running:
            text = "Stopping…" if job.stopping else plain(job.text)
            st.container(key="run-progress").progress(job.progress, text)
        elif result:
            st.container(key="run-summary").progress(
                1.0,
                f"**Run {session.shown}** {ENDINGS[result.stop_reason]} "
                f"after {result.seconds:.2f} s · {counted(len(result.edges), 'edge')} · "
                f"score {result.score:,.1f} · {result.cache_hit_rate:.0%} of scores from the cache",
            )
        else:
            note = "" if warmup.wait() else f" {warmup.NOTE}"
            st.container(key="beside-learn").caption(
                f"Click Learn. No option has to be touched.{note}"
            )
    with st.empty():
        if job and job.error:
            messages.error(job.error)
