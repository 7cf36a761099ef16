"""A project as separate files, so that saving it again need not write its table and runs again."""

import io
from collections.abc import Callable

from k2ga_core.learning.result import Result
from k2ga_core.project import Document, Project, describe, describe_run, describe_study, rebuild
from k2ga_core.project.archive import Archive
from k2ga_core.project.documents import read_document, write_document

TABLE, REST = "table", "work"


def of_table(project: Project) -> bytes:
    return _packed({"table": project.table})


def of_run(run: Result) -> bytes:
    return _packed(describe_run(run))


def of_the_rest(project: Project, run_names: list[str]) -> bytes:
    """All that can change, with the names of the runs' files."""
    studies = [describe_study(study, project.table) for study in project.studies]
    return _packed(describe(project) | {"runs": run_names, "studies": studies})


def assemble(read: Callable[[str], bytes]) -> tuple[Project, list[str]]:
    """The project whose files `read` gives by name, and the names of its runs' files."""
    saved = _unpacked(read(REST)) | _unpacked(read(TABLE))
    runs = (_unpacked(read(name)) for name in saved["runs"])
    return rebuild(saved, runs, saved["studies"]), saved["runs"]


def _packed(document: Document) -> bytes:
    stream = io.BytesIO()
    with Archive(stream, writing=True) as archive:
        write_document(archive, "piece", document)
    return stream.getvalue()


def _unpacked(content: bytes) -> Document:
    with Archive(io.BytesIO(content), writing=False) as archive:
        return read_document(archive, "piece")
