"""One acyclic network from the votes of many."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core import limits
from k2ga_core.data import Prepared
from k2ga_core.graph.constraints import Rules, make_rules
from k2ga_core.learning.fitting import fit_edges
from k2ga_core.learning.learner import Learner
from k2ga_core.learning.result import Result
from k2ga_core.settings import Settings
from k2ga_core.studies.site import GROUNDWORK_ONLY

SETTLED = 0.75  # an arrow that points one way less often than this is unsettled

Vote = tuple[int, int, float]  # source, target, and the share that point that way (a half or more)


def consensus_result(connections: pd.DataFrame, prepared: Prepared, settings: Settings) -> Result:
    """These rows of a bootstrap's `edges` as a result, scored and fitted on the whole table."""
    # A short search settles the model, the cuts and the gaps as `learn` would.
    learner = Learner(prepared, settings.but(**GROUNDWORK_ONLY))
    free = learner.run()
    if learner.interrupted:
        raise KeyboardInterrupt
    names, arity = free.schema.names, free.schema.arity
    rules, place = make_rules(settings, names, arity.tolist()), {n: i for i, n in enumerate(names)}
    votes = [(place[a], place[b], way) for a, b, _, way in connections.itertuples(index=False)]
    edges = [(names[a], names[b]) for a, b in consensus_edges(votes, rules, arity)]
    fitted = fit_edges(free.dataset, edges, settings, free.model)
    return replace(
        fitted, account=free.account, model_reason=free.model_reason, stop_reason="consensus"
    )


def consensus_edges(
    votes: Iterable[Vote], rules: Rules, arity: np.ndarray
) -> list[tuple[int, int]]:
    """Give each connection a direction, so that there is no cycle and the rules hold.

    Votes come strongest first, and the weaker gives way: it is turned round, or else left out.
    """
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(arity)))
    graph.add_edges_from(np.argwhere(rules.required.T).tolist())

    def place(*options: tuple[int, int]) -> None:
        for parent, child in options:
            family = [child, parent, *graph.predecessors(child)]
            if (
                rules.allowed[child, parent]
                and len(family) - 1 <= rules.max_parents
                and math.prod(arity[family].tolist()) <= limits.TABLE_CELLS
                and not nx.has_path(graph, child, parent)
            ):
                graph.add_edge(parent, child)
                return

    loose: dict[tuple[int, int], float] = {}
    for source, target, direction in votes:
        if graph.has_edge(source, target) or graph.has_edge(target, source):
            continue
        if direction >= SETTLED or not rules.allowed[source, target]:
            place((source, target), (target, source))
        else:
            loose[source, target] = direction
    rank = _ranks(graph, loose)
    for source, target in loose:
        place(*sorted([(source, target), (target, source)], key=lambda edge: rank[edge[0]]))
    return sorted(graph.edges)


def _ranks(graph: nx.DiGraph, loose: dict[tuple[int, int], float]) -> dict[int, int]:
    """An order in which the loose edges make few new colliders, since a collider is a claim.

    This is Dor and Tarsi's extension: take away a sink whose neighbours are all adjacent, again and
    again. Where there is none, the sink that makes the fewest colliders goes.
    """
    fixed, free = graph.copy(), nx.Graph(list(loose))
    free.add_nodes_from(graph)
    skeleton = nx.compose(free, graph.to_undirected())

    def cost(node: int) -> tuple[int, float, int]:
        partners = set(free[node])
        colliders = sum(
            (a in partners or b in partners) and not skeleton.has_edge(a, b)
            for a, b in combinations([*partners, *fixed.predecessors(node)], 2)
        )
        against = sum(
            loose.get((node, other), 0.5) - loose.get((other, node), 0.5) for other in free[node]
        )
        return colliders, against, -node

    sinks = {node: cost(node) for node in fixed if not fixed.out_degree(node)}
    rank = {}
    while sinks:
        node = min(sinks, key=sinks.__getitem__)
        rank[node] = len(fixed)
        neighbours = [*free[node], *fixed.predecessors(node)]
        del sinks[node]
        fixed.remove_node(node)
        free.remove_node(node)
        sinks |= {other: cost(other) for other in neighbours if not fixed.out_degree(other)}
    return rank
