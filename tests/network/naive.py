"""Slow, obvious twins: the whole joint table, and every equivalent graph."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.data import prepare
from k2ga_core.graph.structure import make_graph
from k2ga_core.network import Network
from k2ga_core.settings import Settings

HOSTILE = ["<img src=x onerror=alert(1)>", "![](http://127.0.0.1:9/x)", "*a* $b$", "=1+1"]


def fitted(table, edges, ess=1.0, **more):
    dataset = prepare(table, Settings.of()).dataset
    return Network(dataset, make_graph(dataset.schema.names, edges, **more), ess)


def random_graph(rng, size, density=0.45):
    names = [f"v{number}" for number in rng.permutation(size)]
    graph = nx.DiGraph()
    graph.add_nodes_from(sorted(names))
    graph.add_edges_from(pair for pair in combinations(names, 2) if rng.random() < density)
    return graph


def random_table(rng, graph, rows=300, states=None):
    """Rows in which each column leans on its parents."""
    codes, labels = {}, {}
    for name in nx.topological_sort(graph):
        labels[name] = (states or {}).get(name) or list("abcd")[: rng.integers(2, 5)]
        leaning = sum(codes[parent] for parent in graph.pred[name]) % len(labels[name])
        noise = rng.integers(len(labels[name]), size=rows)
        codes[name] = np.where(rng.random(rows) < 0.6, leaning, noise)
    return pd.DataFrame({n: pd.Categorical.from_codes(codes[n], labels[n]) for n in graph})


def random_case(seed, size=6, density=0.45):
    rng = np.random.default_rng(seed)
    graph = random_graph(rng, size, density)
    table = random_table(rng, graph)
    return rng, table, fitted(table, graph.edges)


def random_evidence(rng, table, names):
    return {str(name): str(rng.choice(table[name].cat.categories)) for name in names}


def joint(table, edges, do=(), ess=1.0):
    """An axis for each column. The tables of the columns in `do` are left out."""
    names = list(table)
    sizes = [len(table[name].cat.categories) for name in names]
    counts = np.zeros(sizes)
    np.add.at(counts, tuple(table[name].cat.codes for name in names), 1)
    whole = np.ones(sizes)
    for child in set(names) - set(do):
        family = {child} | {parent for parent, other in edges if other == child}
        rest = tuple(axis for axis, name in enumerate(names) if name not in family)
        cells = counts.sum(rest, keepdims=True)
        cells += ess / cells.size
        whole = whole * cells / cells.sum(names.index(child), keepdims=True)
    return whole


def restricted(table, whole, known):
    for name, state in known.items():
        shape = [-1 if other == name else 1 for other in table]
        whole = whole * np.asarray(table[name].cat.categories == state).reshape(shape)
    return whole


def posterior(table, whole, target, known):
    rest = tuple(axis for axis, name in enumerate(table) if name != target)
    chances = restricted(table, whole, known).sum(rest)
    return chances / chances.sum()


def equivalent_graphs(graph, pinned=()):
    def colliders(each):
        return {
            (frozenset(pair), child)
            for child in each
            for pair in combinations(each.pred[child], 2)
            if not (each.has_edge(*pair) or each.has_edge(*pair[::-1]))
        }

    wanted = colliders(graph)
    for edges in product(*([e] if e in pinned else [e, e[::-1]] for e in graph.edges)):
        other = nx.DiGraph(list(edges))
        if colliders(other) == wanted and nx.is_directed_acyclic_graph(other):
            yield set(edges)
