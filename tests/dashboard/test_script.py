"""The page's script, run with no browser."""

import os
import subprocess
import sys

import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.browser import APP
from dashboard import tabs
from dashboard.components import messages
from dashboard.session import scene, searching
from dashboard.session.state import Session
from dashboard.views.learn import selection
from k2ga_core import K2GAError
from k2ga_core.learning.learner import Learner
from tests.dashboard.tables import chain, done, learned

FIRST_SCREEN = f"""
import sys
from streamlit.testing.v1 import AppTest
from dashboard import warmup
warmup.start = lambda: None
page = AppTest.from_file({str(APP)!r}, default_timeout=120).run()
assert not page.exception and not {{"numba", "pandas"}} & set(sys.modules)
assert any("being compiled" in each.value for each in page.caption)
import dashboard.views.learn.workbench
"""


def test_the_first_screen_needs_nothing_heavy_and_no_particular_locale():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", FIRST_SCREEN], check=True, env=os.environ | ascii_only)


@pytest.mark.parametrize("fault", [K2GAError("Too *dense*."), ZeroDivisionError("Too *dense*.")])
def test_an_error_in_a_job_reaches_the_page_and_earlier_results_stay(monkeypatch, fault):
    def fail(*_):
        raise fault

    session = learned(chain())
    monkeypatch.setattr(Learner, "run", fail)
    monkeypatch.setattr(tabs, "current", lambda: session)
    # AppTest makes the page `__main__`, which later tests' worker processes would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    done(searching.learn, session)
    page = AppTest.from_file(str(APP), default_timeout=120).run()
    assert not page.exception and "Too &#42;dense" in page.error[0].value
    assert len(session.runs) == session.shown == 1


def _page_whose_acts_are_overtaken():
    import streamlit as st
    from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

    from dashboard.components import fields

    def write(value):
        get_script_run_ctx().script_requests.request_rerun(RerunData())
        st.session_state["written"] = value

    fields.text("Name", fields.Slot("name", st.session_state.get("written", ""), write))


def test_an_edit_is_kept_when_the_next_act_arrives_in_the_middle_of_it(monkeypatch):
    monkeypatch.setattr(tabs, "current", Session)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    page = AppTest.from_function(_page_whose_acts_are_overtaken, default_timeout=120).run()
    assert page.text_input[0].set_value("typed").run().session_state["written"] == "typed"


def test_a_click_that_arrives_twice_counts_once(monkeypatch):
    session, clicks = learned(chain()), {}
    monkeypatch.setattr(tabs, "current", lambda: session)
    monkeypatch.setattr("streamlit.button", lambda label, **given: clicks.update({label: given}))

    def click_twice(label):
        for _ in range(2):
            clicks[label]["on_click"]()
        session.jobs.wait()

    for pair in ("ab", "bc"):
        selection.select(session, *pair)
        selection.show_actions(session, scene.current(session))
        click_twice("Forbid")
    assert len(session.constraints) == 2 and session.notice == "Forbid b – c"
    messages.undo_button(session, "learn")
    click_twice("Undo")
    assert list(map(set, session.settings.forbidden_pairs)) == [{"a", "b"}]
