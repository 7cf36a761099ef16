import gzip

import networkx as nx
import numpy as np
import pytest

from k2ga_core import K2GAError
from k2ga_core.graph.comparison import compare, read_reference
from tests.network.naive import random_graph
from tests.shared import known_network, referee, shared_path

CHAIN = nx.DiGraph([("A", "B"), ("B", "C")])


def test_a_chain_equals_its_reverse_and_is_two_from_a_collider():
    assert compare(CHAIN, CHAIN.reverse()).distance == 0
    found = compare(CHAIN, nx.DiGraph([("A", "B"), ("C", "B")]))
    assert found.distance == 2
    assert found.to_frame().to_numpy().tolist() == [
        ["A", "B", "misdirected"],
        ["B", "C", "misdirected"],
    ]


def test_counts_agree_with_the_referee():
    rng, errors = np.random.default_rng(0), referee().errors
    for _ in range(200):
        graph, truth = random_graph(rng, 7, 0.35), random_graph(rng, 7, 0.35)
        found = compare(graph, truth)
        counts = [len(found.missing), len(found.extra), len(found.misdirected), found.distance]
        assert counts == list(errors(graph, truth).values())


def test_names_match_across_letter_case_and_unknown_ones_are_listed():
    found = compare(CHAIN, nx.DiGraph([("a", "b"), ("b", "c"), ("c", "Z")]))
    assert (found.distance, found.ignored) == (0, ["Z"])
    with pytest.raises(K2GAError, match="shares no column"):
        compare(CHAIN, nx.DiGraph([("x", "y")]))


def test_a_reference_with_a_cycle_is_taken_as_drawn():
    found = compare(CHAIN, nx.DiGraph([("A", "B"), ("B", "A"), ("B", "C"), ("C", "A")]))
    assert (found.matching, found.misdirected) == ([("A", "B")], [("B", "C")])
    assert found.missing == [("C", "A")]


YED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="y"><graph>
<node id="n0"><data key="d"><y:ShapeNode><y:NodeLabel>A</y:NodeLabel></y:ShapeNode></data></node>
<node id="n1"><data key="d"><y:ShapeNode><y:NodeLabel>B</y:NodeLabel></y:ShapeNode></data></node>
<node id="C"/><edge source="n0" target="n1"/><edge source="n1" target="C"/></graph></graphml>"""


@pytest.mark.parametrize(
    "content",
    [
        b"A,B\nB,C\n",
        b"From;To\r\nA; B\r\nB;C\r\n\r\n",
        b'"","from","to"\n"1","A","B"\n"2","B","C"\n',
        "child\tparent\nB\tA\nC\tB\n".encode("utf-16"),
        gzip.compress(b"source,target\nA,B\nB,C\n"),
        b"[A][B|A][C|B]\n",
        b'network x {}\nprobability ( "B" "A" ) {}\nprobability(C|B){}\n// probability(A|C){}',
        YED.encode(),
    ],
    ids=range(8),
)
def test_references_are_read_as_people_save_them(content):
    assert set(read_reference(content).edges) == set(CHAIN.edges)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"source,target\n", "names no column"),
        (b"a,b,c\n1,2,3\n", "needs two columns"),
        (b"<graphml><graph>", "damaged"),
        (b"<graphml><graph><edge source='a' target='b'/></graph></graphml>", "damaged"),
        (b"<?xml version='1.0'?><svg/>", "<svg>"),
    ],
)
def test_a_bad_reference_is_refused_with_its_cause(content, cause):
    with pytest.raises(K2GAError, match=cause):
        read_reference(content)


def test_a_published_bif_file_is_read():
    graph = read_reference(shared_path("bench/networks/child.bif.gz"))
    assert set(graph.edges) == set(known_network("child").graph.edges)
