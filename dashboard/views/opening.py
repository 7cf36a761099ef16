"""Where the work comes from: an upload, a sample or a saved project."""

from pathlib import Path

import streamlit as st

from dashboard import messages, navigation, options
from dashboard.text import plain
from dashboard.workspace import Source, Workspace
from sample_data import SAMPLES


def welcome(workspace: Workspace) -> None:
    """The first screen."""
    st.title("Find out what depends on what", anchor=False)
    st.markdown(
        "K2GA learns a Bayesian network from a table, with one row for each case. "
        "Blanks, ids and decimals need no cleaning, and nothing leaves this machine."
    )
    _uploader(workspace)
    st.caption("Or try a sample")
    for column, (title, sample) in zip(st.columns(len(SAMPLES)), SAMPLES.items(), strict=True):
        with column.container(border=True, height="stretch"):
            _sample_button(workspace, title)
            st.caption(plain(sample.description))


def another(workspace: Workspace) -> None:
    """The same choice, once there is a table."""
    _uploader(workspace)
    with st.container(horizontal=True):
        for title in SAMPLES:
            _sample_button(workspace, title)
    st.caption("Another table replaces this one and its runs. Save the project first to keep them.")


def unread(workspace: Workspace) -> None:
    """Why the last file could not be read, and the way to the reading options."""
    if failed := workspace.unread:
        with st.container(gap="xsmall"):
            messages.error(f"{failed.source.name}: {failed.reason}")
            with st.container(horizontal=True, vertical_alignment="center"):
                navigation.link("data", "Set the separator, header row or sheet")
                st.button("Dismiss", on_click=setattr, args=(workspace, "unread", None))


def _uploader(workspace: Workspace) -> None:
    label = "A table (CSV, TSV, Excel or Parquet) or a saved .k2ga project"
    options.uploader(workspace, label, "upload", _take)


def _take(workspace: Workspace, name: str, content: bytes) -> None:
    with st.spinner("Reading the file…", show_time=True):
        if name.lower().endswith(".k2ga"):
            workspace.open_project(content)
        else:
            workspace.open(Source(name, content))


def _sample_button(workspace: Workspace, title: str) -> None:
    def take() -> None:
        path = Path(SAMPLES[title].path)
        workspace.open(Source(path.name, path.read_bytes()))

    st.button(plain(title), key=f"sample-{title}", icon=":material/table:", on_click=take)
