"""Likelihoods and predictions for many rows, each with its own gaps."""

from collections.abc import Iterator

import numpy as np

from k2ga_core.data import GAP
from k2ga_core.network.elimination import eliminate, equal_rows, make_plan
from k2ga_core.network.local.protocol import LocalModel, Model, blanket, linked
from k2ga_core.network.sampling import Estimate, estimate

# Up to this many cells a row, one plan for all rows is cheaper than one for each pattern of gaps.
SHARED_CELLS = 20_000
EXACT_CELLS = 2_000_000
DRAWS = 10_000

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


def posteriors(model: Model, codes: np.ndarray, target: int) -> tuple[np.ndarray, float]:
    """Chances [state, row] of the target given the other columns, and the worst sampling error."""
    holders = [family for family in model.values() if target in family.members]
    gappy = (codes[blanket(model, target)] == GAP).any(axis=0)
    logs, error = np.empty((model[target].shape[-1], len(gappy))), 0.0
    pieces: list[Piece] = [(holders, {target}, np.flatnonzero(~gappy))]
    if gappy.any():
        codes = codes.copy()
        codes[target] = GAP
        pieces += _pieces(model, codes, np.flatnonzero(gappy), target)
    for families, hidden, rows in pieces:
        if not rows.size:
            continue
        if plan := make_plan(families, hidden, target, EXACT_CELLS):
            logs[:, rows] = eliminate(plan, codes, rows, target)
            continue
        for found, alike in _estimates(model, (families, hidden, rows), codes, [target]):
            logs[:, alike] = np.log(np.maximum(found.chances[target], 1e-300))[:, None]
            error = max(error, found.error)
    chances = np.exp(logs - logs.max(axis=0))
    return chances / chances.sum(axis=0), error


def _log_likelihoods_with_gaps(model: Model, codes: np.ndarray) -> np.ndarray:
    total = np.zeros(codes.shape[1])
    for families, hidden, rows in _pieces(model, codes, np.arange(len(total)), None):
        if plan := make_plan(families, hidden, None, EXACT_CELLS):
            total[rows] += eliminate(plan, codes, rows, None)
        else:
            for found, alike in _estimates(model, (families, hidden, rows), codes, []):
                total[alike] += found.log_evidence
    return total


def _pieces(model: Model, codes: np.ndarray, rows: np.ndarray, keep: int | None) -> Iterator[Piece]:
    """Split the rows' likelihood into independent factors. With `keep`, only those that hold it."""
    gaps = codes.take(rows, axis=1) == GAP
    # A gap with nothing known below it sums to one, and is left out.
    needed = ~gaps
    if keep is not None:
        needed[keep] = True
    for child in reversed(list(model)):
        for parent in model[child].parents:
            needed[parent] |= needed[child]
    families = [model[child] for child in np.flatnonzero(needed.any(axis=1)).tolist()]
    hidden = set(np.flatnonzero(gaps.any(axis=1)).tolist())
    gaps &= needed
    if keep is None:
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
    keep: int | None,
) -> Iterator[Piece]:
    """Group the rows by each connected set of gaps, which far more of them share than all gaps."""
    touched = np.array([gaps[list(family.members)].any(axis=0) for family in families])
    counted = needed[[family.child for family in families]]
    if keep is None:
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


def _holding(groups: list[list[LocalModel]], column: int | None) -> list[list[LocalModel]]:
    return [group for group in groups if column is None or column in (f.child for f in group)]


def _estimates(
    model: Model, piece: Piece, codes: np.ndarray, targets: list[int]
) -> Iterator[tuple[Estimate, np.ndarray]]:
    families, hidden, rows = piece
    children = {family.child for family in families}
    part = {child: family for child, family in model.items() if child in children}
    members = sorted({member for family in families for member in family.members})
    for alike in equal_rows(codes[np.ix_(np.array(members), rows)]):
        row = codes[:, rows[alike[0]]]
        known = {member: int(row[member]) for member in members if member not in hidden}
        yield estimate(part, targets, known, DRAWS), rows[alike]
