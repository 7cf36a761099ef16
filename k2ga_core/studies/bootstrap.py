"""Confidence in edges: learn on random halves of the rows, and count.

Halves are drawn without replacement, because repeated rows would look like structure.
"""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor
from itertools import pairwise
from numbers import Real
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.data import Dataset
from k2ga_core.data.cases.splitting import half
from k2ga_core.errors import K2GAError
from k2ga_core.graph.structure import Edge, Pattern, make_graph, vote_table
from k2ga_core.learning.result import Result
from k2ga_core.settings import Settings
from k2ga_core.studies.base import BaseStudy, Table, seed_for, whole_number
from k2ga_core.studies.consensus import SETTLED, consensus_result
from k2ga_core.studies.site import Site

MOST_RESAMPLES = 100_000
BRIEF_CELLS = 5_000_000  # past this, a resample's time goes to the kernels
EDGE_FIELDS = ["resample", "parent", "child", "compelled"]


def bootstrap(
    table: Table,
    resamples: int = 200,
    executor: Executor | None = None,
    on_progress: Callable[[Resampled], Any] | None = None,
    **keywords: Any,
) -> Resampled:
    """Learn a network on each of many halves of the rows. The keywords are those of `learn`."""
    return Resampled(table, resamples, **keywords).run(executor, on_progress)


def learn_on_half(site: Site[tuple[Dataset, Settings]], number: int) -> np.ndarray:
    """One resample's edges, as lines of (parent, child, compelled).

    It fills its own gaps. The model and the cuts are the whole table's, as the consensus's are.
    """
    dataset, settings = site.material
    ground = site.remembered("ground", lambda: site.ground(dataset, settings))
    settings = settings.but(seed=seed_for(settings.seed, number))
    arrows = site.learn(half(ground.dataset.observed, settings.seed), settings, ground.model).arrows
    pattern = Pattern(dataset.schema.names, arrows.edges, {*arrows.pinned, *arrows.required})
    place = {name: i for i, name in enumerate(dataset.schema.names)}
    lines = [(place[a], place[b], pattern.settled(a, b)) for a, b in arrows.edges]
    return np.array(lines, np.int16).reshape(-1, 3)


class Resampled(BaseStudy):
    """The networks of many resamples, and what they agree on."""

    def __init__(self, table: Table, resamples: int = 200, **keywords: Any) -> None:
        super().__init__(table, keywords)
        self.planned = whole_number("resamples", resamples, 1, MOST_RESAMPLES)
        self.names: tuple[str, ...] = ()
        self._networks: list[np.ndarray] = []
        self._graphs: list[nx.DiGraph] = []
        self._halves: Counter[Edge] = Counter()  # half-votes for each direction
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"<Resampled: {self.done} of {self.planned} resamples>"

    @property
    def done(self) -> int:
        return len(self._networks)

    @property
    def edges(self) -> pd.DataFrame:
        """One row for each pair seen, strongest first.

        `strength` is the share of resamples in which the two are adjacent. `direction` is the share
        of those that point from `source` to `target`, an unsettled arrow counting half.
        """
        with self._lock:
            halves, done = self._halves.copy(), self.done
        return vote_table(halves, done)

    @property
    def graphs(self) -> list[nx.DiGraph]:
        """Each resample's network."""
        with self._lock:
            self._graphs += map(self._graph_of, self._networks[len(self._graphs) :])
            return list(self._graphs)

    def above(self, threshold: float = 0.5) -> pd.DataFrame:
        """The rows of `edges` with a strength over the threshold. At 1, those never absent."""
        if not (isinstance(threshold, Real) and 0 <= float(threshold) <= 1):
            raise K2GAError(f"threshold must be a number from 0 to 1, not {threshold!r}.")
        edges = self.edges
        return edges[(edges["strength"] > threshold) | (edges["strength"] == 1)]

    def strength_graph(self, threshold: float = 0.5) -> nx.DiGraph:
        """The connections over a threshold, for drawing only: it may have cycles.

        `weight` is the strength, and `compelled` is whether the arrow seldom flips.
        """
        graph = nx.DiGraph()
        graph.add_nodes_from(self.names)
        required = set(self.settings.required_edges)
        for source, target, strength, direction in self.above(threshold).itertuples(index=False):
            about = {"compelled": direction >= SETTLED, "required": (source, target) in required}
            graph.add_edge(source, target, weight=strength, direction=direction, **about)
        return graph

    def consensus(self, threshold: float = 0.5) -> Result:
        """The connections over a threshold, as a network that is fitted to all of the rows.

        It has no cycle and obeys the constraints. Use it like a result of `learn`.
        """
        if not self.done:
            raise K2GAError("There is no consensus before the first resample has ended.")
        return consensus_result(self.above(threshold), self.prepared, self.settings)

    def to_parts(self) -> dict[str, Any]:
        networks = list(self._networks)
        numbers = np.repeat(np.arange(len(networks), dtype=np.int32), list(map(len, networks)))
        lines = np.vstack([np.empty((0, 3), np.int16), *networks])
        edges = pd.DataFrame(np.column_stack([numbers, lines]), columns=EDGE_FIELDS)
        return super().to_parts() | {"names": self.names, "done": len(networks), "edges": edges}

    @classmethod
    def from_parts(cls, table: pd.DataFrame, parts: dict[str, Any]) -> Self:
        study = cls(table, parts["planned"], **parts["settings"]).restore(parts)
        study.names = tuple(map(str, parts["names"]))
        done = whole_number("done", parts["done"], 0, study.planned)
        lines = parts["edges"][EDGE_FIELDS].to_numpy(np.int64)
        if (lines < 0).any() or (lines >= [done, len(study.names), len(study.names), 2]).any():
            raise ValueError("an edge of a resample is out of range")
        ends = np.searchsorted(lines[:, 0], np.arange(done + 1))
        for start, end in pairwise(ends):
            study._count(lines[start:end, 1:].astype(np.int16))
        return study

    def _work(self, executor: Executor | None) -> None:
        self.names = self.prepared.schema.names
        material = self.prepared.dataset, self.light_settings
        numbers = ((number,) for number in range(self.done, self.planned))
        brief = self.prepared.codes.size <= BRIEF_CELLS
        with self._workers(executor, material, brief) as workers:
            for network in self._each(workers, learn_on_half, numbers):
                self._count(network)
                self._heartbeat()

    def _count(self, network: np.ndarray) -> None:
        halves = []
        for a, b, compelled in network.tolist():
            parent, child = self.names[a], self.names[b]
            halves += [(parent, child), (parent, child) if compelled else (child, parent)]
        with self._lock:
            self._networks.append(network)
            self._halves.update(halves)

    def _graph_of(self, network: np.ndarray) -> nx.DiGraph:
        edges = {(self.names[a], self.names[b]): compelled for a, b, compelled in network.tolist()}
        settled = {edge for edge, compelled in edges.items() if compelled}
        return make_graph(self.names, edges, settled, self.settings.required_edges)
