import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from k2ga_core import K2GAError, export
from k2ga_core.network import read_network
from tests.network import naive
from tests.shared import known_network, shared_path

BIF = """network "n" { property "a { b"; }
variable rain { type discrete [2] { no, yes }; property position = (1, 2); } // a comment
variable "wet grass" { type discrete [3] { <5, 5-12, 12+ }; }
/* variable ghost { */
variable mud { type discrete [2] { no, yes }; }
probability ( rain ) { table 0.8, 0.2; }
probability ( "wet grass" | rain ) { table 1 0.1 0 0.3 0 0.6; }
probability ( mud | "wet grass", rain ) { default 1, 0; (12+, yes) 0.25, 0.75; }
"""


@pytest.mark.parametrize("format", ["bif", "xmlbif", "xdsl", "net"])
def test_an_export_comes_back_with_its_names_and_its_answers(format):
    names = [*naive.HOSTILE, "table"]
    graph = nx.DiGraph([(names[4], names[0]), (names[1], names[0]), (names[2], names[1])])
    states = {names[0]: ["< 5", "é }", 'say "x"; %'], names[1]: ["default", "1.5"]}
    table = naive.random_table(np.random.default_rng(0), graph, 300, states)
    network = naive.fitted(table, graph.edges)
    read = read_network(export.render(network, format))
    assert set(read.graph.edges) == set(graph.edges)
    seen = {names[0]: "é }"}
    expected = network.marginals(seen)
    assert_allclose(read.marginals(seen)[expected.index], expected, 0, 1e-9)


def test_a_network_with_no_table_answers_and_refuses_the_impossible():
    network = read_network(BIF.encode())
    answer = network.query("mud")
    assert answer["yes"] == pytest.approx(0.2 * 0.6 * 0.75)
    assert answer.attrs == {"error": 0, "rows": None, "note": ""}
    assert network.query("rain", {"mud": "yes"}).tolist() == [0, 1]
    assert network.intervene("rain", {"mud": "yes"})["high"].tolist() == pytest.approx([0.8, 0.2])
    assert network.drivers("mud").index[0] == "wet grass"
    assert network.sample(200).query("rain == 'no'")["mud"].eq("no").all()
    for asked in ("wet grass", "mud", ["wet grass", "mud"]):
        with pytest.raises(K2GAError, match="cannot occur"):
            network.query(asked, {"rain": "no", "mud": "yes"})
    with pytest.raises(K2GAError, match="needs rows"):
        network.relationship("rain", "mud")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.8, 0.2", "0.8, 0.8", "sum to 1"),
        ("default 1, 0;", "", "sum to 1"),
        ("0.8, 0.2", "0.8, x", "damaged"),
        ("probability ( rain ) { table 0.8, 0.2; }", "", "no probabilities"),
        ("( rain ) { table 0.8, 0.2;", "( rain | mud ) { default 0.8, 0.2;", "cycle"),
        ("<5, 5-12", "<5, <5", "all different"),
        (BIF, "a,b\n1,2", "no network"),
        (BIF, "<smile><nodes><noisymax id='a'/></nodes></smile>", "noisymax"),
    ],
)
def test_a_bad_file_is_refused(old, new, message):
    with pytest.raises(K2GAError, match=message):
        read_network(BIF.replace(old, new).encode())


def test_every_published_network_opens_and_answers():
    for path in sorted(shared_path("bench/networks").glob("*.bif.gz")):
        network, truth = read_network(path), known_network(path.name.removesuffix(".bif.gz"))
        assert set(network.graph.edges) == set(truth.graph.edges)
        drawn = network.sample(3000)
        *_, before, last = nx.topological_sort(network.graph)
        state = drawn[before].mode()[0]
        shares = drawn[last][drawn[before] == state].value_counts(normalize=True)
        assert_allclose(network.query(last, {before: state})[shares.index], shares, atol=0.06)
