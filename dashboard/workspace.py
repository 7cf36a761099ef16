"""All that one browser tab is working on. It holds no widgets, so it outlives a reload."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from dashboard import warmup
from dashboard.jobs import Jobs
from dashboard.searching import Search
from k2ga_core.errors import K2GAError
from k2ga_core.graph.constraint_list import ConstraintList
from k2ga_core.settings import OPTIONS, PRESETS, Settings

if TYPE_CHECKING:
    import pandas as pd

    from k2ga_core.data import Prepared
    from k2ga_core.learning.result import Result
    from k2ga_core.project import Project

T = TypeVar("T")
_DATA_OPTIONS = [name for name, option in OPTIONS.items() if option.group == "data"]
_ABOUT_ONE_TABLE = ("columns", "filters", "order", "target_score")
_RUNS_WITH_REPLAY = 5


class Source(NamedTuple):
    """A file as it was uploaded."""

    name: str
    content: bytes


class Unread(NamedTuple):
    """A file that could not be read with these options, and why."""

    source: Source
    read_options: dict[str, Any]
    reason: str


class Workspace:
    """One tab's table, settings, results and jobs. A new table clears all but the plain options.

    name          the table's file name
    source        the file itself; None for the table of an opened project
    read_options  the keywords that `read_table` was given
    unread        a later file, or later options, that failed. The table above is untouched.
    table         the DataFrame, or None before the first upload
    settings      options, column choices and constraints as they stand. Set them with `change`.
    runs          every Result, oldest first; `result` is the one on show
    studies       tuning, resampling and cross-validation, which are saved with the project
    resampled     the latest bootstrap
    jobs          background work, by name: see `dashboard.jobs`
    state         anything else that a view wants to outlive a reload, under a key of its own
    edition       counts the tables. Put it in the key of a widget that must reset with the table.
    """

    def __init__(self) -> None:
        self.jobs = Jobs()
        self.settings = Settings.of()
        self.edition = 0
        self.refusal = ""
        self.clear()

    def clear(self) -> None:
        """Forget the table and all that came from it."""
        self.jobs.abandon()
        self.edition += 1
        self.name = ""
        self.source: Source | None = None
        self.read_options: dict[str, Any] = {}
        self.unread: Unread | None = None
        self.table: pd.DataFrame | None = None
        self.runs: list[Result] = []
        self.result: Result | None = None
        self.studies: list[Any] = []
        self.resampled: Any = None
        self.state: dict[str, Any] = {}
        self.search = Search(self)
        self.undo_stack: list[ConstraintList] = []
        self._remembered: dict[str, tuple[object, Any]] = {}
        preset = PRESETS[self.settings.preset]
        reset = {name: getattr(preset, name) for name in _ABOUT_ONE_TABLE}
        if not isinstance(self.settings.initial_connections, str):
            reset["initial_connections"] = preset.initial_connections
        self.settings = self.settings.but(**reset, **ConstraintList().keywords())

    def open(self, source: Source, **read_options: Any) -> None:
        """Read a file and make it the table. A failure sets `unread`, and changes nothing else.

        To read the same file another way: `open((unread or workspace).source, separator=";")`.
        """
        warmup.wait_for_libraries()
        from k2ga_core.data import prepare, read_table

        try:
            table = read_table(source.content, name=source.name, **read_options, compact=True)
            if self.runs and source != self.source:
                prepare(table, Settings.of())  # a table of no use must not cost the runs
        except K2GAError as refusal:
            self.unread = Unread(source, read_options, str(refusal))
            return
        self.clear()
        self.name, self.source, self.read_options = source.name, source, read_options
        self.table = table

    def open_project(self, content: bytes) -> None:
        """Replace the work with a saved project's. A damaged one raises, and changes nothing."""
        warmup.wait_for_libraries()
        from k2ga_core.project import load
        from k2ga_core.studies.bootstrap import Resampled

        project = load(content)
        self.clear()
        self.name, self.read_options = project.name or "table", dict(project.read_options)
        self.runs, self.studies = list(project.runs), list(project.studies)
        self.resampled = next((s for s in self.studies[::-1] if isinstance(s, Resampled)), None)
        self.result = self.runs[-1] if self.runs else None
        self.settings = project.settings or (self.result.settings if self.result else Settings.of())
        self.table = project.table

    def project(self) -> Project:
        """The work as it stands, ready to save."""
        from k2ga_core.project import Project

        return Project(
            self.table,
            runs=list(self.runs),
            studies=list(self.studies),
            settings=self.settings,
            name=self.name,
            read_options=self.read_options,
        )

    @property
    def prepared(self) -> Prepared:
        """The table as codes, made again only when a data setting changes. May raise K2GAError."""
        from k2ga_core.data import prepare

        table, settings = self.table, self.settings
        key = repr([getattr(settings, name) for name in _DATA_OPTIONS])
        return self.remember("prepared", key, lambda: prepare(table, settings))

    def remember(self, name: str, key: object, compute: Callable[[], T]) -> T:
        """`compute()`, kept under `name` until `key` or the table changes."""
        remembered = self._remembered
        kept = remembered.get(name)
        if kept is None or not (kept[0] is key or kept[0] == key):
            kept = remembered[name] = (key, compute())
        return kept[1]

    def change(self, **keywords: Any) -> None:
        """Change settings, for the next run. A bad value raises K2GAError, and changes nothing."""
        self.settings = self.settings.but(**keywords)

    def learn(self, **changes: Any) -> None:
        """Start a fresh search in the background, as the job "learn", with any settings changed.

        Does nothing while one is running. Bad settings raise K2GAError, and change nothing.
        """
        with self.jobs.lock:
            if not self.jobs.running("learn"):
                self.settings = self.checked(self.settings.but(**changes))
                self.search.start()
        self.search.wait_for_news()

    @property
    def constraints(self) -> ConstraintList:
        return ConstraintList.of(self.settings)

    def steer(self, constraints: ConstraintList) -> None:
        """Replace the constraints, with undo. A contradiction raises, and changes nothing.

        A running search takes them up. After one, the network is learned again from where it was.
        """
        before = self.constraints
        if constraints != before:
            self._constrain(constraints)
            self.undo_stack.append(before)

    def undo(self) -> None:
        """Go back to the constraints before the last change."""
        if self.undo_stack:
            self._constrain(self.undo_stack[-1])
            self.undo_stack.pop()

    def keep(self, result: Result, show: bool = True) -> None:
        """Add a run. Older ones give up the heatmap's replay, which is most of their size."""
        self.runs.append(result)
        if show:
            self.result = result
        for old in self.runs[:-_RUNS_WITH_REPLAY]:
            if old is not self.result:
                old.drop_frames()

    def return_to(self, result: Result) -> None:
        """Show an earlier run, and take up its settings again."""
        if ConstraintList.of(result.settings) != self.constraints:
            self.undo_stack.append(self.constraints)
        self.result, self.settings, self.search.learner = result, result.settings, None

    def number(self, result: Result) -> int:
        """A run's number on the page, counted from 1."""
        return next(i for i, run in enumerate(self.runs, 1) if run is result)

    def rest(self) -> None:
        """Stop the jobs, keeping what they have, and free whatever can be made again."""
        self.jobs.stop_all()
        if not self.jobs.running("learn"):
            self.search.learner = None
        self._remembered = {}

    def copy(self) -> Workspace:
        """The same table and results, for another tab to take its own way."""
        twin = copy.copy(self)
        twin.jobs, twin.search, twin.state, twin._remembered = Jobs(), Search(twin), {}, {}
        twin.runs, twin.undo_stack = list(self.runs), list(self.undo_stack)
        twin.studies = list(self.studies)
        return twin

    def _constrain(self, constraints: ConstraintList) -> None:
        with self.jobs.lock:
            before = self.constraints
            self.settings = self.checked(self.settings.but(**constraints.keywords()))
            self.search.steer(before)
        self.search.wait_for_news()

    def checked(self, settings: Settings) -> Settings:
        """These settings, if their constraints agree with the table and with each other."""
        from k2ga_core.graph.constraints import make_rules

        schema = self.prepared.schema
        make_rules(settings, schema.names, schema.arity.tolist())
        return settings
