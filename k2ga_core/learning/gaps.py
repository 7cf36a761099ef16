"""Structural EM: fill each gap at random, learn a network, redraw the gaps from it, and repeat."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.cache import scramble
from k2ga_core.compute.kernels import inline, inner, kernel
from k2ga_core.compute.machine import is_raised
from k2ga_core.compute.team import Team
from k2ga_core.data import GAP, Dataset
from k2ga_core.graph.constraints import Rules
from k2ga_core.scoring import make_scorer
from k2ga_core.search.methods import make_method
from k2ga_core.search.problem import Problem
from k2ga_core.settings import Settings

_SWEEPS, _GENERATIONS, _MOST_ROUNDS, _KEEN_ROUNDS = 4, 2, 16, 2
_HUB = 12  # a child in more families than this is drawn by itself, or its chances could underflow
# A round's search is brief, and a limit meant for the whole run must not end it.
_BRIEF = {
    "preset": "default",
    "method": "k2ga",
    "initial_connections": "mutual-information",
    "population_size": 4,
    "work_limit": None,
    "target_score": None,
}


class Tables(NamedTuple):
    """Counts for every family, in one array. A row's cell in x's table is `start[x]` plus the sum
    of its states times `stride[x]`; each parent setting ends with its total."""

    parents: np.ndarray
    stride: np.ndarray
    start: np.ndarray
    prior: np.ndarray
    arity: np.ndarray
    counts: np.ndarray
    # x is in the families `member[first[x] : first[x + 1]]`: its own, and then its children's.
    first: np.ndarray
    member: np.ndarray
    member_stride: np.ndarray


class Room(NamedTuple):
    """Work space for one gap's block. The first three are by family."""

    setting: np.ndarray
    stride: np.ndarray  # of the gap's own column, or 0
    owner: np.ndarray  # the block's column that answers for the family, or -1
    block: np.ndarray
    chance: np.ndarray
    inner_chance: np.ndarray


def fill(
    dataset: Dataset,
    position: np.ndarray,
    rules: Rules,
    settings: Settings,
    team: Team,
    report: Callable[[Problem, float], None],
) -> tuple[Dataset, np.ndarray]:
    """The dataset with a guess in each gap, and the last network learned on the way.

    Column i of the rules and the network is the dataset's `position[i]`. `report` gets each round's
    problem and the share of rounds done.
    """
    rng, number = np.random.default_rng(settings.seed), np.argsort(position)
    # Draws follow the rows in an order of their own, so the order in the file changes nothing.
    ordered = dataset.take(dataset.order)
    codes, arity = ordered.codes[position], dataset.schema.arity[position]
    gaps, mass = codes == GAP, ordered.masses
    for column, missing, states in zip(codes, gaps, arity, strict=True):
        seen = np.bincount(column, mass, GAP)[:states] + 1e-9
        column[missing] = rng.choice(states, missing.sum(), p=seen / seen.sum())

    shares = np.array([mass.sum(where=missing) for missing in gaps]) / mass.sum()
    rounds = min(_MOST_ROUNDS, 2 + math.ceil(40 * max(shares.mean(), shares.max() / 3)))
    parents = None
    for done in range(rounds):
        # In every round, the default score would take the guesses' own regularities for edges. In
        # none, the guesses would wash out the weak edges that only it finds.
        score = settings.table_score if done >= rounds - _KEEN_ROUNDS else settings.score or "bdeu"
        brief = settings.but(**_BRIEF, model="tables", score=score, seed=int(rng.integers(2**62)))
        scorer = make_scorer(replace(ordered, codes=codes[number]), "tables", brief, team, position)
        problem = Problem(scorer, rules, brief, start=parents)
        report(problem, done / rounds)
        method = make_method(problem)
        for _ in range(_GENERATIONS):
            method.step()
        parents = problem.best.parents
        redraw(codes, gaps, mass, arity, parents, settings.ess, rng, team)
        if team.halted:
            break
    filled = np.empty_like(codes)
    filled[:, dataset.order] = codes[number]
    assert parents is not None
    return dataset.filled(filled), parents


def redraw(
    codes: np.ndarray,
    gaps: np.ndarray,
    mass: np.ndarray,
    arity: np.ndarray,
    parents: np.ndarray,
    ess: float,
    rng: np.random.Generator,
    team: Team,
    sweeps: int = _SWEEPS,
) -> None:
    """Gibbs sweeps over the gaps, in place. A row's own cells are left out of the counts that it is
    drawn from, so that a guess cannot confirm itself.

    A gap is drawn together with its children's gaps. Drawn alone, a column and its copy would each
    hold the other at their first guess.
    """
    n = len(arity)
    widths = np.column_stack([arity + 1, np.where(parents >= 0, arity[parents], 1)]).cumprod(axis=1)
    stride, sizes = np.ascontiguousarray(widths[:, :-1]), widths[:, -1]
    children, slots = np.nonzero(parents >= 0)
    columns = np.append(np.arange(n), parents[children, slots])
    by_column = np.argsort(columns, kind="stable")
    tables = Tables(
        parents,
        stride,
        sizes.cumsum() - sizes,
        ess / (sizes // (arity + 1) * arity),
        arity,
        np.zeros(sizes.sum()),
        np.searchsorted(columns[by_column], np.arange(n + 1)),
        np.append(np.arange(n), children)[by_column],
        np.append(np.zeros(n, np.int64), stride[children, slots])[by_column],
    )
    room = Room(*np.zeros((2, n), np.int64), *np.full((2, n), -1), *np.empty((2, GAP + 1)))
    seed = int(rng.integers(2**62))
    team.run(
        lambda _, tasks: _sweep(tables, codes, gaps, mass, sweeps, seed, tasks.halt, room),
        1,
        codes.size * sweeps * 1e-8,
    )


@inline
def _setting(tables: Tables, codes: np.ndarray, x: int, row: int) -> int:
    at = tables.start[x]
    for i in range(tables.parents.shape[1]):
        if tables.parents[x, i] < 0:
            break
        at += codes[tables.parents[x, i], row] * tables.stride[x, i]
    return at


@inline
def _tally(tables: Tables, codes: np.ndarray, x: int, row: int, change: float) -> int:
    setting = _setting(tables, codes, x, row)
    tables.counts[setting + codes[x, row]] += change
    tables.counts[setting + tables.arity[x]] += change
    return setting


@inline
def _chance(tables: Tables, x: int, setting: int, state: int) -> float:
    held, prior = tables.counts[setting + tables.arity[x]], tables.prior[x]
    # Weights that are added and taken away again can leave a little less than nothing.
    return (abs(tables.counts[setting + state]) + prior) / (abs(held) + prior * tables.arity[x])


@inline
def _drawn(chance: np.ndarray, states: int, key: int) -> int:
    for s in range(1, states):
        chance[s] += chance[s - 1]
    spin, drawn = scramble(key) / 2.0**63 * chance[states - 1], 0
    while drawn < states - 1 and chance[drawn] <= spin:
        drawn += 1
    return drawn


@inline
def _weigh(
    tables: Tables, codes: np.ndarray, row: int, room: Room, y: int, moved: int, chance: np.ndarray
) -> float:
    """The chance of each state of y, by the families that y answers for, and their sum. The
    block's first column has `moved` so many states from the one in `codes`."""
    first, states, total = tables.first[y], tables.arity[y], 0.0
    for t in range(states):
        chance[t] = _chance(tables, y, room.setting[y] + moved * room.stride[y], t)
    for k in range(first + 1, tables.first[y + 1]):
        z, stride = tables.member[k], tables.member_stride[k]
        if room.owner[z] == y:
            at = room.setting[z] + moved * room.stride[z] - codes[y, row] * stride
            scale = 1 / total if total and y == room.block[0] else 1.0  # or a hub would underflow
            total = 0.0
            for t in range(states):
                chance[t] *= scale * _chance(tables, z, at + t * stride, codes[z, row])
                total += chance[t]
    return total if total else 1.0


@inner
def _gather(tables: Tables, gaps: np.ndarray, x: int, row: int, room: Room) -> int:
    """Make a block of x and those of its children's gaps that share no family; give its size."""
    room.block[0], size = x, 1
    for k in range(tables.first[x] + 1, tables.first[x + 1]):
        y = tables.member[k]
        free = gaps[y, row] and tables.first[y + 1] - tables.first[y] <= _HUB
        for j in range(tables.first[y], tables.first[y + 1] if free else 0):
            free = free and room.owner[tables.member[j]] < 0
        if free:
            room.block[size] = y
            size += 1
            for j in range(tables.first[y], tables.first[y + 1]):
                room.owner[tables.member[j]] = y
    for k in range(tables.first[x], tables.first[x + 1]):
        room.stride[tables.member[k]] = tables.member_stride[k]
        if room.owner[tables.member[k]] < 0:
            room.owner[tables.member[k]] = x
    return size


@kernel
def _sweep(
    tables: Tables,
    codes: np.ndarray,
    gaps: np.ndarray,
    mass: np.ndarray,
    sweeps: int,
    key: int,
    halt: np.ndarray,
    room: Room,
) -> None:
    n, rows = codes.shape
    chance, within, unmoved = room.chance, room.inner_chance, np.int64(0)
    for x in range(n):
        for row in range(rows):
            _tally(tables, codes, x, row, mass[row])
    for turn in range(sweeps * n):
        x = turn % n
        for row in range(0 if is_raised(halt) else rows):
            if not gaps[x, row]:
                continue
            size = _gather(tables, gaps, x, row, room)
            for i in range(size):
                for k in range(tables.first[room.block[i]], tables.first[room.block[i] + 1]):
                    z = tables.member[k]
                    if room.owner[z] == room.block[i]:
                        room.setting[z] = _tally(tables, codes, z, row, -mass[row])
            was = np.int64(codes[x, row])
            _weigh(tables, codes, row, room, x, unmoved, chance)
            for i in range(1, size):
                for s in range(tables.arity[x]):
                    chance[s] *= _weigh(tables, codes, row, room, room.block[i], s - was, within)
            key += 1
            state = _drawn(chance, tables.arity[x], key)
            for i in range(1, size):
                y = room.block[i]
                _weigh(tables, codes, row, room, y, state - was, within)
                key += 1
                codes[y, row] = _drawn(within, tables.arity[y], key)
            codes[x, row] = state
            for i in range(size):
                for k in range(tables.first[room.block[i]], tables.first[room.block[i] + 1]):
                    z = tables.member[k]
                    if room.owner[z] == room.block[i]:
                        _tally(tables, codes, z, row, mass[row])
                        room.owner[z], room.stride[z] = -1, 0
