import io
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import resvg_py

from k2ga_core import K2GAError, export
from k2ga_core.export import interactive, layout, style
from k2ga_core.graph.graphviz import run_graphviz
from k2ga_core.graph.structure import make_graph
from tests.network.naive import HOSTILE, random_graph

NAMES = [*HOSTILE, "東京", 'a &amp; \\N "q" \\', "</script><!--", "alone"]


def example():
    a, b, c, d, e, f, g, _ = NAMES
    weights = {(a, c): 100.0, (b, c): 4.0, (d, e): 25.0, (f, g): -2.0}
    return make_graph(NAMES, weights, required={(f, g)}, weights=weights)


def groups(svg, kind):
    return ElementTree.fromstring(svg).findall(f".//{{*}}g[@class='{kind}']")


@pytest.mark.parametrize("format", ["svg", "dot"])
def test_names_are_drawn_as_typed(format):
    drawn = export.render(example(), format)
    drawn = run_graphviz(drawn.decode(), "svg") if format == "dot" else drawn
    labels = [
        "".join(text.text for text in node.findall("{*}text")) for node in groups(drawn, "node")
    ]
    assert sorted(each.replace(" ", "") for each in labels) == sorted(
        n.replace(" ", "") for n in NAMES
    )
    assert b"<img" not in drawn


def test_heads_widths_and_the_legend_say_what_is_known_of_each_edge():
    drawn = export.render(example(), "svg")
    edges = sorted(
        groups(drawn, "edge"), key=lambda e: float(e.find("{*}path").get("stroke-width", 1))
    )
    assert [edge.find("{*}polygon") is not None for edge in edges] == [True, True, False, True]
    assert [edge.find("{*}ellipse") is not None for edge in edges] == [True, False, False, False]
    for word in (b"Settled", b"Unsettled", b"Required", b"Wider"):
        assert word in drawn
    assert b"Unsettled" not in export.render(nx.DiGraph([("a", "b")]), "svg")


def test_a_png_has_text_on_a_machine_with_no_fonts(monkeypatch):
    draw = resvg_py.svg_to_bytes
    monkeypatch.setattr(
        resvg_py, "svg_to_bytes", lambda **k: draw(**k | {"skip_system_fonts": True})
    )
    first, second = (export.render(nx.empty_graph([name], nx.DiGraph), "png") for name in "éè")
    assert first.startswith(b"\x89PNG")
    assert first != second


def test_parents_lie_above_their_children_from_any_thread():
    graphs = [random_graph(np.random.default_rng(seed), 20, 0.2) for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        for graph, places in zip(graphs, pool.map(layout.positions, graphs), strict=True):
            assert all(places[parent][1] < places[child][1] for parent, child in graph.edges)


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(200, nx.DiGraph),
        nx.empty_graph(200, nx.DiGraph),
        nx.DiGraph([(0, leaf) for leaf in range(1, 200)]),
    ],
)
def test_a_large_network_is_no_strip_and_no_box_covers_another(graph):
    places = np.array(list(layout.positions(graph).values()))
    width, height = np.ptp(places, axis=0)
    assert 1 / 3 < width / height < 3
    assert all((abs(a - b) >= (54, 31)).any() for a, b in combinations(places, 2))
    assert len(groups(export.render(graph, "svg"), "node")) == 200


def test_long_names_wrap():
    question = "How often do you travel by plane, and do you ever recline your seat?"
    assert layout.wrap(question).replace("\n", " ") == question
    assert max(map(len, layout.wrap(question).split("\n"))) < 25
    assert layout.wrap("x" * 100_000).count("\n") < layout.MOST_LINES


def test_graphml_carries_each_edges_weight_and_whether_it_is_settled():
    graph = example()
    read = nx.read_graphml(io.BytesIO(export.render(graph, "graphml")))
    assert list(read) == NAMES == [label for _, label in read.nodes(data="label")]
    assert list(read.edges(data=True)) == list(graph.edges(data=True))


def test_the_suffix_picks_the_format_and_a_bad_one_writes_nothing(tmp_path):
    with pytest.raises(K2GAError, match=r"\.png, \.svg"):
        export.write(example(), tmp_path / "net.jpg")
    export.write(example(), tmp_path / "net.SVG")
    assert [path.read_bytes()[:4] for path in tmp_path.iterdir()] == [b"<svg"]


def weighed():
    graph = make_graph("abcd", [("a", "c"), ("b", "c")])
    graph.edges["a", "c"].update(strength=1.0, direction=0.95, firm=True, sign=1)
    graph.edges["b", "c"].update(strength=0.4, direction=0.6, firm=False, sign=-1)
    return graph


def test_a_head_is_for_a_firm_arrow_width_for_strength_and_colour_for_the_sign():
    sure, doubtful = interactive.edges(weighed(), {})
    assert [each["arrows"]["to"]["enabled"] for each in (sure, doubtful)] == [True, False]
    assert sure["width"] > doubtful["width"]
    assert (sure["role"], doubtful["role"]) == ("positive", "negative")
    assert doubtful["color"] == style.LIGHT.negative
    assert style.LIGHT.negative.encode() in export.render(weighed(), "svg")


@pytest.mark.parametrize("format", ["csv", "graphml", "dot"])
def test_graph_files_carry_the_chances(format):
    text = export.render(weighed(), format).decode()
    assert all(word in text for word in ("strength", "direction", "firm", "sign", "0.95", "-1"))


def test_a_matrix_has_parents_in_rows(tmp_path):
    export.write(weighed(), tmp_path / "net.matrix.csv")
    lines = (tmp_path / "net.matrix.csv").read_text().split()
    assert lines == [",a,b,c,d", "a,0,0,1,0", "b,0,0,1,0", "c,0,0,0,0", "d,0,0,0,0"]


def test_steps_in_time_stand_side_by_side():
    edges = [("x (t-2)", "y"), ("x (t-1)", "x"), ("y (t-1)", "y"), ("x", "y"), ("site", "x")]
    places = layout.positions(nx.DiGraph(edges))
    across, down = ({name: place[i] for name, place in places.items()} for i in (0, 1))
    assert across["site"] < across["x (t-2)"] < across["x (t-1)"] < across["x"] == across["y"]
    assert down["x (t-2)"] == down["x"] < down["y"] == down["y (t-1)"]
