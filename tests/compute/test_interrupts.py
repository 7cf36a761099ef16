import signal
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import pytest

import k2ga_core as k2ga
from k2ga_core.compute.interrupts import on_ctrl_c
from k2ga_core.learning.learner import Learner
from k2ga_core.settings import Settings
from tests.studies.tables import chain

LONG = {"patience": None, "generations": 200}


@pytest.fixture(autouse=True)
def usual_handler():
    """A process that was started in the background ignores the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def press():
    signal.raise_signal(signal.SIGINT)


class PressedAsItIsFreed:
    """Python discards any exception that arises here."""

    def __del__(self):
        press()


def press_in_generation_two(snapshot):
    if snapshot.generation == 2:
        PressedAsItIsFreed()


def test_a_search_stops_wherever_ctrl_c_lands_and_can_go_on():
    learner = Learner(chain(), Settings.of(**LONG))
    result = learner.run(press_in_generation_two)
    assert (result.stop_reason, len(result.history)) == ("stopped", 2)
    assert result.edges
    assert learner.run().stop_reason == "generations"
    with pytest.raises(KeyboardInterrupt):
        k2ga.learn(chain(), on_progress=press_in_generation_two, **LONG)


def test_a_study_stops_wherever_ctrl_c_lands():
    def on_progress(so_far):
        if so_far.done == 3:
            PressedAsItIsFreed()

    study = k2ga.bootstrap(chain(), 30, on_progress=on_progress)
    assert (study.stop_reason, study.done) == ("stopped", 3)


@pytest.mark.parametrize("study", [k2ga.bootstrap, k2ga.cross_validate, k2ga.tune])
def test_workers_that_the_same_ctrl_c_ends_are_no_failure(study):
    class Interrupted(Executor):
        def submit(self, *_):
            if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
                press()
            future = Future()
            future.set_exception(KeyboardInterrupt())
            return future

    stopped = study(chain(), executor=Interrupted())
    assert (stopped.stop_reason, stopped.done) == ("stopped", 0)


def test_a_second_press_and_any_after_the_block_raise():
    asked = []
    with on_ctrl_c(lambda: asked.append("stop")):
        press()
        with pytest.raises(KeyboardInterrupt):
            press()
    with on_ctrl_c(lambda: asked.append("again")):
        pass
    with pytest.raises(KeyboardInterrupt):
        press()
    assert asked == ["stop"]


def test_a_programs_own_handler_is_kept():
    heard = []
    signal.signal(signal.SIGINT, lambda *_: heard.append("own"))
    with on_ctrl_c(lambda: heard.append("ours")):
        press()
    press()
    assert heard == ["own", "own"]


def test_a_search_runs_on_any_thread():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(k2ga.learn, chain()).result().edges
