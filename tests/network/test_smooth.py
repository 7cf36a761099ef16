"""Networks of regressions, against the laws that made their rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.stats import norm

from k2ga_core import export
from k2ga_core.data import prepare
from k2ga_core.data.recutting import recut
from k2ga_core.export.exchange import caution
from k2ga_core.graph.structure import make_graph
from k2ga_core.network import Network, read_network, relationship
from k2ga_core.network.local import likelihoods
from k2ga_core.settings import Settings

EDGES = [("x", "y"), ("y", "z"), ("x", "bowl"), ("x", "kind"), ("kind", "pay"), ("z", "pay")]


def rows(count, seed=0):
    rng = np.random.default_rng(seed)
    x, a, b, c, d = rng.normal(size=(5, count))
    y = 2 * x + a
    z = -y + 2 * b
    kind = np.array([*"abc"])[(np.outer(x, [0, 1, -1]) + rng.gumbel(size=(count, 3))).argmax(1)]
    pay = np.exp(z / 6 + (kind == "b") + d / 2).round(2).astype(str)
    pay[rng.random(count) < np.where(kind == "a", 0.4, 0.1)] = "none"
    return pd.DataFrame({"x": x, "y": y, "z": z, "bowl": x * x + c / 2, "kind": kind, "pay": pay})


def dataset_of(table):
    return prepare(table, Settings.of()).dataset


def network_of(dataset, edges=EDGES, model="smooth"):
    return Network(dataset, make_graph(dataset.schema.names, edges), 1, model)


@pytest.fixture(scope="module")
def network():
    return network_of(dataset_of(rows(4000)))


@pytest.mark.parametrize("kind", ["logit", "binary", "probit", "squares"])
def test_slopes_are_the_derivatives_of_the_likelihood(kind):
    rng = np.random.default_rng(0)
    design, mass, steps = rng.normal(size=(60, 3)), rng.random(60), rng.integers(5, size=60)
    likelihood = {
        "logit": likelihoods.Logit(steps, 5, mass),
        "binary": likelihoods.Logit(steps % 2, 2, mass),
        "probit": likelihoods.Probit(steps, np.full(5, 0.2), mass, np.array([0.3, 0.5])),
        "squares": likelihoods.Squares(steps, mass),
    }[kind]
    at = rng.random(likelihood.own + 3 * likelihood.width) + 0.2
    _, gradient, curvature = likelihood.slope(design, at)
    assert_allclose(gradient, approx_fprime(at, lambda p: likelihood.slope(design, p)[0]), 0, 1e-3)
    assert_allclose(
        -curvature, approx_fprime(at, lambda p: likelihood.slope(design, p)[1]), 0, 1e-3
    )


def test_each_local_model_sums_to_one_and_draws_as_it_says(network):
    codes = np.tile(np.array([[40], [90], [60], [7], [1], [3]], np.uint8), 40_000)
    for local in network.model.values():
        chances = local.chances(codes[:, :1]).ravel()
        assert chances.sum() == pytest.approx(1, abs=1e-9)
        drawn = np.bincount(local.draw(codes, np.random.default_rng(0)), minlength=len(chances))
        assert_allclose(drawn.cumsum() / 40_000, chances.cumsum(), atol=0.012)


def test_answers_follow_the_law_in_both_directions(network):
    spread = norm.ppf(0.95) * np.sqrt(5)
    assert_allclose(network.expect("z", {"x": 1}), [-2, -2 - spread, -2 + spread], atol=0.2)
    assert network.expect("x", {"z": 3})["mean"] == pytest.approx(-2 / 3, abs=0.07)
    assert network.expect("bowl", {"x": -1.5})["mean"] == pytest.approx(2.25, abs=0.2)
    odds = np.exp([0, 1, -1])
    assert_allclose(network.query("kind", {"x": 1}), odds / odds.sum(), atol=0.03)
    assert network.query("pay", {"kind": "a"})["none"] == pytest.approx(0.4, abs=0.03)
    assert 'curved in "x"' in network.describe("bowl")
    assert "curved" not in network.describe("y")


def test_setting_a_number_moves_only_what_follows_it(network):
    found = network.effects({"kind": "b"}, columns=["pay", "y"])
    assert found.loc[("pay", "none"), "high"] == pytest.approx(0.1, abs=0.03)
    top = network.schema.states["y"][-1]
    low, high = network.intervene("y", {"x": 2}).loc[top]
    assert low == pytest.approx(1 / 3, abs=0.02)
    assert high > 0.98


def test_numbers_are_predicted_and_drawn_as_numbers(network):
    new = rows(500, seed=1)
    assert np.std(network.predict(new[["x"]], "y") - new["y"]) == pytest.approx(1, abs=0.08)
    assert np.std(network.predict(new, "y") - (1.6 * new["x"] - 0.2 * new["z"])) < 0.07
    drawn = network.sample(4000)
    assert_allclose(drawn[["x", "y", "z"]].cov(), [[1, 2, -2], [2, 5, -5], [-2, -5, 9]], rtol=0.1)
    paid = drawn["pay"][drawn["pay"] != "none"].astype(float)
    assert (paid.round(2) == paid).all()
    assert len(paid) / 4000 == pytest.approx(0.82, abs=0.03)


def test_a_table_is_a_coarse_view_and_an_export_a_fine_one(network):
    lines = network.table("y")
    assert_allclose(
        lines, [network.query("y", {"x": state}) for (state,) in lines.index], atol=0.01
    )
    assert network.support("y").sum() == 4000
    content = export.render(network, "bif")
    assert "finely cut" in caution(network) in content.decode()
    copy = read_network(content)
    assert len(copy.schema.states["x"]) == 20
    seen = {"pay": "none"}
    assert_allclose(copy.query("kind", seen), network.query("kind", seen), atol=0.01)


def test_likelihoods_are_on_one_scale_whatever_the_model_and_the_cuts():
    both = dataset_of(rows(4000)[["x", "y"]])
    training, test = both.take(np.arange(3000)), both.take(np.arange(3000, 4000))
    finer = recut(training, {0: np.arange(-2, 2.1, 0.5), 1: np.arange(-4, 4.1)})
    cases = [(training, "tables"), (finer, "tables"), (training, "smooth"), (finer, "smooth")]
    networks = [network_of(dataset, EDGES[:1], model) for dataset, model in cases]
    coarse, fine, smooth, same = (each.log_likelihoods(test).mean() for each in networks)
    assert 0.3 < coarse < fine < smooth == pytest.approx(np.log(5) / 2, abs=0.05)
    assert same == pytest.approx(smooth, abs=0.01)
    assert abs(network_of(finer, [], "tables").log_likelihoods(test).mean()) < 1e-3
    gains = [each.penalised_gain() / 3000 for each in networks]
    assert_allclose(gains, [coarse, fine, smooth, same], atol=0.08)
    chances = networks[1].chances(test, "y")
    assert_allclose(chances.sum(axis=1), 1)
    assert (chances.argmax(axis=1) == test.codes[1]).mean() > 0.65


@pytest.mark.parametrize("model", ["tables", "smooth"])
def test_counts_give_the_network_of_the_expanded_rows_in_any_order(model):
    dataset, rng = dataset_of(rows(300)), np.random.default_rng(0)
    counts = rng.integers(1, 4, 300)
    expanded = dataset.take(rng.permutation(np.repeat(np.arange(300), counts)))
    short, long = (network_of(d, model=model) for d in (replace(dataset, counts=counts), expanded))
    assert short.penalised_gain() == pytest.approx(long.penalised_gain())
    assert_allclose(short.log_likelihoods(dataset), long.log_likelihoods(dataset), atol=1e-6)
    assert short.rows_matching({"kind": "a"}) == long.rows_matching({"kind": "a"})
    assert_allclose(short.expect("y"), long.expect("y"))


@pytest.mark.parametrize("model", ["tables", "smooth"])
def test_an_edge_has_a_sign_only_if_it_runs_one_way(network, model):
    found = network_of(network.dataset, model=model)
    assert [found.sign(*edge) for edge in EDGES] == [1, -1, 0, 0, 0, 1]


def test_a_relationship_is_drawn_from_the_rows(network):
    table, scatter = rows(4000), network.relationship("x", "bowl")
    assert (scatter.rows, len(scatter.points)) == (4000, relationship.MOST_POINTS)
    assert set(scatter.points["y"]) <= set(table["bowl"])
    assert_allclose(scatter.curve["y"], scatter.curve["x"] ** 2, atol=0.3)
    boxes = network.relationship("x", "kind").boxes
    assert_allclose(boxes["median"], table.groupby("kind")["x"].median(), atol=0.01)
    table["high"] = table["x"] > 0
    shares = network_of(dataset_of(table), []).relationship("kind", "high").shares
    assert_allclose(shares, pd.crosstab(table["kind"], table["high"], normalize="index"))
