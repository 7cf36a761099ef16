"""Studies as background jobs. To add a kind, write its `Kind`, and the view that draws it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dashboard.session import searching, staleness
from dashboard.session.jobs import Job
from dashboard.session.state import Session
from k2ga_core.errors import K2GAError
from k2ga_core.learning.result import Result
from k2ga_core.studies.base import BaseStudy
from k2ga_core.studies.bootstrap import Resampled
from k2ga_core.studies.cluster import connect
from k2ga_core.studies.consensus import consensus_result
from k2ga_core.studies.cross_validation import CrossValidated
from k2ga_core.studies.goals import GOALS
from k2ga_core.studies.space import Dimension
from k2ga_core.studies.tuning import Study

CONSENSUS = "consensus"
_ENOUGH_TO_TELL = 5  # trials
_SAME = {True: 0.1, False: 1e-9}  # nats in all, as between turns of one arrow; or nats a row


@dataclass(frozen=True)
class Kind[S: BaseStudy]:
    """`plan` makes a study from the session's form. A finished one replaces the earlier ones of its
    kind, unless they are `all_kept`."""

    job: str
    step: str
    study: type[S]
    plan: Callable[[Session], S]
    all_kept: bool = False


def _resampling(session: Session) -> Resampled:
    resamples = session.forms.confidence.resamples
    return Resampled(session.table, resamples, **session.settings.keywords())


def _checking(session: Session) -> CrossValidated:
    form = session.forms.check
    keywords = session.settings.keywords() | {"target": _in_use(session, form.target)}
    return CrossValidated(session.table, form.folds, **keywords)


def _tuning(session: Session) -> Study:
    form, ranges = session.forms.tune, {}
    target = _in_use(session, form.target) if form.goal == "predict" else None
    if form.goal == "predict" and target is None:
        raise K2GAError("Choose the column to predict.")
    for each in dimensions(session):
        given = ranges[each.name] = range_of(session, each)
        if not given:
            raise K2GAError(f"Under Ranges, {each.label} needs at least one choice.")
        if not each.choices and given[0] > given[1]:
            raise K2GAError(
                f"Under Ranges, {each.label} runs from {given[0]:g} down to {given[1]:g}. "
                "Put the smaller number first."
            )
    keywords = session.settings.keywords()
    keywords |= {"target": target, "folds": form.folds}
    return Study(session.table, form.goal, form.optimizer, form.trials, ranges=ranges, **keywords)


RESAMPLING = Kind("bootstrap", "resample", Resampled, _resampling)
CHECKING = Kind("cross-validation", "fold", CrossValidated, _checking)
TUNING = Kind("tune", "trial", Study, _tuning, all_kept=True)


def kept[S: BaseStudy](session: Session, kind: Kind[S]) -> list[S]:
    """The studies of one kind that have something to show, oldest first."""
    return [each for each in session.studies if isinstance(each, kind.study) and each.done]


def latest[S: BaseStudy](session: Session, kind: Kind[S]) -> S | None:
    return next(reversed(kept(session, kind)), None)


def on_show[S: BaseStudy](session: Session, kind: Kind[S]) -> S | None:
    """The latest study of its kind, or the tuning study that was picked.

    While a new one runs, no earlier one stands in for it.
    """
    studies = [each for each in session.studies if isinstance(each, kind.study)]
    picked = session.forms.tune.study if kind.all_kept else None
    study = dict(enumerate(studies, 1)).get(picked or len(studies))
    return study if study and study.done else None


def start(session: Session, kind: Kind[Any]) -> None:
    """Begin the study that the form describes. Does nothing while one of its kind is running."""
    searching.checked(session, session.settings)
    _run(session, kind, kind.plan(session))


def resume(session: Session, kind: Kind[Any], study: BaseStudy, more: int = 0) -> None:
    """Finish a study that was stopped, or give a tuning study `more` trials."""
    if more and isinstance(study, Study) and not session.jobs.running(kind.job):
        study.plan_more(more)
    _run(session, kind, study)


def discard(session: Session, study: BaseStudy) -> None:
    session.studies = [each for each in session.studies if each is not study]


def use_consensus(session: Session, study: Resampled) -> None:
    """Make a run of the connections over the threshold, under the constraints as they are now."""
    if "data" in staleness.parts(staleness.changes(session, study)):
        raise K2GAError("The data has changed since these resamples. Resample again first.")
    settings = study.settings.but(**session.constraints.keywords())
    connections = study.above(session.forms.confidence.threshold / 100)

    def keep(result: Result | None) -> None:
        if result:
            session.keep(result)

    def work(job: Job) -> Result | None:
        searching.compiled(job)
        job.report(0.5, "Fitting the consensus to all of the rows…")
        result = consensus_result(connections, study.prepared, settings)
        return None if job.stopping else result

    session.jobs.start(CONSENSUS, work, keep)


def dimensions(session: Session) -> tuple[Dimension, ...]:
    """The settings that the form's goal tunes."""
    return GOALS.get(session.forms.tune.goal, GOALS["fit"]).space(session.settings).dimensions


def range_of(session: Session, dimension: Dimension) -> list[Any]:
    """The choices, or the two ends, as the user has left them."""
    given: Any = session.forms.tune.ranges.get(dimension.name)
    if dimension.choices:
        return list(dimension.choices) if given is None else given
    sound = given and len(given) == 2 and not any(isinstance(end, str) for end in given)
    return given if sound else [dimension.low, dimension.high]


def makes_no_difference(study: Study) -> bool:
    """Whether enough trials have ended, all with the same value, to say that more would too."""
    values = study.trials["value"].dropna()
    return (
        len(values) >= _ENOUGH_TO_TELL
        and values.max() - values.min() <= _SAME[study.goal == "search"]
    )


def learn_with_best(session: Session, study: Study) -> None:
    """Take up the settings that the study tuned, and leave every other choice as it stands now."""
    changes, columns = study.best_changes, dict(session.settings.columns)
    for source, given in changes.pop("columns", {}).items():
        before = study.settings.columns.get(source, {})
        if added := {name: value for name, value in given.items() if name not in before}:
            columns[source] = added | dict(columns.get(source, {}))
    settings = searching.checked(session, session.settings.but(**changes, columns=columns))
    with session.jobs.lock:
        session.take_step(settings, "Took the best trial's settings")
        searching.learn(session)


def _in_use(session: Session, name: str | None) -> str | None:
    return name if name in session.prepared.schema.names else None


def _run(session: Session, kind: Kind[Any], study: BaseStudy) -> None:
    address = session.scheduler

    def work(job: Job) -> None:
        def report(_: BaseStudy) -> bool:
            text = f"{study.done:,} of {study.planned:,} {kind.step}s"
            return job.report(study.progress, text + _time_left(study.seconds_left))

        try:
            if not searching.compiled(job):
                return
            job.report(study.progress, "Reaching the cluster…" if address else "Starting…")
            with connect(address) as executor:
                study.run(executor, report)
        finally:
            with session.jobs.lock:
                _tidy(session, kind, study)

    with session.jobs.lock:
        if not session.jobs.running(kind.job):
            # It is in the session from the start, so that a save has what it has so far.
            if study not in session.studies:
                session.studies = [*session.studies, study]
            if kind is TUNING:
                place = [*kept(session, kind), study].index(study)
                session.forms.tune.study = place + 1 if study.done else None
            session.jobs.start(kind.job, work)


def _tidy(session: Session, kind: Kind[Any], study: BaseStudy) -> None:
    """A partial study never replaces a finished one."""
    if not study.done:
        discard(session, study)
    elif not kind.all_kept:
        for other in kept(session, kind):
            if other is not study and (study.done == study.planned or other.done < other.planned):
                discard(session, other)


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return (
        f", about {seconds:.0f} s left" if seconds < 100 else f", about {seconds / 60:.0f} min left"
    )
