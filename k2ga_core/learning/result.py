"""What a run found, and how."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.data import Dataset, Prepared, Schema, storage
from k2ga_core.data.report import as_learned
from k2ga_core.errors import K2GAError
from k2ga_core.graph.structure import Arrows, Edge, make_graph
from k2ga_core.learning.progress import HISTORY, Labels, Line, history_frame
from k2ga_core.reading.spelling import counted
from k2ga_core.settings import Settings
lazy from k2ga_core import export
lazy from k2ga_core.export import report
lazy from k2ga_core.learning import chances, notes
lazy from k2ga_core.network import Network
lazy from k2ga_core.studies import effects

_FACTS = {
    "score": float,
    "stop_reason": str,
    "seconds": float,
    "work": int,
    "local_scores": int,
    "cache_hits": int,
    "steered": bool,
    "model": str,
    "model_reason": str,
}
_UNLESS_SAVED = {"model": "tables", "model_reason": "It was saved with probability tables."}


class Account(Protocol):
    """What was done to the table: column by column, and in one line."""

    @property
    def report(self) -> pd.DataFrame: ...

    @property
    def summary(self) -> str: ...


class SavedAccount(NamedTuple):
    report: pd.DataFrame
    summary: str
    advice: list[notes.Note] | None = None  # it is worked out again if it was not saved


def account_of(source: Prepared | Dataset) -> Account:
    if isinstance(source, Prepared):
        return source
    names = source.schema.names
    summary = f"{counted(len(source), 'row')} and {counted(len(names), 'column')} used."
    return SavedAccount(pd.DataFrame({"column": names, "name": names}), summary)


class Course(NamedTuple):
    """How a search went. The matrices are numbered as `labels` says."""

    labels: Labels
    history: list[Line]
    frames: dict[int, np.ndarray]  # C after some of the generations, the last among them
    member_shares: np.ndarray


@dataclass(eq=False, kw_only=True)
class Result:
    """A learned network. What takes time to build is built when first read.

    `score` is the log score less the edge penalty. `local_scores` counts those asked for, and
    `cache_hits` those that needed no counting. `changes` lists the generations at which the
    constraints changed; `settings` has the last of them. `dataset` is what was scored, with its
    gaps filled. `model` is "tables" or "smooth", and `model_reason` says why.
    """

    score: float
    stop_reason: str
    seconds: float
    model: str
    model_reason: str = field(repr=False)
    settings: Settings = field(repr=False)
    dataset: Dataset = field(repr=False)
    arrows: Arrows = field(repr=False)
    account: Account = field(repr=False)
    course: Course = field(repr=False)
    work: int = field(repr=False)
    local_scores: int = field(repr=False)
    cache_hits: int = field(repr=False)
    steered: bool = field(repr=False)
    changes: tuple[int, ...] = field(repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Result.from_parts, self.to_parts()

    @property
    def schema(self) -> Schema:
        return self.dataset.schema

    @property
    def columns(self) -> pd.DataFrame:
        """What was done to each column, and why."""
        return self.final_account.report

    @property
    def summary(self) -> str:
        return self.final_account.summary

    @cached_property
    def final_account(self) -> Account:
        """`account`, with what learning then made of the numbers."""
        if not isinstance(before := self.account, Prepared) or not self.dataset.numbers:
            return before
        outcomes = as_learned(before.outcomes, self.dataset, self.model == "smooth")
        return Prepared(
            before.table, self.dataset.observed, before.rows, outcomes.copy, before.roles
        )

    @property
    def edges(self) -> list[Edge]:
        return self.arrows.edges

    @cached_property
    def graph(self) -> nx.DiGraph:
        return make_graph(self.schema.names, *self.arrows)

    @cached_property
    def network(self) -> Network:
        """The graph with a local model for each column."""
        return Network(
            self.dataset, self.graph.copy(), self.settings.ess, self.model, self.settings.target
        )

    @cached_property
    def advice(self) -> list[notes.Note]:
        """What to know before trusting the network, and what might be done about it."""
        saved = self.account.advice if isinstance(self.account, SavedAccount) else None
        return notes.find(self) if saved is None else saved

    @property
    def notes(self) -> list[str]:
        return [note.text for note in self.advice]

    @cached_property
    def edge_chances(self) -> pd.DataFrame:
        """How likely each connection is, and each of its directions."""
        return chances.edge_chances(self)

    @cached_property
    def annotated_graph(self) -> nx.DiGraph:
        """The graph, with the strength, direction and sign of each edge."""
        return chances.annotated(self)

    def effect(self, outcome: str, cause: str, **options: Any) -> effects.Effect:
        """What changing the cause would do to the outcome, estimated from the rows."""
        return effects.estimate(self, outcome, cause, **options)

    def report(
        self, path: str | os.PathLike[str], studies: Iterable[Any] = (), **source: Any
    ) -> None:
        """Write one page that tells what was found, by this run and by these studies of it.

        `name` and `read_options` say how the page's recipe should read the table.
        """
        report.write(self, path, studies, **source)

    @cached_property
    def history(self) -> pd.DataFrame:
        return history_frame(self.course.history)

    @cached_property
    def connection_probabilities(self) -> pd.DataFrame:
        return self.course.labels.frame(self.course.frames[max(self.course.frames)])

    @cached_property
    def member_shares(self) -> pd.DataFrame:
        return self.course.labels.frame(self.course.member_shares)

    @cached_property
    def frames(self) -> dict[int, pd.DataFrame]:
        """C after some of the generations, from its start (0) to its end."""
        return {at: self.course.labels.frame(each) for at, each in self.course.frames.items()}

    def drop_frames(self) -> None:
        """Free every frame of C but the last."""
        last = max(self.course.frames)
        self.course = self.course._replace(frames={last: self.course.frames[last]})
        self.frames = {last: self.connection_probabilities}

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two results only if their scores can be compared: one table and one prior."""
        settings, prior = self.settings, tuple[Any, ...]()
        if self.model == "smooth":
            scored, prior = (
                self.dataset.observed,
                (self.model, settings.score, settings.edge_penalty),
            )
        else:
            scored = replace(self.dataset, numbers={})
            ess = settings.ess if settings.table_score in ("bdeu", "bds", "blend") else None
            examined = settings.learns_cuts and bool(self.dataset.numbers)
            prior = settings.table_score, ess, settings.penalty(len(self.schema.names)), examined
        parts = prior, settings.groups is False, scored.fingerprint  # False ignores repeats too
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def cache_hit_rate(self) -> float:
        return self.cache_hits / max(self.local_scores, 1)

    @property
    def repeatable(self) -> bool:
        """Whether `settings` give this very result again."""
        return not self.steered and self.stop_reason not in ("stopped", "time_limit")

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the network to a file. The suffix picks the format."""
        export.write(
            self.network, path, None if export.holds_tables(path) else self.annotated_graph
        )

    def to_parts(self) -> storage.Parts:
        """A dict for JSON, and frames for Parquet by name: all that `from_parts` needs."""
        network, frames = storage.take_apart(self.dataset)
        network["edges"] = [
            [parent, child, about["weight"], about["compelled"], about["required"]]
            for parent, child, about in self.graph.edges(data=True)
        ]
        saved = {name: getattr(self, name) for name in (*_FACTS, "summary")}
        saved |= {"settings": vars(self.settings).copy(), "network": network}
        saved |= {"changes": list(self.changes), "frames": list(self.frames)}
        saved["advice"] = list(map(list, self.advice))
        frames |= {"columns": self.columns, "history": self.history}
        for name, some in {
            "frames": list(self.frames.values())[:-1],
            "connection_probabilities": [self.connection_probabilities],
            "member_shares": [self.member_shares],
        }.items():
            frames[name] = pd.DataFrame({"cell": np.ravel([each.to_numpy() for each in some])})
        return saved, frames

    @classmethod
    def from_parts(cls, saved: Mapping[str, Any], frames: Mapping[str, pd.DataFrame]) -> Result:
        """The result that gave these parts. Damaged ones are refused."""
        try:
            saved = {**_UNLESS_SAVED, **saved}
            dataset = storage.put_together(saved["network"], frames)
            return cls(
                **{name: kind(saved[name]) for name, kind in _FACTS.items()},
                settings=Settings.of(**saved["settings"]),
                dataset=dataset,
                arrows=_saved_arrows(saved["network"]["edges"], dataset.schema),
                account=SavedAccount(
                    frames["columns"], str(saved["summary"]), _saved_advice(saved)
                ),
                course=_saved_course(Labels(dataset.schema.names), saved["frames"], frames),
                changes=tuple(map(int, saved["changes"])),
            )
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise K2GAError(f"The saved run is damaged: {error}") from error


def _saved_advice(saved: Mapping[str, Any]) -> list[notes.Note] | None:
    if "advice" not in saved:
        return None
    return [
        notes.Note(str(text), str(remedy), dict(changes))
        for text, remedy, changes in saved["advice"]
    ]


def _saved_arrows(lines: list[list[Any]], schema: Schema) -> Arrows:
    weights = {(parent, child): float(weight) for parent, child, weight, _, _ in lines}
    graph = nx.DiGraph(list(weights))
    if not set(graph) <= set(schema.names) or not nx.is_directed_acyclic_graph(graph):
        raise ValueError("its edges are not a network of its columns")
    pinned, required = ({(line[0], line[1]) for line in lines if line[i]} for i in (3, 4))
    return Arrows(list(weights), pinned, required, weights)


def _saved_course(
    labels: Labels, generations: list[int], frames: Mapping[str, pd.DataFrame]
) -> Course:
    def matrices(name: str) -> list[np.ndarray]:
        cells = frames[name]["cell"].to_numpy().reshape(-1, len(labels.names), len(labels.names))
        return list(map(labels.matrix, cells))

    history = list(frames["history"][list(HISTORY)].astype(HISTORY).itertuples(False, None))
    every = [*matrices("frames"), matrices("connection_probabilities")[0]]
    by_generation = dict(zip(map(int, generations), every, strict=True))
    return Course(labels, history, by_generation, matrices("member_shares")[0])
