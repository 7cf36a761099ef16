"""The search, as the background job "learn": start it afresh, or bring it in line with a change."""

import time
from contextlib import suppress

from dashboard import warmup
from dashboard.session import staleness
from dashboard.session.jobs import Job
from dashboard.session.state import Search, Session
from k2ga_core.errors import K2GAError, unknown
from k2ga_core.settings import OPTIONS, Settings
lazy from k2ga_core.data import Prepared
lazy from k2ga_core.graph.constraints import make_rules
lazy from k2ga_core.learning.fitting import fit
lazy from k2ga_core.learning.learner import Learner, warm_up
lazy from k2ga_core.learning.progress import Snapshot
lazy from k2ga_core.learning.result import Result

LEARN, METHODS = "learn", "methods"
_DRAWING_SECONDS = 0.4


def checked(session: Session, settings: Settings) -> Settings:
    """These settings, if their constraints agree with the table and with each other."""
    schema = session.prepared_for(settings).schema
    make_rules(settings, schema.names, schema.arity.tolist())
    for name in {name for edge in settings.start for name in edge}.difference(schema.names):
        raise unknown("column in use named", name, schema.names)
    return settings


def learn(session: Session) -> None:
    """Search from scratch, so that the run repeats exactly. Does nothing while one is running."""
    with session.jobs.lock:
        if not session.jobs.running(LEARN):
            _run(session, Search(checked(session, session.settings)))


def stop(session: Session) -> None:
    if job := session.jobs.get(LEARN):
        job.stop()


def follow(session: Session, label: str) -> None:
    """Have the network obey the session's constraints, after the change that `label` names.

    A running search takes them up. After one, the search goes on from where it ended.
    """
    search = session.search
    if search and session.jobs.running(LEARN):
        search.label, search.before = label, None
        _constrain(session, search)
    elif result := session.result:
        ours = search and search.after is result and _only_constraints(session, search)
        learner = search.learner if search and ours else None
        same_data = "data" not in staleness.parts(staleness.changes(session, result))
        _run(session, Search(session.settings, learner, label, result if same_data else None))


def fit_own_network(session: Session) -> None:
    """Make a run of the starting network's edges, with no search."""
    settings, prepared = checked(session, session.settings), session.prepared

    def work(job: Job) -> Result | None:
        return fit(prepared, settings.start, **settings.keywords()) if compiled(job) else None

    def keep(result: Result | None) -> None:
        if result:
            if session.settings is settings:
                session.take_step(result.settings, "Required the edges of your network")
            session.keep(result)

    with session.jobs.lock:
        if not session.jobs.running(LEARN):
            session.search = None
            session.jobs.start(LEARN, work, keep)


def run_every_method(session: Session) -> None:
    """Each learner in turn, as the job "methods". Each gives a run, but none is put on show."""
    settings, prepared = checked(session, session.settings), session.prepared
    names, seconds = OPTIONS["method"].choices, session.forms.runs.seconds

    def work(job: Job) -> None:
        # Drawing the page, or compiling, would be counted in the first method's time.
        if compiled(job):
            warm_up()
        time.sleep(max(0, _DRAWING_SECONDS - job.seconds))
        for done, method in enumerate(names):
            if job.report(done / len(names), f"Running {method}"):
                return
            learner = Learner(prepared, settings.but(method=method, time_limit=seconds))
            job.on_stop = learner.stop
            result = learner.run(lambda _: job.stopping)
            with session.jobs.lock:
                if session.jobs.get(METHODS) is job:
                    session.keep(result, show=False)
                    session.forms.runs.raced.append(len(session.runs))

    if not session.jobs.running(METHODS):
        session.forms.runs.raced = []
        session.jobs.start(METHODS, work)


def compiled(job: Job) -> bool:
    """Wait for the kernels, unless the job is stopped first."""
    while not warmup.wait(0.1):
        if job.report(0, warmup.NOTE):
            return False
    return not job.report(0, "Starting…")


def _so_far(now: Snapshot) -> str:
    doing = now.preparing or f"Generation {now.generation:,} · best score {now.best:,.1f}"
    return f"{doing} · {now.seconds:.1f} s"


def _only_constraints(session: Session, search: Search) -> bool:
    return staleness.parts(staleness.changes(session, search)) <= {"constraints"}


def _constrain(session: Session, search: Search) -> None:
    """A search of other columns cannot take the constraints. Its run will be marked instead."""
    if "data" not in staleness.parts(staleness.changes(session, search)):
        settings = search.settings.but(**session.constraints.keywords())
        if search.learner:
            search.learner.constrain(settings)
        search.settings = settings


def _run(session: Session, search: Search) -> None:
    prepared = session.prepared_for(search.settings)
    session.search = search
    session.jobs.start(
        LEARN,
        lambda job: _work(session, search, prepared, job),
        lambda result: _keep(session, search, result),
    )


def _work(session: Session, search: Search, prepared: Prepared, job: Job) -> Result | None:
    if not compiled(job):
        return None
    learner = search.learner or Learner(prepared, search.settings)
    try:
        with session.jobs.lock:
            if staleness.differences(learner.settings, search.settings):
                learner.constrain(search.settings)
            search.learner, job.on_stop = learner, learner.stop
        result = learner.run(lambda now: job.report(now.progress, _so_far(now), now))
    except BaseException:
        search.learner = None
        raise
    job.on_stop = None
    if job.stopping and result.stop_reason != "stopped":
        search.learner = None  # the stop came too late, and would end its next run instead
    job.report(1, "Weighing the edges…")
    with suppress(K2GAError):  # made here, so that the page need not wait for them
        result.annotated_graph, result.advice  # noqa: B018
    return result


def _keep(session: Session, search: Search, result: Result | None) -> None:
    if result:
        session.keep(result)
        search.after = result
        # A click can land between the search's last generation and this moment.
        if staleness.differences(result.settings, search.settings):
            _run(session, Search(search.settings, search.learner, search.label, result))
