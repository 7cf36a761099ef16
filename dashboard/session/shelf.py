"""Autosave's folder: one folder for each browser, and in it one for each piece of work.

A table and a run never change, so each is written once, to a file of its own. `work` holds the rest
and names the runs' files. `about.json` is what the first screen shows.
"""

import copy
import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from platformdirs import user_data_path

from dashboard import warmup
from dashboard.session import saving
from dashboard.session.state import Session, Source
from k2ga_core.errors import K2GAError
from k2ga_core.files import write_atomically
lazy from k2ga_core.project import Project, pieces

MEGABYTES, MOST_TO_A_BROWSER = 2000, 20


class Entry(NamedTuple):
    """A piece of work, as the first screen offers it. `changed` is a time since the epoch."""

    id: str
    name: str
    runs: int
    studies: int
    changed: float
    running: bool = False


class Shelf:
    """`owner` is a browser's secret. Only its hash reaches the disk."""

    def __init__(self, folder: Path, most_bytes: float) -> None:
        self.folder, self.most_bytes = folder, most_bytes
        self._run_files: WeakKeyDictionary[Session, list[str]] = WeakKeyDictionary()

    @classmethod
    def of_this_user(cls) -> Shelf:
        folder = os.environ.get("K2GA_AUTOSAVE_DIR") or user_data_path("k2ga", False)
        megabytes = float(os.environ.get("K2GA_AUTOSAVE_MB", MEGABYTES))
        return cls(Path(folder, "autosave"), 1e6 * megabytes)

    def entries(self, owner: str) -> list[Entry]:
        found = []
        for about in self._own(owner).glob("*/about.json"):
            with suppress(OSError, ValueError, TypeError):  # it is being deleted, or is damaged
                facts = json.loads(about.read_bytes())
                found.append(Entry(about.parent.name, **facts, changed=about.stat().st_mtime))
        return found

    def save(self, owner: str, session: Session, in_use: Collection[str] = ()) -> None:
        """Write what is new, then delete the oldest other work, bar that `in_use`, past the cap."""
        project, folder = saving.to_project(session), self._own(owner) / session.id
        try:
            for each in (self.folder, folder.parent, folder):
                each.mkdir(0o700, parents=True, exist_ok=True)
                each.chmod(0o700)
            self._write(folder, session, project)
            self._trim(folder, in_use)
        except OSError as error:
            raise K2GAError(f'Could not write to "{self.folder}": {error.strerror}.') from error

    def load(self, owner: str, id: str) -> Session | None:
        """The work, or None if this browser has none of that id."""
        folder = self._own(owner) / id
        if not (_is_id(id) and (folder / "about.json").exists()):
            return None
        warmup.wait_for_libraries()
        try:
            project, names = pieces.assemble(lambda name: (folder / name).read_bytes())
            session = saving.from_project(project)
            if (folder / "source").exists():
                session.source = Source(session.name, (folder / "source").read_bytes())
        except Exception as error:  # damage can surface as any error, from zlib, Arrow or us
            raise K2GAError("The saved copy of that work is damaged. Delete it.") from error
        session.id, self._run_files[session] = id, names
        return session

    def delete(self, owner: str, id: str) -> None:
        if _is_id(id):
            shutil.rmtree(self._own(owner) / id, ignore_errors=True)

    def _own(self, owner: str) -> Path:
        return self.folder / hashlib.sha256(owner.encode()).hexdigest()[:32]

    def _write(self, folder: Path, session: Session, project: Project) -> None:
        room = self.most_bytes - _size(folder)

        def write(name: str, make: Callable[[], bytes], once: bool = True) -> None:
            nonlocal room
            path = folder / name
            if once and path.exists():
                return
            content = make()
            room -= len(content) - (path.stat().st_size if path.exists() else 0)
            if room < 0:
                if not (folder / "about.json").exists():
                    shutil.rmtree(folder)
                raise K2GAError(f"It is larger than the {self.most_bytes / 1e6:,g} MB allowed.")
            write_atomically(path, content)
            path.chmod(0o600)

        names = self._run_files.setdefault(session, [])
        names += [f"run-{secrets.token_hex(8)}" for _ in project.runs[len(names) :]]
        if source := session.source:
            write("source", lambda: source.content)
        write(pieces.TABLE, lambda: pieces.of_table(project))
        for name, run in zip(names, project.runs, strict=True):
            # A copy, since the page may drop the run's replay meanwhile.
            write(name, lambda run=run: pieces.of_run(copy.copy(run)))  # type: ignore[misc]
        write(pieces.REST, lambda: pieces.of_the_rest(project, names), once=False)
        about = {"name": project.name, "runs": len(names), "studies": len(project.studies)}
        write("about.json", lambda: json.dumps(about).encode(), once=False)

    def _trim(self, newest: Path, in_use: Collection[str]) -> None:
        others = [each for each in self.folder.glob("*/*") if each != newest]
        total, own = _size(newest), 1
        for folder in sorted(others, key=lambda each: (each.name not in in_use, -_changed(each))):
            size, ours = _size(folder), folder.parent == newest.parent
            over = total + size > self.most_bytes or own + ours > MOST_TO_A_BROWSER
            if over and folder.name not in in_use:
                shutil.rmtree(folder, ignore_errors=True)
            else:
                total, own = total + size, own + ours
        if total > self.most_bytes:
            shutil.rmtree(newest)
            raise K2GAError(f"The open tabs hold more than {self.most_bytes / 1e6:,g} MB together.")


def _is_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{24}", text) is not None


def _changed(folder: Path) -> float:
    return folder.stat().st_mtime


def _size(folder: Path) -> int:
    return sum(each.stat().st_size for each in folder.glob("*"))
