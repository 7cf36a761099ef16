"""What the Confidence, Check and Tune views share: a study as a background job, maybe far away."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from dashboard import messages, progress, warmup
from dashboard.jobs import Job
from dashboard.searching import same_options
from dashboard.workspace import Workspace
from k2ga_core.graph.constraint_list import ConstraintList
from k2ga_core.studies.base import BaseStudy
from k2ga_core.studies.cluster import connect

S = TypeVar("S", bound=BaseStudy)


def scheduler_field(workspace: Workspace) -> None:
    """The address of a Dask scheduler. It is kept for the tab, and never in a project file."""

    def keep() -> None:
        workspace.state["scheduler"] = st.session_state["scheduler"]

    st.session_state["scheduler"] = workspace.state.get("scheduler", "")
    st.text_input(
        "Dask scheduler",
        key="scheduler",
        on_change=keep,
        placeholder="none: use this machine",
        help="The address that `dask scheduler` prints. The table's rows are sent to that "
        "cluster, so name only one that you trust.",
        width=230,
    )


def start_button(
    workspace: Workspace, label: str, busy: bool, begin: Callable[..., None], *plan: Any
) -> None:
    """A click calls `begin(workspace, *plan)`."""
    st.button(
        label,
        type="primary",
        icon=":material/play_arrow:",
        disabled=busy,
        on_click=messages.attempt,
        args=(workspace, begin, workspace, *plan),
    )


def start[S: BaseStudy](
    workspace: Workspace, name: str, study: S, steps: str, keep: Callable[[S], object]
) -> None:
    """Run a study as the job `name`. It is kept, however it ends, if it has anything to show."""
    address = workspace.state.get("scheduler")

    def work(job: Job) -> S:
        def report(_: S) -> bool:
            left = study.seconds_left
            text = f"{study.done:,} of {study.planned:,} {steps}"
            return job.report(study.progress, text + _time_left(left), study)

        while not warmup.wait(0.1):
            if job.report(0, warmup.NOTE):
                return study
        job.report(study.progress, "Reaching the cluster…" if address else "Starting…", study)
        try:
            with connect(address) as executor:
                return study.run(executor, report)
        finally:
            with workspace.jobs.lock:
                if study.done and workspace.jobs.get(name) is job:
                    keep(study)

    workspace.jobs.start(name, work)


def watch(
    workspace: Workspace, name: str, busy: bool, draw: Callable[[], object], every: float = 0.5
) -> None:
    """Show a job live. `busy` is whether it was running when the view began to be drawn."""
    progress.watch(workspace, name, draw, every)
    if busy and not workspace.jobs.running(name):
        st.rerun()


def on_show[S: BaseStudy](workspace: Workspace, name: str, kept: S | None) -> S | None:
    """The running study once it has something to show, or else the kept one."""
    job = workspace.jobs.get(name)
    running: Any = job.partial if job else None
    return running if running is not None and running.done else kept


def kept[S: BaseStudy](workspace: Workspace, kind: type[S]) -> list[S]:
    """The tab's studies of one kind, oldest first."""
    return [study for study in workspace.studies if isinstance(study, kind)]


def keep_only(workspace: Workspace, study: BaseStudy) -> None:
    """Keep a study in place of any other of its kind."""
    others = [each for each in workspace.studies if type(each) is not type(study)]
    workspace.studies = [*others, study]


def note_if_outdated(workspace: Workspace, study: BaseStudy) -> None:
    then, now = study.settings, workspace.settings
    if not same_options(then, now) or ConstraintList.of(then) != ConstraintList.of(now):
        st.caption(":material/history: The options or constraints have changed since this was run.")


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return (
        f", about {seconds:.0f} s left" if seconds < 100 else f", about {seconds / 60:.0f} min left"
    )
