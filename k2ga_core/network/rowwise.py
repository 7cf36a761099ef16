"""Likelihoods and predictions for many rows, each with its own gaps."""

from collections.abc import Collection, Iterator

import numpy as np

from k2ga_core.data import GAP
from k2ga_core.network.elimination import LOWEST, distinct_rows, eliminate, equal_rows, make_plan
from k2ga_core.network.local.protocol import LocalModel, Model, blanket, linked
from k2ga_core.network.sampling import TOLERANCE, Effort, Group, averaged, estimate

# Up to this many cells a row, one plan for all rows is cheaper than one for each pattern of gaps.
SHARED_CELLS = 20_000
EXACT_CELLS = 2_000_000
ROUGH = 0.05  # the sampling error of a row that will only be averaged with others
SHARED_DRAWS, FEW_SLOTS = (400, 2_000), 32
ROUGH_WORK, WORK = 4_000_000, 100_000_000

# Families, the hidden columns that link them, and the rows in which they are so linked.
Piece = tuple[list[LocalModel], set[int], np.ndarray]


def log_likelihoods(model: Model, codes: np.ndarray) -> np.ndarray:
    """Each row's log probability, with its gaps summed out."""
    total, gaps = np.zeros(codes.shape[1]), codes == GAP
    gappy = gaps.any(axis=0)
    whole, part = codes.compress(~gappy, axis=1), codes.compress(gappy, axis=1)
    total[~gappy] = sum(family.log_chances(whole) for family in model.values())
    if part.size:
        total[gappy] = _log_likelihoods_with_gaps(model, part)
    return total


def posteriors(
    model: Model,
    codes: np.ndarray,
    target: int,
    lacking: Collection[int] = (),
    aim: float = TOLERANCE,
) -> tuple[np.ndarray, np.ndarray]:
    """Chances [slot, row] of the target given the other columns, and each row's sampling error.

    A row that is impossible has an error of 1. Columns that the rows are `lacking` are summed out
    even if the target's model could read a gap in them.
    """
    holders = [family for family in model.values() if target in family.members]
    readable = set(model[target].takes_gaps) - set(lacking) if len(holders) == 1 else set()
    gappy = (codes[[c for c in blanket(model, target) if c not in readable]] == GAP).any(axis=0)
    logs, errors = np.empty((model[target].shape[-1], len(gappy))), np.zeros(len(gappy))
    pieces: list[Piece] = [(holders, {target}, np.flatnonzero(~gappy))]
    if gappy.any():
        codes = codes.copy()
        codes[target] = GAP
        pieces += _pieces(model, codes, np.flatnonzero(gappy), (target,))
    for families, hidden, rows in pieces:
        if not rows.size:
            continue
        if plan := make_plan(families, hidden, (target,), EXACT_CELLS):
            logs[:, rows] = eliminate(plan, codes, rows)
            continue
        piece = families, hidden, rows
        logs[:, rows], errors[rows] = _sampled(model, piece, codes, target, aim)
    errors[(top := logs.max(axis=0)) == -np.inf] = 1
    chances = np.exp(np.maximum(logs, LOWEST) - np.maximum(top, LOWEST))
    return chances / chances.sum(axis=0), errors


def _log_likelihoods_with_gaps(model: Model, codes: np.ndarray) -> np.ndarray:
    total, effort = np.zeros(codes.shape[1]), Effort(ROUGH, ROUGH_WORK, anneal=False)
    for families, hidden, rows in _pieces(model, codes, np.arange(len(total)), ()):
        if plan := make_plan(families, hidden, (), EXACT_CELLS):
            total[rows] += eliminate(plan, codes, rows)
        else:
            part, distinct, source = _distinct(model, (families, hidden, rows), codes)
            found = [estimate(part, [], _known(part, hidden, row), effort) for row in distinct.T]
            total[rows] += np.array([each.log_evidence for each in found])[source]
    return total


def _pieces(model: Model, codes: np.ndarray, rows: np.ndarray, keep: Group) -> Iterator[Piece]:
    """Split the rows' likelihood into independent factors. With `keep`, only those that hold it."""
    gaps = codes.take(rows, axis=1) == GAP
    # A gap with nothing known below it sums to one, and is left out.
    needed = ~gaps
    needed[list(keep)] = True
    for child in reversed(list(model)):
        for parent in model[child].parents:
            needed[parent] |= needed[child]
    families = [model[child] for child in np.flatnonzero(needed.any(axis=1)).tolist()]
    hidden = set(np.flatnonzero(gaps.any(axis=1)).tolist())
    gaps &= needed
    if not keep:
        yield from (([f], set(), rows) for f in families if hidden.isdisjoint(f.members))
    for group in _holding(linked(families, hidden), keep):
        if make_plan(group, hidden, keep, SHARED_CELLS):
            yield group, hidden, rows
        else:
            yield from _by_pattern(group, gaps, needed, rows, keep)


def _by_pattern(
    families: list[LocalModel],
    gaps: np.ndarray,
    needed: np.ndarray,
    rows: np.ndarray,
    keep: Group,
) -> Iterator[Piece]:
    """Group the rows by each connected set of gaps, which far more of them share than all gaps."""
    touched = np.array([gaps[list(family.members)].any(axis=0) for family in families])
    counted = needed[[family.child for family in families]]
    if not keep:
        for family, whole in zip(families, counted & ~touched, strict=True):
            if whole.any():
                yield [family], set(), rows[whole]
    touched &= counted
    found: dict[tuple[tuple[LocalModel, ...], frozenset[int]], list[np.ndarray]] = {}
    for alike in equal_rows(np.packbits(np.vstack([gaps, touched]), axis=0)):
        hidden = frozenset(np.flatnonzero(gaps[:, alike[0]]).tolist())
        some = [families[i] for i in np.flatnonzero(touched[:, alike[0]])]
        for group in _holding(linked(some, hidden), keep):
            own = hidden.intersection(family.child for family in group)
            found.setdefault((tuple(group), own), []).append(rows[alike])
    for (members, own), parts in found.items():
        yield list(members), set(own), np.concatenate(parts)


def _holding(groups: list[list[LocalModel]], keep: Group) -> list[list[LocalModel]]:
    return [group for group in groups if set(keep) <= {f.child for f in group}]


def _sampled(
    model: Model, piece: Piece, codes: np.ndarray, target: int, aim: float
) -> tuple[np.ndarray, np.ndarray]:
    """Log chances and errors. Rows that a few draws for all leave in doubt get more, one by one."""
    part, distinct, source = _distinct(model, piece, codes)
    chances, errors = (
        np.empty((part[target].shape[-1], distinct.shape[1])),
        np.ones(distinct.shape[1]),
    )
    for draws in SHARED_DRAWS if len(chances) <= FEW_SLOTS else ():
        if (left := errors > aim).any():
            chances[:, left], errors[left] = averaged(
                part, target, piece[1], distinct[:, left], draws
            )
    for row in np.flatnonzero(errors > aim):
        known = _known(part, piece[1], distinct[:, row])
        found = estimate(part, [(target,)], known, Effort(aim, WORK))
        chances[:, row], errors[row] = found.chances((target,)), found.error
    return np.log(np.maximum(chances, 1e-300))[:, source], errors[source]


def _distinct(
    model: Model, piece: Piece, codes: np.ndarray
) -> tuple[Model, np.ndarray, np.ndarray]:
    """The piece as a model, its distinct rows, and which of them each of its rows is."""
    families, _, rows = piece
    children = {family.child for family in families}
    members = sorted({member for family in families for member in family.members})
    firsts, source = distinct_rows(codes[np.ix_(members, rows)])
    return {c: each for c, each in model.items() if c in children}, codes[:, rows[firsts]], source


def _known(model: Model, hidden: set[int], row: np.ndarray) -> dict[int, int]:
    return {m: int(row[m]) for family in model.values() for m in family.members if m not in hidden}
