"""The Use view's choices. They outlive a reload, a visit elsewhere, and a new run."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from dashboard.workspace import Workspace
from k2ga_core.network import Network


def kept(
    workspace: Workspace, name: str, default: Any, options: Collection[Any] | None = None
) -> dict[str, Any]:
    """The keywords that tie a widget to a kept choice. One that is no longer on offer goes."""
    choices, key = workspace.state.setdefault("use", {}), f"use-{name}"
    value = choices.get(name, default)
    if options is not None and isinstance(value, list):
        value = [each for each in value if each in options]
    elif options is not None and value not in options:
        value = default
    if st.session_state.get(key) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: choices.update({name: st.session_state[key]})}


def column(workspace: Workspace, network: Network, label: str) -> str:
    """The column that the sections share. It starts as the best connected one."""
    names = network.schema.names
    first = max(names, key=lambda name: (network.graph.in_degree(name), network.graph.degree(name)))
    first = workspace.state.setdefault("use", {}).setdefault("column", first)
    key = kept(workspace, "column", first if first in names else names[0], names)
    return str(st.selectbox(label, names, width=520, **key))


def say_error(error: float) -> None:
    """Say so if an answer was sampled."""
    if error:
        st.warning(
            "This network is too dense for exact answers, so these are sampled. Each chance is "
            f"within ±{min(100 * error, 100):.1f} points of the exact one, 19 times in 20.",
            icon=":material/casino:",
        )
