"""Members (Θ, B), held side by side in arrays."""

from typing import NamedTuple

import numpy as np


class Population(NamedTuple):
    """B is held as lists: `links[m, x]` are columns connected to x, padded with -1.

    Once a member is scored, its links are exactly each column's parents.
    """

    theta: np.ndarray  # [member, column], in [0, 1]; a parent's is below its child's
    links: np.ndarray  # [member, column, slot]
    local: np.ndarray  # [member, column], local scores
    scored: np.ndarray  # [member]

    @property
    def size(self) -> int:
        return len(self.theta)

    @property
    def scores(self) -> np.ndarray:
        return self.local.sum(axis=1)

    def take(self, members: np.ndarray) -> Population:
        return Population(*(part[members] for part in self))

    def joined(self, other: Population) -> Population:
        width = max(self.links.shape[2], other.links.shape[2])
        both = (each._replace(links=resized(each.links, width)) for each in (self, other))
        return Population(*map(np.concatenate, zip(*both, strict=True)))


def unscored(theta: np.ndarray, links: np.ndarray) -> Population:
    return Population(theta, links, np.zeros(theta.shape, np.int64), np.zeros(len(theta), bool))


def no_links(*shape: int) -> np.ndarray:
    return np.full(shape, -1, np.int16)


def resized(links: np.ndarray, width: int) -> np.ndarray:
    """A copy of the lists, cut or padded to a width."""
    result = no_links(*links.shape[:-1], width)
    result[..., : links.shape[-1]] = links[..., :width]
    return result


def as_lists(matrix: np.ndarray, width: int) -> np.ndarray:
    """The parent lists of a [child, parent] matrix."""
    lists = no_links(len(matrix), width)
    children, parents = np.divmod(np.flatnonzero(matrix), matrix.shape[1])
    lists[children, np.arange(len(children)) - np.searchsorted(children, children)] = parents
    return lists


def as_matrix(lists: np.ndarray) -> np.ndarray:
    """The [child, parent] matrix of some parent lists."""
    matrix = np.zeros((len(lists), len(lists)), bool)
    children, slots = np.nonzero(lists >= 0)
    matrix[children, lists[children, slots]] = True
    return matrix
