"""The network that can be dragged, zoomed and clicked, drawn by pyvis's copy of vis-network."""

import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import networkx as nx
import streamlit as st

from dashboard.components.callbacks import uninterrupted
from k2ga_core.export import interactive, style

Edge = tuple[str, str]
_SCRIPT, _STYLE = (Path(__file__).with_suffix(end).read_text("utf-8") for end in (".js", ".css"))


def draw(
    graph: nx.DiGraph,
    key: str,
    places: interactive.Places,
    *,
    height: int = 470,
    edge_looks: Mapping[Edge, Mapping[str, Any]] | None = None,
    legend: list[tuple[style.Stroke, str]] | None = None,
    fresh: Collection[Edge] = (),
    selected: Collection[str | None] = (),
    on_click: Callable[..., object] | None = None,
    on_tidy: Callable[[], None] | None = None,
) -> None:
    """Draw `graph`, whose edges are as `make_graph` gives them. All text is shown as typed.

    Zoom and dragged nodes stay as the user left them for as long as `places` stays the same.
    `edge_looks` overrides vis-network's settings for single edges, and `legend` the usual legend.
    `fresh` edges and `selected` nodes stand out. `on_click` gets a node, or the ends of an edge.
    `on_tidy` adds a button that asks for new places.
    """
    edges = interactive.edges(graph, places)
    for edge, pair in zip(edges, graph.edges, strict=True):
        edge["fresh"] = pair in fresh
        del edge["color"]
        edge.update((edge_looks or {}).get(pair, {}))
    samples = style.legend(style.strokes(graph)) if legend is None else legend
    data = {
        "key": key,
        "sent": time.time(),
        "after": st.session_state.get("drawn", 0),  # see `browser.mark_drawn`
        "height": height,
        "nodes": interactive.nodes(graph, places),
        "edges": edges,
        "selected": list(selected),
        "tidy": on_tidy is not None,
        "clickable": on_click is not None,
        "legend": [
            each._asdict() | {"text": text, "role": each.role, "weight": None}
            for each, text in samples
        ],
        "themes": {
            name: {"palette": palette._asdict(), "options": interactive.options(palette)}
            for name, palette in (("light", style.LIGHT), ("dark", style.DARK))
        },
    }

    @uninterrupted()
    def clicked() -> None:
        if on_click and (ends := st.session_state[key].get("clicked")):
            on_click(*ends)

    _load_library()
    canvas = st.components.v2.component("k2ga_network", js=_SCRIPT, css=_STYLE)
    canvas(key=key, data=data, on_clicked_change=clicked, on_tidy_change=on_tidy or (lambda: None))


def _load_library() -> None:
    """It is large, so it is sent only until the browser says that it has it."""

    @uninterrupted()
    def loaded() -> None:
        st.session_state["has vis"] = True

    with st.container(key="unseen-vis"):
        if "has vis" not in st.session_state:
            answer = 'export default ({ setTriggerValue }) => setTriggerValue("loaded", true);'
            library = st.components.v2.component(
                "k2ga_vis", js=f"{interactive.library()}\n{answer}"
            )
            library(key="vis", on_loaded_change=loaded)
