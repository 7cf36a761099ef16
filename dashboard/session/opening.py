"""Make a session from a file, read the file another way, and read rows to predict for."""

from contextlib import suppress
from functools import partial
from typing import Any

lazy import pandas as pd

from dashboard import warmup
from dashboard.session import saving
from dashboard.session.forms import FileForm
from dashboard.session.state import NewRows, Session, Source, Unread
from k2ga_core.errors import K2GAError
from k2ga_core.settings import OPTIONS, PRESETS, Settings
lazy from k2ga_core.data import read_table
lazy from k2ga_core.network.formats import read_network
lazy from k2ga_core.project import load

_PLAIN_KINDS = ("choice", "int", "float", "bool", "rates")
_ABOUT_ONE_TABLE = ("target_score", "lags")


def open_file(session: Session, source: Source, **read_options: Any) -> Session:
    """A new session on a table or a project. `session` keeps its work.

    If a table cannot be read, the result is `session` itself, with `unread` set. A damaged project
    raises K2GAError.
    """
    warmup.wait_for_libraries()
    if source.name.lower().endswith(".k2ga"):
        return saving.from_project(load(source.content))
    opened = Session(_carried_over(session.settings))
    try:
        opened.table = read_table(source.content, name=source.name, **read_options, compact=True)
    except K2GAError as refusal:
        session.unread = Unread(source, read_options, str(refusal))
        if not read_options:
            session.forms.file = FileForm()
        return session
    opened.name, opened.source, opened.read_options = source.name, source, read_options
    opened.scheduler, session.unread = session.scheduler, None
    return opened


def open_network(session: Session, source: Source) -> None:
    """Take a network's file to ask questions of. The table and its runs stay as they are."""
    warmup.wait_for_libraries()
    session.own_network = source.name, read_network(source.content)


def read_again(session: Session) -> Session:
    """As `open_file`, on the file that failed or else the open one, as its form says."""
    form = session.forms.file
    source = session.unread.source if session.unread else session.source
    assert source
    if form.header in (form.skipped or ()):
        raise K2GAError(f"Row {form.header} cannot be both the header and skipped.")
    options = {
        "separator": form.separator,
        "encoding": form.encoding.strip() or None,
        "sheet": form.sheet,
        "header": None if form.header is None else form.header > 0 and form.header - 1,
        "skip_rows": None if form.skipped is None else sorted(row - 1 for row in form.skipped),
    }
    given = {name: value for name, value in options.items() if value is not None}
    opened = open_file(session, source, **given)
    if opened is not session:
        opened.forms.file, session.forms.file = form, FileForm()
        opened.forms.data.section = "File"
    return opened


def dismiss_unread(session: Session) -> None:
    session.unread, session.forms.file = None, FileForm()


def take_new_rows(session: Session, source: Source) -> None:
    """Read rows to predict for: as the table was read, unless they fit it better as they come."""
    known, given = set(() if session.table is None else session.table), session.read_options
    plain: dict[str, Any] = {"header": False} if given.get("header") is False else {}
    alike = plain | {name: given[name] for name in ("separator", "encoding") if name in given}
    ways: list[dict[str, Any]] = [alike, plain] if alike != plain else []
    read = partial(read_table, source.content, name=source.name, keep_blank_rows=True)
    readings: list[pd.DataFrame] = []
    for options in ways:
        with suppress(K2GAError):
            readings.append(read(**options))
    readings = readings or [read(**plain)]
    best = max(readings, key=lambda rows: len(known & {*rows.columns}))
    session.new_rows = NewRows(source.name, best)


def _carried_over(settings: Settings) -> Settings:
    """The options that say nothing about one table's columns."""
    return PRESETS[settings.preset].but(
        **{
            name: value
            for name, value in vars(settings).items()
            if OPTIONS[name].kind in _PLAIN_KINDS
            and name not in _ABOUT_ONE_TABLE
            and not hasattr(value, "columns")
        }
    )
