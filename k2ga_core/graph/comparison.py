"""How one network differs from another, counting only what data could tell apart."""

from collections.abc import Callable
from typing import NamedTuple

import networkx as nx
import pandas as pd

from k2ga_core.errors import K2GAError
from k2ga_core.graph.reference import read_reference
from k2ga_core.graph.structure import Edge, Pattern

__all__ = ["Comparison", "compare", "read_reference"]


class Comparison(NamedTuple):
    """Edges as the reference has them (`missing`), or as the graph has them (the rest).

    `misdirected` edges are in both, but with opposite arrows or with an arrow settled in only one.
    `ignored` names the reference's nodes that are not in the graph. Their edges are not counted.
    """

    missing: list[Edge]
    extra: list[Edge]
    misdirected: list[Edge]
    matching: list[Edge]
    ignored: list[str]

    @property
    def distance(self) -> int:
        """The structural Hamming distance between the two equivalence classes."""
        return len(self.missing) + len(self.extra) + len(self.misdirected)

    def to_frame(self) -> pd.DataFrame:
        """A line for each difference: source, target and kind."""
        kinds = ("missing", "extra", "misdirected")
        lines = [(*edge, kind) for kind in kinds for edge in getattr(self, kind)]
        return pd.DataFrame(lines, columns=["source", "target", "kind"])


def compare(graph: nx.DiGraph, reference: nx.DiGraph) -> Comparison:
    """Compare equivalence classes, on the graph's nodes.

    Names match whatever their letter case, spaces and marks, unless that is ambiguous. A reference
    with a cycle, as experts' diagrams can have, is taken with its arrows as drawn.
    """
    for key in (_folded, _letters):
        reference = nx.relabel_nodes(reference, _respelt(graph, reference, key))
    ignored = [name for name in reference if name not in graph]
    if ignored and len(ignored) == len(reference):
        raise K2GAError(
            f'The reference shares no column with the network. It names "{ignored[0]}", '
            f'and the network "{next(iter(graph), "")}".'
        )
    found, wanted = _arrows(graph), _arrows(reference.subgraph(graph))
    shared = [(edge, settled, wanted[p]) for p, (edge, settled) in found.items() if p in wanted]
    agree = {
        e: (settled == fixed and (e == other or not fixed)) for e, settled, (other, fixed) in shared
    }
    return Comparison(
        missing=sorted(edge for pair, (edge, _) in wanted.items() if pair not in found),
        extra=sorted(edge for pair, (edge, _) in found.items() if pair not in wanted),
        misdirected=sorted(edge for edge, same in agree.items() if not same),
        matching=sorted(edge for edge, same in agree.items() if same),
        ignored=ignored,
    )


def _arrows(graph: nx.DiGraph) -> dict[frozenset[str], tuple[Edge, bool]]:
    """Each adjacent pair's edge, and whether its direction is settled."""
    edges = [(a, b) for a, b in graph.edges if a != b]
    if nx.is_directed_acyclic_graph(graph):
        pattern = Pattern(graph, edges)
        return {frozenset(edge): (edge, pattern.settled(*edge)) for edge in edges}
    return {frozenset((a, b)): ((a, b), not graph.has_edge(b, a)) for a, b in edges}


def _folded(name: str) -> str:
    return str(name).strip().casefold()


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, _folded(name))) or name


def _respelt(
    graph: nx.DiGraph, reference: nx.DiGraph, spelt: Callable[[str], str]
) -> dict[str, str]:
    """The graph's name for each reference node that it spells otherwise, or knows by its id."""

    def unmatched(own: nx.DiGraph, other: nx.DiGraph) -> dict[str, list[str]]:
        by_key: dict[str, list[str]] = {}
        for name in set(own) - set(other):
            for key in {spelt(name), spelt(own.nodes[name].get("id", name))}:
                by_key.setdefault(key, []).append(name)
        return by_key

    ours = unmatched(graph, reference)
    return {
        names[0]: ours[key][0]
        for key, names in unmatched(reference, graph).items()
        if len(names) == len(ours.get(key, ())) == 1
    }
