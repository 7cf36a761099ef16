"""Refusals, notices and the banner for what is out of date.

Most are pinned to the foot of the window, where they are always seen and move nothing else.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from dashboard import tabs
from dashboard.components.callbacks import uninterrupted
from dashboard.session import searching, staleness, steering
from dashboard.session.state import Session
from dashboard.session.wording import in_page_words
from dashboard.text import plain, shortened
from k2ga_core.errors import K2GAError

_NAMED_CHANGES = 3


def error(message: object) -> None:
    """An error box. The message may hold users' text."""
    st.error(plain(in_page_words(message)), icon=":material/error:")


@contextmanager
def refusals() -> Iterator[None]:
    """Show a K2GAError raised in the block in its place, and carry on after the block."""
    try:
        yield
    except K2GAError as refusal:
        error(refusal)


@uninterrupted()
def attempt(action: Callable[..., object], *arguments: Any) -> None:
    """Carry out an act of the user's. A K2GAError is shown until the next one."""
    session = tabs.current()
    dismiss(session)
    try:
        action(*arguments)
    except K2GAError as refusal:
        session.refusal = str(refusal)


def button(label: str, action: Callable[..., object], *arguments: Any, **more: Any) -> None:
    """A button whose click attempts `action(*arguments)`, once for each time that it is drawn.

    A live frame that falls due at the moment of a click carries that click to the server too. The
    copy may reach the next drawing, so an act that is not safe to do twice must change the key.
    """
    clicks = count()

    def clicked() -> None:
        if not next(clicks):
            attempt(action, *arguments)

    st.button(label, on_click=clicked, **more)


def undo_button(session: Session, place: str) -> None:
    step = session.undo[-1] if session.undo else None
    key = f"undo-{place}-{id(step)}"
    button("Undo", steering.undo, session, key=key, icon=":material/undo:", disabled=step is None)


def dismiss(session: Session) -> None:
    session.refusal = session.notice = ""


def show_waiting(session: Session) -> None:
    """What the last act could not do, or did; and why the work is not being saved."""
    if session.refusal:
        with _bar("refusal"):
            error(session.refusal)
            button("Dismiss", dismiss, session, key="dismiss")
    elif session.notice:
        with _bar("notice"):
            st.info(plain(shortened(session.notice, 200)))
            if session.undo and session.undo[-1].label == session.notice:
                undo_button(session, "notice")
            button("Dismiss", dismiss, session, key="dismiss")
    if session.unsaved:
        advice = "Keep it with Save project, under Download."
        st.warning(plain(f"This work is not being saved. {session.unsaved} {advice}"))


def banner(
    session: Session, made: Any, label: str, again: Callable[[], object], busy: bool
) -> None:
    """Say what has changed since this run or study was made, and offer to make it again."""
    if made is None or not (changes := staleness.changes(session, made)):
        return
    named = "; ".join(shortened(each.text, 120) for each in changes[:_NAMED_CHANGES])
    if len(changes) > _NAMED_CHANGES:
        named += f"; and {len(changes) - _NAMED_CHANGES:,} more"
    subject = "This study" if hasattr(made, "planned") else "The network"
    with st.bottom, _bar("stale"):
        st.warning(f"**{subject} is out of date:** {plain(named)}.", icon=":material/history:")
        button(label, again, key="again", type="primary", disabled=busy)


def network_banner(session: Session, made: Any = None) -> None:
    """The banner for the run on show, or for a search that is."""
    again, busy = partial(searching.learn, session), session.jobs.running(searching.LEARN)
    banner(session, made or session.result, "Learn again", again, busy)


def _bar(key: str) -> Any:
    return st.container(key=key, horizontal=True, vertical_alignment="center", gap="xsmall")
