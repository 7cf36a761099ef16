"""The line beside Learn: how far the search is, how it ended, and what the last change cost."""

from typing import TYPE_CHECKING

import streamlit as st

from dashboard import warmup
from dashboard.jobs import Job
from dashboard.messages import attempt
from dashboard.text import counted
from dashboard.workspace import Workspace

if TYPE_CHECKING:
    from k2ga_core.learning.result import Result

ENDINGS = {
    "converged": "converged",
    "generations": "reached the last generation",
    "time_limit": "reached the time limit",
    "work_limit": "reached the work limit",
    "target_score": "reached the target score",
    "stopped": "stopped by you",
    "consensus": "is the resamples' consensus, fitted",
}


def show(workspace: Workspace) -> None:
    job, result = workspace.jobs.get("learn"), workspace.result
    running = job is not None and job.running
    st.button(
        "Stop",
        key="stop-learn",
        icon=":material/stop:",
        disabled=not running,
        on_click=workspace.search.stop,
    )
    if job and running:
        st.container(key="run-progress").progress(*_so_far(workspace, job))
    elif result:
        st.container(key="run-summary").progress(1.0, summary(workspace, result))
    else:
        note = "" if warmup.wait() else f" {warmup.NOTE}"
        st.container().caption(f"Click Learn. No option has to be touched.{note}")
    st.button(
        "Undo",
        key="undo",
        icon=":material/undo:",
        disabled=not workspace.undo_stack,
        on_click=attempt,
        args=(workspace, workspace.undo),
    )


def summary(workspace: Workspace, result: Result) -> str:
    """A finished run in one line of Markdown."""
    return (
        f"**Run {workspace.number(result)}** {ENDINGS[result.stop_reason]} "
        f"after {result.seconds:.2f} s · {counted(len(result.edges), 'edge')} · "
        f"score {result.score:,.1f} · {result.cache_hit_rate:.0%} of scores from the cache"
    )


def _so_far(workspace: Workspace, job: Job) -> tuple[float, str]:
    learner = workspace.search.learner
    snapshot = learner.snapshot if learner else None
    if job.stopping:
        return 1.0, "Stopping…"
    if snapshot is None:
        return 0.0, "Starting…" if warmup.wait() else warmup.NOTE
    if snapshot.stage == "gaps":
        return snapshot.progress, f"Estimating the gaps · {job.seconds:.0f} s"
    best = f"best score {snapshot.best:,.1f}"
    return snapshot.progress, f"Generation {snapshot.generation:,} · {best} · {job.seconds:.1f} s"
