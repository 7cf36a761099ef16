"""One column's counts and smoothed probabilities, given its parents."""

import math
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

import numpy as np


class Family:
    """A column and its parents, by number. Each array has an axis for each parent, then the child.

    P(k | j) = (N_jk + ess / (q r)) / (N_j + ess / q), for q parent settings and r states. This is
    the mean of the BDeu posterior, so equivalent graphs give one joint distribution.
    """

    def __init__(
        self, members: tuple[int, ...], shape: tuple[int, ...], codes: np.ndarray, ess: float
    ) -> None:
        self.members, self.shape = members, shape
        self.parents, self.child = members[:-1], members[-1]
        self.strides = {member: math.prod(shape[i + 1 :]) for i, member in enumerate(members)}
        self._codes, self._ess = codes, ess

    def cells(self, codes: np.ndarray, without: Collection[int] = ()) -> np.ndarray:
        """Each row's place in the flattened table. Members `without` count as in state 0."""
        places = np.zeros(codes.shape[1], np.int32)
        for member, stride in self.strides.items():
            if member not in without:
                places += codes[member] * np.int32(stride)
        return places

    def counts(self) -> np.ndarray:
        flat = np.bincount(self.cells(self._codes), minlength=math.prod(self.shape))
        return flat.reshape(self.shape)

    @cached_property
    def table(self) -> np.ndarray:
        smoothed = self.counts() + self._ess / math.prod(self.shape)
        smoothed /= smoothed.sum(axis=-1, keepdims=True)
        return smoothed

    def log_chances(self, cells: np.ndarray) -> np.ndarray:
        """The log probability of each of these cells."""
        if cells.size > self.table.size:
            return np.log(self.table).take(cells)
        return np.log(self.table.take(cells))

    def cut(self) -> Family:
        """The child with no parents and even chances: a value that is given, not explained."""
        return Family((self.child,), self.shape[-1:], self._codes[:, :0], self._ess)


# Families by child, each after those of its parents.
Model = Mapping[int, Family]


def with_ancestors(model: Model, columns: Iterable[int]) -> set[int]:
    """The columns and their ancestors. No other family changes their joint distribution."""
    found = set(columns)
    waiting = list(found)
    while waiting:
        fresh = set(model[waiting.pop()].parents) - found
        found |= fresh
        waiting += fresh
    return found


def blanket(model: Model, column: int) -> list[int]:
    """The column's parents, its children, and their other parents."""
    families = (family.members for family in model.values() if column in family.members)
    return sorted({member for members in families for member in members} - {column})


def linked(families: Iterable[Family], hidden: Collection[int]) -> list[list[Family]]:
    """The families that hold a hidden column, in groups that share none."""
    holders: dict[int, list[Family]] = {}
    for family in families:
        for member in family.members:
            if member in hidden:
                holders.setdefault(member, []).append(family)
    groups = []
    while holders:
        group, waiting = {}, holders.popitem()[1]
        while waiting:
            family = waiting.pop()
            group[family.child] = family
            for member in family.members:
                waiting += holders.pop(member, ())
        groups.append([group[child] for child in sorted(group)])
    return groups
