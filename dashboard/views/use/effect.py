"""By how much one column moves another, estimated from the rows."""

from typing import Any

import streamlit as st

from dashboard.components import messages, progress
from dashboard.session import asking
from dashboard.session.state import Session
from dashboard.session.wording import in_page_words
from dashboard.text import plain
from k2ga_core.learning.result import Result


def show(session: Session, result: Result, outcome: str, cause: str, **options: Any) -> None:
    with st.container(key="effect", gap="xsmall"):
        with messages.refusals():
            question = (result, outcome, cause, options)
            found = asking.later(
                session, question, lambda: result.effect(outcome, cause, **options)
            )
            if found is not None:
                st.markdown(f"**{plain(found.headline)}**")
                st.caption(plain(in_page_words(found.summary.removeprefix(found.headline))))
        progress.watch(session, asking.JOB, every=0.3)
