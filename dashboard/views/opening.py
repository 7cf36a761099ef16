"""Where the work comes from: an upload, a sample or a saved project."""

from pathlib import Path

import streamlit as st

from dashboard import messages, navigation
from dashboard.text import plain
from dashboard.workspace import Source, Workspace
from sample_data import SAMPLES


def welcome(workspace: Workspace) -> None:
    """The first screen."""
    st.space("small")
    st.title("Find out what depends on what", anchor=False)
    st.markdown(
        "K2GA learns a Bayesian network from a table, with one row for each case. "
        "Blanks, ids and decimals need no cleaning, and nothing leaves this machine."
    )
    uploader(workspace)
    st.caption("Or try a sample")
    for column, (title, sample) in zip(st.columns(len(SAMPLES)), SAMPLES.items(), strict=True):
        with column.container(border=True, height="stretch"):
            _sample_button(workspace, title)
            st.caption(plain(sample.description))


def another(workspace: Workspace) -> None:
    """The same choice, once there is a table."""
    uploader(workspace)
    with st.container(horizontal=True):
        for title in SAMPLES:
            _sample_button(workspace, title)
    st.caption("Another table replaces this one and its runs. Save the project first to keep them.")


def uploader(workspace: Workspace) -> None:
    """Take a table or a project. The widget is then emptied, which frees its copy of the file."""
    key = f"upload-{st.session_state.get('uploads', 0)}"

    def take() -> None:
        if file := st.session_state.get(key):
            st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
            if file.name.lower().endswith(".k2ga"):
                workspace.open_project(file.getvalue())
            else:
                workspace.open(Source(file.name, file.getvalue()))

    st.file_uploader(
        "A table (CSV, TSV, Excel or Parquet) or a saved .k2ga project",
        key=key,
        on_change=messages.attempt,
        args=(workspace, take),
    )


def unread(workspace: Workspace) -> None:
    """Why the last file could not be read, and the way to the reading options."""
    if failed := workspace.unread:
        messages.error(f"{failed.source.name}: {failed.reason}")
        with st.container(horizontal=True, vertical_alignment="center"):
            navigation.link("data", "Set the separator, header row or sheet")
            st.button(
                "Dismiss", type="tertiary", on_click=setattr, args=(workspace, "unread", None)
            )


def _sample_button(workspace: Workspace, title: str) -> None:
    def take() -> None:
        path = Path(SAMPLES[title].path)
        workspace.open(Source(path.name, path.read_bytes()))

    st.button(plain(title), key=f"sample-{title}", icon=":material/table:", on_click=take)
