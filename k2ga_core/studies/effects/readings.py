"""Which columns come before the cause. The graph and the constraints are asked nothing else.

A sparse graph drops weak confounders, so every column that the cause cannot reach is adjusted for,
joined to it or not. Where the direction of one of the cause's edges is in doubt, there is a reading
for each direction.
"""

from collections.abc import Collection, Iterable, Sequence

import networkx as nx

from k2ga_core.graph.structure import Pattern

MOST_COLUMNS = 40  # to adjust for; the nearest in the graph are taken


class Ordering:
    """What is known of the order of the columns, given that the cause precedes the outcome.

    `graph` has `compelled` and `firm` on its edges. `unsure` are the cause's neighbours that may
    lie on either side of it, and `leaning_before` those of them that the best guess puts before.
    """

    def __init__(
        self, graph: nx.DiGraph, tiers: Sequence[Collection[str]], cause: str, outcome: str
    ) -> None:
        self.graph, self.cause, self.outcome = graph, cause, outcome
        level = {name: i for i, tier in enumerate(tiers) for name in tier}
        own = level.get(cause)
        self.earlier = {name for name, i in level.items() if own is not None and i < own}
        self.later = {name for name, i in level.items() if own is not None and i > own}
        firm = nx.DiGraph(edge[:2] for edge in graph.edges(data="firm") if edge[2])
        firm.add_nodes_from(graph)
        self.reversed = outcome in nx.ancestors(firm, cause)

        # An edge leads on from a column unless it firmly points at that column.
        self._onward = graph.to_undirected(as_view=True).to_directed()
        self._onward.remove_edges_from([(child, parent) for parent, child in firm.edges])
        neighbours = set(nx.all_neighbors(graph, cause)) - {outcome}
        self._parents = self.earlier | (set(firm.pred[cause]) - self.later - {outcome})
        self.unsure = sorted(neighbours - self._parents - set(firm.succ[cause]) - self.later)
        self.leaning_before = frozenset(self.unsure) - self._leaning_after()

    def _leaning_after(self) -> set[str]:
        """The cause's children in every equivalent network that has it before the outcome."""
        graph, cause = self.graph, self.cause
        settled = {(a, b) for a, b, compelled in graph.edges(data="compelled") if compelled}
        pattern = Pattern(graph, graph.edges, settled)
        if self.outcome in pattern.loose[cause]:
            pattern.settle(cause, self.outcome)
        return pattern.children[cause]

    def touches_cause(self, name: str) -> bool:
        return name in nx.all_neighbors(self.graph, self.cause)

    def touches_outcome(self, name: str) -> bool:
        return name in nx.all_neighbors(self.graph, self.outcome)

    def is_loose(self, name: str) -> bool:
        """Whether equivalent networks differ on this neighbour's edge with the cause."""
        edge = (name, self.cause) if name in self.graph.pred[self.cause] else (self.cause, name)
        return not self.graph.edges[edge]["compelled"]

    def after(self, chosen: Iterable[str]) -> set[str]:
        """The columns that the cause may reach, if these of `unsure` precede it."""
        parents = self._parents | set(chosen)
        onward = nx.restricted_view(self._onward, parents, [])
        sure = {self.cause, self.outcome} | self.later
        return sure.union(*nx.bfs_layers(onward, list(sure - parents)))

    def before(self, chosen: Iterable[str]) -> list[str]:
        """The columns to adjust for, nearest first, if these of `unsure` precede the cause."""
        links = self.graph.to_undirected(as_view=True)
        steps = {
            name: step
            for step, layer in enumerate(nx.bfs_layers(links, [self.cause, self.outcome]))
            for name in layer
        }
        return sorted(
            set(self.graph) - self.after(chosen),
            key=lambda name: (name not in links[self.cause], steps.get(name, len(links)), name),
        )[:MOST_COLUMNS]
