import numpy as np

from k2ga_core.graph.structure import make_graph
from tests.network.naive import equivalent_graphs, random_graph


def compelled(graph):
    return {(a, b) for a, b, settled in graph.edges(data="compelled") if settled}


def test_an_arrow_is_compelled_when_every_equivalent_graph_has_it():
    rng = np.random.default_rng(0)
    for _ in range(400):
        graph = random_graph(rng, 5, rng.uniform(0.3, 0.9))
        pinned = {edge for edge in graph.edges if rng.random() < 0.25}
        shared = set.intersection(*equivalent_graphs(graph, pinned))
        assert compelled(make_graph(graph, graph.edges, pinned)) == shared


def test_a_required_edge_is_marked_and_settles_those_below_it():
    edges = [("A", "B"), ("B", "C")]
    graph = make_graph("ABCD", edges, required={("A", "B")}, weights={("A", "B"): np.float32(2)})
    assert list(graph) == ["A", "B", "C", "D"]
    assert graph["A"]["B"] == {"weight": 2.0, "compelled": True, "required": True}
    assert graph["B"]["C"] == {"weight": 1.0, "compelled": True, "required": False}
    assert compelled(make_graph("ABCD", edges)) == set()
