"""The equivalent graphs that can disagree about what setting a column does."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import networkx as nx
import numpy as np

from k2ga_core.errors import K2GAError
from k2ga_core.graph.structure import Edge, Pattern
from k2ga_core.network.evidence import Finding, listing
from k2ga_core.network.grid import Grid
from k2ga_core.network.local.tables import Given

MOST_READINGS = 2_000


def surgery(
    grids: Sequence[Grid], fixed: Mapping[int, Finding], seen: Mapping[int, Finding]
) -> tuple[dict[int, Given], dict[int, np.ndarray]]:
    """Local models with no parents for the columns that are set, and all that is then known.

    A column that is set to a range or to several states is spread over them as the rows are.
    """
    known = {column: each.fits for column, each in seen.items()}
    for column, (fits, _) in fixed.items():
        known[column] = fits * known.get(column, 1)
        if not known[column].any():
            grid = grids[column]
            now, then = (
                grid.column.states[grid.states[f.argmax()]] for f in (seen[column].fits, fits)
            )
            raise K2GAError(
                f'"{grid.column.name}" cannot be seen as "{now}" while it is set to "{then}". '
                + listing(grid)
            )
    return {column: Given((column,), grids[column].shares) for column in fixed}, known


def readings(
    graph: nx.DiGraph, setting: Collection[str], watched: Collection[str]
) -> list[list[Edge]]:
    """One equivalent graph for each way to direct the unsettled edges that matter.

    Equivalent graphs share one joint distribution, so the effect of setting some columns depends
    only on which parents those have. An edge matters if it can start a causal path from a column
    that is set to one that is watched. Edges marked `compelled` keep their direction.
    """
    edges = list(graph.edges)
    pinned = {(parent, child) for parent, child, fixed in graph.edges(data="compelled") if fixed}
    found: list[list[Edge]] = []
    for pattern in _choices(Pattern(graph, edges, pinned), set(setting), set(watched)):
        if len(found) == MOST_READINGS:
            names = ", ".join(f'"{name}"' for name in setting)
            raise K2GAError(
                f"The unsettled edges at {names} can be read in over {MOST_READINGS:,} ways. "
                "Set fewer columns, or settle arrows with tiers or required edges."
            )
        for parent, child in edges:
            if child in pattern.loose[parent]:
                pattern.settle(parent, child)
        found.append(pattern.arrows())
    return found


def _choices(start: Pattern, setting: set[str], watched: set[str]) -> Iterator[Pattern]:
    waiting = [start]
    while waiting:
        pattern = waiting.pop()
        leading = _possible_ancestors(pattern, watched - setting, setting)
        open_edges = [(name, other) for name in setting for other in pattern.loose[name] & leading]
        if not open_edges:
            yield pattern
            continue
        name, other = min(open_edges)
        reverse = pattern.copy()
        reverse.settle(other, name)
        pattern.settle(name, other)
        waiting += [pattern, reverse]


def _possible_ancestors(pattern: Pattern, columns: set[str], blocked: set[str]) -> set[str]:
    found, waiting = set(columns), list(columns)
    while waiting:
        node = waiting.pop()
        fresh = (pattern.parents[node] | pattern.loose[node]) - found - blocked
        found |= fresh
        waiting += fresh
    return found


def descendants(edges: list[Edge], setting: Collection[str]) -> set[str]:
    """The columns that are set, and those that a directed path leads to from one of them."""
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(setting)
    return {name for layer in nx.bfs_layers(graph, list(setting)) for name in layer}
