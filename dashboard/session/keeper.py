"""Every session in memory: which tab shows it, when it is saved, and when it is let go.

A `viewer` is one open tab, and an `owner` is the browser that it is in. Work is only ever given to
its owner, and to one viewer at a time: a second gets a copy.
"""

import gc
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from dashboard.session import saving
from dashboard.session.shelf import Entry, Shelf
from dashboard.session.state import Session
from k2ga_core.errors import K2GAError

RELOAD_SECONDS = 1.0  # how long the server may take to notice that a reloaded page has gone
KEEP_SECONDS = 30.0  # in memory after its tab has closed and its jobs have ended
KEEP_UNSAVED_SECONDS = 4 * 3600.0
_REST_TO_WORK = 5  # saving takes no more than a sixth of the time


@dataclass(eq=False)
class _Kept:
    session: Session
    owner: str
    viewer: str | None
    saved: object = None  # the session's stamp at the last save
    changed: float = field(default_factory=time.time)
    seen: float = field(default_factory=time.monotonic)
    next_save: float = 0


class Keeper:
    def __init__(self, shelf: Shelf, is_open: Callable[[str], bool]) -> None:
        self.shelf, self._is_open = shelf, is_open
        self._kept: dict[str, _Kept] = {}
        self._lock, self._saving = threading.RLock(), threading.RLock()

    def session(self, viewer: str, owner: str, wanted: str = "") -> Session:
        """The viewer's session. A new viewer gets the work of the `wanted` id, or an empty one."""
        if kept := self._shown_to(viewer):
            return kept.session
        try:
            if wanted and (found := self.reopen(viewer, owner, wanted)):
                return found
            refusal = "This browser has no saved work at that address." if wanted else ""
        except K2GAError as error:
            refusal = str(error)
        session = self.show(viewer, owner, Session())
        session.refusal = refusal
        return session

    def show(self, viewer: str, owner: str, session: Session) -> Session:
        """Give the viewer this session. The jobs of its last one stop, and keep what they have."""
        with self._lock:
            if (last := self._shown_to(viewer)) and last.session is not session:
                last.viewer, last.seen = None, -KEEP_SECONDS
                last.session.jobs.stop_all()
            self._kept.setdefault(session.id, _Kept(session, owner, None)).viewer = viewer
        return session

    def reopen(self, viewer: str, owner: str, id: str) -> Session | None:
        """Give the viewer earlier work of its browser's, from memory or else from the shelf."""
        deadline = time.monotonic() + RELOAD_SECONDS
        while self._is_watched(self._kept.get(id)) and time.monotonic() < deadline:
            time.sleep(0.02)
        with self._lock:
            if (kept := self._kept.get(id)) and kept.owner != owner:
                return None
            if kept:
                session = saving.fork(kept.session) if self._is_watched(kept) else kept.session
                return self.show(viewer, owner, session)
        if not (loaded := self.shelf.load(owner, id)):
            return None
        with self._lock:
            if id in self._kept:  # another tab loaded it meanwhile
                return self.show(viewer, owner, saving.fork(loaded))
            self._kept[id] = _Kept(loaded, owner, None, saving.stamp(loaded))
            return self.show(viewer, owner, loaded)

    def offers(self, owner: str) -> list[Entry]:
        """The browser's work, newest first."""
        found = {each.id: each for each in self.shelf.entries(owner)}
        for id, kept in list(self._kept.items()):
            session = kept.session
            if kept.owner == owner and _is_work(kept):
                counts = len(session.runs), sum(bool(each.done) for each in session.studies)
                changed = found[id].changed if id in found else kept.changed
                found[id] = Entry(id, session.name, *counts, changed, session.jobs.busy)
            elif kept.owner == owner:
                found.pop(id, None)
        return sorted(found.values(), key=lambda each: -each.changed)

    def delete(self, owner: str, id: str) -> None:
        """Remove work from the disk and from memory, even if another tab shows it."""
        with self._saving, self._lock:
            if (kept := self._kept.get(id)) and kept.owner == owner:
                self._kept.pop(id).session.release()
            self.shelf.delete(owner, id)

    def tend(self) -> None:
        """Save what has changed, and let go of what nobody is looking at or waiting for."""
        for kept in list(self._kept.values()):
            session, now = kept.session, time.monotonic()
            if self._is_watched(kept) or (session.jobs.busy and kept.viewer):
                kept.seen = now
            keep = KEEP_UNSAVED_SECONDS if session.unsaved else KEEP_SECONDS
            done = not session.jobs.busy and now - kept.seen > keep
            if done or now >= kept.next_save:
                self._save(kept)
            if done:
                self._let_go(kept, now)

    def save_all(self) -> None:
        for kept in list(self._kept.values()):
            self._save(kept)

    def _save(self, kept: _Kept) -> None:
        session, began = kept.session, time.monotonic()
        with self._saving:
            with session.jobs.lock:
                stamp = saving.stamp(session)
            if stamp == kept.saved or not _is_work(kept):
                return
            kept.saved, kept.changed = stamp, time.time()
            try:
                self.shelf.save(kept.owner, session, set(self._kept))
                session.unsaved = ""
            except K2GAError as refusal:
                session.unsaved = str(refusal)
            except Exception as fault:
                logging.getLogger(__name__).exception("Autosave failed")
                session.unsaved = f"Saving failed ({type(fault).__name__})."
        if session.unsaved and kept.viewer is None:
            kept.seen = time.monotonic()
        kept.next_save = time.monotonic() + _REST_TO_WORK * (time.monotonic() - began)

    def _let_go(self, kept: _Kept, since: float) -> None:
        session = kept.session
        with self._saving, self._lock:
            waits = session.unsaved and since - kept.seen < KEEP_UNSAVED_SECONDS
            if waits or self._is_watched(kept) or self._kept.get(session.id) is not kept:
                return
            if not _is_work(kept):
                self.shelf.delete(kept.owner, session.id)
            elif saving.stamp(session) != kept.saved:
                return
            self._kept.pop(session.id).session.release()
        gc.collect()

    def _shown_to(self, viewer: str) -> _Kept | None:
        return next((each for each in list(self._kept.values()) if each.viewer == viewer), None)

    def _is_watched(self, kept: _Kept | None) -> bool:
        return bool(kept and kept.viewer and self._is_open(kept.viewer))


def _is_work(kept: _Kept) -> bool:
    """A table that was replaced before anything was done to it is not worth offering again."""
    session = kept.session
    touched = session.runs or session.studies or session.undo or session.jobs.busy
    return session.table is not None and bool(touched or kept.viewer)
