import networkx as nx
import pytest

from k2ga_core import K2GAError, learn
from k2ga_core.learning.fitting import fit
from tests.shared import ROOT

ASIA = ROOT / "sample_data/asia.csv"


def test_the_learned_graph_gets_the_learned_score_from_any_of_its_forms(tmp_path):
    learned = learn(ASIA, threads=1)
    learned.export(tmp_path / "asia.bif")
    for graph in (learned.graph, iter(learned.edges), tmp_path / "asia.bif"):
        result = fit(ASIA, graph, threads=1)
        assert result.edges == learned.edges
        assert result.score == pytest.approx(learned.score)
        assert all(compelled for *_, compelled in result.graph.edges(data="compelled"))


def test_a_poor_graph_is_kept_as_it_is():
    edges = [("asia", "smoke"), ("xray", "smoke")]
    assert sorted(fit(ASIA, edges, max_parents=1, threads=1).edges) == edges
    assert fit(ASIA, [], threads=1).edges == []


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([("asia", "tub"), ("tub", "asia")], "cycle"),
        ([("asia", "Tub")], 'nearest is "tub"'),
        (nx.Graph([("asia", "tub")]), "no direction"),
        (7, "Give the graph"),
    ],
)
def test_a_bad_graph_is_refused(graph, message):
    with pytest.raises(K2GAError, match=message):
        fit(ASIA, graph)
