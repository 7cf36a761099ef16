import gc
import threading
import weakref

import pytest

import k2ga_core as k2ga
from dashboard.session import saving, scene, searching, staleness, steering
from dashboard.session.jobs import Jobs
from k2ga_core.graph.constraint_list import FORBID_CONNECTION, REQUIRE, Constraint
from k2ga_core.learning.learner import Learner
from tests.dashboard.tables import ENDLESS, chain, connections, done, learned, opened


def apart(pair):
    return Constraint(FORBID_CONNECTION, *pair)


def reopened(session):
    return saving.from_project(k2ga.load(saving.to_project(session).to_bytes()))


def test_a_running_job_is_not_started_again_and_an_abandoned_one_keeps_nothing():
    jobs, gate, kept = Jobs(), threading.Event(), []
    job = jobs.start("work", lambda job: gate.wait(), kept.append)
    assert jobs.start("work", lambda job: "second", kept.append) is job
    jobs.abandon()
    gate.set()
    assert job.wait() and job.stopping and not kept


def test_quick_changes_one_after_another_all_hold():
    session = learned(chain())
    for pair in ("ab", "bc", "cd"):
        steering.constrain(session, apart(pair))
    session.jobs.wait()
    assert not connections(session.result.edges) & {"ab", "bc", "cd"}


def test_a_forbidden_edge_leaves_the_scene_before_the_search_has_answered(monkeypatch):
    session, gate, run = learned(chain()), threading.Event(), Learner.run
    monkeypatch.setattr(Learner, "run", lambda *arguments: gate.wait() and run(*arguments))
    steering.constrain(session, apart("bc"))
    assert connections(scene.current(session).graph.edges) == {"ab", "cd"}
    gate.set()
    session.jobs.wait()


def test_a_change_in_mid_run_is_credited_with_no_gain():
    session = opened(chain(), **ENDLESS)
    searching.learn(session)
    while scene.current(session).course is None:
        assert not session.jobs.get("learn").wait(0.01)
    steering.constrain(session, apart("bc"))
    done(searching.stop, session)
    assert session.search.before is None and "bc" not in connections(session.result.edges)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_undo_gives_back_the_very_run_that_was_on_show(preset):
    session = opened(chain(), generations=5)
    steering.set_option(session, "preset", preset)
    first = done(searching.learn, session).result
    done(steering.constrain, session, apart("bc"))
    assert done(steering.undo, session).result is first
    assert len(session.runs) == 2 and not staleness.changes(session, first)


def test_forbidding_a_required_edge_replaces_the_requirement_until_undo():
    session = done(steering.constrain, learned(chain()), Constraint(REQUIRE, "a", "d"))
    done(steering.constrain, session, apart("ad"))
    assert list(session.constraints) == [apart("ad")] and "in place of Require" in session.notice
    assert ("a", "d") in done(steering.undo, session).result.edges


def test_a_project_opens_on_the_run_that_was_on_show_and_with_undo():
    session = learned(chain())
    for pair in ("ab", "cd"):
        done(steering.constrain, session, apart(pair))
    steering.go_back(session, 2)
    done(searching.run_every_method, session)
    again = reopened(session)
    assert again.shown == 2 < len(again.runs) and list(again.constraints) == [apart("ab")]
    assert done(steering.undo, again).shown == 3


def test_old_runs_hold_neither_a_learner_nor_a_replay():
    session = learned(chain())
    first = weakref.ref(session.search.learner)
    for seed in range(6):
        steering.set_option(session, "seed", seed)
        done(searching.learn, session)
    gc.collect()
    assert first() is None
    assert [len(run.frames) > 1 for run in session.runs] == [False] * 2 + [True] * 5
