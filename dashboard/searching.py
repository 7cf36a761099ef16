"""One tab's search, as the background job "learn": start it afresh, or steer it."""

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dashboard import warmup
from dashboard.jobs import Job
from k2ga_core.graph.constraint_list import ConstraintList
from k2ga_core.settings import OPTIONS, Settings

if TYPE_CHECKING:
    import networkx as nx

    from dashboard.workspace import Workspace
    from k2ga_core.data import Prepared
    from k2ga_core.learning.learner import Learner
    from k2ga_core.learning.result import Result

_MOMENT = 0.15  # seconds


@dataclass(eq=False)
class Change:
    """A change of constraints, the network before it, and the run that came of it."""

    label: str
    graph: nx.DiGraph
    score: float
    fingerprint: str | None  # None for a change within a run, whose scores all mean the same
    after: Result | None = None


class Search:
    """Holds the learner between runs, so that steering starts from its population and its cache."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.learner: Learner | None = None
        self.change: Change | None = None
        self.started = -math.inf

    def start(self) -> None:
        """Learn from scratch, so that the run repeats exactly."""
        self.learner = self.change = None
        self.started = time.monotonic()
        self._run()

    def stop(self) -> None:
        if job := self.workspace.jobs.get("learn"):
            job.stop()

    def steer(self, before: ConstraintList) -> None:
        """Bring the network in line with the workspace's constraints, which were `before`."""
        workspace, learner = self.workspace, self.learner
        label = _described(before, workspace.constraints)
        if workspace.jobs.running("learn"):
            if learner:
                if (now := learner.snapshot) and now.stage == "search":
                    self.change = Change(label, now.graph, now.best, None)
                learner.constrain(workspace.settings)
        elif result := workspace.result:
            if learner and not same_options(learner.settings, workspace.settings):
                self.learner = None
            self.change = Change(label, result.graph, result.score, result.fingerprint)
            self._run()

    def wait_for_news(self) -> None:
        """Give the search a moment, so that the page's next frame already shows its answer."""
        job, deadline = self.workspace.jobs.get("learn"), time.monotonic() + _MOMENT
        before = self.change.graph if self.change else None
        while job and not job.wait(0.01) and time.monotonic() < deadline:
            now = self.learner.snapshot if self.learner else None
            if now and now.generation and (before is None or set(now.edges) != set(before.edges)):
                return

    def _run(self) -> None:
        workspace = self.workspace
        prepared, settings = workspace.prepared, workspace.settings
        workspace.jobs.start("learn", lambda job: self._work(job, prepared, settings), self._keep)

    def _work(self, job: Job, prepared: Prepared, settings: Settings) -> Result | None:
        while not warmup.wait(0.1):
            if job.stopping:
                return None
        from k2ga_core.learning.learner import Learner

        learner, self.learner = self.learner or Learner(prepared, settings), None
        with self.workspace.jobs.lock:
            if self.workspace.search is not self:
                return None
            if ConstraintList.of(learner.settings) != self.workspace.constraints:
                learner.constrain(self.workspace.settings)
            self.learner, job.on_stop = learner, learner.stop
        try:
            result = learner.run(lambda _: job.stopping)
        except BaseException:
            self.learner = None
            raise
        job.on_stop = None
        if job.stopping and result.stop_reason != "stopped":
            self.learner = None  # the stop came too late, and would end its next run instead
        return result

    def _keep(self, result: Result | None) -> None:
        if result:
            self.workspace.keep(result)
            # A click can land between the search's last generation and this moment.
            if ConstraintList.of(result.settings) != self.workspace.constraints:
                self._run()
            elif self.change and self.change.after is None:
                self.change.after = result


def _described(before: ConstraintList, after: ConstraintList) -> str:
    added, removed = after.remove(*before).items, before.remove(*after).items
    if len(added) == 1:
        return str(added[0])
    return f"Removed: {removed[0]}" if len(removed) == 1 and not added else "New constraints"


def same_options(first: Settings, second: Settings) -> bool:
    """Whether two settings differ in nothing but their constraints."""

    def same(one: object, other: object) -> bool:
        if hasattr(one, "equals"):
            return bool(one.equals(other))
        return not hasattr(other, "equals") and one == other

    return all(
        same(getattr(first, name), getattr(second, name))
        for name, option in OPTIONS.items()
        if option.group != "constraints"
    )
