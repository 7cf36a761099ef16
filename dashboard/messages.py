"""Show refusals as messages, and leave the rest of the page as it was."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from dashboard.text import plain
from dashboard.workspace import Workspace
from k2ga_core.errors import K2GAError


def error(message: object) -> None:
    """An error box. The message may hold users' text."""
    st.error(plain(message), icon=":material/error:")


@contextmanager
def refusals() -> Iterator[None]:
    """Show a K2GAError raised in the block in its place, and carry on after the block."""
    try:
        yield
    except K2GAError as refusal:
        error(refusal)


def attempt(workspace: Workspace, action: Callable[..., object], *arguments: Any) -> None:
    """For widget callbacks: `on_click=attempt, args=(workspace, action, ...)`.

    A K2GAError is shown at the top of the page, until the next click.
    """
    try:
        action(*arguments)
    except K2GAError as refusal:
        workspace.refusal = str(refusal)


def show_waiting(workspace: Workspace) -> None:
    """Show the refusal that a callback has left."""
    # Always one element, so that the view below keeps its place and is not mounted again.
    with st.empty():
        if workspace.refusal:
            error(workspace.refusal)
    workspace.refusal = ""
