"""The list of views. Each is `dashboard/views/NAME.py`, with `show(workspace)`."""

from importlib import import_module

import streamlit as st

from dashboard import tabs, warmup
from dashboard.workspace import Workspace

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


def needs_table(workspace: Workspace) -> bool:
    """Whether a table is still missing. If so, say where to get one: the view should return."""
    if workspace.table is None:
        st.info("There is no table yet.")
        link("learn", "Upload a table, or try a sample")
    return workspace.table is None


def needs_result(workspace: Workspace) -> bool:
    """Whether a network is still missing. If so, say where to get one: the view should return."""
    if needs_table(workspace):
        return True
    if workspace.result is None:
        st.info("There is no network yet.")
        link("learn", "Learn a network")
    return workspace.result is None
