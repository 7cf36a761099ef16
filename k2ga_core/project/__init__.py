"""The saved work: a table, the choices made about it, its runs and its studies, in one file."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import pandas as pd

from k2ga_core.data import read_table
from k2ga_core.errors import K2GAError
from k2ga_core.files import write_atomically
from k2ga_core.learning.result import Result
from k2ga_core.project.archive import Archive, TooLarge
from k2ga_core.project.documents import read_document, write_document
from k2ga_core.settings import Settings
from k2ga_core.studies.base import BaseStudy
from k2ga_core.studies.bootstrap import Resampled
from k2ga_core.studies.cross_validation import CrossValidated
from k2ga_core.studies.tuning import Study

type Document = dict[str, Any]

FORMAT, VERSION = "k2ga-project", 2
STUDY_KINDS: dict[str, type[BaseStudy]] = {
    "tuning": Study,
    "resamples": Resampled,
    "cross-validation": CrossValidated,
}


@dataclass(eq=False)
class Project:
    """`studies` holds what `tune`, `bootstrap` and `cross_validate` return.

    `settings` are the column choices, constraints and options as they stand. `page` is the
    dashboard's own record, in plain values: the run on show, Undo and the forms.
    """

    table: pd.DataFrame = field(repr=False)
    runs: list[Result] = field(default_factory=list, repr=False)
    studies: list[Any] = field(default_factory=list, repr=False)
    settings: Settings | None = None
    name: str = ""
    read_options: dict[str, Any] = field(default_factory=dict)
    page: dict[str, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.table, pd.DataFrame):
            self.table = read_table(self.table, **self.read_options)
        self.runs = _listed("runs", self.runs, Result, "learn")
        self.studies = _listed("studies", self.studies, BaseStudy, "tune or bootstrap")
        if not isinstance(self.settings, Settings | None):
            raise K2GAError("settings must be a Settings, such as a result's .settings.")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file, which contains the table's rows. A failure leaves any old one whole."""
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        with Archive(stream, writing=True) as archive:
            counts = {"runs": len(self.runs), "studies": len(self.studies)}
            archive.write_json("format.json", {"format": FORMAT, "version": VERSION} | counts)
            write_document(archive, "project", {"table": self.table} | describe(self))
            for number, run in enumerate(self.runs):
                write_document(archive, f"runs/{number}", describe_run(run))
            for number, study in enumerate(self.studies):
                write_document(archive, f"studies/{number}", describe_study(study, self.table))
        return stream.getvalue()


class _NotForUs(K2GAError):
    """A sound file, but not a project that this version reads."""


def load(source: str | os.PathLike[str] | bytes | IO[bytes]) -> Project:
    """Open a saved project, from a path, its bytes or a binary file. Nothing in it is run."""
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as stream:
                return _load(stream, f'"{source}"')
        except OSError as error:
            raise K2GAError(f'Could not read "{source}": {error.strerror}.') from error
    if isinstance(source, bytes | bytearray):
        return _load(io.BytesIO(source), "This file")
    if not hasattr(source, "read"):
        raise K2GAError(f"load takes a path, bytes or a file, not {type(source).__name__}.")
    return _load(source, "This file")


def _load(stream: IO[bytes], called: str) -> Project:
    try:
        with Archive(stream, writing=False) as archive:
            return _read(archive, called)
    except TooLarge, _NotForUs:
        raise
    except Exception as error:  # damage can surface as any error, from zlib, Arrow, pandas or us
        cause = " ".join(str(error).split())[:120].rstrip(".")
        raise K2GAError(
            f"{called} is damaged, or is not a K2GA project ({cause}). Open another copy of it."
        ) from error


def _read(archive: Archive, called: str) -> Project:
    header = archive.read_json("format.json") if "format.json" in archive else {}
    if header.get("format") != FORMAT:
        raise _NotForUs(f"{called} is a zip archive, but not a K2GA project.")
    if header["version"] > VERSION:
        raise _NotForUs(
            f"{called} has format version {header['version']}, and this K2GA reads up to "
            f"version {VERSION}. Upgrade K2GA to open it."
        )
    return rebuild(
        read_document(archive, "project"),
        (read_document(archive, f"runs/{number}") for number in range(header["runs"])),
        (read_document(archive, f"studies/{number}") for number in range(header["studies"])),
    )


def describe(project: Project) -> Document:
    """All but the table, the runs and the studies."""
    about = {"name": project.name, "read_options": project.read_options, "page": project.page}
    return about | {"settings": project.settings and vars(project.settings)}


def describe_run(run: Result) -> Document:
    facts, frames = run.to_parts()
    return {"facts": facts, "frames": frames}


def describe_study(study: BaseStudy, table: pd.DataFrame) -> Document:
    """It has a table of its own only if that is not the project's."""
    kind = next(name for name, each in STUDY_KINDS.items() if isinstance(study, each))
    own = None if study.table.equals(table) else study.table
    return {"kind": kind, "table": own, "parts": study.to_parts()}


def rebuild(saved: Document, runs: Iterable[Document], studies: Iterable[Document]) -> Project:
    """The project of these descriptions. `saved` also holds the table."""
    table = _frame(saved["table"])
    settings = None if saved["settings"] is None else Settings.of(**saved["settings"])
    project = Project(table, [], [], settings, str(saved["name"]), dict(saved["read_options"]))
    project.page = dict(saved.get("page", {}))
    project.runs = [Result.from_parts(run["facts"], run["frames"]) for run in runs]
    for study in studies:
        own = table if study["table"] is None else _frame(study["table"])
        project.studies.append(STUDY_KINDS[study["kind"]].from_parts(own, study["parts"]))
    return project


def _frame(saved: Any) -> pd.DataFrame:
    """Text in a table's place must never be taken for a path to read."""
    if not isinstance(saved, pd.DataFrame):
        raise TypeError("a table is missing")
    return saved


def _listed(name: str, given: Any, kind: type, maker: str) -> list[Any]:
    if not isinstance(given, list | tuple) or not all(isinstance(each, kind) for each in given):
        raise K2GAError(f"{name} must be a list of what {maker} returns.")
    return list(given)
