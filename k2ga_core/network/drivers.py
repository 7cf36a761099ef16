"""How much each column tells about an outcome, in the network and in the rows."""

from __future__ import annotations

from collections.abc import Collection

import networkx as nx
import numpy as np

from k2ga_core.data import GAP
from k2ga_core.network.family import Model
from k2ga_core.network.inference import Answer, infer


def modelled_pairs(model: Model, outcome: int, columns: Collection[int]) -> Answer:
    """Each column's joint distribution with the outcome, indexed [its state, outcome's state]."""
    prior = infer(model, [outcome], {})
    chances = prior.chances[outcome]
    given = [infer(model, columns, {outcome: state}) for state in range(len(chances))]
    joints = {c: np.stack([each.chances[c] for each in given], axis=1) * chances for c in columns}
    return Answer(joints, max(each.error for each in [prior, *given]))


def observed_pairs(column: np.ndarray, outcome: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Counts, indexed as `modelled_pairs` is, over the rows in which both are known."""
    both = (column != GAP) & (outcome != GAP)
    cells = column[both].astype(np.intp) * shape[1] + outcome[both]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def information(joint: np.ndarray) -> float:
    """Mutual information, in bits."""
    apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0)
    some = joint > 0
    return max(0.0, float(joint[some] @ np.log2(joint[some] / apart[some])))


def links(graph: nx.DiGraph, outcome: str) -> dict[str, str]:
    """How each other column is tied to the outcome. Equivalent graphs agree on all of it."""
    sources = [outcome, *nx.ancestors(graph, outcome)]
    found = dict.fromkeys(graph, "no path")
    joined = nx.node_connected_component(graph.to_undirected(as_view=True), outcome)
    found |= dict.fromkeys(joined, "only with others")
    for layer in nx.bfs_layers(graph, sources):
        found |= dict.fromkeys(layer, "indirect")
    found |= dict.fromkeys(nx.all_neighbors(graph, outcome), "direct")
    del found[outcome]
    return found
