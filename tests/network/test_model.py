import pickle
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from k2ga_core import K2GAError
from k2ga_core.data import GAP, Dataset
from k2ga_core.network import Network
from tests.network import naive


def test_a_table_is_smoothed_and_has_its_rows():
    table = pd.DataFrame(
        {"A": list("xxxy"), "B": list("ppqq"), "C": list("uuvv")}, dtype="category"
    )
    network = naive.fitted(table, [("B", "C"), ("A", "C")], ess=8)
    assert network.parents("C") == ["A", "B"]
    assert network.table("C").loc[("x", "p")].to_dict() == {"u": 0.75, "v": 0.25}
    assert network.table("C").loc[("y", "p")].to_dict() == {"u": 0.5, "v": 0.5}
    assert network.support("C").tolist() == [2, 1, 0, 1]
    assert network.rows_matching({"A": "x", "C": "v"}) == 1


def test_synthetic_rows_follow_the_joint_distribution_and_the_seed():
    _, table, network = naive.random_case(2, size=4)
    rows = network.sample(100_000, seed=1)
    counts = rows.astype(table.dtypes).groupby(list(table), observed=False).size()
    assert_allclose(counts / len(rows), naive.joint(table, network.graph.edges).ravel(), atol=0.005)
    assert network.sample(50).equals(network.sample(50, seed=0))
    assert not network.sample(50).equals(network.sample(50, seed=1))
    for count in (0, 2.5, 10**12):
        with pytest.raises(K2GAError, match="rows must be"):
            network.sample(count)


def test_drivers_have_their_information_in_the_network():
    graph = nx.DiGraph([("far", "near"), ("near", "Y"), ("Y", "kid"), ("mate", "kid")])
    graph.add_node("alone")
    table = naive.random_table(np.random.default_rng(0), graph, 2000)
    ranked = naive.fitted(table, graph.edges).drivers("Y")
    assert ranked["link"].to_dict() == {
        "near": "direct",
        "kid": "direct",
        "far": "indirect",
        "mate": "only with others",
        "alone": "no path",
    }
    assert ranked["information"].is_monotonic_decreasing

    def entropy(*names):
        rest = tuple(axis for axis, name in enumerate(table) if name not in names)
        chances = naive.joint(table, graph.edges).sum(rest)
        return -(chances * np.log2(chances)).sum()

    bits = np.array([entropy(name) + entropy("Y") - entropy(name, "Y") for name in ranked.index])
    assert_allclose(ranked["modelled"], bits, atol=1e-9)
    assert_allclose(ranked["information"], bits, atol=0.01)
    assert_allclose(ranked["share"], bits / entropy("Y"), atol=0.01)


def with_filled_gaps():
    _, table, whole = naive.random_case(4)
    observed = whole.dataset.codes.copy()
    observed[1, :100] = GAP
    return table, Network(
        Dataset(whole.schema, observed).filled(whole.dataset.codes), whole.graph, 3
    )


def test_observed_rates_leave_filled_gaps_out_and_modelled_ones_are_queries():
    table, network = with_filled_gaps()
    rates = network.rates("v0")
    rates = rates[rates.index.isin(["v1"], level="column")]
    known = table.iloc[100:]
    assert_allclose(rates["observed"], pd.crosstab(known.v1, known.v0, normalize="index").stack())
    assert_allclose(rates.loc[("v1", "b"), "modelled"], network.query("v0", {"v1": "b"}))
    assert rates.loc[("v1", "b", "a"), "rows"] == (known.v1 == "b").sum()


def test_a_network_survives_a_trip_to_a_worker():
    _, network = with_filled_gaps()
    twin = pickle.loads(pickle.dumps(network))
    assert nx.utils.graphs_equal(twin.graph, network.graph)
    pd.testing.assert_frame_equal(twin.rates("v0"), network.rates("v0"))


def test_threads_may_share_a_network():
    def ask(network):
        return network.effects({"v1": "a"}, {"v2": "b"}).to_numpy(float)

    shared = naive.random_case(5)[2]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, [shared] * 16))
    assert_allclose(answers, [ask(naive.random_case(5)[2])] * 16)
