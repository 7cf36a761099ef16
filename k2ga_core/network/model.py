"""A graph with fitted local models: what users ask their questions of, by name."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core import limits
from k2ga_core.data import GAP, Dataset, Schema
from k2ga_core.errors import K2GAError
from k2ga_core.graph.structure import make_graph
from k2ga_core.network import (
    drivers,
    intervention,
    prediction,
    relationship,
    rowwise,
    sampling,
    tabulation,
    values,
)
from k2ga_core.network.evidence import (
    Evidence,
    Finding,
    column_number,
    column_numbers,
    findings,
    note_on,
    state_index,
)
from k2ga_core.network.grid import Grid
from k2ga_core.network.inference import infer, joint
from k2ga_core.network.local.blanks import with_blanks
from k2ga_core.network.local.fitter import CYCLE, Fitter
from k2ga_core.network.local.protocol import LocalModel, Model, blanket
from k2ga_core.network.local.tables import Table
from k2ga_core.network.prediction import Rows

MOST_LINES = 200_000  # of a joint answer, or of a table that is worked out from another model


class Network:
    """A Bayesian network. Take one from a result, or from `read_network`.

    It refers to the rows that it was fitted on, and fits each local model when it is first needed.
    Nothing else about it changes, so threads may share it.

    An answer's `attrs["error"]` is 0 if it is exact. If the network is too dense for that, the
    answer is sampled, and the error is half the width of its 95% interval. `attrs["rows"]` is how
    many rows have the evidence, and `attrs["note"]` has a caution if they are few.
    """

    def __init__(
        self,
        dataset: Dataset,
        graph: nx.DiGraph,
        ess: float,
        model: str = "tables",
        target: str | None = None,
        given: Iterable[LocalModel] = (),
    ) -> None:
        """`dataset` has no gaps left, and `graph` comes from `make_graph`."""
        self.dataset, self.schema, self.graph, self.ess = dataset, dataset.schema, graph, float(ess)
        aim = None if target is None else column_number(self.schema, target)
        self._fitter = Fitter(dataset, self.ess, model == "smooth", aim, given)
        self._grids, self._signs = self._fitter.grids, dict[int, list[int]]()
        self.model = self._fitter.model(graph.edges, own=True)

    @classmethod
    def of_tables(cls, schema: Schema, tables: Model) -> Network:
        """A network with no rows behind it. Its arrows are taken as given."""
        names = schema.names
        edges = [(names[p], names[child]) for child, each in tables.items() for p in each.parents]
        if not nx.is_directed_acyclic_graph(nx.DiGraph(edges)):
            raise K2GAError(CYCLE)
        empty = Dataset(schema, np.empty((len(names), 0), np.uint8))
        return cls(empty, make_graph(names, edges, set(edges)), 1, given=tables.values())

    def __repr__(self) -> str:
        return f"<Network of {len(self.graph)} columns and {self.graph.size()} edges>"

    def parents(self, column: str) -> list[str]:
        """A column's parents, in the order of its table's axes."""
        return [self.schema.names[parent] for parent in self._local(column).parents]

    def describe(self, column: str) -> str:
        """A sentence on the column's local model."""
        local = self._local(column)
        if len(self.dataset) and not local.parents:
            return "It has no parents, so it is spread as in the rows."
        return local.describe(self.schema.names)

    def table(self, column: str) -> pd.DataFrame:
        """P(column | parents): a line for each setting of the parents, a column for each state.

        For a regression it is a coarse view, averaged over each range of a number.
        """
        settings, local = self._settings(column), self._local(column)
        table = tabulation.tabulate(local, self._grids, self.schema, local.parents)
        lines = table.reshape(len(settings), -1)
        return pd.DataFrame(lines, settings, self._states(column), copy=True)

    def support(self, column: str) -> pd.Series:
        """The number of rows behind each line of `table`."""
        settings = self._settings(column)
        counts = self._fitter.counted(self._local(column).members).counts().sum(axis=-1)
        return pd.Series(np.rint(counts).astype(np.int64).ravel(), settings, name="rows")

    @cached_property
    def as_tables(self) -> Network:
        """Itself if it holds only tables. Otherwise a copy that does, with numbers cut finely."""
        if all(isinstance(local, Table) for local in self.model.values()):
            return self
        return Network.of_tables(*tabulation.finely_cut(self.model, self._grids, self.graph))

    def relationship(self, a: str, b: str) -> relationship.Relationship:
        """How b goes with a in the observed rows: a Scatter, Boxes or Shares."""
        observed = self._observed()
        pair = (Grid(observed, column_number(self.schema, name), False) for name in (a, b))
        return relationship.relationship(*pair)

    def sign(self, parent: str, child: str) -> int:
        """1 if the child rises with the parent, -1 if it falls, and 0 if neither can be said."""
        local, number = self._local(child), column_number(self.schema, parent)
        if number not in local.parents:
            raise K2GAError(f'The network has no edge from "{parent}" to "{child}".')
        if local.child not in self._signs:
            *parents, own = map(self._fitter.features, local.members)
            self._signs[local.child] = relationship.signs(own, parents)
        return self._signs[local.child][local.parents.index(number)]

    def rows_matching(self, evidence: Evidence) -> int:
        """How many of the fitted rows are known to have all of this evidence."""
        return self._matching(findings(self._grids, evidence).values())

    def query(self, column: str | Iterable[str], evidence: Evidence = None) -> pd.Series:
        """The chance of each state of a column, or of each combination for a list of them."""
        if not pd.api.types.is_list_like(column):
            return self.marginals(evidence, [str(column)]).set_axis(self._states(str(column)))
        targets, seen = column_numbers(self.schema, column), findings(self._grids, evidence)
        index = self._combinations(targets, MOST_LINES, "A joint answer", "Ask for fewer columns.")
        states = [self._grids[target].states for target in targets]
        chances, error = joint(self.model, targets, states, _fits(seen))
        return self._noted(pd.Series(chances.ravel(), index, name="probability"), seen, error)

    def marginals(
        self, evidence: Evidence = None, columns: Iterable[str] | None = None
    ) -> pd.Series:
        """As `query`, for many columns at once (by default all), indexed by column and state."""
        targets, seen = column_numbers(self.schema, columns), findings(self._grids, evidence)
        chances, error = infer(self.model, targets, _fits(seen))
        index = state_index(self.schema, targets)
        answer = pd.Series(self._by_state(chances, targets), index, name="probability")
        return self._noted(answer, seen, error)

    def expect(self, column: str, evidence: Evidence = None) -> pd.Series:
        """A number's `mean`, and the `low` and `high` ends of its middle 90%."""
        target, seen = column_number(self.schema, column), findings(self._grids, evidence)
        chances, error = infer(self.model, [target], _fits(seen))
        own = seen[target].rows if target in seen else None
        return self._noted(values.summary(self._grids[target], chances[target], own), seen, error)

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
        if not found["path"].any():
            answer.attrs["note"] = "no path in this network"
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
        fixed, seen = findings(self._grids, do), findings(self._grids, evidence)
        cut, known = intervention.surgery(self._grids, fixed, seen)
        setting, watched = [names[c] for c in fixed], [names[c] for c in [*targets, *known]]
        answers, reached = [], set()
        for graph in [self.graph, *map(self._checked, also)]:
            for edges in intervention.readings(graph, setting, watched):
                answers.append(infer({**self._fitter.model(edges), **cut}, targets, known))
                reached |= intervention.descendants(edges, setting)
        chances = np.array([self._by_state(each.chances, targets) for each in answers])
        index = state_index(self.schema, targets)
        path = index.get_level_values(0).isin(reached)
        answer = pd.DataFrame({"low": chances.min(0), "high": chances.max(0), "path": path}, index)
        return self._noted(answer, fixed | seen, max(each.error for each in answers))

    def drivers(self, outcome: str) -> pd.DataFrame:
        """The other columns, ranked by how much each alone tells about the outcome in the rows.

        `information` is that mutual information, in bits, and `share` its part of the outcome's
        entropy. `modelled` is the network's own figure for the information. `link` is direct,
        indirect, only with others, or no path.
        """
        return drivers.ranking(self.model, self._grids, self.graph, outcome)

    def rates(self, outcome: str, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """The rate of each state of the outcome in each state of other columns.

        It is indexed by column, state and outcome, and has `rows`, `observed` and `modelled`.
        """
        target = column_number(self.schema, outcome)
        others = [c for c in column_numbers(self.schema, columns) if c != target or columns]
        return drivers.rates(self.model, self._grids, target, others)

    def predict_probabilities(self, rows: Rows, column: str) -> pd.DataFrame:
        """For each row, the chance of each state of a column, given the row's other cells.

        Gaps, absent columns and states never seen count as unobserved. `attrs["unseen"]` counts
        the last by column, and `attrs["absent"]` lists the columns that have no known value.
        """
        grid = self._grids[column_number(self.schema, column)]
        return prediction.probabilities(self.model, grid, self._placed(rows))

    def predict(self, rows: Rows, column: str) -> pd.Series:
        """For each row, a number's mean or else the likeliest state, in the column's own values.

        If no row has a gap in the column's Markov blanket, no other column is read, and
        `attrs["unseen"]` is empty.
        """
        target = column_number(self.schema, column)
        placed = self._placed(rows, around := blanket(self.model, target))
        if (placed.slots[around] == GAP).any():
            placed = self._placed(placed.frame)
        return prediction.predict(self.model, self._grids[target], placed)

    def likeliest(self, probabilities: pd.DataFrame) -> pd.Series:
        """The likeliest state in each line of an answer of `predict_probabilities`."""
        return prediction.likeliest(self.schema, probabilities)

    def impute(self, rows: Rows) -> pd.DataFrame:
        """The rows with each gap predicted. `attrs["filled"]` counts them by column."""
        return prediction.impute(self.model, self._grids, self._placed(rows))

    def log_likelihood(self, rows: Rows) -> float:
        """The mean log probability of a row, in nats. Gaps and states never seen are summed out."""
        if not (slots := self._placed(rows).slots).size:
            raise K2GAError("A likelihood needs at least one row.")
        logs = rowwise.log_likelihoods(self.model, slots)
        return float((logs - self._fitter.resolution(slots, ranges=True)).mean())

    def sample(self, rows: int, seed: int = 0) -> pd.DataFrame:
        """Synthetic rows."""
        most = min(limits.ROWS, limits.CELLS // len(self.model))
        for name, value, low, high in (("rows", rows, 1, most), ("seed", seed, 0, 2**63 - 1)):
            if not (isinstance(value, int | np.integer) and low <= value <= high):
                raise K2GAError(
                    f"{name} must be a whole number from {low} to {high:,}, not {value!r}."
                )
        slots = sampling.draw(with_blanks(self.model), rows, rng := np.random.default_rng(seed))
        drawn = {c: values.drawn(self._grids[c], slots[c], rng) for c in self.model}
        return pd.DataFrame({name: drawn[c] for c, name in enumerate(self.schema.names)})

    def penalised_gain(self) -> float:
        """The local models' log likelihood over that of no edges, less their price, in nats."""
        return self._fitter.gain(self.model)

    def log_likelihoods(self, test: Dataset) -> np.ndarray:
        """One for each row. Numbers are measured by rank, so that no cuts change the scale."""
        slots = np.array([grid.place_rows(test) for grid in self._grids])
        logs = rowwise.log_likelihoods(self.model, slots)
        return logs - self._fitter.resolution(slots, ranges=False)

    def chances(self, test: Dataset, column: str) -> np.ndarray:
        """A column's chances [row, state] given each row's other cells, in the test's states."""
        slots = np.array([grid.place_rows(test) for grid in self._grids])
        target = column_number(self.schema, column)
        onto = self._grids[target].overlap(test.schema.columns[str(column)])
        onto /= onto.sum(axis=1, keepdims=True)
        return prediction.project(self.model, slots, target, onto, aim=rowwise.ROUGH)[0]

    def _matching(self, found: Iterable[Finding]) -> int:
        rows = np.ones(len(self.dataset), bool)
        for each in found:
            rows &= each.rows
        return int(self.dataset.cases.sum(where=rows))

    def _noted(self, answer: Any, seen: Mapping[int, Finding], error: float) -> Any:
        rows = self._matching(seen.values()) if len(self.dataset) else None
        answer.attrs = {"error": error, "rows": rows, "note": note_on(rows) if seen else ""}
        return answer

    def _by_state(self, chances: Mapping[int, np.ndarray], targets: list[int]) -> np.ndarray:
        return np.concatenate([self._grids[t].by_state(chances[t]) for t in targets])

    def _checked(self, graph: nx.DiGraph) -> nx.DiGraph:
        """Another graph, on exactly this network's columns."""
        self._observed()
        for name in set(graph) - set(self.schema.names):
            column_number(self.schema, name)
        self._fitter.model(graph.edges)
        if len(graph) < len(self.graph):
            graph = graph.copy()
            graph.add_nodes_from(self.graph)
        return graph

    def _observed(self) -> Dataset:
        if not len(self.dataset):
            raise K2GAError("That needs rows, and this network has none. Fit it to a table.")
        return self.dataset.observed

    def _placed(self, rows: Rows, only: list[int] | None = None) -> prediction.Placed:
        return prediction.place(self._grids, rows, only)

    def _local(self, column: str) -> LocalModel:
        return self.model[column_number(self.schema, column)]

    def _states(self, column: str) -> pd.Index:
        return pd.Index(self.schema.states[str(column)], name=str(column))

    def _settings(self, column: str) -> pd.Index:
        if not (local := self._local(column)).parents:
            return pd.Index(["all rows"])
        most = limits.TABLE_CELLS if isinstance(local, Table) else MOST_LINES
        return self._combinations(
            local.parents, most, f'A table of "{column}"', "Query it instead."
        )

    def _combinations(self, columns: Iterable[int], most: int, what: str, advice: str) -> pd.Index:
        levels = [self._states(self.schema.names[column]) for column in columns]
        if (lines := math.prod(map(len, levels))) > most:
            raise K2GAError(f"{what} would have {lines:,} lines; the limit is {most:,}. {advice}")
        return pd.MultiIndex.from_product(levels)


def _fits(seen: Mapping[int, Finding]) -> dict[int, np.ndarray]:
    return {column: each.fits for column, each in seen.items()}
