"""Where each node is drawn. Places settle with the first finished run, and stay from then on."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from dashboard.charts.heatmap import related_order
from dashboard.session.state import Session
from k2ga_core.export import layout
from k2ga_core.export.interactive import Places

_NARROWED = 100  # nodes
_LAID_OUT_LIVE = 250  # past this many nodes, a layout takes longer than a frame
_CANVAS, _TALLEST = (720, 470), 1000  # pixels
_READABLE = 0.68  # the least zoom at which labels can be read


class _Kept(NamedTuple):
    places: Places
    settled: bool


def of(session: Session, graph: nx.DiGraph, finished: bool = False) -> Places:
    """The tab's places, if they have settled for these nodes. `finished` settles them."""
    kept = session.recall("places")
    fits = kept is not None and kept.places.keys() == graph.nodes.keys()
    quick = not finished and len(graph) > _LAID_OUT_LIVE
    if kept and fits and (kept.settled or quick):
        return kept.places
    places = _rows(graph) if quick else arranged(graph)
    if graph.size():
        session.remember("places", object(), lambda: _Kept(places, finished))
    return places


def arranged(graph: nx.DiGraph) -> Places:
    """The layered layout, shaped to the canvas, with lone nodes and lone pairs at its side."""
    if not graph.size():
        return _rows(graph)
    pairs = [(a, b) for a, b in graph.edges if graph.degree[a] == graph.degree[b] == 1]
    lone = [name for pair in pairs for name in pair] if len(pairs) < graph.size() else []
    lone += [name for name, degree in graph.degree if not degree]
    joined = graph.copy()
    joined.remove_nodes_from(lone)
    places = _shaped(_narrowed(layout.positions(joined)))
    return places | _beside(places, lone) if lone else places


def height(places: Places) -> int:
    """The canvas's height: more than usual where that is what makes the labels readable."""
    (across, down), (xs, ys) = _cell(places), zip(*places.values(), strict=True)
    zoom = min(_READABLE, _CANVAS[0] / (max(xs) - min(xs) + across))
    needed = 1.1 * zoom * (max(ys) - min(ys) + down)
    return max(_CANVAS[1], min(_TALLEST, 50 * round(needed / 50)))


def forget(session: Session) -> None:
    """Have the next network laid out afresh."""
    session.forget("places")


def _narrowed(places: Places) -> Places:
    """A layout that is too wide to read, squeezed: a node that then lacks room steps down."""
    xs = [x for x, _ in places.values()]
    across, down = _cell(places)
    if (squeeze := (_CANVAS[0] / _READABLE - across) / (max(xs) - min(xs) or 1)) >= 1:
        return places
    layers: dict[float, list[str]] = {}
    for name in sorted(places, key=lambda name: places[name][::-1]):
        layers.setdefault(places[name][1], []).append(name)
    if len(places) > _NARROWED or len(layers) > len(places) / 2:
        return places
    moved, top = {}, 0.0
    for names in layers.values():
        ends: list[float] = []  # how far each line of this layer is taken
        for name in names:
            x, half = places[name][0] * max(squeeze, 0.4), _cell([name])[0] / 2 - 8
            line = next((i for i, end in enumerate(ends) if end <= x - half), len(ends))
            ends[line : line + 1] = [x + half]
            moved[name] = x, top + line * down
        top += (len(ends) + 0.25) * down
    return moved


def _shaped(places: Places) -> dict[str, tuple[float, float]]:
    """A tall layout with its layers closer and its nodes further apart, so labels can be larger."""
    xs, ys = zip(*places.values(), strict=True)
    gaps = [low - high for high, low in pairwise(sorted(set(ys)))]
    if not gaps:
        return dict(places)
    width, height = max(xs) - min(xs) + 100, max(ys) - min(ys)
    wanted = max(_CANVAS[1], width * _CANVAS[1] / _CANVAS[0]) / height
    squeeze = min(1, max(wanted, _cell(places)[1] / min(gaps)))
    zoom = max(_READABLE, _CANVAS[1] / (squeeze * height))
    stretch = min(1.6, max(1, 0.75 * _CANVAS[0] / zoom / width))
    return {name: (x * stretch, y * squeeze) for name, (x, y) in places.items()}


def _beside(places: Places, lone: list[str]) -> dict[str, tuple[float, float]]:
    """Places in rows below a wide layout, or in columns to the right of a tall one."""
    (width, height), (xs, ys) = _cell(lone), zip(*places.values(), strict=True)
    wide = max(xs) - min(xs) > max(ys) - min(ys)
    room = (max(xs) - min(xs)) / width if wide else (max(ys) - min(ys)) / height
    line = 2 * math.ceil(max(room, math.sqrt(2 * len(lone))) / 2)  # even, so that no pair is split
    steps = {name: divmod(number, line) for number, name in enumerate(lone)}
    if wide:
        top = max(ys) + (height + _cell(places)[1]) / 2
        return {name: (min(xs) + width * j, top + height * i) for name, (i, j) in steps.items()}
    left = max(x + _cell([name])[0] / 2 for name, (x, _) in places.items()) + width / 2
    return {name: (left + width * i, min(ys) + height * j) for name, (i, j) in steps.items()}


def _cell(names: Iterable[str]) -> tuple[int, int]:
    """The room that the largest of these nodes needs, with a margin for arrows."""
    labels = [layout.wrap(name).split("\n") for name in names]
    longest = max(len(line) for label in labels for line in label)
    return 40 + 9 * longest, 42 + 16 * max(map(len, labels))


def _rows(graph: nx.DiGraph) -> Places:
    """Related nodes side by side, in rows that run to and fro."""
    width, height = _cell(graph)
    across = math.ceil(math.sqrt(1.5 * len(graph) * height / width))
    places = {}
    for number, name in enumerate(related_order(graph)):
        row, step = divmod(number, across)
        places[name] = (width * (across - 1 - step if row % 2 else step), height * row)
    return places
