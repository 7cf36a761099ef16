"""Tie each browser tab to a session. Its id is in the address, so that it outlives a reload."""

import atexit
import logging
import re
import secrets
import threading
import time
from functools import cache

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.session.keeper import Keeper
from dashboard.session.shelf import Shelf
from dashboard.session.state import Session
from k2ga_core.errors import K2GAError

COOKIE = "k2ga-browser"
_TEND_SECONDS = 0.5
_making = threading.Lock()


def keeper() -> Keeper:
    with _making:
        return _keeper()


def owner() -> str:
    """The secret by which this browser is known. One that has none gets a new one."""
    if "owner" not in st.session_state:
        given = str(st.context.cookies.get(COOKIE))
        known = re.fullmatch("[0-9a-f]{32}", given)
        st.session_state["owner"] = given if known else secrets.token_hex(16)
    return str(st.session_state["owner"])


def current() -> Session:
    """The session of the tab whose script is running."""
    session = keeper().session(_viewer(), owner(), st.query_params.get("tab", ""))
    if session.table is None:
        st.query_params.pop("tab", None)
    elif st.query_params.get("tab") != session.id:
        st.query_params["tab"] = session.id
    return session


def switch(session: Session) -> None:
    """Show another session in this tab. The last one can be had back."""
    keeper().show(_viewer(), owner(), session)


def reopen(id: str) -> None:
    if not keeper().reopen(_viewer(), owner(), id):
        raise K2GAError("That work has been deleted.")


def _viewer() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


def _is_open(viewer: str) -> bool:
    return not Runtime.exists() or Runtime.instance().is_active_session(viewer)


@cache
def _keeper() -> Keeper:
    made = Keeper(Shelf.of_this_user(), _is_open)
    threading.Thread(target=_tend, args=(made,), name="autosave", daemon=True).start()
    atexit.register(made.save_all)
    return made


def _tend(keeper: Keeper) -> None:
    while True:
        time.sleep(_TEND_SECONDS)
        try:
            keeper.tend()
        except Exception:  # one fault must not end autosave for good
            logging.getLogger(__name__).exception("Autosave failed")
