"""The Runs view: every run with its settings, compared with another or with a known network."""

import pandas as pd
import streamlit as st

from dashboard import navigation
from dashboard.components import fields, messages, sheet
from dashboard.session import searching, staleness, steering
from dashboard.session.state import Session
from dashboard.session.wording import ENDINGS
from dashboard.views.runs import comparing, methods
from k2ga_core import recipe
from k2ga_core.learning.result import Result
from k2ga_core.settings import OPTIONS


def show(session: Session) -> None:
    if navigation.needs_result(session):
        return
    form = session.forms.runs
    sheet.show(_listing(session), "runs", {"Score": ",.1f", "Seconds": ".2f"}, height=260)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = comparing.pick(session, "Look at", "run", session.shown or 1)
        messages.button(
            "Go back to this run",
            lambda: steering.go_back(session, form.run or number),
            help="Show it in the other views, and take up its settings and constraints again.",
            disabled=session.jobs.running(searching.LEARN)
            or (number == session.shown and not staleness.changes(session, session.result)),
        )
    section = fields.segments("Section", fields.of(form, "section"), _SECTIONS)
    with messages.refusals():
        _SECTIONS[section](session, number)
    messages.network_banner(session)


def _listing(session: Session) -> pd.DataFrame:
    """Newest first. Runs whose scores can be compared share a scale."""
    scales: dict[str, int] = {}
    lines = [
        {
            "Run": f"{number}{' (on show)' * (number == session.shown)}",
            "Score": run.score,
            "Scale of the score": scales.setdefault(run.fingerprint, len(scales) + 1),
            "Edges": len(run.edges),
            "Seconds": run.seconds,
            "Ending": ENDINGS[run.stop_reason] + (", steered" if run.steered else ""),
            "Settings": _settings(run),
        }
        for number, run in enumerate(session.runs, 1)
    ]
    return pd.DataFrame(lines[::-1]).drop(columns=["Scale of the score"] * (len(scales) == 1))


def _settings(run: Result) -> str:
    def brief(name: str, value: object) -> str:
        many = isinstance(value, tuple | dict) and OPTIONS[name].kind != "rates"
        return f"{OPTIONS[name].label}: {len(value) if many else staleness.spelt(value)}"  # type: ignore[arg-type]

    return "; ".join(brief(*each) for each in run.settings.keywords().items()) or "defaults"


def _recipes(session: Session, number: int) -> None:
    run = session.runs[number - 1]
    if run.repeatable:
        st.caption("Each of these repeats the run exactly.")
    else:
        st.caption("This run was steered or cut short. These have its settings, but may differ.")
    arguments = (run.settings, session.name, session.read_options)
    left, right = st.columns(2, gap="medium")
    left.container(key="as-python").code(recipe.as_python(*arguments), "python", wrap_lines=True)
    command = recipe.as_command(*arguments)
    right.container(key="as-command").code(command, recipe.SHELL, wrap_lines=True)


_SECTIONS = {
    "Compare two runs": comparing.two_runs,
    "Compare with a known network": comparing.with_reference,
    "Other methods": lambda session, _: methods.show(session),
    "Repeat in code": _recipes,
}
