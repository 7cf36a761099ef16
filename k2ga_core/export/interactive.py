"""The network for vis-network, which pyvis bundles: on the page, and as one offline HTML file."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
lazy from pyvis.network import Network

from k2ga_core.export import layout
from k2ga_core.export.markup import templates
from k2ga_core.export.picture import legend_svg
from k2ga_core.export.style import FONT_SIZE, LIGHT, Palette, Stroke, hub_colours, strokes

Places = Mapping[str, tuple[float, float]]
MOST_BENT_EDGES = 400
_BENDS = (0.0, *(side * step / 20 for step in range(1, 13) for side in (1, -1)))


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
    boxes, number = _boxes(graph, places) if bend else None, {n: i for i, n in enumerate(graph)}

    def curve(*ends: str) -> dict[str, Any] | bool:
        own = [number[name] for name in ends]
        if boxes is None:
            return False
        return _curve(boxes[own[0], 0], boxes[own[1], 0], np.delete(boxes, own, axis=0))

    return [
        {
            "from": str(each.source),
            "to": str(each.target),
            "width": each.width,
            "title": _about(each),
            "role": each.role,
            "color": each.colour(palette),
            "arrows": {
                "to": {"enabled": each.head, "scaleFactor": 0.7},
                "from": {"enabled": each.required, "type": "circle", "scaleFactor": 0.5},
            },
            "smooth": curve(each.source, each.target),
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
    places, drawing = _widened(layout.positions(graph)), Network(directed=True)
    drawing.nodes, drawing.edges = nodes(graph, places), edges(graph, places)
    colours = hub_colours(graph)
    for node, name in zip(drawing.nodes, graph, strict=True):
        if name in colours:
            node |= {"borderWidth": 3, "color": {"border": colours[name], "background": LIGHT.node}}
    for edge, each in zip(drawing.edges, strokes(graph), strict=True):
        if each.source in colours and not each.required:
            edge["color"] = colours[each.source]
    drawing.templateEnv = templates()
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
    if stroke.sign:
        lines.append("They rise together" if stroke.sign > 0 else "One falls as the other rises")
    if stroke.required:
        lines.append("Required by you")
    elif stroke.strength is not None and stroke.direction is not None:
        lines.append(f"Strength {stroke.strength:.0%}, direction {stroke.direction:.0%}")
    elif not stroke.head:
        lines.append("The data fits either direction")
    return "\n".join(lines)


def _curve(start: complex, end: complex, others: np.ndarray) -> dict[str, Any] | bool:
    """The least bend that keeps clear of the other boxes, or that cuts through the least of them.

    `others` has a centre and a half-size for each box. The control point is vis-network's own.
    """
    span, along = end - start, np.linspace(0, 1, 41)[:, None]
    centres, sizes = others[abs(others[:, 0] - start - span / 2) < abs(span) + 100].T

    def cuts(bend: float) -> int:
        control = start + span * (abs(bend) + 1) / 2 * np.exp(-0.5j * np.pi * bend)
        line = (1 - along) ** 2 * start + 2 * along * (1 - along) * control + along**2 * end
        away = line - centres
        return int(((abs(away.real) < sizes.real) & (abs(away.imag) < sizes.imag)).sum())

    if not cuts(0) or not (bend := min(_BENDS, key=cuts)):
        return False
    side = "curvedCW" if bend > 0 else "curvedCCW"
    return {"enabled": True, "type": side, "roundness": abs(bend)}


def _boxes(graph: nx.DiGraph, places: Places) -> np.ndarray:
    """Each node's centre and half-size, with a margin, as complex numbers."""
    labels = [layout.wrap(name).split("\n") for name in graph]
    sizes = [complex(4 * max(map(len, lines)) + 16, 7 * len(lines) + 16) for lines in labels]
    return np.column_stack([[complex(*places[name]) for name in graph], sizes])
