"""Widen an intervention's range over resampled networks: an arrow can hang on a nat or two."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from dashboard import progress
from dashboard.jobs import Job
from dashboard.searching import same_options
from dashboard.workspace import Workspace
from k2ga_core.graph.constraint_list import ConstraintList
from k2ga_core.network import Network

if TYPE_CHECKING:
    import networkx as nx

    from k2ga_core.learning.result import Result

JOB = "intervention"
RESAMPLES = 20
GRAPHS_TO_A_STEP = 5


class Ranges:
    """One run's resampled graphs, and the range for the last question asked of them."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.graphs: list[nx.DiGraph] | None = None
        self.wanted: object = None
        self.started: object = None
        self.found: tuple[object, pd.DataFrame, int] | None = None


def widened(
    workspace: Workspace,
    network: Network,
    answer: pd.DataFrame,
    do: dict[str, str],
    seen: dict[str, str],
) -> pd.DataFrame:
    """The answer with `least` and `most`, once a background job has found them.

    The Confidence view's resamples serve if they were learned as this run was. Otherwise a few are
    made here.
    """
    result, table, ranges = workspace.result, workspace.table, workspace.state.get(JOB)
    if result is None or result.network is not network:
        return answer
    if ranges is None or ranges.result is not result:
        if stale := workspace.jobs.get(JOB):
            stale.stop()
        ranges = workspace.state[JOB] = Ranges(result)
    given = workspace.resampled.graphs if _alike(workspace.resampled, result) else []
    columns = list(answer.index.unique("column"))
    question = ranges.wanted = (dict(do), dict(seen), columns, len(given))

    def work(job: Job) -> None:
        if not given and ranges.graphs is None:
            ranges.graphs = _resample(job, table, result)
        graphs = given or ranges.graphs or []
        least, most = answer["low"], answer["high"]
        for done in range(0, len(graphs), GRAPHS_TO_A_STEP):
            step = graphs[done : done + GRAPHS_TO_A_STEP]
            found = network.effects(do, seen, columns, also=step)
            least, most = least.clip(upper=found["low"]), most.clip(lower=found["high"])
            ranges.found = question, pd.DataFrame({"least": least, "most": most}), done + len(step)
            stop = job.report(done / len(graphs), "Asking the resampled networks…")
            if stop or ranges.wanted != question:
                break

    if ranges.started != question and not workspace.jobs.running(JOB):
        ranges.started = question
        workspace.jobs.start(JOB, work)
    progress.watch(workspace, JOB)
    if ranges.found is None or ranges.found[0] != question:
        return answer
    _, ends, count = ranges.found
    answer = answer.assign(least=ends["least"], most=ends["most"])
    answer.attrs["resamples"] = count
    return answer


def _alike(resampled: Any, result: Result) -> bool:
    return (
        resampled is not None
        and same_options(resampled.settings, result.settings)
        and ConstraintList.of(resampled.settings) == ConstraintList.of(result.settings)
    )


def _resample(job: Job, table: pd.DataFrame, result: Result) -> list[nx.DiGraph]:
    from k2ga_core.studies.bootstrap import bootstrap

    def report(study: Any) -> bool:
        text = f"Learning resampled networks for the range: {study.done} of {RESAMPLES}"
        return job.report(study.done / RESAMPLES, text)

    return bootstrap(table, RESAMPLES, on_progress=report, **result.settings.keywords()).graphs
