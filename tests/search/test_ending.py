from types import SimpleNamespace

import numpy as np
import pytest

from k2ga_core.scoring.contract import EFFORT
from k2ga_core.search.ending import Patience
from k2ga_core.search.methods import make_method
from tests.problems import problem_for

CODES = np.random.default_rng(0).integers(2, size=(5, 200), dtype=np.uint8)


def generations_run(gains, seconds_each, patience=100):
    """How long a search goes on, if these are its first gains in nats and there are no more."""
    problem = problem_for(CODES, patience=patience)
    waiting, scorer = Patience(problem), problem.scorer
    for generation, gain in enumerate([*gains, *[0] * 1000], 1):
        problem.best = SimpleNamespace(score=problem.best.score + gain * scorer.scale)
        scorer.scratch().tally[EFFORT] += seconds_each * 1e9
        if waiting.spent() >= 1:
            return generation
    return None


@pytest.mark.parametrize(
    ("gains", "seconds_each", "patience", "wanted"),
    [
        ([9] * 3, 0, 100, 103),
        ([9] * 3, 5, 100, 7),
        ([9] * 3 + [0.5] * 50, 5, 100, 7),
        ([9] * 31, 5, 100, 69),
        ([9] * 3, 5, 300, 14),
        ([9] * 3, 5, 2, 5),
        ([9] * 3, 5, None, None),
    ],
)
def test_the_wait_follows_the_effort_up_to_the_last_gain(gains, seconds_each, patience, wanted):
    assert generations_run(gains, seconds_each, patience) == wanted


def test_effort_is_the_same_on_any_number_of_threads():
    codes = (np.random.default_rng(0).random((30, 5000)) < np.linspace(0, 1, 5000)).astype(np.uint8)
    efforts = set()
    for threads in (1, 3):
        problem = problem_for(codes, threads=threads, score="blend")
        method = make_method(problem)
        for _ in range(5):
            method.step()
        efforts.add(problem.scorer.tally(EFFORT))
    assert len(efforts) == 1 and efforts != {0}
