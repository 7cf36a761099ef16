"""The list of views. Each is `dashboard/views/NAME/`, with `show(session)`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import streamlit as st

from dashboard import tabs, warmup
from dashboard.session.state import Session

VIEWS = {
    "learn": ("Learn", "hub"),
    "data": ("Data", "table"),
    "runs": ("Runs", "history"),
    "confidence": ("Confidence", "verified"),
    "use": ("Use", "query_stats"),
    "check": ("Check", "fact_check"),
    "tune": ("Tune", "tune"),
}


def page(view: str) -> st.Page:
    """A view's page, as `st.switch_page` takes it. Its module is imported on the first visit."""

    def show() -> None:
        if view != "learn":
            warmup.wait_for_libraries()
        import_module(f"dashboard.views.{view}").show(tabs.current())

    title, icon = VIEWS[view]
    return st.Page(
        show, title=title, icon=f":material/{icon}:", url_path=view, default=view == "learn"
    )


def pages() -> list[st.Page]:
    return [page(view) for view in VIEWS]


def link(view: str, label: str) -> None:
    """A link to another view."""
    st.page_link(page(view), label=label)


def leading_to(view: str, action: Callable[..., object]) -> Callable[..., None]:
    """An act that, unless it is refused, goes on to another view."""

    def act(*arguments: Any) -> None:
        action(*arguments)
        st.switch_page(page(view))

    return act


def needs_table(session: Session) -> bool:
    """Whether a table is still missing. If so, say where to get one: the view should return."""
    if session.table is None:
        st.info("There is no table yet.")
        link("learn", "Upload a table, or try a sample")
    return session.table is None


def needs_result(session: Session) -> bool:
    """Whether a network is still missing. If so, say where to get one: the view should return."""
    if needs_table(session):
        return True
    if session.result is None:
        st.info("There is no network yet.")
        link("learn", "Learn a network")
    return session.result is None
