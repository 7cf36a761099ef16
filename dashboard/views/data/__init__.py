"""The Data view: how the file was read, which rows are kept, and what became of each column."""

from contextlib import suppress

import streamlit as st

from dashboard import navigation
from dashboard.components import fields, messages
from dashboard.session import editing, searching
from dashboard.session.state import Session
from dashboard.text import plain
from dashboard.views.data import columns, file, one_column, rows
from k2ga_core.errors import K2GAError


def show(session: Session) -> None:
    if failed := session.unread:
        messages.error(f'"{failed.source.name}": {failed.reason}')
        file.show(session)
        return
    if navigation.needs_table(session):
        return
    prepared, trouble = None, ""
    try:
        prepared = session.prepared
    except K2GAError as refusal:
        trouble = str(refusal)
        with suppress(K2GAError):
            prepared = editing.surveyed(session)
    _heading(session, ready=not trouble)
    with st.empty():
        if trouble:
            messages.error(trouble)
    slot = fields.of(session.forms.data, "section")
    section = fields.segments("Section", slot, ["Columns", "One column", "Rows", "File"])
    if section == "File":
        file.show(session)
    elif section == "Rows":
        rows.show(session, prepared)
    elif prepared:
        (columns if section == "Columns" else one_column).show(session, prepared)
    messages.network_banner(session)


def _heading(session: Session, ready: bool) -> None:
    """Nothing in it changes its height, so that what lies below stays under the pointer."""
    settings = session.settings
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.container(key="beside-data").markdown(f"**{plain(session.name)}**")
        messages.undo_button(session, "data")
        messages.button(
            "Reset choices",
            editing.reset,
            session,
            help="Forget every choice about single columns, and every filter.",
            disabled=not (settings.columns or settings.filters),
        )
        messages.button(
            "Learn",
            navigation.leading_to("learn", searching.learn),
            session,
            key="data-learn",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not ready,
        )
