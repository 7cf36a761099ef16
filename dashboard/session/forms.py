"""What the user has typed and picked in each view. Columns are named, never numbered.

To add a form, write its dataclass and list it in `Forms`: it is then saved with the work. A choice
that is not on offer just now, such as a column that is left out, stays here until it is again.
"""

from dataclasses import dataclass, field, fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin


@dataclass
class LearnForm:
    found: str | None = None
    blanket: bool = False
    selected: list[str] = field(default_factory=list)  # a column, or the two ends of a pair
    measure: str = "Looks next"
    generation: int | None = None  # of the heatmap's replay; None is the last
    window: list[str] = field(default_factory=list)  # the cell, or the column, zoomed in on


@dataclass
class ConstraintForm:
    kind: str = "forbid connection"
    source: str | None = None
    target: str | None = None
    tiers: list[list[str]] | None = None  # None until they differ from those in force
    closed: list[int] = field(default_factory=list)  # which of those tiers, from 0
    search: str = ""


@dataclass
class DataForm:
    section: str = "Columns"
    search: str = ""
    page: int = 1
    column: str | None = None
    filtered: str | None = None
    merging: dict[str, list[str]] = field(default_factory=dict)
    merged_name: dict[str, str] = field(default_factory=dict)


@dataclass
class FileForm:
    """How to read the file again. Rows count from 1, and None leaves the matter to K2GA."""

    separator: str | None = None
    encoding: str = ""
    sheet: str | None = None
    header: int | None = None  # 0 for no header
    skipped: list[int] | None = None


@dataclass
class RunsForm:
    section: str = "Compare two runs"
    run: int | None = None  # None is the run on show
    other: int | None = None
    seconds: float = 10.0
    raced: list[int] = field(default_factory=list)  # the runs of the last "Run all methods"


@dataclass
class ConfidenceForm:
    resamples: int = 200
    threshold: int = 50  # per cent


@dataclass
class UseForm:
    section: str = "Drivers"
    column: str | None = None
    state: dict[str, str] = field(default_factory=dict)  # the state to chart, for each outcome
    charted: dict[str, list[str]] = field(default_factory=dict)
    cause: dict[str, str] = field(default_factory=dict)  # whose effect to show, for each outcome
    seen: dict[str, list[str]] = field(default_factory=dict)  # states, or one typed number or range
    do: dict[str, list[str]] = field(default_factory=dict)
    likelihoods: dict[str, str] = field(default_factory=dict)  # of the states seen, as typed
    together: bool = False
    watched: list[str] = field(default_factory=list)
    more: bool = False
    rows: int = 1000
    seed: int = 0


@dataclass
class CheckForm:
    target: str | None = None
    folds: int = 5


@dataclass
class TuneForm:
    goal: str = "fit"
    target: str | None = None
    optimizer: str = "tpe"
    trials: int = 50
    folds: int = 5
    ranges: dict[str, list[int | float | str]] = field(default_factory=dict)  # the edited ones
    study: int | None = None  # None is the latest


@dataclass
class Forms:
    learn: LearnForm = field(default_factory=LearnForm)
    constraint: ConstraintForm = field(default_factory=ConstraintForm)
    data: DataForm = field(default_factory=DataForm)
    file: FileForm = field(default_factory=FileForm)
    runs: RunsForm = field(default_factory=RunsForm)
    confidence: ConfidenceForm = field(default_factory=ConfidenceForm)
    use: UseForm = field(default_factory=UseForm)
    check: CheckForm = field(default_factory=CheckForm)
    tune: TuneForm = field(default_factory=TuneForm)


def restored(kind: Any, saved: object) -> Any:
    """The form that `asdict` made this from. A field that is absent or amiss takes its default."""
    given = saved if isinstance(saved, dict) else {}
    values = {}
    for each in fields(kind):
        if is_dataclass(each.type):
            values[each.name] = restored(each.type, given.get(each.name))
        elif each.name in given and _is_a(given[each.name], each.type):
            values[each.name] = given[each.name]
    return kind(**values)


def _is_a(value: Any, kind: Any) -> bool:
    parts = get_args(kind)
    if isinstance(kind, UnionType):
        return any(_is_a(value, part) for part in parts)
    if type(value) is not (get_origin(kind) or kind):
        return False
    if isinstance(value, dict):
        return all(_is_a(key, parts[0]) and _is_a(each, parts[1]) for key, each in value.items())
    return not parts or all(_is_a(each, parts[0]) for each in value)
