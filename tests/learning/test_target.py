import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from k2ga_core import K2GAError, learn
from k2ga_core.data import prepare
from k2ga_core.learning.rivals import rival_chances
from k2ga_core.settings import Settings

QUICK = {"threads": 1, "patience": 3}


def rows(count, seed=0):
    """`hit` hangs on a product, on a threshold, and on whether `told` was told."""
    rng = np.random.default_rng(seed)
    a, b, c, told, noise = rng.normal(size=(5, count))
    shy = rng.random(count) < 0.3
    table = pd.DataFrame({"a": a, "b": b, "c": c, "told": np.where(shy, np.nan, told)})
    chance = expit(2 * a * b + 2 * (c > 0.5) - 2 * shy)
    return table.assign(noise=noise, hit=rng.random(count) < chance), chance


@pytest.fixture(scope="module")
def result():
    return learn(rows(1500)[0], target="hit", **QUICK)


def test_the_target_is_predicted_better_than_by_a_line_and_as_well_as_by_boosting(result):
    assert {"a", "b", "c", "told"} <= set(result.network.parents("hit"))
    assert not result.graph.out_degree["hit"]
    new, chance = rows(1500, seed=1)
    test = prepare(new, Settings.of()).dataset
    found = [
        result.network.chances(test, "hit"),
        *rival_chances(result.dataset, test, "hit").values(),
    ]
    own, line, boosting = (-np.mean(np.log(each) * np.c_[1 - chance, chance]) for each in found)
    assert own < min(0.9 * line, 1.03 * boosting)


def test_the_predictor_survives_saving_and_any_order_of_rows_and_columns(result):
    new, table = rows(30, seed=1)[0], rows(1500)[0]
    expected = result.network.predict_probabilities(new, "hit")
    shuffled = learn(table.iloc[::-1, ::-1], target="hit", **QUICK)
    for other in (pickle.loads(pickle.dumps(result)), shuffled):
        assert_allclose(other.network.predict_probabilities(new, "hit"), expected, atol=1e-6)


def test_the_predictor_answers_questions_with_its_parents_unknown(result):
    rate = rows(1500)[0]["hit"].mean()
    assert result.network.query("hit")["True"] == pytest.approx(rate, abs=0.03)
    assert result.network.sample(3000)["hit"].mean() == pytest.approx(rate, abs=0.04)
    assert "boosted trees" in result.network.describe("hit")


def test_constraints_bind_the_target():
    rules = {"forbidden_pairs": [("c", "hit")], "required_edges": [("hit", "told")]}
    graph = learn(rows(600)[0], target="hit", max_parents=1, **rules, **QUICK).graph
    assert set(graph.succ["hit"]) == {"told"}
    assert set(graph.pred["hit"]) in ({"a"}, {"b"})
    with pytest.raises(K2GAError, match='nearest is "hit"'):
        learn(rows(50)[0], target="Hit")


def test_a_number_is_predicted_as_one():
    def table(count, seed):
        made = rows(count, seed)[0][["a", "b", "noise"]]
        return made.assign(y=abs(made["a"]) * np.sign(made["b"]) + made.pop("noise") / 4)

    network, new = learn(table(1000, 0), target="y", **QUICK).network, table(300, 1)
    assert np.std(network.predict(new, "y") - new["y"]) < 0.34
