"""Every option once: its default, its range and its help. The command line and the page read it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, NamedTuple

from k2ga_core import limits
from k2ga_core.errors import K2GAError, unknown

type Pair = tuple[str, str]

TABLE_SCORES = ("bdeu", "k2", "bds", "bic", "aic", "blend")


class Cutting(NamedTuple):
    bins: int
    method: str


@dataclass(frozen=True)
class Option:
    """What an interface needs to offer one setting.

    `kind` is choice, int, float, bool, rates (two floats), column, names, pairs, tiers or
    mapping. A column's `choices` are what it takes besides a name.
    """

    group: str
    label: str
    help: str
    kind: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[Any, ...] = ()
    optional: bool = False


def _option(default: Any, *description: Any, **more: Any) -> Any:
    metadata = {"option": Option(*description, **more)}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, eq=False)
class Settings:
    """A checked, complete set of options. Make one with `Settings.of(**keywords)`."""

    # fmt: off
    preset: str = _option(
        "default", "search", "Preset",
        "default is the fast, accurate search. paper is the algorithm as Faulkner published it.",
        "choice", choices=("default", "paper"))
    method: str = _option(
        "k2ga", "search", "Method",
        "The learner. Those other than k2ga are here for comparison.",
        "choice", choices=("k2ga", "k2", "hill-climbing", "ges", "order-ga", "matrix-ga"))
    order: tuple[str, ...] = _option(
        (), "search", "Order for K2",
        "The columns, causes first, for the k2 method. Empty means the table's own order.",
        "names")
    start: tuple[Pair, ...] = _option(
        (), "search", "Starting network",
        "Edges, parent first, for the search to begin from. It is free to change them.",
        "pairs")
    population_size: int = _option(
        10, "search", "Population",
        "How many candidate networks evolve together. More is slower and more thorough.",
        "int", 2, 10_000)
    generations: int = _option(
        10_000, "search", "Most generations",
        "The search ends after this many rounds of breeding, if nothing ends it sooner.",
        "int", 1, 10_000_000)
    cull_rate: float = _option(
        0.5, "search", "Cull rate",
        "The share of the population, worst first, that is replaced in each generation.",
        "float", 0.01, 0.99)
    crossover_rate: float = _option(
        0.4, "search", "Crossover rate",
        "The chance that a new member mixes two parents instead of copying one.",
        "float", 0, 1)
    mutation_rate: float = _option(
        0.9, "search", "Mutation rate",
        "The chance that a member is changed at random before it is scored.",
        "float", 0, 1)
    max_new_connections: int = _option(
        2, "search", "New connections",
        "The most partners that one mutation draws for a column from the heatmap.",
        "int", 0, limits.PARENTS)
    order_step: float = _option(
        0.12, "search", "Order step",
        "How far one mutation disturbs the order of the columns.",
        "float", 0, 1)
    initial_connections: Any = _option(
        "mutual-information", "search", "Starting heatmap",
        "Where the search looks first: at related columns, everywhere alike, or at likely edges.",
        "choice", choices=("mutual-information", "uniform", "posterior"))
    adaptive: bool = _option(
        True, "search", "Adapt the heatmap",
        "Look more often at the connections that good networks hold.",
        "bool")
    learning_rates: tuple[float, float] = _option(
        (0.005, 0.02), "search", "Learning rates",
        "How fast the heatmap adapts, in the first generation and in the last.",
        "rates", 0.0001, 1)

    patience: int | None = _option(
        100, "stopping", "Patience",
        "Stop after this many generations without a better network, or sooner if they are slow.",
        "int", 1, optional=True)
    time_limit: float | None = _option(
        None, "stopping", "Time limit, seconds",
        "Stop after this long, and keep the best network so far.",
        "float", 0, optional=True)
    work_limit: float | None = _option(
        None, "stopping", "Work limit",
        "Stop after this much counted work. Unlike a time limit, it repeats exactly.",
        "float", 0, optional=True)
    target_score: float | None = _option(
        None, "stopping", "Target score",
        "Stop as soon as a network scores this well.",
        "float", optional=True)

    model: str = _option(
        "auto", "prior", "Model",
        "tables cuts numbers into ranges, and smooth fits lines and curves. auto tries both.",
        "choice", choices=("auto", "tables", "smooth"))
    target: str | None = _option(
        None, "prior", "Target",
        "A column to predict as well as possible.",
        "column", optional=True)
    score: str | None = _option(
        None, "prior", "Score",
        "How a network's fit to the rows is measured. Left empty, it suits the model.",
        "choice", choices=(*TABLE_SCORES, "gaussian"), optional=True)
    ess: float = _option(
        1.0, "prior", "Equivalent sample size",
        "The weight of the prior, in imaginary rows. More gives smoother tables and more edges.",
        "float", 0.001, 100_000)
    edge_penalty: float | None = _option(
        None, "prior", "Edge penalty",
        "The evidence, in nats, that each edge must earn. Left empty, it is ln(columns).",
        "float", 0, 1_000_000, optional=True)
    max_parents: int = _option(
        8, "prior", "Most parents",
        "The most edges that may point into one column.",
        "int", 0, limits.COLUMNS)
    min_rows: float = _option(
        5.0, "prior", "Rows to a parent setting",
        "Parents may not split the rows into groups that are, on average, smaller than this.",
        "float", 0, limits.ROWS)

    forbidden_pairs: tuple[Pair, ...] = _option(
        (), "constraints", "Forbidden connections",
        "Pairs of columns with no edge between them, either way.",
        "pairs")
    forbidden_edges: tuple[Pair, ...] = _option(
        (), "constraints", "Forbidden directions",
        "Edges, parent first, that may not appear. The reverse still may.",
        "pairs")
    required_edges: tuple[Pair, ...] = _option(
        (), "constraints", "Required edges",
        "Edges, parent first, that every network must have.",
        "pairs")
    tiers: tuple[tuple[str, ...], ...] = _option(
        (), "constraints", "Tiers",
        "Groups of columns, earliest first. No edge runs from a later group to an earlier one.",
        "tiers")
    closed_tiers: tuple[tuple[str, ...], ...] = _option(
        (), "constraints", "Closed tiers",
        "Groups of columns, such as a tier, with no edge between any two of their members.",
        "tiers")

    bins: int | None = _option(
        None, "data", "Bins",
        "Cut every column of numbers or dates into this many ranges, and learn from those.",
        "int", 2, limits.STATES, optional=True)
    binning: str | None = _option(
        None, "data", "Binning",
        "Cut numbers into ranges of equal rows, of equal width, or around their clusters.",
        "choice", choices=("quantile", "width", "kmeans"), optional=True)
    gaps: str = _option(
        "estimate", "data", "Gaps",
        "Treat a blank as an unknown value, make it a state of its own, or drop its row.",
        "choice", choices=("estimate", "state", "drop"))
    gap_markers: tuple[str, ...] = _option(
        (), "data", "Gap markers",
        "Texts or numbers, such as -99, that mean a gap in every column.",
        "names")
    columns: Mapping[str, Mapping[str, Any]] = _option(
        {}, "data", "Column choices",
        "Overrides for single columns, by name.",
        "mapping")
    filters: Mapping[str, Any] = _option(
        {}, "data", "Row filters",
        "Keep only the rows in which each named column has a listed value, or lies in a range.",
        "mapping")

    counts: str | bool | None = _option(
        None, "rows", "Counts",
        "A column that says how many cases each row stands for. Left empty, it is looked for.",
        "column", choices=(False,), optional=True)
    weights: str | None = _option(
        None, "rows", "Weights",
        "A column of sampling weights.",
        "column", optional=True)
    groups: str | bool | None = _option(
        None, "rows", "Groups",
        "A column that names the person or site that rows share. Left empty, it is looked for.",
        "column", choices=(False,), optional=True)
    time: str | None = _option(
        None, "rows", "Time",
        "The column that puts the rows in order.",
        "column", optional=True)
    lags: int = _option(
        0, "rows", "Lags",
        "How many earlier steps in time become columns of their own, such as x (t-1).",
        "int", 0, 100)
    distinct: bool = _option(
        False, "rows", "Count repeats once",
        "Keep one copy of rows that are in the table several times over.",
        "bool")

    seed: int = _option(
        0, "run", "Seed",
        "One seed gives one result. Change it to see how much is chance.",
        "int", 0, 2**63 - 1)
    threads: int | None = _option(
        None, "run", "Threads",
        "How many cores to use. Left empty, all of them. The result is the same.",
        "int", 1, 1024, optional=True)
    # fmt: on

    @classmethod
    def of(cls, **keywords: Any) -> Settings:
        """Check the keywords. One that is left out takes the preset's value."""
        return PRESETS[_checked("preset", keywords.get("preset", "default"))].but(**keywords)

    def but(self, **keywords: Any) -> Settings:
        """A copy with these keywords changed, and checked."""
        return replace(self, **{name: _checked(name, value) for name, value in keywords.items()})

    def keywords(self) -> dict[str, Any]:
        """The fewest keywords from which `Settings.of` gives these settings."""
        preset = PRESETS[self.preset]
        return ({} if self.preset == "default" else {"preset": self.preset}) | {
            name: value
            for name, value in vars(self).items()
            if hasattr(value, "columns") or value != getattr(preset, name)
        }

    def __post_init__(self) -> None:
        if self.score and self.model not in ("auto", self._model_of_score):
            raise K2GAError(
                f"The score {self.score} belongs to the {self._model_of_score} model, not the "
                f"{self.model} one. Leave out the score or the model."
            )

    @property
    def _model_of_score(self) -> str:
        return "tables" if self.score in TABLE_SCORES else "smooth"

    @property
    def named_model(self) -> str | None:
        """The model that these settings ask for, or None if the table is to choose."""
        if self.score:
            return self._model_of_score
        if self.model != "auto":
            return self.model
        return "tables" if self.bins or self.binning or self.preset == "paper" else None

    @property
    def learns_cuts(self) -> bool:
        """Whether the tables model may move the cuts from where `cutting` puts them."""
        named = self.bins or self.binning or self.preset == "paper"
        return not named and (self.model == "tables" or not self.score)

    @property
    def cutting(self) -> Cutting:
        """How numbers are first cut into ranges."""
        return Cutting(self.bins or 3, self.binning or "quantile")

    @property
    def table_score(self) -> str:
        """The score under the tables model. GES needs one on which equivalent networks tie."""
        classic = self.bins or self.binning or self.preset == "paper" or self.method == "ges"
        return self.score or ("bdeu" if classic else "blend")

    def penalty(self, columns: int) -> float:
        """The edge penalty in nats, on a table of this many columns."""
        return math.log(columns) if self.edge_penalty is None else self.edge_penalty


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Settings)}
CONSTRAINTS = tuple(name for name, each in OPTIONS.items() if each.group == "constraints")

PRESETS = {
    "default": Settings(),
    "paper": Settings(
        preset="paper",
        population_size=200,
        generations=50,
        cull_rate=0.5,
        crossover_rate=1.0,
        mutation_rate=0.4,
        max_new_connections=3,
        order_step=0.9,
        initial_connections="uniform",
        learning_rates=(0.05, 0.1),
        patience=None,
        edge_penalty=0.0,
        max_parents=3,
        min_rows=0.0,
    ),
}


def _checked(name: str, value: Any) -> Any:
    """The value in its plain, immutable form, or a refusal that says what is allowed."""
    if name not in OPTIONS:
        raise unknown("option", name, OPTIONS)
    option = OPTIONS[name]
    if value is None and option.optional:
        return None
    if name == "initial_connections" and hasattr(value, "columns"):
        return value.copy()
    if name == "start" and hasattr(value, "edges"):
        value = list(value.edges())
    match option.kind:
        case "int" | "float":
            return _number(name, value, option)
        case "choice":
            if isinstance(value, str) and value in option.choices:
                return value
            wanted = "one of " + ", ".join(option.choices)
        case "bool":
            if isinstance(value, Integral | bool) or type(value).__name__ == "bool":
                return bool(value)
            wanted = "true or false"
        case "column":
            if isinstance(value, str | Integral) and not isinstance(value, bool):
                return str(value)
            if value is False and option.choices:
                return value
            wanted = "a column's name" + ", or False for none" * bool(option.choices)
        case "mapping":
            if value is None or isinstance(value, Mapping):
                return {str(column): choice for column, choice in (value or {}).items()}
            wanted = "a mapping from column names"
        case "rates":
            if len(rates := _listed(name, value)) == 2:
                return tuple(_number(name, rate, option) for rate in rates)
            wanted = "two numbers"
        case "names":
            return tuple(map(str, _listed(name, value)))
        case _:
            groups = tuple(tuple(map(str, _listed(name, each))) for each in _listed(name, value))
            if option.kind == "tiers" or all(len(pair) == 2 for pair in groups):
                return groups
            wanted = "a list of pairs of column names"
    raise K2GAError(f"{name} must be {wanted}, not {value!r}.")


def _listed(name: str, value: Any) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        raise K2GAError(f"{name} has {value!r} where a list belongs.")
    return list(value)


def _number(name: str, value: Any, option: Option) -> float:
    whole = option.kind == "int"
    if (
        isinstance(value, Real)
        and not isinstance(value, bool)
        and option.low <= value <= option.high  # type: ignore[operator]
        and abs(value) != math.inf
        and not (whole and value % 1)
    ):
        return int(value) if whole else float(value)  # type: ignore[call-overload]
    bounds = [
        f" {words} {bound:,}"
        for words, bound in (("from", option.low), ("to", option.high))
        if math.isfinite(bound)
    ]
    kind = "a whole number" if whole else "a number"
    raise K2GAError(f"{name} must be {kind}{''.join(bounds)}, not {value!r}.")
