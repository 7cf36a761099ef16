"""What a run looks like from outside, while it goes on: snapshots, its history and frames of C."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.graph.constraints import Rules
from k2ga_core.graph.structure import Edge, make_graph
from k2ga_core.search.connections import holders

MOST_FRAMES, MOST_FRAME_BYTES = 40, 32 * 1024**2


class Labels:
    """The search numbers columns in the order of their names, so the table's order changes nothing.

    `position[i]` is where its column i stands in `names`, and `number` is the reverse.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.position = np.array(sorted(range(len(names)), key=names.__getitem__))
        self.number = np.argsort(self.position)
        self.sorted = sorted(names)

    def frame(self, matrix: np.ndarray) -> pd.DataFrame:
        labels = list(self.names)
        return pd.DataFrame(matrix[np.ix_(self.number, self.number)], labels, labels, copy=False)


@dataclass
class Trace:
    """The history of one run. Frames of C are thinned evenly to stay under their caps."""

    rows: list[tuple[int, float, float, float]] = field(default_factory=list)
    changes: list[int] = field(default_factory=list)
    frames: dict[int, np.ndarray] = field(default_factory=dict)
    stride: int = 1

    def keep_frame(self, generation: int, connections: np.ndarray) -> None:
        most = min(MOST_FRAMES, MOST_FRAME_BYTES // (4 * connections.size))
        if most and generation % self.stride == 0:
            self.frames[generation] = connections.astype(np.float32)
            if len(self.frames) > most:
                self.stride *= 2
                self.frames = {g: c for g, c in self.frames.items() if g % self.stride == 0}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A moment of a run. `stage` is "gaps" while gaps are filled, and then "search".

    `progress` runs from 0 to 1 within a stage. Graphs and frames are built when first read.
    """

    stage: str
    generation: int
    seconds: float
    best: float
    mean: float
    progress: float
    changes: tuple[int, ...]
    _labels: Labels = field(repr=False)
    _rules: Rules = field(repr=False)
    _parents: np.ndarray = field(repr=False)
    _connections: np.ndarray | None = field(repr=False)
    _members: np.ndarray = field(repr=False)
    _rows: list[tuple[int, float, float, float]] = field(repr=False)
    _weights: np.ndarray | None = field(default=None, repr=False)

    @cached_property
    def edges(self) -> list[Edge]:
        return list(self._edges)

    @cached_property
    def _edges(self) -> dict[Edge, tuple[int, int, int]]:
        """Each edge's child, its parent and its place among the weights, in the table's order."""
        children, slots = np.nonzero(self._parents >= 0)
        parents, names = self._parents[children, slots], self._labels.sorted
        position = self._labels.position
        return {
            (names[parents[k]], names[children[k]]): (children[k], parents[k], k)
            for k in np.lexsort((position[children], position[parents])).tolist()
        }

    @cached_property
    def graph(self) -> nx.DiGraph:
        """The best network so far."""
        rules, edges, weights = self._rules, self._edges.items(), self._weights
        return make_graph(
            self._labels.names,
            self.edges,
            {edge for edge, (child, parent, _) in edges if not rules.allowed[parent, child]},
            {edge for edge, (child, parent, _) in edges if rules.required[child, parent]},
            None if weights is None else {edge: weights[k] for edge, (_, _, k) in edges},
        )

    @cached_property
    def connection_probabilities(self) -> pd.DataFrame:
        """C. Until the search has made its own, every allowed pair is alike."""
        if self._connections is not None:
            return self._labels.frame(self._connections)
        possible = self._rules.allowed | self._rules.allowed.T
        return self._labels.frame(possible / np.maximum(possible.sum(axis=1, keepdims=True), 1))

    @cached_property
    def member_shares(self) -> pd.DataFrame:
        """The share of the members that hold each connection."""
        return self._labels.frame(holders(self._members) / len(self._members))

    @cached_property
    def history(self) -> pd.DataFrame:
        rows = self._rows[: self.generation]
        frame = pd.DataFrame(rows, columns=["generation", "seconds", "best", "mean"])
        return frame.astype({"generation": int, "seconds": float, "best": float, "mean": float})
