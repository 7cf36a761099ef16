"""What the sections of the Use view share."""

from typing import Any

import streamlit as st

from dashboard.components import fields
from dashboard.session.state import Session
from dashboard.text import plain
from k2ga_core.learning.result import Result
from k2ga_core.network import Network


def run(session: Session) -> Result | None:
    """The run that the network on show is from. A network's own file has none."""
    return None if session.own_network else session.result


def column(session: Session, network: Network, label: str, but: str | None = None) -> str:
    """The column that the sections share.

    It starts as the target, a yes or no that ends the table, or else the best connected one.
    """
    graph, slot = network.graph, fields.of(session.forms.use, "column")
    names = [name for name in network.schema.names if name != but]

    def rank(name: str) -> tuple[bool, bool, int, int]:
        degree, two = graph.degree(name), len(network.schema.states[name]) == 2
        verdict = name == network.schema.names[-1] and two and degree > 0
        return name == session.settings.target, verdict, graph.in_degree(name), degree

    return str(fields.select(label, slot, names, default=max(names, key=rank), width=420))


def caution(facts: dict[Any, Any]) -> None:
    """Say what an answer carries besides its figures."""
    if facts.get("note"):
        st.warning(plain(facts["note"]))
    if error := facts.get("error"):
        st.warning(
            "This network is too dense for exact answers, so these are sampled. Each chance is "
            f"within ±{100 * error:.1f} points of the exact one, 19 times in 20.",
            icon=":material/casino:",
        )
