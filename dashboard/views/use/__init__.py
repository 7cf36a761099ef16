"""The Use view: what drives a column, questions, tables, predictions and synthetic rows."""

import streamlit as st

from dashboard import navigation
from dashboard.components import fields, local_model, messages
from dashboard.session.state import Session
from dashboard.text import counted
from dashboard.views.use import choices, drivers, predict, questions
from k2ga_core.learning.result import Result


def show(session: Session) -> None:
    if navigation.needs_result(session) or (result := session.result) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        section = fields.segments("Section", fields.of(session.forms.use, "section"), _SECTIONS)
        st.space("stretch")
        size = f"{counted(len(result.graph), 'column')}, {counted(result.graph.size(), 'edge')}"
        st.caption(f"Run {session.shown}: {size}", width="content")
    with messages.refusals():
        _SECTIONS[section](session, result)
    messages.network_banner(session)


def _tables(session: Session, result: Result) -> None:
    local_model.show(result.network, choices.column(session, result, "Column"))


_SECTIONS = {
    "Drivers": drivers.show,
    "Questions": questions.show,
    "Tables": _tables,
    "Predict": predict.show,
    "Synthetic rows": predict.show_synthetic,
}
