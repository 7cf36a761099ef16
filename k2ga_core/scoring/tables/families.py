"""The scorer contract for probability tables. The caches hold no edge penalty and no constraint."""

from typing import NamedTuple

import numpy as np

from k2ga_core.compute.cache import Cache, fetch, set_key, store
from k2ga_core.compute.kernels import inline, inner
from k2ga_core.limits import TABLE_CELLS
from k2ga_core.scoring.contract import ASKED, EFFORT, FOUND, IMPOSSIBLE, Scratch, implement
from k2ga_core.scoring.tables.counting import partition, pass_cost, split
from k2ga_core.scoring.tables.formulas import BDS, BLEND, K2, priors
from k2ga_core.scoring.tables.layout import Rows
from k2ga_core.scoring.tables.passes import Prior, Space, sum_alone, sum_cells

_DEAREST = 2.0**49  # so that no network's sum overflows


class Tables(NamedTuple):
    """What all threads share."""

    rows: Rows
    states: np.ndarray  # each column's in the fitted network, rare ones included
    shares: np.ndarray  # the blend's [column, state], and a last row for the whole prior
    breadth: np.ndarray  # an edge costs the product of its two columns'
    alike: np.ndarray  # each column's free coefficients, times how alike its rows are
    alike_cost: int  # of a coefficient that three or more columns share, if wholly alike
    score: int
    ess: float
    parameter_cost: int
    most_settings: int  # the occupied parent settings that min_rows allows
    passes: Cache
    locals: Cache


@inline
def _product(arity: np.ndarray, parents: np.ndarray) -> float:
    product = 1.0
    for i in range(len(parents)):
        product *= arity[parents[i]]
    return product


@inline
def _prior(tables: Tables, space: Space, child: int, of_cells: int) -> Prior:
    return Prior(space.priors[of_cells], tables.shares[child if of_cells else -1], child)


@inline
def _cost(tables: Tables, child: int, parents: np.ndarray) -> tuple[int, int]:
    """What a family pays for its parameters, and for its edges' breadth."""
    breadth, arity = 0, tables.rows.arity
    for i in range(len(parents)):
        breadth += tables.breadth[parents[i]]
    parameters = int(_product(arity, parents)) * (arity[child] - 1)
    return tables.parameter_cost * parameters, tables.breadth[child] * breadth


@inline
def _shared(tables: Tables, parents: np.ndarray) -> tuple[float, float]:
    """The `alike` coefficients of the parents' settings: all, and those of single parents."""
    every, single = 1.0, 1.0
    for i in range(len(parents)):
        every, single = every * (1 + tables.alike[parents[i]]), single + tables.alike[parents[i]]
    return every, single


@inline
def _likeness_cost(tables: Tables, child: int, every: float, single: float) -> int:
    return int(min(tables.alike_cost * tables.alike[child] * (every - single), _DEAREST))


@inner
def fits(tables: Tables, child: int, parents: np.ndarray) -> bool:
    return _product(tables.states, parents) * tables.states[child] <= TABLE_CELLS


@inner
def extensions(tables: Tables, scratch: Scratch, child: int, parents: np.ndarray) -> bool:
    """A wider set that breaks `min_rows` or the limit on tables is IMPOSSIBLE, and not counted."""
    rows, space, size, score = tables.rows, scratch.own, len(parents), tables.score
    n, states, settings = len(rows.codes), rows.arity[child], _product(rows.arity, parents)
    below, above, family, scores = space.sums[0], space.sums[1], space.family, scratch.scores
    stride, ranks = len(below) // (n + 1), n + 1
    every, single = _shared(tables, parents)
    for i in range(size):
        family[i] = parents[i]
    family[size] = child
    for z in range(n + 1):
        scores[z] = IMPOSSIBLE

    # Step 1 sums over parent settings, and step 2 over cells. A tag keeps apart the passes whose
    # priors depend on more than their set. Only bds needs step 0, to find the settings that occur.
    for step in range(0 if score == BDS else 1, 3):
        own_prior = score in (BDS, BLEND)
        tag = (0, 1, 2 + child)[step] if own_prior else states if (score, step) == (K2, 1) else 0
        columns, out = family[: size + step // 2], space.sums[step // 2]
        for z in range(n + 1 if step < 2 else 0):
            occupied = below[z * stride] if score == BDS and step else 1
            both = priors(score, tables.ess, settings * rows.arity[z], occupied, states)
            space.priors[0, z], space.priors[1, z] = both
        if step == 2:
            ranks = _mark_possible(tables, child, parents, below, scores)
        key = set_key(columns, tag)
        scratch.tally[ASKED] += n
        if fetch(tables.passes, key, out) and out[-1] >= ranks:
            scratch.tally[FOUND] += n
            continue
        count = partition(rows, space.cells, columns)
        if step < 2 and size and count > tables.most_settings:
            scores[n] = _alone(tables, space, child, parents, count)
            scores[n] -= _likeness_cost(tables, child, every, single)
            return False
        prior = _prior(tables, space, child, step // 2)
        sum_cells(rows, space, len(columns) % 2, count, prior, ranks, out)
        store(tables.passes, key, out)

    supported = size == 0 or below[n * stride] <= tables.most_settings
    if supported:  # as if nothing were cached, since that depends on the threads
        scratch.tally[EFFORT] += pass_cost(rows, below[n * stride], n + 1)
        scratch.tally[EFFORT] += pass_cost(rows, above[n * stride], ranks)
    parameters, edges = _cost(tables, child, parents)
    for z in range(n + 1):
        if scores[z] != IMPOSSIBLE:
            best = IMPOSSIBLE
            for at in range(z * stride + 1, (z + 1) * stride):
                best = max(best, above[at] - below[at])
            edge = tables.breadth[child] * tables.breadth[z]
            scores[z] = best - parameters * rows.arity[z] - edges - edge
    for z in range(n + 1 if tables.alike_cost else 0):
        if scores[z] != IMPOSSIBLE:
            more = tables.alike[z]
            scores[z] -= _likeness_cost(tables, child, every * (1 + more), single + more)
    return supported


@inline
def _mark_possible(
    tables: Tables, child: int, parents: np.ndarray, below: np.ndarray, scores: np.ndarray
) -> int:
    """Zero the scores of the columns that may be added. Return how many ranks hold them all."""
    n, ranks = len(tables.rows.codes), 0
    cells, stride = _product(tables.states, parents) * tables.states[child], len(below) // (n + 1)
    for rank in range(n + 1):
        z = tables.rows.ranked[rank]
        if z == n or (
            cells * tables.states[z] <= TABLE_CELLS and below[z * stride] <= tables.most_settings
        ):
            scores[z], ranks = 0, rank + 1
    return ranks


@inner
def _alone(tables: Tables, space: Space, child: int, parents: np.ndarray, count: int) -> int:
    """One family's score, once the rows are partitioned into `count` settings of its parents."""
    rows, side, best = tables.rows, len(parents) % 2, IMPOSSIBLE
    states, settings = rows.arity[child], _product(rows.arity, parents)
    both = priors(tables.score, tables.ess, settings, count, states)
    space.priors[0, -1], space.priors[1, -1] = both
    below = sum_alone(rows, space, side, count, _prior(tables, space, child, np.int64(0)))
    count = split(rows, space.cells, side, count, child)
    above = sum_alone(rows, space, 1 - side, count, _prior(tables, space, child, np.int64(1)))
    for lane in range(1, 5 if tables.score == BLEND else 2):
        best = max(best, above[lane] - below[lane])
    parameters, edges = _cost(tables, child, parents)
    return best - parameters - edges


@inner
def local(tables: Tables, scratch: Scratch, child: int, parents: np.ndarray, exempt: bool) -> int:
    space, key = scratch.own, set_key(parents, child)
    found = space.sums[0, :2]  # the score, and the number of settings
    scratch.tally[ASKED] += 1
    if fetch(tables.locals, key, found):
        scratch.tally[FOUND] += 1
    else:
        found[1] = partition(tables.rows, space.cells, parents)
        found[0] = _alone(tables, space, child, parents, found[1])
        store(tables.locals, key, found)
    every, single = _shared(tables, parents)
    score = found[0] - _likeness_cost(tables, child, every, single)
    return score if exempt or found[1] <= tables.most_settings else IMPOSSIBLE


implement(Tables, local=local, extensions=extensions, fits=fits)
