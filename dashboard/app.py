"""The dashboard's entry point: `streamlit run dashboard/app.py`."""

from pathlib import Path

import streamlit as st

from dashboard import navigation, tabs, warmup
from dashboard.components import browser, messages, progress
from dashboard.session.searching import LEARN

HERE = Path(__file__).parent
LOGO = (HERE / "logo.svg").read_text(encoding="utf-8")

st.set_page_config(page_title="K2GA", page_icon=LOGO, layout="wide")
st.logo(LOGO)
st.html(HERE / "page.css")

page = st.navigation(navigation.pages(), position="top")
session = tabs.current()
were_running = session.jobs.under_way
browser.attach(tabs.owner())
if st.session_state.setdefault("view", page.title) != page.title:
    st.session_state["view"] = page.title
    messages.dismiss(session)
with messages.refusals():
    page.run()
with st.bottom:
    messages.show_waiting(session)
    if page.title != "Learn" and LEARN in were_running:
        progress.watch(session, LEARN)
warmup.start()
if were_running - session.jobs.under_way:  # part of the page was drawn before the end
    st.rerun()
browser.mark_drawn()
