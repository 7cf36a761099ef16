"""The Use view: what drives a column, questions, tables, predictions and synthetic rows."""

import streamlit as st

from dashboard import messages, navigation, progress
from dashboard.text import counted
from dashboard.views import drivers, predict, questions, use_choices
from dashboard.views.tables import show_table
from dashboard.workspace import Workspace
from k2ga_core.network import Network


def show(workspace: Workspace) -> None:
    if navigation.needs_table(workspace):
        return
    progress.watch(workspace, "learn")
    if navigation.needs_result(workspace) or (result := workspace.result) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        key = use_choices.kept(workspace, "section", next(iter(_SECTIONS)), list(_SECTIONS))
        section = st.segmented_control(
            "Section", list(_SECTIONS), required=True, label_visibility="collapsed", **key
        )
        st.space("stretch")
        size = f"{counted(len(result.graph), 'column')}, {counted(result.graph.size(), 'edge')}"
        st.caption(f"Run {workspace.number(result)}: {size}", width="content")
    with messages.refusals():
        _SECTIONS[section](workspace, result.network)


def _tables(workspace: Workspace, network: Network) -> None:
    show_table(network, use_choices.column(workspace, network, "Column"), letters=180)


_SECTIONS = {
    "Drivers": drivers.show,
    "Questions": questions.show,
    "Tables": _tables,
    "Predict": predict.show,
    "Synthetic rows": predict.show_synthetic,
}
