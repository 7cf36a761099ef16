"""What the sections of the Use view share."""

import streamlit as st

from dashboard.components import fields
from dashboard.session.state import Session
from k2ga_core.learning.result import Result


def column(session: Session, result: Result, label: str) -> str:
    """The column that the sections share. It starts as the best connected one."""
    graph, slot = result.graph, fields.of(session.forms.use, "column")
    first = max(graph, key=lambda name: (graph.in_degree(name), graph.degree(name)))
    return str(fields.select(label, slot, result.schema.names, default=first, width=520))


def say_error(error: float) -> None:
    """Say so if an answer was sampled."""
    if error:
        st.warning(
            "This network is too dense for exact answers, so these are sampled. Each chance is "
            f"within ±{min(100 * error, 100):.1f} points of the exact one, 19 times in 20.",
            icon=":material/casino:",
        )
