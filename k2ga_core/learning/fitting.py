"""A result for a graph that is given, and not searched for."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import networkx as nx

from k2ga_core import limits
from k2ga_core.data import Dataset, Prepared, prepare
from k2ga_core.errors import K2GAError, unknown
from k2ga_core.graph.constraints import make_rules
from k2ga_core.graph.reference import read_reference
from k2ga_core.graph.structure import Edge
from k2ga_core.learning.learner import Learner, Table
from k2ga_core.learning.result import Result
from k2ga_core.settings import Settings

type Graph = nx.DiGraph | Iterable[Edge] | str | os.PathLike[str] | bytes


def fit(table: Table, graph: Graph, **keywords: Any) -> Result:
    """Fit your own graph to a table: a DiGraph, (parent, child) pairs, or a network's file.

    Its arrows are taken as known. A column that it does not name has no edges.
    """
    if isinstance(graph, str | os.PathLike | bytes):
        graph = read_reference(graph)
    if isinstance(graph, nx.Graph) and not graph.is_directed():
        raise K2GAError("The graph's edges have no direction. Give a DiGraph.")
    settings = Settings.of(**keywords)
    try:
        pairs = list(graph.edges()) if isinstance(graph, nx.Graph) else graph
        edges = settings.but(required_edges=pairs).required_edges
    except K2GAError:
        raise K2GAError(
            f"Give the graph as a DiGraph, (parent, child) pairs or a file, not {graph!r:.80}."
        ) from None
    source = table if isinstance(table, Prepared | Dataset) else prepare(table, settings)
    edges = tuple(dict.fromkeys([*edges, *settings.required_edges]))
    return fit_edges(source, edges, _roomy(settings, edges).but(required_edges=edges))


def fit_edges(
    source: Prepared | Dataset, edges: Iterable[Edge], settings: Settings, model: str | None = None
) -> Result:
    """Exactly these edges, scored and fitted by a search that has no other choice.

    The result has these `settings`, and its arrows are settled only as far as those settle them.
    """
    names, only = source.schema.names, nx.DiGraph(list(edges))
    for name in only:
        if name not in names:
            raise unknown("column in use named", name, names)
    if not nx.is_directed_acyclic_graph(only):
        cycle = [parent for parent, _ in nx.find_cycle(only)]
        path = " → ".join(f'"{name}"' for name in [*cycle, cycle[0]])
        raise K2GAError(f"The graph has a cycle: {path}. Turn or remove one of those edges.")
    only.add_nodes_from(names)
    forced = _roomy(settings, only.edges).but(
        required_edges=list(only.edges),
        initial_connections=nx.to_pandas_adjacency(only.to_undirected(), names),
        method="hill-climbing",
        start=(),
        **dict.fromkeys(("time_limit", "work_limit", "target_score")),
    )
    learner = Learner(source, forced, model)
    result = learner.run()
    if learner.interrupted:
        raise KeyboardInterrupt
    allowed = make_rules(settings, names, result.schema.arity.tolist()).allowed
    place = {name: number for number, name in enumerate(names)}
    pinned = {(a, b) for a, b in result.edges if not allowed[place[a], place[b]]}
    arrows = result.arrows._replace(pinned=pinned, required=set(settings.required_edges))
    return replace(result, settings=settings, arrows=arrows, stop_reason="given", steered=True)


def _roomy(settings: Settings, edges: Iterable[Edge]) -> Settings:
    """Settings that allow each column the parents that it is given."""
    counts = nx.DiGraph(list(edges)).in_degree
    child, most = max(counts, key=lambda each: each[1], default=("", 0))
    if most > limits.PARENTS:
        raise K2GAError(f'"{child}" has {most} parents; the limit is {limits.PARENTS}.')
    return settings.but(max_parents=max(settings.max_parents, most))
