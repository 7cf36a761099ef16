"""All that the search's kernels know about a score: `local`, `extensions` and `fits`.

A score is a whole number, of either sign and in any unit, and higher is better. A kind of score
brings a *model*, which is a named tuple of what its threads share, and hands `implement` three
kernels that leave out the cost of edges:

- `fits(model, child, parents)`: whether the family is within the model's hard limits. The other
  two are asked only about families that fit.
- `local(model, scratch, child, parents, exempt)`: the family's score. It is IMPOSSIBLE if the rows
  cannot support so many parents, unless the family is exempt.
- `extensions(model, scratch, child, parents)`: put in `scratch.scores[z]` the score with z added,
  and in the last entry the set's own. Return whether the rows support the set itself.

A set must get the same score from both calls, in whatever order it is listed.
"""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from k2ga_core.compute.kernels import OPTIONS, inline, kernel, pasted

IMPOSSIBLE = -(2**62)
ASKED, FOUND, WORK, EFFORT = range(4)
_LOCAL_WORK, _EXTENSIONS_WORK = 1, 30  # about their relative times, cache hits included
_KERNELS: dict[type, dict[str, Any]] = {}


class Scoring(NamedTuple):
    """What all threads share."""

    model: Any
    edge_costs: np.ndarray  # [child, parent], or one row for all children; a last column of zeros
    pass_effort: int


class Scratch(NamedTuple):
    """One thread's own space.

    It tallies the local scores that were ASKED of a cache and FOUND in it, the WORK that
    `work_limit` counts, and EFFORT: a guess at nanoseconds spent, which unlike a clock repeats.
    """

    own: Any  # the model's
    scores: np.ndarray  # what `extensions` found
    tally: np.ndarray


def implement(model: type, *, local: Any, extensions: Any, fits: Any) -> None:
    """Name the kernels that score a kind of model."""
    _KERNELS[model] = {"local": local, "extensions": extensions, "fits": fits}


def _of_the_model(name: str) -> Any:
    """A function that compiles to the kernel of this name for its first argument's type."""

    def call(model: Any, *rest: Any) -> Any:
        raise NotImplementedError("only kernels can call this")

    @overload(call, jit_options=OPTIONS | {"no_cpython_wrapper": True}, strict=False)
    def choose(model: Any, *rest: Any) -> Any:
        return _KERNELS[model.instance_class][name].py_func

    return call


_local, _extensions, _fits = map(_of_the_model, ("local", "extensions", "fits"))


def scoring_kernel(function: Any) -> Callable[..., Any]:
    """A kernel whose first argument is a `Scoring`. Each model gets a copy, with its own files."""

    @cache
    def copy_for(model: type) -> Any:
        copy = FunctionType(function.__code__, function.__globals__)
        copy.__qualname__ += f"_{model.__name__}"
        # The cache notices a change only in this package's source.
        return kernel(copy, keep=model.__module__.startswith("k2ga_core."))

    return lambda scoring, *rest: copy_for(scoring.model.__class__)(scoring, *rest)


@inline
def fits(scoring: Scoring, child: int, parents: np.ndarray) -> bool:
    return _fits(scoring.model, child, parents)


@inline
def _cost(scoring: Scoring, child: int, parents: np.ndarray) -> int:
    costs, total = scoring.edge_costs[child % len(scoring.edge_costs)], 0
    for i in range(len(parents)):
        total += costs[parents[i]]
    return total


@pasted
def local(scoring: Scoring, scratch: Scratch, child: int, parents: np.ndarray, exempt: int) -> int:
    """One family's score, less the cost of its edges. Sets of up to `exempt` parents are exempt."""
    if not fits(scoring, child, parents):
        return IMPOSSIBLE
    scratch.tally[WORK] += _LOCAL_WORK
    score = _local(scoring.model, scratch, child, parents, len(parents) <= exempt)
    return score if score == IMPOSSIBLE else score - _cost(scoring, child, parents)


@pasted
def extensions(scoring: Scoring, scratch: Scratch, child: int, parents: np.ndarray) -> bool:
    """The model's `extensions`, less the cost of the edges."""
    scratch.tally[WORK] += _EXTENSIONS_WORK
    scratch.tally[EFFORT] += scoring.pass_effort
    supported, scores = _extensions(scoring.model, scratch, child, parents), scratch.scores
    costs, paid = (
        scoring.edge_costs[child % len(scoring.edge_costs)],
        _cost(scoring, child, parents),
    )
    for z in range(len(scores)):
        scores[z] = IMPOSSIBLE if scores[z] == IMPOSSIBLE else scores[z] - paid - costs[z]
    for i in range(len(parents)):
        scores[parents[i]] = IMPOSSIBLE
    scores[child] = IMPOSSIBLE
    return supported


@inline
def set_size(padded: np.ndarray) -> int:
    """The length of a list of columns that is padded with -1."""
    size = 0
    while size < len(padded) and padded[size] >= 0:
        size += 1
    return size
