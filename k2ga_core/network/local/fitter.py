"""Give each family of a dataset its local model."""

import math
from collections.abc import Iterable
from functools import cached_property

import networkx as nx
import numpy as np

from k2ga_core import limits
from k2ga_core.data import Dataset
from k2ga_core.errors import K2GAError
from k2ga_core.graph.structure import Edge
from k2ga_core.network.grid import Grid
from k2ga_core.network.local.features import Features
from k2ga_core.network.local.predictor import Predictor
from k2ga_core.network.local.protocol import LocalModel, Model
from k2ga_core.network.local.regression import Regression
from k2ga_core.network.local.tables import Counted, Spread

CYCLE = "The edges form a cycle, which a Bayesian network cannot."
CUT_PLACES = 64  # a learned cut is priced as a choice among this many


class Fitter:
    """A family that several graphs have in common is fitted once, when it is first asked."""

    def __init__(
        self,
        dataset: Dataset,
        ess: float,
        smooth: bool,
        target: int | None,
        given: Iterable[LocalModel],
    ) -> None:
        self.dataset, self.ess, self.smooth, self.target = dataset, ess, smooth, target
        self.names = dataset.schema.names
        fine = smooth or target is not None
        self.grids = [Grid(dataset, number, fine) for number in range(len(self.names))]
        self._made = {local.members: local for local in given}
        self._aimed: tuple[int, ...] = ()  # the target's family in the network's own graph
        self._features: dict[int, Features] = {}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def model(self, edges: Iterable[Edge], own: bool = False) -> Model:
        graph = nx.DiGraph()
        graph.add_nodes_from(range(len(self.names)))
        graph.add_edges_from((self._numbers[a], self._numbers[b]) for a, b in edges)
        try:  # by name, so that draws do not depend on the order of the columns
            order = list(nx.lexicographical_topological_sort(graph, self.names.__getitem__))
        except nx.NetworkXUnfeasible as error:
            raise K2GAError(CYCLE) from error
        if own and self.target is not None:
            self._aimed = (*sorted(graph.pred[self.target]), self.target)
        return {child: self.local((*sorted(graph.pred[child]), child)) for child in order}

    def local(self, members: tuple[int, ...]) -> LocalModel:
        if members not in self._made:
            self._made[members] = self._make(members)
        return self._made[members]

    def _make(self, members: tuple[int, ...]) -> LocalModel:
        if len(members) > 1 and members == self._aimed:
            return self._predictor(members)
        if len(members) > 1 and (self.smooth or members[-1] == self.target):
            return self.regression(members)
        grids = [self.grids[member] for member in members]
        table = self.counted(members)
        return Spread(table, grids) if any(grid.fine for grid in grids) else table

    def features(self, column: int) -> Features:
        if column not in self._features:
            self._features[column] = Features(self.grids[column])
        return self._features[column]

    def regression(self, members: tuple[int, ...]) -> Regression:
        return Regression(members, {member: self.features(member) for member in members})

    def _predictor(self, members: tuple[int, ...]) -> Predictor:
        return Predictor(members, {member: self.features(member) for member in members})

    def importances(self, candidates: Iterable[int]) -> dict[int, tuple[float, float]]:
        """What each column is worth to the target, beside the others."""
        assert self.target is not None
        return self._predictor((*candidates, self.target)).importances()

    def counted(self, members: tuple[int, ...]) -> Counted:
        """A table of the columns' states."""
        dataset = self.dataset
        shape = tuple(int(dataset.schema.arity[member]) for member in members)
        if math.prod(shape) > limits.TABLE_CELLS:
            raise K2GAError(
                f'The table of "{self.names[members[-1]]}" has {math.prod(shape):,} '
                f"cells; the limit is {limits.TABLE_CELLS:,}. Give it fewer parents."
            )
        return Counted(members, shape, dataset.codes, dataset.mass, self.ess)

    def gain(self, model: Model) -> float:
        families = [local.members for local in model.values() if local.parents]
        total = -math.log(len(self.names)) * sum(len(members) - 1 for members in families)
        for members in families:
            regressed = self.smooth or members[-1] == self.target
            total += (self.regression if regressed else self.counted)(members).gain()
        if not self.smooth:
            joined = [self.grids[member] for member in set().union(*families)]
            total -= math.log(CUT_PLACES) * sum(len(g.column.cuts) for g in joined if g.is_number)
        return total

    def resolution(self, slots: np.ndarray, ranges: bool) -> np.ndarray:
        """What each row's log likelihood owes only to how narrow its numbers' slots are.

        Without it, a number is measured by its rank, or with `ranges` by the range that it is in.
        """
        total = np.zeros(slots.shape[1])
        for grid in self.grids:
            if grid.is_number:
                logs = np.log(grid.within if ranges else grid.shares)
                total += np.pad(logs, (0, 256 - grid.size))[slots[grid.number]]
        return total
