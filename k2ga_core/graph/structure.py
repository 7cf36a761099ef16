"""Which arrows the data settles: the equivalence class of a graph, by Meek's rules."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

import networkx as nx
import pandas as pd

type Edge = tuple[str, str]

FIRM = 0.7  # a settled arrow is firm if this share of the networks that fit well agree with it


class Arrows(NamedTuple):
    """A network's edges, and all else that `make_graph` takes."""

    edges: list[Edge]
    pinned: Collection[Edge] = frozenset()
    required: Collection[Edge] = frozenset()
    weights: Mapping[Edge, float] | None = None


class Pattern:
    """The graphs that are equivalent to one, and that keep its pinned arrows.

    An edge is settled, in `parents` and `children`, if all of them agree on its direction.
    Otherwise it is in `loose`, at both ends.
    """

    def __init__(
        self, names: Iterable[str], edges: Collection[Edge], pinned: Collection[Edge] = ()
    ) -> None:
        self.adjacent: dict[str, set[str]] = {name: set() for name in names}
        self.parents: dict[str, set[str]] = {name: set() for name in self.adjacent}
        self.children: dict[str, set[str]] = {name: set() for name in self.adjacent}
        into: dict[str, set[str]] = {name: set() for name in self.adjacent}
        for parent, child in edges:
            self.adjacent[parent].add(child)
            self.adjacent[child].add(parent)
            into[child].add(parent)
        self.loose = {name: set(others) for name, others in self.adjacent.items()}
        for parent, child in edges:
            collides = len(into[child] - self.adjacent[parent]) > 1
            if collides or (parent, child) in pinned:
                self._point(parent, child)
        self._propagate(set(self.adjacent))

    def copy(self) -> Pattern:
        twin = Pattern((), ())
        twin.adjacent = self.adjacent
        twin.parents, twin.children, twin.loose = (
            {name: set(others) for name, others in each.items()}
            for each in (self.parents, self.children, self.loose)
        )
        return twin

    def settled(self, parent: str, child: str) -> bool:
        return parent in self.parents[child]

    def arrows(self) -> list[Edge]:
        """The settled edges."""
        return [(parent, child) for child, some in self.parents.items() for parent in sorted(some)]

    def settle(self, parent: str, child: str) -> None:
        """Give a loose edge this direction, and others the directions that follow from it."""
        self._propagate(self._point(parent, child))

    def _point(self, parent: str, child: str) -> set[str]:
        """Direct one edge. Returns the nodes at whose loose edges a rule may now apply."""
        self.loose[parent].remove(child)
        self.loose[child].remove(parent)
        self.parents[child].add(parent)
        self.children[parent].add(child)
        return {child, *self.children[child]}

    def _propagate(self, waiting: set[str]) -> None:
        while waiting:
            node = waiting.pop()
            for other in list(self.loose[node]):
                if self._forced(node, other):
                    waiting |= self._point(node, other)
                elif self._forced(other, node):
                    waiting |= self._point(other, node)

    def _forced(self, a: str, b: str) -> bool:
        """Whether b → a would make a cycle or a new collider: Meek's rules 1 to 4, in order."""
        adjacent, into_b = self.adjacent, self.parents[b]
        if not self.parents[a] <= adjacent[b]:
            return True
        return bool(into_b) and (
            not self.children[a].isdisjoint(into_b)
            or any(c not in adjacent[d] for c, d in combinations(self.loose[a] & into_b, 2))
            or any((self.parents[d] & adjacent[a]) - adjacent[b] for d in into_b)
        )


def make_graph(
    names: Iterable[str],
    edges: Iterable[Edge],
    pinned: Collection[Edge] = frozenset(),
    required: Collection[Edge] = frozenset(),
    weights: Mapping[Edge, float] | None = None,
) -> nx.DiGraph:
    """A graph whose edges say what is known about them.

    `weight` is the score, in nats, that would be lost without the edge (1 where none is given).
    `compelled` is whether its arrow is settled, by the data or by `pinned`: the edges whose reverse
    the user rules out. `required` is whether the user asked for it.
    """
    graph, listed = nx.DiGraph(), [(parent, child) for parent, child in edges]
    graph.add_nodes_from(names)
    pattern, asked = Pattern(graph, listed, {*pinned, *required}), set(required)
    for edge in listed:
        graph.add_edge(
            *edge,
            weight=float((weights or {}).get(edge, 1)),
            compelled=pattern.settled(*edge),
            required=edge in asked,
        )
    return graph


def vote_table(halves: Counter[Edge], networks: int) -> pd.DataFrame:
    """What many networks agree on, strongest first, each pair pointing the way that most do.

    A settled edge casts two half-votes for its own direction, and any other one for each.
    """
    lines = [
        (a, b, (ahead + back) / (2 * networks), ahead / (ahead + back))
        for (a, b), ahead in halves.items()
        if (ahead, b) > (back := halves[b, a], a)
    ]
    lines.sort(key=lambda line: (-line[2], -line[3], line[:2]))
    kinds = {"source": str, "target": str, "strength": float, "direction": float}
    return pd.DataFrame(lines, columns=list(kinds)).astype(kinds)
