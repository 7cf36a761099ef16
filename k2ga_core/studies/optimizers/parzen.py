"""Tree-structured Parzen estimators, and random search, through hyperopt."""

import warnings
from collections.abc import Sequence
from typing import Any

import hyperopt
from hyperopt import hp

from k2ga_core.studies.optimizers.base import STARTUP_TRIALS, Optimizer
from k2ga_core.studies.space import Dimension, Point, Space


class RandomSearch(Optimizer):
    """Independent draws from the ranges."""

    listens = False

    def __init__(self, space: Space, seed: int, planned: int) -> None:
        super().__init__(space, seed, planned)
        self.domain = hyperopt.Domain(None, _tree(space))
        self.trials = hyperopt.Trials()

    def ask(self, number: int, pending: Sequence[Point] = ()) -> Point:
        with warnings.catch_warnings():  # hyperopt sets arrays' shapes, which NumPy deprecates
            warnings.filterwarnings("ignore", category=DeprecationWarning, module="hyperopt")
            (document,) = self.suggest(int(self.rng(number).integers(2**31)))
        drawn = document["misc"]["vals"]
        return {
            each.name: (each.choices.__getitem__ if each.choices else each.value)(values[0])
            for each in self.space.dimensions
            if (values := drawn.get(each.name))
        }

    def suggest(self, seed: int) -> list[dict[str, Any]]:
        return hyperopt.rand.suggest([len(self.trials)], self.domain, self.trials, seed)


class TreeParzen(RandomSearch):
    """Draws where the density of good trials is high against that of the rest."""

    listens = True

    def suggest(self, seed: int) -> list[dict[str, Any]]:
        return hyperopt.tpe.suggest(
            [len(self.trials)], self.domain, self.trials, seed, n_startup_jobs=STARTUP_TRIALS
        )

    def tell(self, point: Point, value: float | None) -> None:
        if not self.space.can_place(point):
            return
        number = len(self.trials)
        values = {
            each.name: [(each.choices.index if each.choices else each.position)(point[each.name])]
            if each.name in point
            else []
            for each in self.space.dimensions
            if each.name in self.domain.params
        }
        numbers = {name: [number] * len(held) for name, held in values.items()}
        misc = {"tid": number, "cmd": self.domain.cmd, "idxs": numbers, "vals": values}
        result = {"status": "fail"} if value is None else {"status": "ok", "loss": -value}
        self.trials.insert_trial_docs(
            self.trials.new_trial_docs([number], [None], [result], [misc])
        )
        self.trials.refresh()


def _tree(space: Space) -> list[Any]:
    """The space as hyperopt's tree: a conditional setting hangs under the choices that use it."""
    nodes: dict[str, Any] = {}

    def under(parent: Dimension, choice: Any) -> list[Any]:
        return [
            nodes[each.name]
            for each in space.dimensions
            if each.only_if and each.only_if[0] == parent.name and choice in each.only_if[1]
        ]

    for each in reversed(space.dimensions):
        branches = [under(each, choice) for choice in each.choices]
        nodes[each.name] = (
            hp.choice(each.name, branches) if branches else hp.uniform(each.name, 0, 1)
        )
    return [nodes[each.name] for each in space.dimensions if each.only_if is None]
