"""What a run found, and how."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.data import Prepared, Schema
from k2ga_core.errors import K2GAError
from k2ga_core.graph.structure import Edge
from k2ga_core.learning.progress import Snapshot
from k2ga_core.network import Network
from k2ga_core.settings import Settings

_FACTS = {
    "score": float,
    "stop_reason": str,
    "seconds": float,
    "work": int,
    "local_scores": int,
    "cache_hits": int,
    "steered": bool,
}
_MATRICES = ("connection_probabilities", "member_shares")


@dataclass(eq=False)
class Result:
    """A learned network. What takes time to build is built when first read.

    `score` is the log score less the edge penalty. `local_scores` counts those asked for, and
    `cache_hits` those that needed no counting. `changes` lists the generations at which the
    constraints changed; `settings` has the last of them. `filled_codes` is the table that was
    scored, with its gaps filled; a run from a project file has none.
    """

    settings: Settings = field(repr=False)
    score: float
    stop_reason: str
    seconds: float
    work: int = field(repr=False)
    local_scores: int = field(repr=False)
    cache_hits: int = field(repr=False)
    steered: bool = field(repr=False)
    changes: tuple[int, ...] = field(repr=False)
    _last: Snapshot = field(repr=False)
    _prepared: Prepared = field(repr=False)
    filled_codes: np.ndarray = field(repr=False)
    _frames: Mapping[int, np.ndarray] = field(repr=False)

    @cached_property
    def schema(self) -> Schema:
        return self._prepared.schema

    @cached_property
    def columns(self) -> pd.DataFrame:
        """What was done to each column, and why."""
        return self._prepared.report

    @cached_property
    def summary(self) -> str:
        return self._prepared.summary

    @cached_property
    def edges(self) -> list[Edge]:
        return self._last.edges

    @cached_property
    def graph(self) -> nx.DiGraph:
        return self._last.graph

    @cached_property
    def network(self) -> Network:
        """The graph with its probability tables."""
        graph, observed = self.graph.copy(), self._prepared.codes
        return Network(self.schema, self.filled_codes, observed, graph, self.settings.ess)

    @cached_property
    def history(self) -> pd.DataFrame:
        return self._last.history

    @cached_property
    def connection_probabilities(self) -> pd.DataFrame:
        return self._last.connection_probabilities

    @cached_property
    def member_shares(self) -> pd.DataFrame:
        return self._last.member_shares

    @cached_property
    def frames(self) -> dict[int, pd.DataFrame]:
        """C after some of the generations, from its start (0) to its end."""
        earlier = {at: self._last._labels.frame(frame) for at, frame in self._frames.items()}
        return earlier | {self._last.generation: self.connection_probabilities}

    def drop_frames(self) -> None:
        """Free every frame of C but the last."""
        if len(self.frames) > 1:
            self._frames, self.frames = {}, {max(self.frames): self.connection_probabilities}

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two results only if their scores can be compared: one table and one prior."""
        settings, schema = self.settings, self.schema
        ess = settings.ess if settings.score in ("bdeu", "bds") else None
        prior = settings.score, ess, settings.penalty(len(schema.names))
        digest = hashlib.sha256(repr((prior, schema.arity.tolist())).encode())
        digest.update(self.filled_codes.data)
        return digest.hexdigest()

    @property
    def cache_hit_rate(self) -> float:
        return self.cache_hits / max(self.local_scores, 1)

    @property
    def repeatable(self) -> bool:
        """Whether `settings` give this very result again."""
        return not self.steered and self.stop_reason not in ("stopped", "time_limit")

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the network to a file. The suffix picks the format."""
        from k2ga_core import export

        export.write(self.network, path)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """A dict for JSON, and frames for Parquet by name: all that `from_parts` needs."""
        network, frames = self.network.to_parts()
        saved = {name: getattr(self, name) for name in (*_FACTS, "summary", "fingerprint")}
        saved |= {"settings": vars(self.settings).copy(), "network": network}
        saved |= {"changes": list(self.changes), "frames": list(self.frames)}
        frames |= {"columns": self.columns, "history": self.history}
        matrices = {name: [getattr(self, name)] for name in _MATRICES}
        for name, some in (matrices | {"frames": list(self.frames.values())[:-1]}).items():
            frames[name] = pd.DataFrame({"cell": np.ravel([each.to_numpy() for each in some])})
        return saved, frames

    @classmethod
    def from_parts(cls, saved: Mapping[str, Any], frames: Mapping[str, pd.DataFrame]) -> Result:
        """The result that gave these parts. Damaged ones are refused."""
        result = cls.__new__(cls)
        try:
            network = Network.from_parts(saved["network"], frames)
            names = list(network.schema.names)

            def matrices(name: str) -> list[pd.DataFrame]:
                cells = frames[name]["cell"].to_numpy().reshape(-1, len(names), len(names))
                return [pd.DataFrame(matrix, names, names) for matrix in cells]

            held: dict[str, Any] = {name: kind(saved[name]) for name, kind in _FACTS.items()}
            held |= {name: matrices(name)[0] for name in _MATRICES}
            every = [*matrices("frames"), held["connection_probabilities"]]
            vars(result).update(
                held,
                settings=Settings.of(**saved["settings"]),
                changes=tuple(map(int, saved["changes"])),
                summary=str(saved["summary"]),
                fingerprint=str(saved["fingerprint"]),
                network=network,
                schema=network.schema,
                graph=network.graph.copy(),
                edges=list(network.graph.edges),
                columns=frames["columns"],
                history=frames["history"][["generation", "seconds", "best", "mean"]],
                frames=dict(zip(map(int, saved["frames"]), every, strict=True)),
            )
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise K2GAError(f"The saved run is damaged: {error}") from error
        return result
