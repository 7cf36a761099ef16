"""Any local model as a table of states, and a whole network as one of finely cut tables."""

import math
from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np

from k2ga_core.data import Schema
from k2ga_core.data.columns.binning import choose_cuts
from k2ga_core.data.recutting import most_ranges, recut, sorted_numbers
from k2ga_core.network.grid import Grid
from k2ga_core.network.local.protocol import LocalModel, Model, pick
from k2ga_core.network.local.tables import Given, Table

MOST_RANGES, FEWEST_RANGES = 20, 4
COPY_CELLS = 100_000  # in one table of a finely cut copy
WORK = 30_000_000
BATCH_CELLS = 1_000_000


def tabulate(
    local: LocalModel, grids: Sequence[Grid], schema: Schema, parents: Sequence[int]
) -> np.ndarray:
    """P(child | these parents) in the schema's states, averaged over the rows in each state."""
    if isinstance(local, Table):
        return local.table
    overlaps = {m: grids[m].overlap(schema.columns[schema.names[m]]) for m in local.members}
    shape = [overlaps[parent].shape[1] for parent in parents]
    lines, onto = math.prod(shape), overlaps.pop(local.child)
    onto /= onto.sum(axis=1, keepdims=True)
    points = 1
    if len(parents) < len(overlaps) or any(grids[parent].fine for parent in parents):
        points = int(np.clip(WORK // (lines * len(onto) * local.effort), 8, 256))
    rng, stand_ins = np.random.default_rng(0), {}
    for parent in sorted(overlaps, key=schema.names.__getitem__):
        rows = overlaps[parent].T if parent in parents else overlaps[parent].sum(axis=1)[None]
        even = (rng.permutation(points) + 0.5) / points  # a Latin hypercube across the parents
        stand_ins[parent] = np.array([pick(each / (each.sum() or 1), even) for each in rows])
    step, parts = max(1, BATCH_CELLS // (points * len(onto))), []
    for start in range(0, lines, step):
        some = np.arange(start, min(start + step, lines))
        states = dict(zip(parents, np.unravel_index(some, shape) if shape else (), strict=True))
        at = {parent: each[states.get(parent, some * 0)] for parent, each in stand_ins.items()}
        parts.append((local.chances(at) @ onto).reshape(len(some), -1, onto.shape[1]).mean(axis=1))
    return np.concatenate(parts).reshape(*shape, -1)


def finely_cut(model: Model, grids: Sequence[Grid], graph: nx.DiGraph) -> tuple[Schema, Model]:
    """Tables for every family. One that would be too large keeps only its strongest parents."""
    dataset, names = grids[0].dataset, grids[0].dataset.schema.names
    fine = [grid.number for grid in grids if grid.fine]
    sizes = {g.number: FEWEST_RANGES if g.fine else g.size for g in grids}
    kept = {child: _strongest(local, sizes, graph, names) for child, local in model.items()}
    holders = {c: [(*kept[k], k) for k in model if c == k or c in kept[k]] for c in fine}
    for _ in range(FEWEST_RANGES, MOST_RANGES):
        for column in sorted(fine, key=names.__getitem__):
            sizes[column] += 1
            cells = max(math.prod(sizes[m] for m in members) for members in holders[column])
            sizes[column] -= cells > COPY_CELLS or sizes[column] > most_ranges(grids[column].column)
    cuts = {
        c: choose_cuts(
            sorted_numbers(dataset, c), sizes[c], "quantile", grids[c].column.kind == "dates"
        )
        for c in fine
    }
    schema = recut(dataset, cuts).schema
    return schema, {
        child: Given((*kept[child], child), tabulate(local, grids, schema, kept[child]))
        for child, local in model.items()
    }


def _strongest(
    local: LocalModel, sizes: Mapping[int, int], graph: nx.DiGraph, names: Sequence[str]
) -> list[int]:
    if isinstance(local, Table):
        return list(local.parents)
    edges, kept, cells = graph.pred[names[local.child]], [], sizes[local.child]
    for parent in sorted(
        local.parents, key=lambda p: (-edges[names[p]].get("weight", 1), names[p])
    ):
        if cells * sizes[parent] <= COPY_CELLS:
            kept.append(parent)
            cells *= sizes[parent]
    return sorted(kept)
