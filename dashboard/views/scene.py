"""What the Learn view draws at this moment: a running search, a finished run, or bare columns."""

from dataclasses import dataclass
from typing import Any

import networkx as nx

from dashboard.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Scene:
    graph: nx.DiGraph
    search: Any = None  # a Snapshot or a Result, which name their history and matrices alike
    finished: bool = False


def current(workspace: Workspace) -> Scene:
    learner = workspace.search.learner
    if learner and workspace.jobs.running("learn"):
        snapshot = learner.snapshot
        if snapshot and snapshot.stage == "search":
            return workspace.remember("scene", snapshot, lambda: Scene(snapshot.graph, snapshot))
    if result := workspace.result:
        return workspace.remember("scene", result, lambda: Scene(result.graph, result, True))
    names = workspace.prepared.schema.names
    return workspace.remember("scene", names, lambda: Scene(nx.empty_graph(names, nx.DiGraph)))
