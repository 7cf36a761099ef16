import gzip
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from k2ga_core import K2GAError
from k2ga_core.export.graphs import dot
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
        b"[A][B|A]\r\n  [C|\r\nB]\r\n",
        b'[1] "[A][B|A][C|B]"',
        b"Graph Nodes:\r\nA;B;C\r\n\r\nGraph Edges:\r\n1. A --> B dd nl\r\n2. C <-o B\r\n",
        b"A,B,C\n0,1,0\n0,0,1\n0,0,0\n",
        b",A,B,C\nC,0,0,0\nA,0,-0.4,0\nB,0,0,2.5\n",
        b'"A" "B" "C"\n"A" FALSE TRUE FALSE\n"B" FALSE FALSE TRUE\n"C" FALSE FALSE FALSE\n',
        b"A,B,C\n0,-1,0\n1,0,-1\n0,1,0\n",
        b'// a chain\ndigraph { x [label="A"]; subgraph s { x -> B } C -> B [dir=back] }',
    ],
    ids=range(16),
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
        (b"digraph { a -> }", "damaged"),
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


@pytest.mark.parametrize(
    "content",
    [b"graph { A -- B -- C }", b"Graph Nodes:\nA,B,C\nGraph Edges:\n1. A --- B\n2. B o-o C"],
)
def test_edges_with_no_direction_match_a_chain(content):
    assert compare(CHAIN, read_reference(content)).distance == 0


def test_our_own_dot_reads_back():
    names = ['say "a" & \\b', "a question that is long enough to be put on two lines", "東京"]
    graph = nx.DiGraph(pairwise(names))
    assert set(read_reference(dot(graph)).edges) == set(graph.edges)


def test_a_node_of_genie_matches_by_its_caption_or_its_id():
    reference = read_reference(
        b"""<smile><nodes><cpt id="n1"/><cpt id="wet"><parents>n1</parents></cpt></nodes>
        <extensions><genie><node id="n1"><name>tap on</name></node>
        <node id="wet"><name>Is the lawn wet?</name></node></genie></extensions></smile>"""
    )
    assert list(reference.edges) == [("tap on", "Is the lawn wet?")]
    found = compare(nx.DiGraph([("tap.on", "wet")]), reference)
    assert (found.distance, found.ignored) == (0, [])
