"""Where each node is drawn. Places settle with the first finished run, and stay from then on."""

from __future__ import annotations

import math
from typing import NamedTuple

import networkx as nx

from dashboard.charts.heatmap import related_order
from dashboard.workspace import Workspace
from k2ga_core.export import layout
from k2ga_core.export.interactive import Places

_LAID_OUT_LIVE = 250  # past this many nodes, a layout takes longer than a frame


class _Kept(NamedTuple):
    places: Places
    settled: bool


def of(workspace: Workspace, graph: nx.DiGraph, finished: bool = False) -> Places:
    """The tab's places, if they have settled for these nodes. `finished` settles them."""
    kept = workspace.state.get("places")
    fits = kept is not None and kept.places.keys() == graph.nodes.keys()
    if kept and fits and (kept.settled or (not finished and len(graph) > _LAID_OUT_LIVE)):
        return kept.places
    quick = not graph.size() or (not finished and len(graph) > _LAID_OUT_LIVE)
    places = _rows(graph) if quick else layout.positions(graph)
    if graph.size():
        workspace.state["places"] = _Kept(places, finished)
    return places


def forget(workspace: Workspace) -> None:
    """Have the next network laid out afresh."""
    workspace.state.pop("places", None)


def _rows(graph: nx.DiGraph) -> Places:
    """Related nodes side by side, in rows that run to and fro."""
    labels = [layout.wrap(name).split("\n") for name in graph]
    width = 40 + 9 * max(len(line) for label in labels for line in label)
    height = 40 + 16 * max(map(len, labels))
    across = math.ceil(math.sqrt(1.5 * len(graph) * height / width))
    places = {}
    for number, name in enumerate(related_order(graph)):
        row, step = divmod(number, across)
        places[name] = (width * (across - 1 - step if row % 2 else step), height * row)
    return places
