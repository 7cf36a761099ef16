"""The Data view: how the file was read, which rows are kept, and what became of each column."""

import streamlit as st

from dashboard import messages, navigation
from dashboard.text import plain
from dashboard.views import data_choices, data_columns, data_file, data_rows, data_states
from dashboard.workspace import Workspace
from k2ga_core.errors import K2GAError


def show(workspace: Workspace) -> None:
    if failed := workspace.unread:
        messages.error(f"{failed.source.name}: {failed.reason}")
        data_file.show(workspace)
        return
    if navigation.needs_table(workspace):
        return
    prepared, trouble = None, ""
    try:
        prepared = workspace.prepared
    except K2GAError as refusal:
        trouble = str(refusal)
        prepared = data_choices.as_far_as_possible(workspace)
    _heading(workspace, prepared.summary if prepared else "", ready=not trouble)
    with st.container(gap="xsmall"):
        if trouble:
            messages.error(trouble)
        elif prepared:
            data_rows.offer_filters(workspace, prepared)
    names = ["Columns", "States", "Rows", "File"]
    columns, states, rows, file = st.tabs(names, key="data-tab", on_change="rerun")
    if file.open:
        with file:
            data_file.show(workspace)
    elif rows.open:
        with rows:
            data_rows.show(workspace, prepared)
    elif prepared and states.open:
        with states:
            data_states.show(workspace, prepared)
    elif prepared:
        with columns:
            data_columns.show(workspace, prepared)


def _heading(workspace: Workspace, summary: str, ready: bool) -> None:
    settings = workspace.settings
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.container(key="table-summary").markdown(
            f"**{plain(workspace.name)}** &ensp; {plain(summary)}"
        )
        st.button(
            "Reset choices",
            help="Forget every choice about single columns, and every filter.",
            disabled=not (settings.columns or settings.filters),
            on_click=messages.attempt,
            args=(workspace, data_choices.reset, workspace),
        )
        icon = ":material/play_arrow:"
        if st.button("Learn", key="data-learn", type="primary", icon=icon, disabled=not ready):
            messages.attempt(workspace, workspace.learn)
            st.switch_page(navigation.page("learn"))
