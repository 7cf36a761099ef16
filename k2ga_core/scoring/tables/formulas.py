"""The five classic scores, as sums over cells.

With g(a, n) = ln Γ(a + n) − ln Γ(a), a column with r states and q settings of its parents scores

    Σ over (setting, state) of g(a_cell, n)  −  Σ over settings of g(a_setting, n).

| score | a_setting | a_cell |
| bdeu | ess / q | ess / (q r) |
| bds | the same, with q the settings that occur | |
| k2 | r | 1 |

bic and aic put n ln n for g, written a = 0, and pay for q (r − 1) parameters.

Each term is rounded to a whole number of the scorer's units. Sums are then exact in any order, so
equivalent networks tie exactly, and threads and the order of rows change nothing.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from k2ga_core.compute.kernels import inline, inner
from k2ga_core.scoring.contract import IMPOSSIBLE

SCORES = ("bdeu", "k2", "bds", "bic", "aic", "blend")
BDEU, K2, BDS, BIC, AIC, BLEND = range(6)

_TABLES, _REMEMBERED, _HINTS = 256, 1024, 1021


class Terms(NamedTuple):
    """One thread's remembered values of g: a table for each recent a, filled as it is read."""

    prior: np.ndarray
    log_gamma: np.ndarray
    values: np.ndarray
    hints: np.ndarray  # a hash of a -> its table; the last entry counts the tables made
    scale: int


def make_terms(scale: int) -> Terms:
    return Terms(
        np.full(_TABLES, -1.0),
        np.empty(_TABLES),
        np.empty((_TABLES, _REMEMBERED), np.int64),
        np.zeros(_HINTS + 1, np.int64),
        scale,
    )


def parameter_cost(score: str, cases: float) -> float:
    return {"bic": math.log(cases) / 2, "aic": 1.0}.get(score, 0.0)


@inline
def priors(
    score: int, ess: float, settings: float, occupied: int, states: int
) -> tuple[float, float]:
    """a_setting and a_cell."""
    if score == K2:
        return float(states), 1.0
    if score > BDS:
        return 0.0, 0.0
    spread = settings if score == BDEU else float(occupied)
    return ess / spread, ess / (spread * states)


@inline
def table_for(terms: Terms, prior: float) -> int:
    """The number of the table of g(prior, ·)."""
    hint = unsigned(np.float64(prior).view(np.int64)) % unsigned(_HINTS)
    if terms.prior[unsigned(terms.hints[hint])] != prior:
        terms.hints[hint] = _find_table(terms, prior)
    return terms.hints[hint]


@inner
def _find_table(terms: Terms, prior: float) -> int:
    for table in range(min(terms.hints[-1], _TABLES)):
        if terms.prior[table] == prior:
            return table
    table = terms.hints[-1] % _TABLES
    terms.hints[-1] += 1
    terms.prior[table], terms.log_gamma[table] = prior, math.lgamma(prior)
    for count in range(_REMEMBERED):
        terms.values[table, count] = IMPOSSIBLE if count else 0
    return table


@inline
def term(terms: Terms, table: int, count: int) -> int:
    """g(a, count), for the table of a."""
    if count >= _REMEMBERED:
        return _term(terms.prior[table], terms.log_gamma[table], count, terms.scale)
    value = terms.values[unsigned(table), unsigned(count)]
    if value == IMPOSSIBLE:
        value = _term(terms.prior[table], terms.log_gamma[table], count, terms.scale)
        terms.values[table, count] = value
    return value


@inner
def _term(prior: float, log_gamma: float, count: int, scale: int) -> np.int64:
    y = prior + count
    if prior == 0:
        value = y * math.log(y)
    elif y < 32:
        value = math.lgamma(y) - log_gamma
    else:  # Stirling's series: faster than lgamma, and exact to 1e-10 from here on
        inverse = 1 / y
        tail = inverse * (1 / 12 - inverse * inverse / 360) + math.log(2 * math.pi) / 2
        value = (y - 0.5) * math.log(y) - y + tail - log_gamma
    return np.int64(np.rint(value * scale))
