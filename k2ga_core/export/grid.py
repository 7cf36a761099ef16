"""Places for a network that does not suit layers: one that is too large, or one with lags."""

import math

import networkx as nx
import numpy as np

from k2ga_core.data.cases.steps import Step, steps
from k2ga_core.export.graphviz import centres

CELLS_TO_A_NODE = 2.0
ASPECT = 1.5


def grid_places(graph: nx.DiGraph, width: float, height: float) -> list[tuple[float, float]]:
    """A cell of this size for each node, near where springs put it. Lone nodes go underneath.

    Graphviz's own ways to part overlapping boxes take minutes on thousands of nodes.
    """
    numbered = nx.convert_node_labels_to_integers(graph)
    joined = sorted((n for n in numbered if numbered.degree(n)), key=numbered.degree, reverse=True)
    lone = list(nx.isolates(numbered))
    cells = CELLS_TO_A_NODE * len(joined)
    across = math.ceil(math.sqrt((cells + len(lone)) * ASPECT * height / width))
    down = math.ceil(cells / across)
    places = {n: (i % across * width, (-1 - i // across) * height) for i, n in enumerate(lone)}
    if joined:
        row, column = np.divmod(np.arange(across * down), across)
        # Rows are offset like bricks, and uneven, so that fewer straight edges run behind a box.
        free = (column + row % 2 / 2) * width + 1j * (row + column % 3 / 7) * height
        wanted = _spread(numbered, joined) * ((across - 1) * width, (down - 1) * height)
        for node, (x, y) in zip(joined, wanted, strict=True):
            nearest = np.abs(free - complex(x, y)).argmin()
            places[node] = (float(free[nearest].real), float(free[nearest].imag))
            free[nearest] = np.inf
    return [places[node] for node in numbered]


def step_places(graph: nx.DiGraph, width: float, height: float) -> list[tuple[float, float]]:
    """A column for each step, the earliest on the left, and a row for each series.

    What does not change in time stands to the left of them all.
    """
    known = steps(map(str, graph))
    first = max(step.lag for step in known.values())
    own = {name: known.get(str(name), Step(str(name), first + 1)) for name in graph}
    now = graph.subgraph(name for name in graph if own[name].lag == 0)
    acyclic = nx.is_directed_acyclic_graph(now)
    series = list(nx.lexicographical_topological_sort(now) if acyclic else sorted(now))
    fixed = [name for name in graph if str(name) not in known]
    rows: dict[str, float] = {str(name): row for row, name in enumerate(series)}
    rows |= {
        str(name): row + (len(series) - len(fixed)) // 2 + 0.5 for row, name in enumerate(fixed)
    }
    across = width + max(70, 12 * len(series))
    return [(-step.lag * across, -rows[step.source] * 1.2 * height) for step in own.values()]


def _spread(graph: nx.DiGraph, nodes: list[int]) -> np.ndarray:
    """A spring layout in the unit square, with its crowded middle eased outward."""
    edges = "".join(f"n{parent}--n{child};" for parent, child in graph.edges)
    found = centres(f"graph {{layout=sfdp overlap=true packmode=array node[shape=point] {edges}}}")
    points = np.array([found[node] for node in nodes])
    even = points.argsort(axis=0, kind="stable").argsort(axis=0) / (len(nodes) - 1)
    return 0.7 * even + 0.3 * (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
