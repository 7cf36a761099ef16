"""Lay a network out with Graphviz: in layers, parents above their children.

With lags, the steps in time stand side by side instead, and each series has a row.
"""

import html
import textwrap
import unicodedata

import networkx as nx

from k2ga_core.data.cases.steps import steps
from k2ga_core.export.graphviz import centres
from k2ga_core.export.grid import grid_places, step_places
from k2ga_core.export.markup import xml_safe
from k2ga_core.export.style import FONT, FONT_SIZE, LIGHT, Stroke, hub_colours, is_dense, strokes

LINE = 20
MOST_LINES = 8
# Past these, layers make a strip too long to read, and take minutes to untangle.
WIDEST_MEAN_LAYER = 20
MOST_LAYERS = 60
MOST_PARTS = 100
MOST_CROSSED_LAYERS = 5_000
LEAVES_IN_A_ROW = 6
MOST_ROUTED_EDGES = 100


def wrap(name: object) -> str:
    """A name over several short lines. Only one too long for any box loses its middle."""
    text = xml_safe(name)
    width = max(LINE, min(2 * LINE, round(2.6 * len(text) ** 0.5)))
    if _wide_letters(text) > len(text) / 2:
        width = width * 3 // 5
    if len(text) <= width + 4 and text.isprintable():
        return text
    lines = textwrap.wrap(text, width)
    if len(lines) > MOST_LINES:
        lines[MOST_LINES // 2 : 1 - MOST_LINES // 2] = ["…"]
    return "\n".join(lines)


def positions(graph: nx.DiGraph) -> dict[str, tuple[float, float]]:
    """The centre of each node, in pixels for text of `FONT_SIZE`. y grows downward."""
    found = centres(dot_source(graph, styled=False)) if _suits_layers(graph) else _on_grid(graph)
    return {name: (round(found[i][0], 1), round(-found[i][1], 1)) for i, name in enumerate(graph)}


def dot_source(graph: nx.DiGraph, styled: bool = True) -> str:
    """The network in Graphviz's language. Nodes have made-up ids, and their names as labels."""
    ids = {name: f"n{number}" for number, name in enumerate(graph)}
    colours = hub_colours(graph)
    outlines = {name: f' color="{colour}" penwidth=3' for name, colour in colours.items()}
    nodes = [_label(name) + outlines.get(name, "") for name in graph]
    if _suits_layers(graph):
        effort = "mclimit=4" if graph.size() < 200 else "mclimit=0.5 nslimit=4"
        arrangement = f"layout=dot {_spacing(graph)} pack=8 {effort}"
    else:
        arrangement = (
            f'layout=nop splines={str(graph.size() <= MOST_ROUTED_EDGES).lower()} esep="+6"'
        )
        places = _on_grid(graph).values()
        nodes = [f'{n} pos="{x:.1f},{y:.1f}"' for n, (x, y) in zip(nodes, places, strict=True)]
    drops = _staggered_leaves(graph)
    lines = [
        "digraph network {",
        f"  graph [{arrangement} pad=0.25 outputorder=edgesfirst];",
        f'  node [shape=box style="rounded,filled" fontname="{FONT}" fontsize={FONT_SIZE} '
        f'height=0.42 margin="0.12,0.06" color="{LIGHT.border}" fillcolor="{LIGHT.node}" '
        f'fontcolor="{LIGHT.text}"];',
        f'  edge [color="{LIGHT.edge}"];',
        *(f"  n{number} [{about}];" for number, about in enumerate(nodes)),
        *(
            f"  {ids[each.source]} -> {ids[each.target]} "
            f"[minlen={drops.get(each.target, 1)} "
            f"{_line(each, colours.get(each.source)) if styled else ''}];"
            for each in strokes(graph)
        ),
        "}\n",
    ]
    return "\n".join(lines)


def _suits_layers(graph: nx.DiGraph) -> bool:
    if steps(map(str, graph)):
        return False
    if not nx.is_directed_acyclic_graph(graph):
        return graph.size() < 200
    layers = list(nx.topological_generations(graph))
    depth = {name: level for level, layer in enumerate(layers) for name in layer}
    widths = [
        len(part) / (1 + max(depth[name] for name in part))
        for part in nx.weakly_connected_components(graph)
    ]
    crossed = sum(depth[child] - depth[parent] for parent, child in graph.edges)
    return (
        len(layers) <= MOST_LAYERS
        and len(widths) <= MOST_PARTS
        and max(widths, default=0) <= WIDEST_MEAN_LAYER
        and crossed <= MOST_CROSSED_LAYERS
    )


def _spacing(graph: nx.DiGraph) -> str:
    if not (is_dense(graph) and nx.is_directed_acyclic_graph(graph)):
        return "nodesep=0.3 ranksep=0.5"
    # Edges that cross a layer are kept apart as nodes are, which makes a dense network wide.
    layers = len(list(nx.topological_generations(graph)))
    return f"nodesep=0.1 ranksep={min(1.3, max(0.5, graph.size() / 11 / layers)):.2f}"


def _staggered_leaves(graph: nx.DiGraph) -> dict[str, int]:
    """How many layers down each leaf of a hub goes, so that they do not make one long row."""
    drops: dict[str, int] = {}
    for hub in graph:
        leaves = [child for child in graph.succ[hub] if graph.degree(child) == 1]
        rows = min(4, -(-len(leaves) // LEAVES_IN_A_ROW))
        drops |= {leaf: 1 + number % rows for number, leaf in enumerate(leaves)}
    return drops


def _on_grid(graph: nx.DiGraph) -> dict[int, tuple[float, float]]:
    labels = [wrap(name) for name in graph]
    width = max(54, *map(_box_width, labels)) + 20
    height = (1 + max(label.count("\n") for label in labels)) * 1.2 * FONT_SIZE + 40
    arrange = step_places if steps(map(str, graph)) else grid_places
    return dict(enumerate(arrange(graph, width, height)))


def _label(name: object) -> str:
    label = wrap(name)
    text = label.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    # Graphviz has no widths for other scripts, and guesses too narrow.
    room = "" if label.isascii() else f" width={_box_width(label) / 72:.2f}"
    # Graphviz ignores `column`. It keeps a wrapped name whole, for reading the file back.
    whole = (
        html.escape(xml_safe(name))
        .replace("\\", "&#92;")
        .replace("\n", "&#10;")
        .replace("\r", "&#13;")
    )
    kept = "" if label == xml_safe(name) else f' column="{whole}"'
    return f'label="{text}"{room}{kept}'.replace("\n", "\\n")


def _box_width(label: str) -> float:
    ems = max(0.65 * len(line) + 0.4 * _wide_letters(line) for line in label.split("\n"))
    return ems * FONT_SIZE + 18


def _wide_letters(text: str) -> int:
    return sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def _line(stroke: Stroke, colour: str | None) -> str:
    about = f"penwidth={stroke.width} arrowsize={1.05 - 0.07 * stroke.width:.2f}"
    if stroke.strength is not None:  # Graphviz ignores these, and passes them on
        about += f" strength={stroke.strength:.3f} direction={stroke.direction:.3f}"
        about += f" firm={str(stroke.head).lower()} sign={stroke.sign}"
    if stroke.required:
        return f'{about} color="{stroke.colour()}" dir=both arrowtail=dot'
    return f'{about} color="{colour or stroke.colour()}"' + ("" if stroke.head else " dir=none")
