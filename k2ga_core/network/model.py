"""A graph with fitted tables: what users ask their questions of, by name."""

from __future__ import annotations

import math
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core import limits
from k2ga_core.data import GAP, Encoded, Schema
from k2ga_core.data.reading import as_frame
from k2ga_core.errors import K2GAError
from k2ga_core.network import drivers, intervention, rowwise, sampling
from k2ga_core.network.evidence import column_number, known_states
from k2ga_core.network.family import Family, Model
from k2ga_core.network.inference import infer
from k2ga_core.network.structure import Edge, make_graph

Rows = pd.DataFrame | str | os.PathLike[str]
Evidence = Mapping[str, Any] | None


class Network:
    """A Bayesian network. Make one with `fit`, or take it from a result.

    It refers to the rows that it was fitted on, and counts each table when it is first needed.
    Nothing else about it changes, so threads may share it.

    An answer's `attrs["error"]` is 0 if it is exact. If the network is too dense for that, the
    answer is sampled, and the error is half the width of its 95% interval.
    """

    def __init__(
        self, schema: Schema, codes: np.ndarray, observed: np.ndarray, graph: nx.DiGraph, ess: float
    ) -> None:
        self.schema, self.graph, self.ess = schema, graph, float(ess)
        self._codes, self._observed = codes, observed
        self._numbers = {name: number for number, name in enumerate(schema.names)}
        self._families: dict[tuple[int, ...], Family] = {}
        self.model = self._model_of(graph.edges)

    @classmethod
    def fit(
        cls,
        schema: Schema,
        codes: np.ndarray,
        edges: Iterable[Edge],
        ess: float,
        pinned: Collection[Edge] = frozenset(),
        required: Collection[Edge] = frozenset(),
        weights: Mapping[Edge, float] | None = None,
        observed: np.ndarray | None = None,
    ) -> Network:
        """Fit tables to `codes` [column, row], which has no gaps.

        If gaps were filled, pass the codes as they were before as `observed`, so that observed
        rates rest on real values only. `make_graph` explains the rest.
        """
        graph = make_graph(schema.names, edges, pinned, required, weights)
        return cls(schema, codes, codes if observed is None else observed, graph, ess)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """A JSON-able dict, and frames for Parquet by name: all that `from_parts` needs.

        The dict holds the schema, `ess`, and the edges with their attributes. The frames hold the
        coded rows, which pack into a few bits a cell, and which cells of them were gaps.
        """
        edges = [
            [parent, child, about["weight"], about["compelled"], about["required"]]
            for parent, child, about in self.graph.edges(data=True)
        ]
        cells = {"code": self._codes.ravel(), "gap": self._observed.ravel() == GAP}
        saved = {"schema": self.schema.to_json(), "ess": self.ess, "edges": edges}
        return saved, {"cells": pd.DataFrame(cells, copy=False)}

    @classmethod
    def from_parts(cls, saved: Mapping[str, Any], frames: Mapping[str, pd.DataFrame]) -> Network:
        """The network that gave these parts. Damaged ones are refused."""
        try:
            schema, ess = Schema.from_json(saved["schema"]), float(saved["ess"])
            codes, gaps = (
                frames["cells"][name].to_numpy(kind).reshape(len(schema.names), -1)
                for name, kind in (("code", np.uint8), ("gap", np.bool_))
            )
            if (codes.max(axis=1) >= schema.arity).any() or not 0 < ess < math.inf:
                raise ValueError("a number is out of range")
            weights = {(parent, child): weight for parent, child, weight, _, _ in saved["edges"]}
            pinned, required = ({tuple(e[:2]) for e in saved["edges"] if e[i]} for i in (3, 4))
            observed = np.where(gaps, np.uint8(GAP), codes) if gaps.any() else None
            return cls.fit(schema, codes, weights, ess, pinned, required, weights, observed)
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise K2GAError(f"The saved network is damaged: {error}") from error

    def __repr__(self) -> str:
        return f"<Network of {len(self.graph)} columns and {self.graph.size()} edges>"

    def parents(self, column: str) -> list[str]:
        """A column's parents, in the order of its table's axes."""
        return [self.schema.names[parent] for parent in self._family(column).parents]

    def table(self, column: str) -> pd.DataFrame:
        """P(column | parents): a line for each setting of the parents, a column for each state."""
        family = self._family(column)
        lines = family.table.reshape(-1, family.shape[-1])
        return pd.DataFrame(lines, self._settings(column), self._states(column), copy=True)

    def support(self, column: str) -> pd.Series:
        """The number of rows behind each line of `table`."""
        counts = self._family(column).counts().sum(axis=-1).ravel()
        return pd.Series(counts, self._settings(column), name="rows")

    def rows_matching(self, evidence: Evidence) -> int:
        """How many of the fitted rows are known to have all of these states."""
        matches = np.ones(self._observed.shape[1], bool)
        for column, state in known_states(self.schema, evidence).items():
            matches &= self._observed[column] == state
        return int(matches.sum())

    def query(self, column: str, evidence: Evidence = None) -> pd.Series:
        """The chance of each state of a column, when the evidence is seen."""
        found = self.marginals(evidence, [column])
        answer = pd.Series(found.to_numpy(), self._states(column), name="probability")
        answer.attrs = found.attrs
        return answer

    def marginals(
        self, evidence: Evidence = None, columns: Iterable[str] | None = None
    ) -> pd.Series:
        """As `query`, for many columns at once (by default all), indexed by column and state."""
        targets = self._targets(columns)
        chances, error = infer(self.model, targets, known_states(self.schema, evidence))
        values = np.concatenate([chances[target] for target in targets])
        answer = pd.Series(values, self._index(targets), name="probability")
        answer.attrs["error"] = error
        return answer

    def intervene(
        self, column: str, do: Evidence, evidence: Evidence = None, also: Iterable[nx.DiGraph] = ()
    ) -> pd.DataFrame:
        """The chance of each state of a column when `do` is set and the evidence is then seen.

        `low` and `high` span the equivalent networks, and those of the graphs in `also`, such as
        resampled ones. Hidden common causes are assumed away. If none of the networks has a path
        from `do` to the column, `attrs["note"]` says so.
        """
        found = self.effects(do, evidence, [column], also)
        answer = found[["low", "high"]].set_axis(self._states(column))
        answer.attrs["note"] = "" if found["path"].any() else "no path in this network"
        return answer

    def effects(
        self,
        do: Evidence,
        evidence: Evidence = None,
        columns: Iterable[str] | None = None,
        also: Iterable[nx.DiGraph] = (),
    ) -> pd.DataFrame:
        """As `intervene`, for many columns at once. `path` is whether `do` can reach each."""
        targets, names = self._targets(columns), self.schema.names
        fixed = known_states(self.schema, do)
        known = known_states(self.schema, evidence, fixed)
        setting, watched = [names[c] for c in fixed], [names[c] for c in [*targets, *known]]
        answers, reached = [], set()
        for graph in [self.graph, *map(self._checked, also)]:
            for edges in intervention.readings(graph, setting, watched):
                model = self._model_of(edges)
                answers.append(
                    infer({**model, **{c: model[c].cut() for c in fixed}}, targets, known)
                )
                reached |= intervention.descendants(edges, setting)
        chances = np.array([np.concatenate([a.chances[t] for t in targets]) for a in answers])
        index = self._index(targets)
        path = index.get_level_values(0).isin(reached)
        answer = pd.DataFrame({"low": chances.min(0), "high": chances.max(0), "path": path}, index)
        answer.attrs["error"] = max(each.error for each in answers)
        return answer

    def drivers(self, outcome: str) -> pd.DataFrame:
        """The other columns, ranked by how much each alone tells about the outcome.

        `information` is the mutual information in the network, in bits, and `share` its part of
        the outcome's entropy. `link` is direct, indirect, only with others, or no path.
        """
        target = column_number(self.schema, outcome)
        links = drivers.links(self.graph, self.schema.names[target])
        telling = [self._numbers[n] for n, link in links.items() if link in ("direct", "indirect")]
        joints, error = drivers.modelled_pairs(self.model, target, [target, *telling])
        bits = {self.schema.names[c]: drivers.information(joint) for c, joint in joints.items()}
        ranked = pd.DataFrame({"information": bits, "link": links}, pd.Index(links, name="column"))
        ranked = ranked.fillna({"information": 0.0})
        ranked.insert(1, "share", ranked["information"] / (bits[self.schema.names[target]] or 1))
        ranked = ranked.sort_values("information", ascending=False, kind="stable")
        ranked.attrs["error"] = error
        return ranked

    def rates(self, outcome: str, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """The rate of each state of the outcome in each state of other columns.

        It is indexed by column, state and outcome, and has `rows`, `observed` and `modelled`.
        """
        target = column_number(self.schema, outcome)
        others = self._targets(columns)
        others = [column for column in others if column != target or columns is not None]
        joints, error = drivers.modelled_pairs(self.model, target, others)
        modelled = np.vstack([joints[column] for column in others])
        seen = self._observed
        counts = np.vstack(
            [drivers.observed_pairs(seen[c], seen[target], joints[c].shape) for c in others]
        )
        rows = counts.sum(axis=1, keepdims=True)
        with np.errstate(invalid="ignore"):  # a state that no row has gets no rate
            parts = {
                "rows": np.broadcast_to(rows, counts.shape),
                "observed": counts / rows,
                "modelled": modelled / modelled.sum(axis=1, keepdims=True),
            }
        labels = [(*line, state) for line in self._index(others) for state in self._states(outcome)]
        index = pd.MultiIndex.from_tuples(labels, names=["column", "state", "outcome"])
        answer = pd.DataFrame({name: part.ravel() for name, part in parts.items()}, index)
        answer.attrs["error"] = error
        return answer

    def predict_probabilities(self, rows: Rows, column: str) -> pd.DataFrame:
        """For each row, the chance of each state of a column, given the row's other cells.

        Gaps, absent columns and states never seen count as unobserved. `attrs["unseen"]` counts
        the last by column, and `attrs["absent"]` lists the columns that have no known value.
        """
        target = column_number(self.schema, column)
        codes, unseen = self._encoded(rows)
        chances, error = rowwise.posteriors(self.model, codes, target)
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        answer = pd.DataFrame(chances.T, index, self._states(column))
        empty = np.flatnonzero(codes.min(axis=1, initial=GAP) == GAP)
        absent = [self.schema.names[number] for number in empty if number != target]
        answer.attrs = {"error": error, "unseen": unseen, "absent": absent}
        return answer

    def predict(self, rows: Rows, column: str) -> pd.Series:
        """The likeliest state for each row, in the column's own values."""
        return self.likeliest(self.predict_probabilities(rows, column))

    def likeliest(self, probabilities: pd.DataFrame) -> pd.Series:
        """The predictions that go with an answer of `predict_probabilities`."""
        codes = probabilities.to_numpy().argmax(axis=1).astype(np.uint8)
        answer = self.schema.decode(probabilities.columns.name, codes).set_axis(probabilities.index)
        answer.attrs = probabilities.attrs
        return answer

    def log_likelihood(self, rows: Rows) -> float:
        """The mean log probability of a row, in nats. Gaps and states never seen are summed out."""
        codes, _ = self._encoded(rows)
        if not codes.size:
            raise K2GAError("A likelihood needs at least one row.")
        return float(rowwise.log_likelihoods(self.model, codes).mean())

    def sample(self, rows: int, seed: int = 0) -> pd.DataFrame:
        """Synthetic rows. A binned column gives its ranges."""
        most = min(limits.ROWS, limits.CELLS // len(self.model))
        for name, value, low, high in (("rows", rows, 1, most), ("seed", seed, 0, 2**63 - 1)):
            if not (isinstance(value, int | np.integer) and low <= value <= high):
                raise K2GAError(
                    f"{name} must be a whole number from {low} to {high:,}, not {value!r}."
                )
        codes, _ = sampling.draw(self.model, rows, np.random.default_rng(seed))
        return pd.DataFrame({n: self.schema.decode(n, codes[i]) for n, i in self._numbers.items()})

    def _model_of(self, edges: Iterable[Edge]) -> Model:
        """Families for these edges. Those that several graphs have in common are counted once."""
        graph = nx.DiGraph()
        graph.add_nodes_from(self._numbers.values())
        graph.add_edges_from((self._numbers[a], self._numbers[b]) for a, b in edges)
        try:
            order = list(nx.topological_sort(graph))
        except nx.NetworkXUnfeasible as error:
            raise K2GAError("The edges form a cycle, which a Bayesian network cannot.") from error
        return {child: self._counted((*sorted(graph.pred[child]), child)) for child in order}

    def _counted(self, members: tuple[int, ...]) -> Family:
        if members not in self._families:
            shape = tuple(int(self.schema.arity[member]) for member in members)
            if math.prod(shape) > limits.TABLE_CELLS:
                raise K2GAError(
                    f'The table of "{self.schema.names[members[-1]]}" has {math.prod(shape):,} '
                    f"cells; the limit is {limits.TABLE_CELLS:,}. Give it fewer parents."
                )
            self._families[members] = Family(members, shape, self._codes, self.ess)
        return self._families[members]

    def _checked(self, graph: nx.DiGraph) -> nx.DiGraph:
        """Another graph, on exactly this network's columns."""
        for name in set(graph) - set(self._numbers):
            column_number(self.schema, name)
        self._model_of(graph.edges)
        if len(graph) < len(self.graph):
            graph = graph.copy()
            graph.add_nodes_from(self.graph)
        return graph

    def _encoded(self, rows: Rows) -> Encoded:
        if not self.schema.locate(rows := as_frame(rows)):
            raise K2GAError(
                f'The rows have none of the network\'s columns, such as "{self.schema.names[0]}". '
                "Check their header and separator."
            )
        return self.schema.encode(rows)

    def _family(self, column: str) -> Family:
        return self.model[column_number(self.schema, column)]

    def _targets(self, columns: Iterable[str] | None) -> list[int]:
        if columns is None:
            return list(self._numbers.values())
        names = [columns] if isinstance(columns, str) else columns
        if not (targets := list(dict.fromkeys(column_number(self.schema, n) for n in names))):
            raise K2GAError("Name at least one column.")
        return targets

    def _states(self, column: str) -> pd.Index:
        return pd.Index(self.schema.states[str(column)], name=str(column))

    def _settings(self, column: str) -> pd.Index:
        if parents := self.parents(column):
            return pd.MultiIndex.from_product([self._states(parent) for parent in parents])
        return pd.Index(["all rows"])

    def _index(self, targets: list[int]) -> pd.MultiIndex:
        names = [self.schema.names[target] for target in targets]
        pairs = [(name, state) for name in names for state in self.schema.states[name]]
        return pd.MultiIndex.from_tuples(pairs, names=["column", "state"])
