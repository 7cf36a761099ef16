"""Score families from the Gram matrix G of the features.

A set of columns has the value f(S) = -cases / 2 * ln det G[S, S], and a family scores
f(parents and child) - f(parents). Each f is rounded, so that equivalent networks tie exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.kernels import inline, inner
from k2ga_core.scoring.contract import ASKED, IMPOSSIBLE, Scratch, implement

MOST_FEATURES = 512  # of a family
_LEAST = 1e-13  # of a pivot, which only rounding takes lower


class Gram(NamedTuple):
    matrix: np.ndarray
    start: np.ndarray  # column x has the features from start[x] up to start[x + 1]
    half_cases: float  # in the score's units, as are the next two
    offsets: np.ndarray  # added to each family of a column
    costs: np.ndarray  # [child, parent]
    most_given: int  # the features of parents that the rows can support


class Room(NamedTuple):
    features: np.ndarray  # of the family, the child's last
    swept: np.ndarray  # [feature of the family, any feature]: a Cholesky factor's columns
    left: np.ndarray  # each feature's variance given the parents, and given the child too
    block: np.ndarray


def make_room(gram: Gram) -> Room:
    width = len(gram.matrix)
    most = min(width, MOST_FEATURES)
    return Room(
        np.empty(most, np.int64),
        np.empty((most, width)),
        np.empty((2, width)),
        np.empty((most, most)),
    )


@inline
def _width(gram: Gram, columns: np.ndarray) -> int:
    width = 0
    for i in range(len(columns)):
        width += gram.start[columns[i] + 1] - gram.start[columns[i]]
    return width


@inline
def fits(gram: Gram, child: int, parents: np.ndarray) -> bool:
    return _width(gram, parents) + gram.start[child + 1] - gram.start[child] <= MOST_FEATURES


@inline
def _list_features(gram: Gram, child: int, parents: np.ndarray, features: np.ndarray) -> int:
    size = 0
    for i in range(len(parents) + 1):
        column = parents[i] if i < len(parents) else child
        for f in range(gram.start[column], gram.start[column + 1]):
            features[size], size = f, size + 1
    return size


@inline
def _score(gram: Gram, without: float, with_child: float) -> int:
    """From the log determinants of the parents, without and with the child."""
    low, high = np.rint(gram.half_cases * without), np.rint(gram.half_cases * with_child)
    return int(low) - int(high)


@inline
def _base(gram: Gram, child: int, parents: np.ndarray) -> int:
    base = gram.offsets[child]
    for i in range(len(parents)):
        base -= gram.costs[child, parents[i]]
    return base


@inner
def _log_determinant(block: np.ndarray, first: int, last: int) -> float:
    """Factor these rows of a lower triangle in place, the earlier ones being done."""
    total = 0.0
    for i in range(first, last):
        for j in range(i + 1):
            rest = block[i, j]
            for k in range(j):
                rest -= block[i, k] * block[j, k]
            block[i, j] = math.sqrt(max(rest, _LEAST)) if i == j else rest / block[j, j]
        total += 2 * math.log(block[i, i])
    return total


@inner
def local(gram: Gram, scratch: Scratch, child: int, parents: np.ndarray, exempt: bool) -> int:
    features, block, given = scratch.own.features, scratch.own.block, _width(gram, parents)
    if given > gram.most_given and not exempt:
        return IMPOSSIBLE
    scratch.tally[ASKED] += 1
    size = _list_features(gram, child, parents, features)
    for i in range(size):
        for j in range(i + 1):
            block[i, j] = gram.matrix[features[i], features[j]]
    without = _log_determinant(block, np.int64(0), given)
    with_child = without + _log_determinant(block, given, size)
    return _score(gram, without, with_child) + _base(gram, child, parents)


@inner
def _sweep(gram: Gram, room: Room, first: int, last: int, left: np.ndarray) -> float:
    """Take these features of the family out of all features. Returns their log determinant."""
    total = 0.0
    for i in range(first, last):
        own, row = room.features[i], room.swept[i]
        source = gram.matrix[own]
        for f in range(len(row)):
            row[f] = source[f]
        for j in range(i):
            earlier = room.swept[j]
            share = earlier[own]
            for f in range(len(row)):
                row[f] -= share * earlier[f]
        pivot = max(row[own], _LEAST)
        total, factor = total + math.log(pivot), 1 / math.sqrt(pivot)
        for f in range(len(row)):
            row[f] *= factor
            left[f] -= row[f] * row[f]
    return total


@inner
def _remainder(gram: Gram, room: Room, first: int, width: int, swept: int) -> float:
    """The log determinant of one column's features, given the first `swept` of the family."""
    for i in range(width):
        for j in range(i + 1):
            rest = gram.matrix[first + i, first + j]
            for k in range(swept):
                rest -= room.swept[k, first + i] * room.swept[k, first + j]
            room.block[i, j] = rest
    return _log_determinant(room.block, np.int64(0), width)


@inner
def extensions(gram: Gram, scratch: Scratch, child: int, parents: np.ndarray) -> bool:
    room, scores, given = scratch.own, scratch.scores, _width(gram, parents)
    size, n = _list_features(gram, child, parents, room.features), len(scores) - 1
    before, after, base = room.left[0], room.left[1], _base(gram, child, parents)
    scratch.tally[ASKED] += n
    for f in range(len(before)):
        before[f] = gram.matrix[f, f]
    without = _sweep(gram, room, np.int64(0), given, before)
    for f in range(len(before)):
        after[f] = before[f]
    with_child = without + _sweep(gram, room, given, size, after)
    for z in range(n):
        first = gram.start[z]
        width = gram.start[z + 1] - first
        if given + width > gram.most_given or size + width > MOST_FEATURES:
            scores[z] = IMPOSSIBLE
            continue
        if width == 1:
            low, high = math.log(max(before[first], _LEAST)), math.log(max(after[first], _LEAST))
        else:
            low = _remainder(gram, room, first, width, given)
            high = _remainder(gram, room, first, width, size)
        scores[z] = _score(gram, without + low, with_child + high) + base - gram.costs[child, z]
    scores[n] = _score(gram, without, with_child) + base
    return given <= gram.most_given


implement(Gram, local=local, extensions=extensions, fits=fits)
