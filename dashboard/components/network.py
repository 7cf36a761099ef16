"""The network that can be dragged, zoomed and clicked, drawn by the vis-network that pyvis bundles.

network.draw(graph, "confidence-network", places.of(workspace, graph),
             edge_looks={(a, b): {"width": 3, "label": "92%", "title": "In 92% of resamples"}})
"""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import networkx as nx
import streamlit as st

from k2ga_core.export import interactive, style

Edge = tuple[str, str]
_SCRIPT, _STYLE = (Path(__file__).with_suffix(end).read_text() for end in (".js", ".css"))


def draw(
    graph: nx.DiGraph,
    key: str,
    places: interactive.Places,
    *,
    height: int = 470,
    edge_looks: Mapping[Edge, Mapping[str, Any]] | None = None,
    legend: list[tuple[style.Stroke, str]] | None = None,
    fresh: Collection[Edge] = (),
    found: str | None = None,
    hints: Mapping[str, str] | None = None,
    on_edge: Callable[[str, str], object] | None = None,
    on_node: Callable[[str], object] | None = None,
    on_tidy: Callable[[], None] | None = None,
) -> None:
    """Draw `graph`, whose edges are as `make_graph` gives them. All text is shown as typed.

    Zoom and dragged nodes stay as the user left them for as long as `places` stays the same.
    `edge_looks` overrides vis-network's settings for single edges, and `legend` the usual legend.
    `fresh` edges and the `found` node stand out. `hints` says what a click would do, on an "edge"
    (where {from} and {to} stand for its ends) and on a "node". `on_tidy` adds a button that asks
    for new places.
    """
    edges = interactive.edges(graph, places)
    for edge, pair in zip(edges, graph.edges, strict=True):
        edge["role"] = "required" if graph.edges[pair].get("required") else "edge"
        edge["fresh"] = pair in fresh
        del edge["color"]
        edge.update((edge_looks or {}).get(pair, {}))
    samples = style.legend(style.strokes(graph)) if legend is None else legend
    data = {
        "key": key,
        "height": height,
        "nodes": interactive.nodes(graph, places),
        "edges": edges,
        "found": found,
        "tidy": on_tidy is not None,
        "hints": hints or {},
        "legend": [each._asdict() | {"text": text, "weight": None} for each, text in samples],
        "themes": {
            name: {"palette": palette._asdict(), "options": interactive.options(palette)}
            for name, palette in (("light", style.LIGHT), ("dark", style.DARK))
        },
    }

    def clicked() -> None:
        ends = st.session_state[key].get("clicked") or ()
        if len(ends) == 2 and on_edge:
            on_edge(*ends)
        elif len(ends) == 1 and on_node:
            on_node(*ends)

    # A component of its own, whose content never changes, so that the browser runs it only once.
    library = f"{interactive.library()}\nexport default function () {{}}"
    st.components.v2.component("k2ga_vis", js=library)(key=f"unseen-vis-{key}")
    canvas = st.components.v2.component("k2ga_network", js=_SCRIPT, css=_STYLE)
    canvas(key=key, data=data, on_clicked_change=clicked, on_tidy_change=on_tidy or (lambda: None))
