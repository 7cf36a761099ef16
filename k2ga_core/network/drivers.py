"""How much each column tells about an outcome, in the network and in the rows."""

from collections.abc import Collection, Sequence

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.data import GAP
from k2ga_core.network import sampling
from k2ga_core.network.elimination import make_plan
from k2ga_core.network.evidence import column_number, state_index
from k2ga_core.network.grid import Grid
from k2ga_core.network.inference import EFFORT, TREE_CELLS, Answer, infer
from k2ga_core.network.local.blanks import with_blanks
from k2ga_core.network.local.protocol import Model, with_ancestors
from k2ga_core.network.relationship import pair_counts

MOST_RANGES, ROWS_TO_A_RANGE = 10, 50  # for a number's information in the rows


def ranking(model: Model, grids: Sequence[Grid], graph: nx.DiGraph, outcome: str) -> pd.DataFrame:
    dataset = grids[0].dataset
    target, names = column_number(dataset.schema, outcome), dataset.schema.names
    links = _links(graph, names[target])
    telling = [c for c, name in enumerate(names) if links.get(name) in ("direct", "indirect")]
    joints, error = _modelled_pairs(model, grids, target, [target, *telling])
    bits = modelled = {names[column]: _information(joint) for column, joint in joints.items()}
    if len(dataset):
        bits = dict(zip(names, observed_information(grids, target), strict=True))
        rows = np.bincount(_ranges(grids[target]), dataset.masses, GAP + 1)[:GAP]
        bits[names[target]] = _information(np.diag(rows / rows.sum()))
    ranked = pd.DataFrame(index=pd.Index(list(links), name="column"))
    ranked["information"] = [bits.get(name, 0.0) for name in links]
    ranked["share"] = (ranked["information"] / (bits[names[target]] or 1)).clip(upper=1)
    ranked["modelled"] = [modelled.get(name, 0.0) for name in links]
    ranked["link"] = list(links.values())
    ranked = ranked.sort_values("information", ascending=False, kind="stable")
    ranked.attrs["error"] = error
    return ranked


def rates(model: Model, grids: Sequence[Grid], target: int, columns: list[int]) -> pd.DataFrame:
    dataset = grids[0].dataset.observed
    schema, codes = dataset.schema, dataset.codes
    joints, error = _modelled_pairs(model, grids, target, columns)
    modelled = np.vstack([joints[column] for column in columns])
    cases, mass = (
        np.vstack([pair_counts(codes[c], codes[target], joints[c].shape, each) for c in columns])
        for each in (dataset.counts, dataset.mass)
    )
    with np.errstate(invalid="ignore"):  # a state that no row has gets no rate
        parts = {
            "rows": np.broadcast_to(cases.sum(axis=1, keepdims=True).astype(int), mass.shape),
            "observed": mass / mass.sum(axis=1, keepdims=True),
            "modelled": modelled / modelled.sum(axis=1, keepdims=True),
        }
    outcomes = schema.states[schema.names[target]]
    labels = [(*line, state) for line in state_index(schema, columns) for state in outcomes]
    index = pd.MultiIndex.from_tuples(labels, names=["column", "state", "outcome"])
    answer = pd.DataFrame({name: part.ravel() for name, part in parts.items()}, index)
    answer.attrs["error"] = error
    return answer


def observed_information(grids: Sequence[Grid], target: int) -> list[float]:
    """The bits that each column alone tells about the target, in the observed rows."""
    told = _ranges(grids[target])
    return [_beyond_chance(grid, told) for grid in grids]


def _modelled_pairs(
    model: Model, grids: Sequence[Grid], outcome: int, columns: Collection[int]
) -> Answer:
    """Each column's joint distribution with the outcome, indexed [its state, outcome's state]."""
    own, used = grids[outcome], with_ancestors(model, [outcome, *columns])
    part = {child: local for child, local in model.items() if child in used}
    whole = with_blanks(part)
    if make_plan(list(whole.values()), whole, (), TREE_CELLS // int(own.states.max() + 1)):
        chances = own.by_state(infer(part, [outcome], {}).chances[outcome])
        joints = {c: np.zeros((grids[c].size, len(chances))) for c in columns}
        for state in np.flatnonzero(chances):
            given = infer(part, columns, {outcome: 1.0 * (own.states == state)}).chances
            for column, each in joints.items():
                each[:, state] = given[column] * chances[state]
        return Answer({c: grids[c].by_state(each) for c, each in joints.items()}, 0.0)
    found = sampling.estimate(
        whole, [(outcome, c) for c in columns], {}, EFFORT._replace(aim=0.002)
    )
    joints = {c: grids[c].by_state(own.by_state(found.chances((outcome, c))).T) for c in columns}
    return Answer(joints, found.error)


def _ranges(grid: Grid) -> np.ndarray:
    """The observed states, but with a number cut evenly, whatever the network's own cuts."""
    dataset = grid.dataset.observed
    states = dataset.codes[grid.number]
    if not grid.is_number or not (known := ~np.isnan(dataset.numbers[grid.number])).any():
        return states
    values, mass = dataset.numbers[grid.number][known], dataset.masses[known]
    count = int(np.clip(mass.sum() // ROWS_TO_A_RANGE, 3, MOST_RANGES))
    ends = np.quantile(values, np.arange(1, count) / count, weights=mass, method="inverted_cdf")
    tied = ends[1:][ends[1:] == ends[:-1]]  # a value that fills a range is kept apart
    ranges = np.searchsorted(ends, values) + np.searchsorted(np.unique(tied), values, "right")
    found = np.where(states == GAP, -1, states.astype(np.intp) + 2 * MOST_RANGES)
    found[known] = ranges
    kinds, found = np.unique(found, return_inverse=True)
    return np.where(kinds[found] < 0, GAP, found).astype(np.uint8)


def _beyond_chance(grid: Grid, outcome: np.ndarray) -> float:
    """Less what chance alone would give, or a column of many states would always rank high."""
    counts = pair_counts(_ranges(grid), outcome, (GAP, GAP), grid.dataset.mass)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if not (rows := counts.sum()):
        return 0.0
    by_chance = (counts.shape[0] - 1) * (counts.shape[1] - 1) / (2 * rows * np.log(2))
    return max(0.0, _information(counts / rows) - by_chance)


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
