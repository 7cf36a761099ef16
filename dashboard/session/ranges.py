"""Widen an intervention's range over resampled networks: an arrow can hang on a nat or two."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import pandas as pd

from dashboard.session import staleness, studying
from dashboard.session.jobs import Job
from dashboard.session.state import Session
from k2ga_core.learning.result import Result
from k2ga_core.studies.bootstrap import Resampled, bootstrap

JOB = "intervention"
RESAMPLES = 20
GRAPHS_TO_A_STEP = 5


@dataclass(eq=False)
class _Ranges:
    """One run's resampled graphs, and the range for the last question asked of them."""

    graphs: list[nx.DiGraph] | None = None
    wanted: object = None
    started: object = None
    found: tuple[object, pd.DataFrame, int] | None = None


def widened(
    session: Session, result: Result, answer: pd.DataFrame, do: dict[str, Any], seen: dict[str, Any]
) -> pd.DataFrame:
    """The answer with `least` and `most`, once a background job has found them.

    The Confidence view's resamples serve if they were learned as this run was. Otherwise a few are
    made here.
    """
    table, ranges = session.table, session.remember(JOB, result, _Ranges)
    study = studying.latest(session, studying.RESAMPLING)
    alike = study and not staleness.differences(study.settings, result.settings)
    given = study.graphs if study and alike else []
    columns = list(answer.index.unique("column"))
    question = ranges.wanted = (dict(do), dict(seen), columns, len(given))

    def work(job: Job) -> None:
        if not given and ranges.graphs is None:
            ranges.graphs = _resample(job, table, result)
        graphs = given or ranges.graphs or []
        least, most = answer["low"], answer["high"]
        for done in range(0, len(graphs), GRAPHS_TO_A_STEP):
            step = graphs[done : done + GRAPHS_TO_A_STEP]
            found = result.network.effects(do, seen, columns, also=step)
            least, most = least.clip(upper=found["low"]), most.clip(lower=found["high"])
            ranges.found = question, pd.DataFrame({"least": least, "most": most}), done + len(step)
            stop = job.report(done / len(graphs), "Asking the resampled networks…")
            if stop or ranges.wanted != question:
                break

    if ranges.started is None:
        session.jobs.abandon(JOB)  # it is another run's
    if ranges.started != question and not session.jobs.running(JOB):
        ranges.started = question
        session.jobs.start(JOB, work)
    if ranges.found is None or ranges.found[0] != question:
        return answer
    _, ends, count = ranges.found
    answer = answer.assign(least=ends["least"], most=ends["most"])
    answer.attrs["resamples"] = count
    return answer


def _resample(job: Job, table: pd.DataFrame, result: Result) -> list[nx.DiGraph]:
    def report(study: Resampled) -> bool:
        text = f"Learning resampled networks for the range: {study.done} of {RESAMPLES}"
        return job.report(study.done / RESAMPLES, text)

    return bootstrap(table, RESAMPLES, on_progress=report, **result.settings.keywords()).graphs
