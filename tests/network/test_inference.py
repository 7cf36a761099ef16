import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from k2ga_core import K2GAError
from k2ga_core.network import inference
from tests.network import naive


@pytest.mark.parametrize("seed", range(25))
def test_queries_match_enumeration(seed):
    rng, table, network = naive.random_case(seed)
    whole = naive.joint(table, network.graph.edges)
    for count in range(5):
        seen = naive.random_evidence(rng, table, rng.choice(table.columns, count, replace=False))
        everything = network.marginals(seen)
        assert everything.attrs["error"] == 0
        for name in table:
            expected = naive.posterior(table, whole, name, seen)
            assert_allclose(network.query(name, seen), expected, rtol=0, atol=1e-9)
            assert_allclose(everything[name], expected, rtol=0, atol=1e-9)


def test_a_sampled_answer_is_within_its_stated_error(monkeypatch):
    network = naive.random_case(3)[2]
    exact = network.marginals({"v0": "a"})
    monkeypatch.setattr(inference, "TREE_CELLS", 0)
    sampled = network.marginals({"v0": "a"})
    assert 0 < (sampled - exact).abs().max() < 1.5 * sampled.attrs["error"] < 0.02
    assert sampled.equals(network.marginals({"v0": "a"}))


def test_a_network_too_dense_for_a_junction_tree_is_found_out_and_sampled():
    grid = nx.relabel_nodes(nx.DiGraph(list(nx.grid_2d_graph(22, 22).edges)), str)
    network = naive.fitted(naive.random_table(np.random.default_rng(0), grid), grid.edges)
    answer = network.query("(21, 21)")
    assert 0 < answer.attrs["error"] < 0.02
    assert answer.sum() == pytest.approx(1)
    assert network.query("(1, 1)").attrs["error"] == 0


def test_evidence_whose_chance_underflows_still_gets_its_exact_answer():
    leaves = [f"leaf{number}" for number in range(301)]
    table = pd.DataFrame(dict.fromkeys(["hub", *leaves], ["a", "b"] * 500), dtype="category")
    network = naive.fitted(table, [("hub", leaf) for leaf in leaves])
    seen = {leaf: "ab"[number % 2] for number, leaf in enumerate(leaves)}
    assert_allclose(network.query("hub", seen), network.query("hub", {"leaf0": "a"}), atol=1e-9)


def test_a_column_with_no_edges_has_a_table_and_answers_queries():
    table = pd.DataFrame({"A": list("xxxy"), "B": list("xxyy"), "K": "k"}, dtype="category")
    network = naive.fitted(table, [])
    assert network.table("A").to_numpy().tolist() == [[0.7, 0.3]]
    assert network.query("A", {"B": "x", "K": "k"}).tolist() == pytest.approx([0.7, 0.3])
    assert network.query("K", {"A": "x"}).to_dict() == {"k": 1}


def test_evidence_may_be_a_value_as_the_table_has_it():
    table = pd.DataFrame({"age": np.arange(180) // 2, "old": np.arange(180) >= 120})
    network = naive.fitted(table, [("age", "old")])
    top = network.schema.states["age"][-1]
    assert network.query("old", {"age": 77.5}).equals(network.query("old", {"age": top}))
    assert network.query("age", {"old": True}).idxmax() == top


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"v1": "zebra"}, r'"v1" has no state "zebra". Its states are "a", "b"'),
        ({"v1": None}, "Its states are"),
        ({"v1": ["a", "zebra"]}, "Its states are"),
        ({"v1": []}, "no state to be in"),
        ({"v1": {"a": 0}}, "no state to be in"),
        ({"v1": {"a": -1}}, "0 or more"),
        ({"V1": "a"}, 'The nearest is "v1"'),
        ("v1=a", "mapping"),
    ],
)
def test_bad_evidence_is_refused_with_the_valid_choices(evidence, message):
    with pytest.raises(K2GAError, match=message):
        naive.random_case(0)[2].query("v0", evidence)
