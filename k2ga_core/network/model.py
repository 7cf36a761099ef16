"""A graph with fitted tables: what users ask their questions of, by name."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core import limits
from k2ga_core.data import GAP, Dataset, Encoded
from k2ga_core.errors import K2GAError
from k2ga_core.network import drivers, intervention, rowwise, sampling
from k2ga_core.network.evidence import column_number, column_numbers, known_states, state_index
from k2ga_core.network.inference import infer
from k2ga_core.network.local.fitter import Fitter
from k2ga_core.network.local.protocol import LocalModel, blanket
from k2ga_core.network.local.tables import even
from k2ga_core.reading.table import as_frame

type Rows = pd.DataFrame | str | os.PathLike[str]
Evidence = Mapping[str, Any] | None


class Network:
    """A Bayesian network. Take one from a result.

    It refers to the rows that it was fitted on, and counts each table when it is first needed.
    Nothing else about it changes, so threads may share it.

    An answer's `attrs["error"]` is 0 if it is exact. If the network is too dense for that, the
    answer is sampled, and the error is half the width of its 95% interval.
    """

    def __init__(
        self,
        dataset: Dataset,
        graph: nx.DiGraph,
        ess: float,
        model: str = "tables",
        target: str | None = None,
    ) -> None:
        """`dataset` has no gaps left, and `graph` comes from `make_graph`."""
        self.dataset, self.schema, self.graph, self.ess = dataset, dataset.schema, graph, float(ess)
        self._codes, self._observed = dataset.codes, dataset.observed.codes
        self._numbers = {name: number for number, name in enumerate(self.schema.names)}
        aim = None if target is None else column_number(self.schema, target)
        self._fitter = Fitter(dataset, self.ess, model == "smooth", aim)
        self._model_of = self._fitter.model
        self.model = self._model_of(graph.edges)

    def penalised_gain(self) -> float:
        """The local models' log likelihood over that of no edges, less their price, in nats."""
        return self._fitter.gain(self.model)

    def log_likelihoods(self, test: Dataset) -> np.ndarray:
        slots = np.array([grid.place_rows(test) for grid in self._fitter.grids])
        return rowwise.log_likelihoods(self.model, slots) - self._fitter.resolution(slots, False)

    def chances(self, test: Dataset, column: str) -> np.ndarray:
        slots = np.array([grid.place_rows(test) for grid in self._fitter.grids])
        target = column_number(self.schema, column)
        overlap = self._fitter.grids[target].overlap(test.schema.columns[column])
        found = rowwise.posteriors(self.model, slots, target)[0].T
        return found @ (overlap / overlap.sum(axis=1, keepdims=True))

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
        targets = column_numbers(self.schema, columns)
        chances, error = infer(self.model, targets, known_states(self.schema, evidence))
        values = np.concatenate([chances[target] for target in targets])
        answer = pd.Series(values, state_index(self.schema, targets), name="probability")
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
        targets, names = column_numbers(self.schema, columns), self.schema.names
        fixed = known_states(self.schema, do)
        known = known_states(self.schema, evidence, fixed)
        setting, watched = [names[c] for c in fixed], [names[c] for c in [*targets, *known]]
        answers, reached = [], set()
        for graph in [self.graph, *map(self._checked, also)]:
            for edges in intervention.readings(graph, setting, watched):
                model = self._model_of(edges)
                answers.append(
                    infer({**model, **{c: even(model[c]) for c in fixed}}, targets, known)
                )
                reached |= intervention.descendants(edges, setting)
        chances = np.array([np.concatenate([a.chances[t] for t in targets]) for a in answers])
        index = state_index(self.schema, targets)
        path = index.get_level_values(0).isin(reached)
        answer = pd.DataFrame({"low": chances.min(0), "high": chances.max(0), "path": path}, index)
        answer.attrs["error"] = max(each.error for each in answers)
        return answer

    def drivers(self, outcome: str) -> pd.DataFrame:
        """The other columns, ranked by how much each alone tells about the outcome.

        `information` is the mutual information in the network, in bits, and `share` its part of
        the outcome's entropy. `link` is direct, indirect, only with others, or no path.
        """
        return drivers.ranking(self.schema, self.model, self.graph, outcome)

    def rates(self, outcome: str, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """The rate of each state of the outcome in each state of other columns.

        It is indexed by column, state and outcome, and has `rows`, `observed` and `modelled`.
        """
        target = column_number(self.schema, outcome)
        others = [c for c in column_numbers(self.schema, columns) if c != target or columns]
        return drivers.rates(self.schema, self.model, self._observed, target, others)

    def predict_probabilities(self, rows: Rows, column: str) -> pd.DataFrame:
        """For each row, the chance of each state of a column, given the row's other cells.

        Gaps, absent columns and states never seen count as unobserved. `attrs["unseen"]` counts
        the last by column, and `attrs["absent"]` lists the columns that have no known value.
        """
        frame = as_frame(rows)
        return self._chances(self._encoded(frame), column, frame.index)

    def predict(self, rows: Rows, column: str) -> pd.Series:
        """The likeliest state for each row, in the column's own values.

        If no row has a gap in the column's Markov blanket, no other column is read, and
        `attrs["unseen"]` is empty.
        """
        frame, around = as_frame(rows), blanket(self.model, column_number(self.schema, column))
        encoded = self._encoded(frame, only=around)
        if (encoded.codes[around] == GAP).any():
            encoded = self._encoded(frame)
        return self.likeliest(self._chances(encoded, column, frame.index))

    def likeliest(self, probabilities: pd.DataFrame) -> pd.Series:
        """The predictions that go with an answer of `predict_probabilities`."""
        codes = probabilities.to_numpy().argmax(axis=1).astype(np.uint8)
        answer = self.schema.decode(probabilities.columns.name, codes).set_axis(probabilities.index)
        answer.attrs = {key: probabilities.attrs[key] for key in ("error", "unseen")}
        return answer

    def log_likelihood(self, rows: Rows) -> float:
        """The mean log probability of a row, in nats. Gaps and states never seen are summed out."""
        codes = self._encoded(as_frame(rows)).codes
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

    def _checked(self, graph: nx.DiGraph) -> nx.DiGraph:
        """Another graph, on exactly this network's columns."""
        for name in set(graph) - set(self._numbers):
            column_number(self.schema, name)
        self._model_of(graph.edges)
        if len(graph) < len(self.graph):
            graph = graph.copy()
            graph.add_nodes_from(self.graph)
        return graph

    def _encoded(self, rows: pd.DataFrame, only: list[int] | None = None) -> Encoded:
        if not (places := self.schema.locate(rows)):
            raise K2GAError(
                f'The rows have none of the network\'s columns, such as "{self.schema.names[0]}". '
                "Check their header and separator."
            )
        if only is not None:
            wanted = [name for number in only if (name := self.schema.names[number]) in places]
            sources = [self.schema.columns[name].source for name in wanted]
            rows = rows.iloc[:, [places[name] for name in wanted]].set_axis(sources, axis=1)
        return self.schema.encode(rows)

    def _chances(self, encoded: Encoded, column: str, index: pd.Index) -> pd.DataFrame:
        target = column_number(self.schema, column)
        chances, error = rowwise.posteriors(self.model, encoded.codes, target)
        answer = pd.DataFrame(chances.T, index, self._states(column))
        empty = np.flatnonzero(encoded.codes.min(axis=1, initial=GAP) == GAP)
        absent = [self.schema.names[number] for number in empty if number != target]
        answer.attrs = {"error": error, "unseen": encoded.unseen, "absent": absent}
        return answer

    def _family(self, column: str) -> LocalModel:
        return self.model[column_number(self.schema, column)]

    def _states(self, column: str) -> pd.Index:
        return pd.Index(self.schema.states[str(column)], name=str(column))

    def _settings(self, column: str) -> pd.Index:
        if parents := self.parents(column):
            return pd.MultiIndex.from_product([self._states(parent) for parent in parents])
        return pd.Index(["all rows"])
