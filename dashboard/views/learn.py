"""The Learn view."""

import streamlit as st

from dashboard import messages, progress
from dashboard.text import plain
from dashboard.views import opening
from dashboard.workspace import Workspace


def show(workspace: Workspace) -> None:
    opening.unread(workspace)
    if workspace.table is None:
        opening.welcome(workspace)
        return
    st.caption(plain(workspace.prepared.summary), help=None)
    st.button("Learn", key="learn", on_click=messages.attempt, args=(workspace, workspace.learn))
    progress.watch(workspace, "learn")
    if workspace.result and not workspace.jobs.running("learn"):
        with st.container(key="run-summary"):
            st.text(f"Run {workspace.number(workspace.result)}")
