"""What to know before trusting the network, each with its remedy."""

import streamlit as st

from dashboard.components import messages
from dashboard.session import editing, searching, staleness
from dashboard.session.state import Session
from dashboard.session.wording import in_page_words
from dashboard.text import counted, plain
from k2ga_core.learning.notes import Note


def show(session: Session) -> None:
    """The most serious note is always in sight."""
    if (result := session.result) is None or not result.advice:
        return
    # A remedy was worked out for the run's own data.
    fits = "data" not in staleness.parts(staleness.changes(session, result))
    usable = fits and not session.jobs.running(searching.LEARN)
    first, *rest = result.advice
    _note(session, 0, first, usable)
    if rest:
        with st.expander(counted(len(rest), "more note"), type="compact"):
            for number, note in enumerate(rest, 1):
                _note(session, number, note, usable)


def _note(session: Session, number: int, note: Note, usable: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.container(key=f"beside-note-{number}").info(plain(in_page_words(note.text)))
        if note.remedy:
            label, key = plain(note.remedy), f"remedy-{number}"
            messages.button(label, editing.take_remedy, session, note, key=key, disabled=not usable)
