"""Give each browser tab a workspace that outlives a reload, and free it once the tab is closed.

The workspace's random id travels in the address. A tab that opens the address of another open tab
gets a copy, so that two tabs never change each other's work.
"""

import gc
import os
import secrets
import threading
import time
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.workspace import Workspace

# A tab that has gone may be reloading, or on a sleeping laptop: its results outlast its jobs.
KEEP_SECONDS = float(os.environ.get("K2GA_KEEP_SECONDS", 600))
STOP_SECONDS = min(20.0, KEEP_SECONDS / 2)
_RELOAD_SECONDS = 1.0  # how long the server may take to notice that a reloaded page has gone
_GONE = (
    "The work at this address is no longer in memory: its tab was closed for too long, "
    "or the server was restarted. Open a table or a saved project."
)


@dataclass
class _Tab:
    workspace: Workspace
    session: str
    seen: float = field(default_factory=time.monotonic)

    @property
    def is_open(self) -> bool:
        return not Runtime.exists() or Runtime.instance().is_active_session(self.session)


_tabs: dict[str, _Tab] = {}
_sweeping = threading.Lock()


def current() -> Workspace:
    """The workspace of the tab whose script is running."""
    context = get_script_run_ctx()
    assert context is not None
    key = st.session_state.get("tab") or st.query_params.get("tab", "")
    if key not in _tabs or _tabs[key].session != context.session_id:
        key = _claim(key, context.session_id)
    st.session_state["tab"] = key
    if st.query_params.get("tab") != key:
        st.query_params["tab"] = key
    return _tabs[key].workspace


def _claim(key: str, session: str) -> str:
    if _sweeping.acquire(blocking=False):
        threading.Thread(target=_sweep, name="closed tabs", daemon=True).start()
    if tab := _tabs.get(key):
        deadline = time.monotonic() + _RELOAD_SECONDS
        while tab.is_open and time.monotonic() < deadline:
            time.sleep(0.02)
        if not tab.is_open:
            tab.session, tab.seen = session, time.monotonic()
            return key
    fresh = secrets.token_urlsafe(12)
    _tabs[fresh] = _Tab(tab.workspace.copy() if tab else Workspace(), session)
    if key and not tab:
        _tabs[fresh].workspace.refusal = _GONE
    return fresh


def _sweep() -> None:
    while True:
        time.sleep(STOP_SECONDS / 4)
        for key in list(_tabs):
            _tend(key)


def _tend(key: str) -> None:
    tab = _tabs[key]
    if tab.is_open:
        tab.seen = time.monotonic()
    elif time.monotonic() - tab.seen > KEEP_SECONDS:
        # Streamlit keeps a closed session's callbacks, and they refer to the workspace.
        _tabs.pop(key).workspace.clear()
        gc.collect()
    elif time.monotonic() - tab.seen > STOP_SECONDS:
        tab.workspace.rest()
