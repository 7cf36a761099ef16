"""The session: one table, and all the work on it. Another table is another session."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

lazy import networkx as nx
lazy import pandas as pd

from dashboard.session.forms import Forms
from dashboard.session.jobs import Jobs
from k2ga_core.errors import K2GAError
from k2ga_core.graph.constraint_list import ConstraintList
from k2ga_core.sameness import differing
from k2ga_core.settings import OPTIONS, Settings
lazy from k2ga_core.data import Prepared, prepare
lazy from k2ga_core.learning.learner import Learner
lazy from k2ga_core.learning.result import Account, Result
lazy from k2ga_core.network import Network
lazy from k2ga_core.studies.base import BaseStudy

# A dataclass reads its annotations at once. Behind aliases, the first screen need not import these.
type Run = Result
type Frame = pd.DataFrame
type Searcher = Learner

DATA_OPTIONS = [name for name, each in OPTIONS.items() if each.group in ("data", "rows")]
_RUNS_WITH_REPLAY, _MOST_STEPS = 5, 200


class Source(NamedTuple):
    """A file as it was uploaded."""

    name: str
    content: bytes


class Unread(NamedTuple):
    """A file that could not be read with these options, and why."""

    source: Source
    read_options: dict[str, Any]
    reason: str


@dataclass(eq=False)
class NewRows:
    """Rows to predict for, under their file's name."""

    name: str
    rows: Frame


class Step(NamedTuple):
    """A change that Undo takes back: the values that it replaced, and the run that was on show."""

    label: str
    before: dict[str, Any]
    shown: int | None


@dataclass(eq=False)
class Search:
    """The latest search. Its learner is kept, so that steering starts from its members and cache.

    `label` names the last change of constraints. `before` is the finished run that it was made to,
    and `after` the run that came of it. A change in mid-run has no `before`, and so no cost.
    """

    settings: Settings
    learner: Searcher | None = None
    label: str = ""
    before: Run | None = None
    after: Run | None = None


class Session:
    """All that one browser tab is working on. It holds no widgets.

    Saved with the work:
      name, source, read_options  the file, and how it was read. A project has no `source`.
      table      the DataFrame, or None on the first screen
      settings   options, column choices and constraints as they stand
      runs       every Result, oldest first. `shown` is the number of the one on show, from 1.
      studies    tuning, resampling and cross-validation, oldest first, those under way included
      undo       the steps that can be taken back, oldest first
      forms      what has been typed and picked in each view

    In memory only:
      unread     a later file, or other options, that failed
      scheduler  a Dask address. A project from someone else must never say where rows are sent.
      reference, new_rows, own_network  uploads to compare with, to predict for and to ask
      refusal, notice  what the last act could not do, or did
      unsaved    why autosave cannot keep this work
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.id = secrets.token_hex(12)
        self.settings = settings or Settings.of()
        self.forms = Forms()
        self.jobs = Jobs()
        self.name = self.scheduler = self.refusal = self.notice = self.unsaved = ""
        self.read_options: dict[str, Any] = {}
        self.release()

    def release(self) -> None:
        """Let go of all that is large: Streamlit holds a closed tab's callbacks, and so this."""
        self.jobs.abandon()
        self.source: Source | None = None
        self.table: pd.DataFrame | None = None
        self.runs: list[Result] = []
        self.shown: int | None = None
        self.studies: list[BaseStudy] = []
        self.undo: list[Step] = []
        self.unread: Unread | None = None
        self.search: Search | None = None
        self.reference: tuple[str, nx.DiGraph] | None = None
        self.own_network: tuple[str, Network] | None = None
        self.new_rows: NewRows | None = None
        self._remembered: dict[str, tuple[object, Any]] = {}

    @property
    def result(self) -> Result | None:
        """The run on show."""
        return self.runs[self.shown - 1] if self.shown else None

    @property
    def constraints(self) -> ConstraintList:
        return ConstraintList.of(self.settings)

    @property
    def prepared(self) -> Prepared:
        """The table as the settings have it. May raise K2GAError."""
        return self.prepared_for(self.settings)

    @property
    def account(self) -> Account:
        """What was done to the table: by the run on show, if it is of this very data."""
        result = self.result
        same = result and data_key(result.settings) == data_key(self.settings)
        return result.final_account if result and same else self.prepared

    def prepared_for(self, settings: Settings) -> Prepared:
        """The table as these settings have it, made again only when their data options differ."""
        if (table := self.table) is None:
            raise K2GAError("Open a table first.")
        return self.remember("prepared", data_key(settings), lambda: prepare(table, settings))

    def remember[T](self, name: str, key: object, compute: Callable[[], T]) -> T:
        """`compute()`, kept under `name` until `key` changes. Never for what the user chose."""
        remembered = self._remembered
        kept = remembered.get(name)
        if kept is None or not (kept[0] is key or kept[0] == key):
            kept = remembered[name] = (key, compute())
        return kept[1]

    def recall(self, name: str) -> Any:
        """What was last remembered under this name, or None."""
        return self._remembered.get(name, (None, None))[1]

    def forget(self, name: str) -> None:
        self._remembered.pop(name, None)

    def take_step(self, settings: Settings, label: str) -> None:
        """Take up these settings, so that Undo can take them back, and say so."""
        if names := differing(self.settings, settings):
            before = {name: getattr(self.settings, name) for name in names}
            self.undo = [*self.undo[1 - _MOST_STEPS :], Step(label, before, self.shown)]
            self.settings, self.notice = settings, label
            if {"tiers", "closed_tiers"} & set(names):
                self.forms.constraint.tiers = None

    def keep(self, result: Result, show: bool = True) -> None:
        """Add a run. Older ones give up the heatmap's replay, which is most of their size."""
        self.runs.append(result)
        if show:
            self.show(len(self.runs))
        for old in self.runs[:-_RUNS_WITH_REPLAY]:
            if old is not self.result:
                old.drop_frames()

    def show(self, number: int) -> None:
        self.shown, self.forms.learn.generation, self.forms.runs.run = number, None, None


def data_key(settings: Settings) -> str:
    """Equal for settings that prepare a table alike."""
    return repr([getattr(settings, name) for name in DATA_OPTIONS])
