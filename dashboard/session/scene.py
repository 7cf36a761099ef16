"""What the Learn view draws at this moment: a running search, a finished run, or bare columns."""

from dataclasses import dataclass
from typing import Any

import networkx as nx

from dashboard.session.searching import LEARN
from dashboard.session.state import Session
from k2ga_core.graph.constraint_list import ConstraintList


@dataclass(frozen=True, eq=False)
class Scene:
    graph: nx.DiGraph
    made: Any = None  # the Result or the Search, whose settings it came from
    course: Any = None  # a Result or a Snapshot, which name their history and matrices alike

    @property
    def finished(self) -> bool:
        return self.made is not None and self.made is self.course


def current(session: Session) -> Scene:
    with session.jobs.lock:
        job, search, result = session.jobs.get(LEARN), session.search, session.result
        if job and job.running and search:
            now = job.partial if job.partial and job.partial.stage == "search" else search.before
            key = (search, now, search.settings)
            return session.remember("scene", key, lambda: _under_way(session, search, now))
    if result:
        return session.remember(
            "scene", result, lambda: Scene(result.annotated_graph, result, result)
        )
    names = session.prepared.schema.names
    return session.remember("scene", names, lambda: Scene(nx.empty_graph(names, nx.DiGraph)))


def _under_way(session: Session, search: Any, now: Any) -> Scene:
    """An edge that has just been forbidden goes at once, ahead of the search."""
    if now is None:
        names = session.prepared_for(search.settings).schema.names
        return Scene(nx.empty_graph(names, nx.DiGraph), search)
    graph = now.graph.copy()
    graph.remove_edges_from(ConstraintList.of(search.settings).ruled_out(graph.edges))
    return Scene(graph, search, now)
