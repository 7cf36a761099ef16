"""What every local model offers, and how those of one network hang together."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

# Each column's slots, by its number: arrays that broadcast together, or codes [column, row].
type Slots = Mapping[int, np.ndarray] | np.ndarray


class LocalModel(ABC):
    """A column and its parents, by number. `shape` has the slots of each parent, then the child's.

    Inference, sampling and export ask nothing else of a model than what is here.
    """

    effort = 1  # what one chance costs, in look-ups of a table
    positive = True  # whether no chance is zero
    takes_gaps: Mapping[int, float] = {}  # parents whose gap is a value to it, and how often

    def __init__(self, members: tuple[int, ...], shape: tuple[int, ...]) -> None:
        self.members, self.shape = members, shape
        self.parents, self.child = members[:-1], members[-1]

    @abstractmethod
    def log_chances(self, at: Slots) -> np.ndarray:
        """The log chance of the child's slot, given those of the parents."""

    @abstractmethod
    def describe(self, names: Sequence[str]) -> str:
        """A sentence on what kind of model this is."""

    def chances(self, at: Slots) -> np.ndarray:
        """The chance of every slot of the child, along a new last axis."""
        given = {parent: at[parent][..., None] for parent in self.parents}
        return np.exp(self.log_chances(given | {self.child: np.arange(self.shape[-1])}))

    def draw(self, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A slot of the child for each row."""
        return pick(self.chances(codes), rng.random(len(codes[0])))

    @cached_property
    def table(self) -> np.ndarray:
        """Every chance, with an axis for each member."""
        mesh = np.indices(self.shape[:-1], sparse=True)
        return self.chances(dict(zip(self.parents, mesh, strict=True))).reshape(self.shape)


def pick(chances: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """For each uniform number, the place along the last axis that it falls on."""
    below = np.cumsum(chances[..., :-1], axis=-1)
    if below.ndim == 1:
        return np.searchsorted(below, uniform, "right")
    return (below <= uniform[..., None]).sum(axis=-1)


# Local models by child, each after those of its parents.
type Model = Mapping[int, LocalModel]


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


def linked(families: Iterable[LocalModel], hidden: Collection[int]) -> list[list[LocalModel]]:
    """The families that hold a hidden column, in groups that share none."""
    holders: dict[int, list[LocalModel]] = {}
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
