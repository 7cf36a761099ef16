"""Structural EM: fill each gap at random, learn a network, redraw the gaps from it, and repeat."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.cache import scramble
from k2ga_core.compute.kernels import inline, kernel
from k2ga_core.compute.machine import is_raised
from k2ga_core.compute.team import Team
from k2ga_core.data import GAP
from k2ga_core.graph.constraints import Rules
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.scoring.tables.counting import make_rows
from k2ga_core.search.methods import make_method
from k2ga_core.search.problem import Problem
from k2ga_core.settings import Settings

_SWEEPS, _GENERATIONS, _MOST_ROUNDS = 4, 2, 16


class Tables(NamedTuple):
    """Counts for every family, in one array. A row's cell in x's table is `start[x]` plus the sum
    of its states times `stride[x]`; each parent setting ends with its total."""

    parents: np.ndarray
    stride: np.ndarray
    start: np.ndarray
    prior: np.ndarray
    arity: np.ndarray
    counts: np.ndarray
    child_start: np.ndarray  # x's children are `child[child_start[x] : child_start[x + 1]]`
    child: np.ndarray
    child_stride: np.ndarray


def complete(
    codes: np.ndarray,
    arity: np.ndarray,
    rules: Rules,
    settings: Settings,
    team: Team,
    report: Callable[[Problem, float], None],
) -> tuple[np.ndarray, np.ndarray]:
    """The table with its gaps filled, and the last network learned on the way.

    `report` gets each round's problem and the share of rounds done.
    """
    rng, n = np.random.default_rng(settings.seed), len(codes)
    # Draws follow the rows in an order of their own, so the order in the file changes nothing.
    fingerprints = np.zeros(codes.shape[1], np.uint64)
    for column, salt in zip(
        codes, rng.integers(2**64, size=(n, 256), dtype=np.uint64), strict=True
    ):
        fingerprints += salt[column]
    order = np.argsort(fingerprints)
    filled = np.ascontiguousarray(codes[:, order])
    gaps = filled == GAP
    for column, missing, states in zip(filled, gaps, arity, strict=True):
        known = column[~missing] if not missing.all() else np.arange(states)
        column[missing] = rng.choice(known, missing.sum())

    shares = gaps.mean(axis=1)
    rounds = min(_MOST_ROUNDS, 2 + math.ceil(40 * max(shares.mean(), shares.max() / 3)))
    prior = {name: getattr(settings, name) for name in ("score", "ess", "edge_penalty", "min_rows")}
    for done in range(rounds):
        quick = Settings.of(**prior, seed=int(rng.integers(2**62)), population_size=4)
        problem = Problem(Scorer(make_rows(filled, arity, np.arange(n)), quick, team), rules, quick)
        report(problem, done / rounds)
        method = make_method(problem)
        for _ in range(_GENERATIONS):
            method.step()
        redraw(filled, gaps, arity, problem.best.parents, settings.ess, rng, team)
        if team.halted:
            break
    result = np.empty_like(codes)
    result[:, order] = filled
    return result, problem.best.parents


def redraw(
    codes: np.ndarray,
    gaps: np.ndarray,
    arity: np.ndarray,
    parents: np.ndarray,
    ess: float,
    rng: np.random.Generator,
    team: Team,
    sweeps: int = _SWEEPS,
) -> None:
    """Gibbs sweeps over the gaps, in place. A row's own cells are left out of the counts that it is
    drawn from, so that a guess cannot confirm itself."""
    widths = np.column_stack([arity + 1, np.where(parents >= 0, arity[parents], 1)]).cumprod(axis=1)
    stride, sizes = np.ascontiguousarray(widths[:, :-1]), widths[:, -1]
    children, slots = np.nonzero(parents >= 0)
    by_parent = np.argsort(parents[children, slots], kind="stable")
    tables = Tables(
        parents,
        stride,
        sizes.cumsum() - sizes,
        ess / (sizes // (arity + 1) * arity),
        arity,
        np.zeros(sizes.sum(), np.int32),
        np.searchsorted(parents[children, slots][by_parent], np.arange(len(arity) + 1)),
        children[by_parent],
        stride[children, slots][by_parent],
    )
    seed, room = int(rng.integers(2**62)), np.empty(len(arity), np.int64)
    team.run(
        lambda _, tasks: _sweep(tables, codes, gaps, sweeps, seed, tasks.halt, room, np.empty(256)),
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
def _tally(tables: Tables, x: int, setting: int, state: int, change: int) -> None:
    tables.counts[setting + state] += change
    tables.counts[setting + tables.arity[x]] += change


@kernel
def _sweep(
    tables: Tables,
    codes: np.ndarray,
    gaps: np.ndarray,
    sweeps: int,
    seed: int,
    halt: np.ndarray,
    settings: np.ndarray,
    chance: np.ndarray,
) -> None:
    n, rows = codes.shape
    counts, prior, arity = tables.counts, tables.prior, tables.arity
    add, remove = np.int64(1), np.int64(-1)
    for x in range(n):
        for row in range(rows):
            _tally(tables, x, _setting(tables, codes, x, row), codes[x, row], add)
    for turn in range(sweeps * n):
        x = turn % n
        first, last = tables.child_start[x], tables.child_start[x + 1]
        for row in range(0 if is_raised(halt) else rows):
            if not gaps[x, row]:
                continue
            own, state = _setting(tables, codes, x, row), codes[x, row]
            _tally(tables, x, own, state, remove)
            for s in range(arity[x]):
                chance[s] = counts[own + s] + prior[x]
            total = 1.0
            for k in range(first, last):
                y, stride = tables.child[k], tables.child_stride[k]
                at = _setting(tables, codes, y, row)
                _tally(tables, y, at, codes[y, row], remove)
                settings[y], scale, total = at - state * stride, 1 / total, 0.0
                for s in range(arity[x]):
                    at = settings[y] + s * stride
                    held = counts[at + arity[y]] + prior[y] * arity[y]
                    chance[s] *= scale * (counts[at + codes[y, row]] + prior[y]) / held
                    total += chance[s]
            for s in range(1, arity[x]):
                chance[s] += chance[s - 1]
            spin, drawn = scramble(seed + turn * rows + row) / 2.0**63 * chance[arity[x] - 1], 0
            while drawn < arity[x] - 1 and chance[drawn] <= spin:
                drawn += 1
            codes[x, row] = drawn
            _tally(tables, x, own, codes[x, row], add)
            for k in range(first, last):
                y = tables.child[k]
                _tally(tables, y, settings[y] + drawn * tables.child_stride[k], codes[y, row], add)
