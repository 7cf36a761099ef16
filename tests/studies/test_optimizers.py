import math

import numpy as np
import pytest

from k2ga_core import K2GAError
from k2ga_core.settings import Settings
from k2ga_core.studies.goals import GOALS
from k2ga_core.studies.optimizers import OPTIMIZERS, make_optimizer
from k2ga_core.studies.optimizers.surrogates import expected_improvement
from k2ga_core.studies.space import Dimension, Space, keywords_of

FIT = GOALS["fit"].space(Settings())
PLANE = Space((Dimension("cull_rate", 0.01, 0.99), Dimension("order_step", 0, 1)))


def run(name, space, trials, measure, seed=0):
    optimizer, points = make_optimizer(name, space, seed, trials), []
    for number in range(trials):
        points.append(optimizer.ask(number))
        optimizer.tell(points[-1], measure(points[-1]))
    return points


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_points_are_valid_settings_that_repeat_with_a_sample_size_only_where_it_applies(name):
    def measure(point):
        return None if point.get("score") == "aic" else -point["edge_penalty"]

    points = run(name, FIT, 12, measure)
    assert points == run(name, FIT, 12, measure)
    assert points[:3] != run(name, FIT, 12, measure, seed=1)[:3]
    assert len({point.get("score") for point in points}) > 1
    for point in points:
        Settings.of(**keywords_of(point))
        assert ("ess" in point) == (point["model"] == "tables")
        assert ("bins" in point) == (point.get("binning") == "quantile")
        assert 0 <= point["edge_penalty"] <= 8
        assert point["max_parents"] in range(1, 9)


@pytest.mark.parametrize("name", ["tpe", "gp", "forest"])
def test_a_model_closes_in_on_a_peak(name):
    def distance(point):
        return math.dist(point.values(), (0.8, 0.2))

    points = run(name, PLANE, 30, lambda point: -distance(point))
    assert np.median([distance(point) for point in points[15:]]) < 0.3  # 0.53 by chance


@pytest.mark.parametrize("name", ["lhs", "sobol"])
def test_a_design_puts_one_point_in_each_slice(name):
    points = run(name, PLANE, 16, lambda point: 0)
    assert sorted(int(point["order_step"] * 16) for point in points) == list(range(16))


def test_a_grid_tries_each_point_once_and_then_ends():
    fixed = {"model": "tables", "ess": 1, "binning": "learned", "edge_penalty": 1}
    space = FIT.within({"score": ["k2", "bic"], "max_parents": (1, 3), **fixed})
    grid = make_optimizer("grid", space, 0, 50)
    points = [grid.ask(number) for number in range(7)]
    assert points.pop() is None
    assert {(point["score"], point["max_parents"]) for point in points} == {
        (score, parents) for score in ("k2", "bic") for parents in (1, 2, 3)
    }


def test_a_grid_grows_finer_when_it_is_continued():
    grid = make_optimizer("grid", PLANE, 0, 4)
    assert len({tuple(grid.ask(number).values()) for number in range(40)}) == 40


def test_expected_improvement_matches_simulation():
    draws = np.random.default_rng(0).normal(1, 2, 400_000)
    found = expected_improvement(np.array([1.0]), np.array([2.0]), 1.5)
    assert found[0] == pytest.approx(np.maximum(draws - 1.5, 0).mean(), abs=0.01)


@pytest.mark.parametrize(
    ("ranges", "words"),
    [
        ({"es": (1, 2)}, 'nearest is "ess"'),
        ({"ess": (5, 1)}, "low, high"),
        ({"ess": (0, 1)}, "ess must be a number from"),
        ({"score": ["mdl"]}, "one of bdeu"),
        ({"score": []}, "at least one"),
        ({"edge_penalty": (None, 1)}, "plain values"),
        ([1, 2], "must map"),
    ],
)
def test_a_bad_range_is_refused_by_name(ranges, words):
    with pytest.raises(K2GAError, match=words):
        FIT.within(ranges)
