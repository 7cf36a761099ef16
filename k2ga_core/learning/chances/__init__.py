"""How sure a run is of each edge and of its direction, from networks that fit nearly as well."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import compress
from typing import Protocol

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.data import Dataset
from k2ga_core.graph.structure import FIRM, Edge, Pattern, vote_table
from k2ga_core.learning.chances.nearby import choices_near
from k2ga_core.learning.chances.walk import draw
from k2ga_core.learning.problems import problem_of
from k2ga_core.settings import Settings
lazy from k2ga_core.network import Network

_DRAWS, _SWEEPS, _BURN_IN = 100, 10, 100
# Scores are halved, as if on half of the rows: the plain posterior is surer than it is right.
_TEMPERATURE = 2.0


class Result(Protocol):
    """What is needed here of a result, which itself calls this module."""

    @property
    def dataset(self) -> Dataset: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def model(self) -> str: ...
    @property
    def graph(self) -> nx.DiGraph: ...
    @property
    def network(self) -> Network: ...
    @property
    def edge_chances(self) -> pd.DataFrame: ...


def edge_chances(result: Result) -> pd.DataFrame:
    """A row for each pair that some drawn network joins, strongest first.

    `strength` is the share of the networks that join the two. `direction` is the share of those
    that point from `source` to `target`, an edge that could point either way counting half.
    """
    # Arrows are turned toward a target only to predict it, so the rows are asked without one.
    problem = problem_of(result.dataset, result.settings.but(target=None), result.model)
    graph = result.graph
    names, halves = sorted(graph), Counter[Edge]()

    def count(edges: Iterable[Edge], settled: Callable[[str, str], bool], times: int) -> None:
        for a, b in edges:
            halves[a, b] += times
            halves[(a, b) if settled(a, b) else (b, a)] += times

    # The run's own network has a vote, so that each of its edges has a row.
    count(graph.edges, lambda a, b: graph.edges[a, b]["compelled"], 1)
    number = {name: i for i, name in enumerate(names)}
    parents = [
        sorted(number[each] for each in _best_parents(graph, name)[: problem.rules.max_parents])
        for name in names
    ]
    choices = choices_near(problem, parents)
    choices = choices._replace(score=choices.score / _TEMPERATURE)
    order = [number[name] for name in nx.lexicographical_topological_sort(graph)]
    theta, rng = (np.argsort(order) + 0.5) / len(names), np.random.default_rng(result.settings.seed)
    drawn = draw(choices, theta, [_BURN_IN] + [_SWEEPS] * (_DRAWS - 2), rng)
    slots = 1 << np.arange(choices.partners.shape[1])
    for masks, times in zip(*np.unique(drawn, axis=0, return_counts=True), strict=True):
        child, slot = np.nonzero(masks[:, None] & slots)
        parent = choices.partners[child, slot]
        edges = [(names[a], names[b]) for a, b in zip(parent.tolist(), child.tolist(), strict=True)]
        pinned = set(compress(edges, ~problem.rules.allowed[parent, child]))
        count(edges, Pattern(names, edges, pinned).settled, int(times))
    return vote_table(halves, _DRAWS)


def _best_parents(graph: nx.DiGraph, child: str) -> list[str]:
    """Required ones first, then by weight. A target may have more than a search would allow."""
    about = graph.pred[child]
    return sorted(
        about, key=lambda name: (not about[name]["required"], -about[name]["weight"], name)
    )


def with_chances(result: Result) -> nx.DiGraph:
    """The result's graph, with `strength`, `direction` and `firm` on each edge."""
    graph = result.graph.copy()
    for source, target, strength, direction in result.edge_chances.itertuples(index=False):
        for edge, share in ((source, target), direction), ((target, source), 1 - direction):
            if about := graph.edges.get(edge):
                firm = about["compelled"] and share >= FIRM
                if edge[1] == result.settings.target and not about["required"]:
                    firm = firm and strength > 0.5
                about.update(strength=strength, direction=round(share, 9), firm=firm)
    return graph


def annotated(result: Result) -> nx.DiGraph:
    """The graph for pictures and exports: `with_chances`, and each edge's `sign`, 1, -1 or 0."""
    graph = with_chances(result)
    for parent, child, about in graph.edges(data=True):
        about["sign"] = result.network.sign(parent, child)
    return graph
