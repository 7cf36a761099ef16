"""One tab's search, as the background job "learn": start it afresh, or steer it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dashboard import warmup
from dashboard.jobs import Job
from k2ga_core.search.constraint_list import ConstraintList
from k2ga_core.settings import OPTIONS, Settings

if TYPE_CHECKING:
    from dashboard.workspace import Workspace
    from k2ga_core.data import Prepared
    from k2ga_core.learn import Learner
    from k2ga_core.result import Result


class Search:
    """Holds the learner between runs, so that steering starts from its population and its cache."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.learner: Learner | None = None
        self.before: Result | None = None  # the run that the latest one was steered from

    def start(self) -> None:
        """Learn from scratch, so that the run repeats exactly."""
        self.learner = self.before = None
        self._run()

    def steer(self) -> None:
        """Bring the network in line with the workspace's constraints."""
        workspace, learner = self.workspace, self.learner
        if workspace.jobs.running("learn"):
            if learner:
                learner.constrain(workspace.settings)
        elif workspace.result:
            if learner and not same_options(learner.settings, workspace.settings):
                self.learner = None
            self.before = workspace.result
            self._run()

    def _run(self) -> None:
        workspace = self.workspace
        prepared, settings = workspace.prepared, workspace.settings
        workspace.jobs.start("learn", lambda job: self._work(job, prepared, settings), self._keep)

    def _work(self, job: Job, prepared: Prepared, settings: Settings) -> Result | None:
        while not warmup.wait(0.1):
            if job.report(0, "Waiting for the kernels to compile…"):
                return None
        from k2ga_core.learn import Learner

        learner, self.learner = self.learner or Learner(prepared, settings), None
        with self.workspace.jobs.lock:
            if self.workspace.search is not self:
                return None
            if ConstraintList.of(learner.settings) != self.workspace.constraints:
                learner.constrain(self.workspace.settings)
            self.learner, job.on_stop = learner, learner.stop
        try:
            return learner.run(lambda snapshot: job.report(snapshot.progress, "", snapshot))
        except BaseException:
            self.learner = None
            raise

    def _keep(self, result: Result | None) -> None:
        if result:
            self.workspace.keep(result)
            # A click can land between the search's last generation and this moment.
            if ConstraintList.of(result.settings) != self.workspace.constraints:
                self.before = result
                self._run()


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
