"""How sure a run is of each edge and of its direction, from networks that fit nearly as well."""

from collections import Counter
from typing import Protocol

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.compute.team import Team
from k2ga_core.data import Dataset
from k2ga_core.graph.constraints import make_rules
from k2ga_core.graph.structure import FIRM, Edge, Pattern, vote_table
from k2ga_core.learning.chances.nearby import choices_near
from k2ga_core.learning.chances.walk import draw
from k2ga_core.learning.progress import Labels
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.scoring.tables.counting import make_rows
from k2ga_core.search.problem import Problem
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


def _problem(result: Result) -> Problem:
    labels, dataset = Labels(result.schema.names), result.dataset
    arity = dataset.schema.arity
    scorer = Scorer(
        make_rows(dataset.codes, arity[labels.position], labels.position), result.settings, Team(1)
    )
    return Problem(
        scorer,
        make_rules(result.settings, labels.sorted, arity[labels.position].tolist()),
        result.settings,
    )


def edge_chances(result: Result) -> pd.DataFrame:
    """A row for each pair that some drawn network joins, strongest first.

    `strength` is the share of the networks that join the two. `direction` is the share of those
    that point from `source` to `target`, an edge that could point either way counting half.
    """
    names, problem = sorted(result.graph), _problem(result)
    graph = nx.relabel_nodes(result.graph, {name: i for i, name in enumerate(names)})
    parents = [sorted(graph.pred[x]) for x in range(len(names))]
    choices = choices_near(problem, parents)
    choices = choices._replace(score=choices.score / _TEMPERATURE)
    theta = (np.argsort(list(nx.lexicographical_topological_sort(graph))) + 0.5) / len(names)
    steps = np.array([_BURN_IN] + [_SWEEPS] * (_DRAWS - 2))
    drawn = draw(choices, theta, steps, np.random.default_rng(result.settings.seed))
    own = [(1 << len(some)) - 1 for some in parents]

    halves: Counter[Edge] = Counter()
    slots = 1 << np.arange(choices.partners.shape[1])
    for masks, times in zip(*np.unique([own, *drawn], axis=0, return_counts=True), strict=True):
        child, slot = np.nonzero(masks[:, None] & slots)
        parent = choices.partners[child, slot]
        edges = [(names[a], names[b]) for a, b in zip(parent.tolist(), child.tolist(), strict=True)]
        pinned = {edges[i] for i in np.flatnonzero(~problem.rules.allowed[parent, child])}
        pattern = Pattern(names, edges, pinned)
        for a, b in edges:
            halves[a, b] += int(times)
            halves[(a, b) if pattern.settled(a, b) else (b, a)] += int(times)
    return vote_table(halves, _DRAWS)


def with_chances(result: Result) -> nx.DiGraph:
    """The result's graph, with `strength`, `direction` and `firm` on each edge."""
    graph = result.graph.copy()
    for source, target, strength, direction in result.edge_chances.itertuples(index=False):
        for edge, share in ((source, target), direction), ((target, source), 1 - direction):
            if about := graph.edges.get(edge):
                firm = about["compelled"] and share >= FIRM
                about.update(strength=strength, direction=round(share, 9), firm=firm)
    return graph


def annotated(result: Result) -> nx.DiGraph:
    """The graph for pictures and exports: `with_chances`, and each edge's `sign`, 1, -1 or 0."""
    graph = with_chances(result)
    for parent, child, about in graph.edges(data=True):
        about["sign"] = result.network.sign(parent, child)
    return graph
