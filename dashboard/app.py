"""The dashboard's entry point: `streamlit run dashboard/app.py`."""

from pathlib import Path

import streamlit as st

from dashboard import messages, navigation, tabs, warmup

HERE = Path(__file__).parent
LOGO = (HERE / "logo.svg").read_text()

st.set_page_config(page_title="K2GA", page_icon=LOGO, layout="wide")
st.logo(LOGO)
st.html(HERE / "page.css")

page = st.navigation(navigation.pages(), position="top")
messages.show_waiting(tabs.current())
with messages.refusals():
    page.run()
warmup.start()
