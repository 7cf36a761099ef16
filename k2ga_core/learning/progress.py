"""What a run looks like from outside, while it goes on: snapshots, its history and frames of C."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.graph.constraints import Rules
from k2ga_core.graph.structure import Arrows, Edge, make_graph
from k2ga_core.search.connections import holders

MOST_FRAMES, MOST_FRAME_BYTES = 40, 32 * 1024**2
HISTORY = {"generation": int, "seconds": float, "best": float, "mean": float}

_STAGES = {"gaps": "Estimating the gaps", "model": "Choosing the model"}
type Line = tuple[int, float, float, float]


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

    def matrix(self, cells: np.ndarray) -> np.ndarray:
        """The inverse of `frame`."""
        return cells[np.ix_(self.position, self.position)]


@dataclass
class Trace:
    """The history of one run. Frames of C are thinned evenly to stay under their caps."""

    rows: list[Line] = field(default_factory=list)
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
class Standing:
    """Where a search stands, in its own numbering of the columns."""

    labels: Labels
    rules: Rules
    parents: np.ndarray  # of the best network
    own_connections: np.ndarray | None
    members: np.ndarray

    def arrows(self, weights: np.ndarray | None = None) -> Arrows:
        """The best network, in the table's order. `weights` are in the order of `parents >= 0`."""
        children, slots = np.nonzero(self.parents >= 0)
        parents, names = self.parents[children, slots], self.labels.sorted
        order = np.lexsort((self.labels.position[children], self.labels.position[parents]))
        parents, children = parents[order], children[order]
        edges = [(names[a], names[b]) for a, b in np.column_stack([parents, children]).tolist()]
        return Arrows(
            edges,
            set(compress(edges, ~self.rules.allowed[parents, children])),
            set(compress(edges, self.rules.required[children, parents])),
            None if weights is None else dict(zip(edges, weights[order].tolist(), strict=True)),
        )

    def connections(self) -> np.ndarray:
        """C. Until the search has made its own, every allowed pair is alike."""
        if self.own_connections is not None:
            return self.own_connections
        possible = self.rules.allowed | self.rules.allowed.T
        return possible / np.maximum(possible.sum(axis=1, keepdims=True), 1)

    def member_shares(self) -> np.ndarray:
        """The share of the members that hold each connection."""
        return holders(self.members) / len(self.members)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A moment of a run. `stage` is "gaps" or "model" until the search begins, and then "search".

    `progress` runs from 0 to 1 within a stage. Graphs and frames are built when first read.
    """

    stage: str
    generation: int
    seconds: float
    best: float
    mean: float
    progress: float
    changes: tuple[int, ...]
    standing: Standing = field(repr=False)
    rows: list[Line] = field(repr=False)  # of the history, which may have grown since
    weights: np.ndarray | None = field(default=None, repr=False)

    @property
    def preparing(self) -> str:
        """What is being done before the search, in words. Empty once it has begun."""
        return _STAGES.get(self.stage, "")

    @cached_property
    def arrows(self) -> Arrows:
        return self.standing.arrows(self.weights)

    @property
    def edges(self) -> list[Edge]:
        return self.arrows.edges

    @cached_property
    def graph(self) -> nx.DiGraph:
        """The best network so far."""
        return make_graph(self.standing.labels.names, *self.arrows)

    @cached_property
    def connection_probabilities(self) -> pd.DataFrame:
        return self.standing.labels.frame(self.standing.connections())

    @cached_property
    def member_shares(self) -> pd.DataFrame:
        return self.standing.labels.frame(self.standing.member_shares())

    @cached_property
    def history(self) -> pd.DataFrame:
        return history_frame(self.rows[: self.generation])


def history_frame(rows: list[Line]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(HISTORY)).astype(HISTORY)
