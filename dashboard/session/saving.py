"""A session as a project, and back."""

from copy import deepcopy
from dataclasses import asdict
from typing import Any

from dashboard.session.forms import Forms, restored
from dashboard.session.state import Session, Step
from k2ga_core.errors import K2GAError
from k2ga_core.sameness import alike
lazy import k2ga_core.export.report as reports
lazy from k2ga_core.learning.result import Result
lazy from k2ga_core.project import Project


def to_project(session: Session) -> Project:
    """The work as it stands. A study under way is saved as far as it has come."""
    with session.jobs.lock:
        page = {"shown": session.shown, "undo": session.undo, "forms": asdict(session.forms)}
        return Project(
            session.table,
            list(session.runs),
            [study for study in session.studies if study.done],
            session.settings,
            session.name,
            session.read_options,
            page,
        )


def from_project(project: Project) -> Session:
    runs, page = list(project.runs), project.page
    session = Session(project.settings or (runs[-1].settings if runs else None))
    session.table, session.runs, session.studies = project.table, runs, list(project.studies)
    session.name, session.read_options = project.name or "table", dict(project.read_options)
    session.forms = restored(Forms, page.get("forms"))
    try:
        session.shown = _run_number(session, page.get("shown", len(runs) or None))
        for label, before, shown in page.get("undo", ()):
            checked = session.settings.but(**before)
            values = {name: getattr(checked, name) for name in before}
            session.undo.append(Step(str(label), values, _run_number(session, shown)))
    except (TypeError, ValueError) as error:
        raise K2GAError("This project's record of the page is damaged. Open a copy.") from error
    return session


def report(session: Session, result: Result) -> bytes:
    """A run's report, with the studies that were made under the run's own settings."""
    studies = [
        each for each in session.studies if each.done and alike(each.settings, result.settings)
    ]
    return reports.html(result, studies, session.name, session.read_options)


def fork(session: Session) -> Session:
    """The same work, for another tab to take its own way."""
    if session.table is None:
        return Session(session.settings)
    project = to_project(session)
    project.studies = [type(s).from_parts(s.table, s.to_parts()) for s in project.studies]
    twin = from_project(project)
    twin.source = session.source
    return twin


def stamp(session: Session) -> tuple[Any, ...]:
    """Equal at two moments only if nothing that is saved has changed between them."""
    studies = [(study, study.done, study.stop_reason) for study in session.studies]
    forms = deepcopy(session.forms)
    return session.settings, len(session.runs), session.shown, len(session.undo), studies, forms


def _run_number(session: Session, saved: Any) -> int | None:
    if saved is not None and (type(saved) is not int or not 1 <= saved <= len(session.runs)):
        raise ValueError("there is no such run")
    return saved
