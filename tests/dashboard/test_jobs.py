"""Jobs and workspaces, without a browser."""

import gc
import sys
import threading
import weakref

import pytest
from dashboard.jobs import Jobs
from dashboard.workspace import Source, Workspace
from streamlit.testing.v1 import AppTest

from benchmarks.browser import APP
from dashboard import tabs
from k2ga_core import K2GAError
from k2ga_core.graph.constraint_list import FORBID_CONNECTION, Constraint
from k2ga_core.learning.learner import Learner
from tests.dashboard.tables import ENDLESS, chain, connections, csv


def finish(workspace):
    while workspace.jobs.running("learn"):
        assert workspace.jobs.get("learn").wait(120)


@pytest.fixture
def workspace():
    workspace = Workspace()
    workspace.open(Source("chain.csv", csv(chain())))
    workspace.learn(patience=2)
    finish(workspace)
    return workspace


def test_a_running_job_is_not_started_again_and_an_abandoned_one_keeps_nothing():
    jobs, gate, kept = Jobs(), threading.Event(), []
    job = jobs.start("work", lambda job: gate.wait(), kept.append)
    assert jobs.start("work", lambda job: "second", kept.append) is job
    jobs.abandon()
    gate.set()
    assert job.wait(10) and job.stopping and not kept


@pytest.mark.parametrize("fault", [K2GAError("Too *dense*."), ZeroDivisionError("Too *dense*.")])
def test_an_error_in_a_job_reaches_the_page_and_earlier_results_stay(workspace, monkeypatch, fault):
    def fail(*_):
        raise fault

    monkeypatch.setattr(Learner, "run", fail)
    monkeypatch.setattr(tabs, "current", lambda: workspace)
    # AppTest makes the page `__main__`, which later tests' worker processes would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    workspace.learn()
    finish(workspace)
    page = AppTest.from_file(str(APP), default_timeout=60).run()
    assert not page.exception and "Too &#42;dense" in page.error[0].value
    assert len(workspace.runs) == 1 and workspace.result is workspace.runs[0]


def test_a_file_with_nothing_to_learn_from_does_not_cost_the_runs(workspace):
    workspace.open(Source("one.csv", b"only\n" + b"a\nb\n" * 20))
    assert "column" in workspace.unread.reason
    assert workspace.name == "chain.csv" and len(workspace.runs) == 1


def test_quick_changes_one_after_another_all_hold(workspace):
    for pair in ("ab", "bc", "cd"):
        workspace.steer(workspace.constraints.add(Constraint(FORBID_CONNECTION, *pair)))
    finish(workspace)
    assert not connections(workspace.result.edges) & {"ab", "bc", "cd"}


def test_a_closed_tab_keeps_its_best_network_and_is_freed_later(workspace, monkeypatch):
    monkeypatch.setattr(tabs._Tab, "is_open", False)
    tab = tabs._Tab(workspace, "gone")
    monkeypatch.setattr(tabs, "_tabs", {"key": tab})
    workspace.learn(**ENDLESS)
    while not (workspace.search.learner and workspace.search.learner.snapshot):
        assert not workspace.jobs.get("learn").wait(0.01)
    held = [weakref.ref(each) for each in (workspace.table, workspace.search.learner)]

    tab.seen -= tabs.STOP_SECONDS + 1
    tabs._tend("key")
    finish(workspace)
    assert workspace.result.stop_reason == "stopped"
    tab.seen -= tabs.KEEP_SECONDS
    tabs._tend("key")
    gc.collect()
    assert not tabs._tabs and [each() for each in held] == [None, None]


def test_old_runs_hold_neither_a_learner_nor_a_replay(workspace):
    first = weakref.ref(workspace.search.learner)
    for seed in range(6):
        workspace.learn(seed=seed)
        finish(workspace)
    gc.collect()
    assert first() is None
    assert [len(run.frames) > 1 for run in workspace.runs] == [False] * 2 + [True] * 5
