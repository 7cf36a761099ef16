"""The scorer contract for probability tables. The caches hold no cost and no constraint."""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from k2ga_core.compute.cache import Cache, fetch, set_key, store
from k2ga_core.compute.kernels import inline, inner
from k2ga_core.limits import TABLE_CELLS
from k2ga_core.scoring.contract import ASKED, FOUND, IMPOSSIBLE, Scratch, implement
from k2ga_core.scoring.tables.counting import (
    BATCH,
    Cells,
    Rows,
    cell_size,
    count_batch,
    partition,
    split,
)
from k2ga_core.scoring.tables.formulas import BDS, K2, Terms, priors, table_for, term


class Tables(NamedTuple):
    """What all threads share."""

    rows: Rows
    score: int
    ess: float
    parameter_cost: int
    most_settings: int  # the occupied parent settings that min_rows allows
    passes: Cache
    locals: Cache


class Space(NamedTuple):
    """One thread's own space."""

    cells: Cells
    terms: Terms
    priors: np.ndarray  # [a_setting or a_cell, column]
    sums: np.ndarray  # two passes; each is the sum for every column, then its occupied cells
    family: np.ndarray


@inner
def sum_cells(
    rows: Rows, space: Space, columns: np.ndarray, prior: np.ndarray, out: np.ndarray
) -> None:
    """For every z: the sum of g(prior[z], n) over the cells of `columns` and z, and their count."""
    cells, terms, width = space.cells, space.terms, len(prior)
    total, side, cell = partition(rows, cells, columns), len(columns) % 2, np.int64(0)
    for i in range(len(out)):
        out[i] = 0
    while cell < total:
        size, lone = np.int64(0), np.int64(0)
        while cell < total and size < BATCH:
            held = cell_size(cells, side, cell)
            if held == 1 and total > BATCH:  # no column can split one row
                lone += 1
            else:
                entry = cells.batch[size]
                entry[0], entry[1] = cells.starts[side, cell], cells.starts[side, cell + 1]
                entry[2], size = held, size + 1
            cell += 1
        count_batch(rows, cells, side, size, total <= BATCH)
        for z in range(width):
            table, first = table_for(terms, prior[z]), rows.first[z]
            value, occupied = lone * term(terms, table, np.int64(1)), lone
            for b in range(size):
                rest = cells.batch[b, 2]
                for at in range(first, first + rows.arity[z] - 1):
                    count = np.int64(cells.counts[b, unsigned(at)])
                    value += term(terms, table, count)
                    occupied += count > 0
                    rest -= count
                value += term(terms, table, rest)
                occupied += rest > 0
            out[z] += value
            out[width + z] += occupied


@inline
def _settings(rows: Rows, parents: np.ndarray) -> float:
    settings = 1.0
    for i in range(len(parents)):
        settings *= rows.arity[parents[i]]
    return settings


@inline
def _cost(tables: Tables, settings: float, states: int) -> int:
    return tables.parameter_cost * int(settings) * (states - 1)


@inner
def extensions(tables: Tables, scratch: Scratch, child: int, parents: np.ndarray) -> bool:
    """Put in `scratch.scores[z]` the score with z added, and in its last entry the set's own.

    A wider set that breaks `min_rows` or the limit on tables is IMPOSSIBLE. Returns whether the set
    itself obeys `min_rows`.
    """
    space = scratch.own
    rows, size, score = tables.rows, len(parents), tables.score
    n, states, settings = len(rows.codes), rows.arity[child], _settings(rows, parents)
    below, above, family = space.sums[0], space.sums[1], space.family
    for i in range(size):
        family[i] = parents[i]
    family[size] = child

    # Step 1 sums over parent settings, and step 2 over cells. A tag keeps apart the passes whose
    # priors depend on more than their set. Only bds needs step 0, to find the settings that occur.
    for step in range(0 if score == BDS else 1, 3):
        tag = (0, 1, 2 + child)[step] if score == BDS else states if (score, step) == (K2, 1) else 0
        columns, out = family[: size + step // 2], space.sums[step // 2]
        if step == 1 or (step == 0 and score == BDS):
            for z in range(n + 1):
                occupied = below[n + 1 + z] if step else 1
                both = priors(score, tables.ess, settings * rows.arity[z], occupied, states)
                space.priors[0, z], space.priors[1, z] = both
        key = set_key(columns, tag)
        scratch.tally[ASKED] += n
        if fetch(tables.passes, key, out):
            scratch.tally[FOUND] += n
        else:
            sum_cells(rows, space, columns, space.priors[step // 2], out)
            store(tables.passes, key, out)

    for z in range(n + 1):
        wider = settings * rows.arity[z]
        possible = z == n or (
            wider * states <= TABLE_CELLS and below[n + 1 + z] <= tables.most_settings
        )
        value = above[z] - below[z] - _cost(tables, wider, states)
        scratch.scores[z] = value if possible else IMPOSSIBLE
    return size == 0 or below[2 * n + 1] <= tables.most_settings


@inline
def fits(tables: Tables, child: int, parents: np.ndarray) -> bool:
    return _settings(tables.rows, parents) * tables.rows.arity[child] <= TABLE_CELLS


@inner
def local(tables: Tables, scratch: Scratch, child: int, parents: np.ndarray, exempt: bool) -> int:
    """The score of one family; IMPOSSIBLE if it breaks `min_rows` or the limit on tables.

    Sets of up to `exempt` parents, the required ones, need not obey `min_rows`.
    """
    space = scratch.own
    rows, cells, terms, found = tables.rows, space.cells, space.terms, space.sums[0, :2]
    states, settings, key = rows.arity[child], _settings(rows, parents), set_key(parents, child)
    scratch.tally[ASKED] += 1
    if fetch(tables.locals, key, found):
        scratch.tally[FOUND] += 1
    else:
        side, count = len(parents) % 2, partition(rows, cells, parents)
        found[0], found[1] = 0, count
        both = priors(tables.score, tables.ess, settings, count, states)
        for step in range(2):
            if step:
                side, count = 1 - side, split(rows, cells, side, count, child)
            table = table_for(terms, both[step])
            for cell in range(count):
                found[0] += (2 * step - 1) * term(terms, table, cell_size(cells, side, cell))
        store(tables.locals, key, found)
    if not exempt and found[1] > tables.most_settings:
        return IMPOSSIBLE
    return found[0] - _cost(tables, settings, states)


implement(Tables, local=local, extensions=extensions, fits=fits)
from k2ga_core.scoring.contract import WORK  # noqa  # SHIM
