import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from k2ga_core import K2GAError
from k2ga_core.network import intervention
from tests.network import naive


def case(edges, **more):
    graph = nx.DiGraph([tuple(edge) for edge in edges.split()])
    table = naive.random_table(np.random.default_rng(1), graph, 1000)
    return table, naive.fitted(table, graph.edges, **more)


@pytest.mark.parametrize("seed", range(40))
def test_the_range_is_that_of_all_equivalent_networks(seed):
    rng = np.random.default_rng(seed)
    graph = naive.random_graph(rng, 5, rng.uniform(0.3, 0.9))
    table = naive.random_table(rng, graph)
    pinned = {edge for edge in graph.edges if rng.random() < 0.15}
    network = naive.fitted(table, graph.edges, pinned=pinned)
    names = list(rng.permutation(table.columns))
    do = naive.random_evidence(rng, table, names[: 1 + seed % 2])
    seen = naive.random_evidence(rng, table, names[2 : 2 + seed % 3])
    joints = [naive.joint(table, edges, do) for edges in naive.equivalent_graphs(graph, pinned)]
    together = network.effects(do, seen)
    for name in table:
        answers = np.array([naive.posterior(table, whole, name, do | seen) for whole in joints])
        ends = np.column_stack([answers.min(0), answers.max(0)])
        assert_allclose(network.intervene(name, do, seen), ends, rtol=0, atol=1e-9)
        assert_allclose(together.loc[name][["low", "high"]], ends, rtol=0, atol=1e-9)


def test_setting_a_confounded_column_equals_enumeration_with_its_arrow_cut():
    table, network = case("CX CY XY ZY", required={("C", "X")})
    cut = naive.joint(table, [("C", "Y"), ("X", "Y"), ("Z", "Y")])
    answer = network.intervene("Y", {"X": "a"}, {"Z": "b"})
    for end in ("low", "high"):
        assert_allclose(answer[end], naive.posterior(table, cut, "Y", {"X": "a", "Z": "b"}))
    assert not np.allclose(answer["low"], network.query("Y", {"X": "a", "Z": "b"}))


def test_an_unsettled_arrow_gives_a_range_that_covers_both_readings():
    _, network = case("XY")
    readings = np.array([network.query("Y"), network.query("Y", {"X": "b"})])
    answer = network.intervene("Y", {"X": "b"})
    assert_allclose(answer["low"], readings.min(0))
    assert_allclose(answer["high"], readings.max(0))
    assert answer.attrs == {"error": 0, "rows": network.rows_matching({"X": "b"}), "note": ""}


def test_setting_an_effect_has_no_path_to_its_cause_unless_another_graph_has_one():
    _, network = case("XY ZY")
    alone = network.intervene("X", {"Y": "a"})
    assert alone.attrs["note"] == "no path in this network"
    assert_allclose(alone["high"], network.query("X"))
    wider = network.intervene("X", {"Y": "a"}, also=[nx.DiGraph([("Y", "X")])])
    assert wider.attrs["note"] == ""
    assert (wider["high"] > wider["low"]).all()


def test_seeing_another_value_than_the_one_set_cannot_occur():
    with pytest.raises(K2GAError, match=r'while it is set to "a". Its states are "a", "b"'):
        case("XY")[1].intervene("Y", {"X": "a"}, {"X": "b"})


def test_other_graphs_must_be_acyclic_and_on_the_same_columns():
    network = case("XY")[1]
    for edges, message in (([("X", "Y"), ("Y", "X")], "cycle"), ([("X", "Q")], '"Q"')):
        with pytest.raises(K2GAError, match=message):
            network.intervene("Y", {"X": "a"}, also=[nx.DiGraph(edges)])


def test_only_edges_toward_the_column_asked_about_are_turned(monkeypatch):
    monkeypatch.setattr(intervention, "MOST_READINGS", 2)
    network = case("HA HB HC HD HE")[1]
    assert len(intervention.readings(network.graph, ["H"], ["A"])) == 2
    with pytest.raises(K2GAError, match='unsettled edges at "H"'):
        network.effects({"H": "a"})
