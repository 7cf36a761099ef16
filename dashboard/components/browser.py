"""The script that every view needs."""

from pathlib import Path

import streamlit as st

from dashboard.tabs import COOKIE

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def attach(owner: str) -> None:
    """Have the browser keep its secret, and guard against clicks that nobody meant."""
    component = st.components.v2.component("k2ga_browser", js=_SCRIPT)
    component(key="unseen-browser", data={"cookie": f"{COOKIE}={owner}"})


def mark_drawn() -> None:
    """Count the finished drawings of the page, so that a program driving it can wait for one."""
    count = st.session_state["drawn"] = st.session_state.get("drawn", 0) + 1
    st.html(f'<i data-drawn="{count}" hidden></i>')
