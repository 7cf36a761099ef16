"""The network for vis-network, which pyvis bundles: on the page, and as one offline HTML file."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from k2ga_core.export import layout
from k2ga_core.export.picture import legend_svg
from k2ga_core.export.style import FONT_SIZE, LIGHT, Palette, Stroke, hub_colours, strokes

Places = Mapping[str, tuple[float, float]]
MOST_BENT_EDGES = 400


@cache
def library() -> str:
    """The source of vis-network. It is read without importing pyvis, which loads IPython."""
    path = distribution("pyvis").locate_file("pyvis/lib/vis-9.1.2/vis-network.min.js")
    return Path(str(path)).read_text(encoding="utf-8").partition("//# sourceMappingURL")[0]


def nodes(graph: nx.DiGraph, places: Places) -> list[dict[str, Any]]:
    """Each node's id is its column's name. vis-network shows labels and titles as plain text."""
    return [
        {"id": str(name), "label": layout.wrap(name), "title": str(name)}
        | dict(zip("xy", places.get(name, ()), strict=False))
        for name in graph
    ]


def edges(graph: nx.DiGraph, places: Places, palette: Palette = LIGHT) -> list[dict[str, Any]]:
    """An edge that would run behind a third node, at these places, bends around it."""
    drawn = strokes(graph)
    bend = len(drawn) <= MOST_BENT_EDGES and all(name in places for name in graph)
    centres = np.array([complex(*places[name]) for name in graph] if bend else [])
    return [
        {
            "from": str(each.source),
            "to": str(each.target),
            "width": each.width,
            "title": _about(each),
            "color": palette.required if each.required else palette.edge,
            "arrows": {
                "to": {"enabled": each.head, "scaleFactor": 0.7},
                "from": {"enabled": each.required, "type": "circle", "scaleFactor": 0.5},
            },
            "smooth": bend and _curve(places[each.source], places[each.target], centres),
        }
        for each in drawn
    ]


def options(palette: Palette = LIGHT) -> dict[str, Any]:
    """Nodes stay where they are put: there is no physics."""
    fill = {"background": palette.node, "border": palette.border}
    return {
        "physics": {"enabled": False},
        "layout": {"improvedLayout": False},
        "interaction": {"hover": True, "tooltipDelay": 200},
        "nodes": {
            "shape": "box",
            "margin": 8,
            "borderWidthSelected": 3,
            "labelHighlightBold": False,
            "color": fill | {"highlight": fill, "hover": fill},
            "font": {"size": FONT_SIZE, "color": palette.text, "face": "sans-serif"},
            "scaling": {"label": {"drawThreshold": 2}},
        },
        "edges": {"arrowStrikethrough": False},
    }


def html(graph: nx.DiGraph) -> bytes:
    """One file that holds its script, and whose own policy forbids it to fetch anything."""
    from jinja2 import Environment, FileSystemLoader
    from pyvis.network import Network

    places, drawing = _widened(layout.positions(graph)), Network(directed=True)
    drawing.nodes, drawing.edges = nodes(graph, places), edges(graph, places)
    colours = hub_colours(graph)
    for node, name in zip(drawing.nodes, graph, strict=True):
        if name in colours:
            node |= {"borderWidth": 3, "color": {"border": colours[name], "background": LIGHT.node}}
    for edge, each in zip(drawing.edges, strokes(graph), strict=True):
        if each.source in colours and not each.required:
            edge["color"] = colours[each.source]
    drawing.templateEnv = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    drawing.templateEnv.globals.update(library=library(), legend=legend_svg(graph), look=options())
    drawing.path = "network.html"
    return drawing.generate_html().encode()


def _widened(places: Places) -> Places:
    """A tall drawing is stretched sideways, toward the shape of a screen."""
    width, height = np.ptp([*places.values()] or [(0, 0)], axis=0)
    stretch = float(np.clip(1.7 * height / (width or 1), 1, 2))
    return {name: (round(x * stretch, 1), y) for name, (x, y) in places.items()}


def _about(stroke: Stroke) -> str:
    lines = [f"{stroke.source} {'→' if stroke.head else '—'} {stroke.target}"]
    if stroke.weight is not None:
        verb = "lose" if stroke.weight >= 0 else "gain"
        lines.append(f"Without it the score would {verb} {abs(stroke.weight):,.1f}")
    if stroke.required:
        lines.append("Required by you")
    elif not stroke.head:
        lines.append("The data fits either direction")
    return "\n".join(lines)


def _curve(
    start: tuple[float, float], end: tuple[float, float], centres: np.ndarray
) -> dict[str, Any] | bool:
    span = complex(*end) - complex(*start)
    # With the edge as the unit, the real part runs along it and the imaginary part across it.
    seen = (centres - complex(*start)) / (span or 1)
    near = seen[(abs(seen.real - 0.5) < 0.45) & (abs(seen.imag * span) < 2.5 * FONT_SIZE)]
    if not near.size:
        return False
    side = "curvedCW" if near.imag.mean() >= 0 else "curvedCCW"
    return {"enabled": True, "type": side, "roundness": round(min(0.5, 90 / abs(span)), 2)}
