"""The default score of tables: one third marginal likelihood, two thirds leave-one-out likelihood.

Both stand on a Dirichlet prior centred on the square roots of the child's shares. With

    h(a, n) = (ln Γ(a + n) − ln Γ(a)) / 3 + 2 n ln(n − 1 + a) / 3,

a family scores Σ over cells of h(A × share, n) − Σ over settings of h(A, n), at the best of four
strengths A. So a table of near-certain rows and a table of mild leanings each get a prior that
suits them, and a cell that no row falls in costs nothing.
Each edge also pays `edge_cost` and for its columns' `breadths`.
"""

import math
from functools import lru_cache

import numpy as np
from numpy import uint64 as unsigned

from k2ga_core.compute.kernels import inline

STRENGTHS = (0.3, 1.2, 4.0, 14.0)  # each times `ess`
PARTS = 256  # shares are whole numbers of these, so that one table of h serves every column
_BAYES = 1 / 3
_LISTED = 1024  # h is listed for counts below this. Above, h − n ln n is smooth in ln n.
_KNOTS, _KNOTS_TO_A_NAT = 576, 16
_RARE, _ENOUGH_RARE = 2, 10
_ODD_SHARE = 0.01

type Lanes = tuple[int, int, int, int]


def edge_cost(columns: int, cases: float) -> float:
    """Nats on top of the edge penalty. Few rows cannot tell among many pairs which are chance."""
    return max(2.3, math.log(cases) / 4) + 1.3 * math.log1p(4 * columns / cases)


def breadths(states: np.ndarray, cases: float) -> np.ndarray:
    """An edge pays the product of its two columns', in nats.

    That is how far chance moves the likelihood: the root of the degrees of freedom, and up to
    twice that where a pair's cells are nearly as many as the cases.
    """
    return np.sqrt((states - 1) * (1 + np.minimum(1, states / math.sqrt(cases))))


def odd_rows(columns: list[np.ndarray], cases: list[np.ndarray]) -> np.ndarray:
    """The few rows, such as test entries, that have a state of their own in most columns."""
    scarce = [each < min(_ENOUGH_RARE, _ODD_SHARE * each.sum()) for each in cases]
    for some, each in zip(scarce, cases, strict=True):  # among many scarce states, none is odd
        some &= each[some].sum() < 5 * _ODD_SHARE * each.sum()
    needed = max(3, len(columns) // 2 + 1)
    if sum(each.any() for each in scarce) < needed:
        return np.empty(0, np.intp)
    oddness = sum(each[codes] for each, codes in zip(scarce, columns, strict=True) if each.any())
    return np.flatnonzero(oddness >= needed)


def without_rare_states(
    codes: np.ndarray, cases: np.ndarray, odd: np.ndarray
) -> tuple[np.ndarray, int]:
    """A column's codes and number of states, given each state's cases, with rare states merged.

    A state seen once or twice is no evidence, nor is a scarce one of the `odd` rows. Such states
    join the commonest, unless they are enough to make a state together.
    """
    rare = cases <= _RARE
    rare[codes[odd]] |= cases[codes[odd]] < _ENOUGH_RARE
    if not rare.any():
        return codes, len(cases)
    kept, renumbered = int((~rare).sum()), np.cumsum(~rare) - 1
    together = not kept or cases[rare].sum() >= _ENOUGH_RARE
    renumbered[rare] = kept if together else renumbered[cases.argmax()]
    return renumbered.astype(np.uint8)[codes], kept + int(together)


def prior_shares(mass: np.ndarray) -> np.ndarray:
    """Each state's PARTS of the prior, at least one, from what its rows count for."""
    ranked, shares = np.argsort(mass), np.empty(len(mass))  # so that names of states do not matter
    roots = np.cumsum(np.sqrt(mass[ranked]))
    shares[ranked] = 1 + np.diff(np.rint(roots / roots[-1] * (PARTS - len(mass))), prepend=0)
    return shares


@lru_cache(4)
def blend_table(ess: float, scale: int) -> np.ndarray:
    """[share − 1, count or knot, strength]. It adds n / 3 to h, which cancels in every family."""
    a = ess * np.multiply.outer(np.arange(1, PARTS + 1) / PARTS, STRENGTHS)[..., None]
    n = np.arange(1.0, _LISTED + 1)
    logs = np.log(a + (n - 1))
    bayes = logs.cumsum(axis=2)
    listed = _BAYES * (bayes + n) + (1 - _BAYES) * n * logs

    def stirling(n: np.ndarray) -> np.ndarray:
        """ln Γ(a + n) − n ln n + n, but for a constant."""
        return n * np.log1p(a / n) + (a - 0.5) * np.log(a + n) + 1 / (12 * (a + n))

    n = _LISTED * np.exp(np.arange(_KNOTS) / _KNOTS_TO_A_NAT)
    first = bayes[..., -1:] - _LISTED * (math.log(_LISTED) - 1) - stirling(n[:1])
    knots = _BAYES * (first + stirling(n)) + (1 - _BAYES) * n * np.log1p((a - 1) / n)
    both = np.concatenate([np.zeros_like(a), listed[..., :-1], knots], axis=2)
    return np.rint(both * scale).transpose(0, 2, 1).astype(np.int64, order="C")


@inline
def blended(table: np.ndarray, share: int, count: int, scale: int) -> Lanes:
    """h at each strength."""
    if count < _LISTED:
        at = table[unsigned(share), unsigned(count)]
        return at[0], at[1], at[2], at[3]
    log = math.log(count)
    place = (log - math.log(_LISTED)) * _KNOTS_TO_A_NAT
    knot, bulk = _LISTED + int(place), np.int64(count * log * scale)
    low, high, part = table[share, knot], table[share, knot + 1], place - int(place)
    return (
        bulk + low[0] + np.int64((high[0] - low[0]) * part),
        bulk + low[1] + np.int64((high[1] - low[1]) * part),
        bulk + low[2] + np.int64((high[2] - low[2]) * part),
        bulk + low[3] + np.int64((high[3] - low[3]) * part),
    )
