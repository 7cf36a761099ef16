"""How much each column tells about an outcome, in the network and in the rows."""

from collections.abc import Collection

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.data import GAP, Schema
from k2ga_core.network.evidence import column_number, state_index
from k2ga_core.network.inference import Answer, infer
from k2ga_core.network.local.protocol import Model


def ranking(schema: Schema, model: Model, graph: nx.DiGraph, outcome: str) -> pd.DataFrame:
    target, names = column_number(schema, outcome), schema.names
    links = _links(graph, names[target])
    telling = [c for c, name in enumerate(names) if links.get(name) in ("direct", "indirect")]
    joints, error = _modelled_pairs(model, target, [target, *telling])
    bits = {names[column]: _information(joint) for column, joint in joints.items()}
    ranked = pd.DataFrame(index=pd.Index(list(links), name="column"))
    ranked["information"] = [bits.get(name, 0.0) for name in links]
    ranked["share"] = ranked["information"] / (bits[names[target]] or 1)
    ranked["link"] = list(links.values())
    ranked = ranked.sort_values("information", ascending=False, kind="stable")
    ranked.attrs["error"] = error
    return ranked


def rates(
    schema: Schema, model: Model, observed: np.ndarray, target: int, columns: list[int]
) -> pd.DataFrame:
    joints, error = _modelled_pairs(model, target, columns)
    modelled = np.vstack([joints[column] for column in columns])
    counts = np.vstack(
        [_observed_pairs(observed[c], observed[target], joints[c].shape) for c in columns]
    )
    rows = counts.sum(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):  # a state that no row has gets no rate
        parts = {
            "rows": np.broadcast_to(rows, counts.shape),
            "observed": counts / rows,
            "modelled": modelled / modelled.sum(axis=1, keepdims=True),
        }
    outcomes = schema.states[schema.names[target]]
    labels = [(*line, state) for line in state_index(schema, columns) for state in outcomes]
    index = pd.MultiIndex.from_tuples(labels, names=["column", "state", "outcome"])
    answer = pd.DataFrame({name: part.ravel() for name, part in parts.items()}, index)
    answer.attrs["error"] = error
    return answer


def _modelled_pairs(model: Model, outcome: int, columns: Collection[int]) -> Answer:
    """Each column's joint distribution with the outcome, indexed [its state, outcome's state]."""
    prior = infer(model, [outcome], {})
    chances = prior.chances[outcome]
    given = [infer(model, columns, {outcome: state}) for state in range(len(chances))]
    joints = {c: np.stack([each.chances[c] for each in given], axis=1) * chances for c in columns}
    return Answer(joints, max(each.error for each in [prior, *given]))


def _observed_pairs(column: np.ndarray, outcome: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Counts, indexed as `_modelled_pairs` is, over the rows in which both are known."""
    both = (column != GAP) & (outcome != GAP)
    cells = column[both].astype(np.intp) * shape[1] + outcome[both]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def _information(joint: np.ndarray) -> float:
    """Mutual information, in bits."""
    apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0)
    some = joint > 0
    return max(0.0, float(joint[some] @ np.log2(joint[some] / apart[some])))


def _links(graph: nx.DiGraph, outcome: str) -> dict[str, str]:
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
