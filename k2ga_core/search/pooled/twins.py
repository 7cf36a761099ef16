"""Settle the ties that identical columns cause."""

import networkx as nx
import numpy as np

from k2ga_core.search.problem import Problem


def gathered(problem: Problem) -> np.ndarray:
    """The best network, with the children of identical columns moved to the first of them.

    The score is the same either way. Left to chance, they would be scattered between the twins, and
    differently for each seed and each resample.
    """
    parents, rules, first = problem.best.parents, problem.rules, problem.scorer.twins()
    if not np.isin(parents, list(first)).any():
        return parents
    parents, graph = parents.copy(), nx.empty_graph(problem.columns, nx.DiGraph)
    cells = np.argwhere(parents >= 0).tolist()
    graph.add_edges_from((int(parents[child, slot]), child) for child, slot in cells)
    for child, slot in cells:
        old = int(parents[child, slot])
        new = first.get(old, old)
        free = rules.allowed[child, new] and not rules.required[child, old]
        if free and not graph.has_edge(new, child) and not nx.has_path(graph, child, new):
            parents[child, slot] = new
            graph.remove_edge(old, child)
            graph.add_edge(new, child)
    return parents
