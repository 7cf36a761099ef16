"""The Use view: what drives a column, questions, tables, predictions and synthetic rows."""

import streamlit as st

from dashboard import navigation
from dashboard.components import fields, local_model, messages
from dashboard.session.state import Session
from dashboard.text import counted, plain
from dashboard.views.use import choices, drivers, predict, questions
from k2ga_core.network import Network


def show(session: Session) -> None:
    if session.own_network:
        name, network = session.own_network
    elif navigation.needs_result(session) or session.result is None:
        return
    else:
        name, network = f"Run {session.shown}", session.result.network
        messages.network_banner(session)
    sections = list(_SECTIONS)[bool(session.own_network) :]  # drivers are read from rows
    with st.container(horizontal=True, vertical_alignment="center"):
        section = fields.segments("Section", fields.of(session.forms.use, "section"), sections)
        st.space("stretch")
        size = f"{counted(len(network.graph), 'column')}, {counted(network.graph.size(), 'edge')}"
        st.caption(f"{plain(name)}: {size}", width="content")
        if session.own_network:
            messages.button("Close this file", setattr, session, "own_network", None)
    with messages.refusals():
        _SECTIONS[section](session, network)


def _tables(session: Session, network: Network) -> None:
    local_model.show(network, choices.column(session, network, "Column"))


_SECTIONS = {
    "Drivers": drivers.show,
    "Questions": questions.show,
    "Tables": _tables,
    "Predict": predict.show,
    "Synthetic rows": predict.show_synthetic,
}
