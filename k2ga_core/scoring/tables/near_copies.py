"""Notice rows that nearly repeat each other, as after a join, though no column names their groups.

A table with few rows to a line can then pick out a row's near copy, and any column helps it to. So
the columns that would pay as a further parent grow in number as a family widens. Among independent
rows they dwindle.
"""

import numpy as np

from k2ga_core.scoring.contract import IMPOSSIBLE
from k2ga_core.scoring.tables.scorer import TableScorer

_CHILDREN, _PARENTS = 12, 8  # that are tried
_THIN = 150  # cases to a setting of the parents
_MOST_CASES = 200_000  # a longer table has few thin families, and each takes long to try


def has_near_copies(scorer: TableScorer) -> bool:
    """Whether the scorer, at its present costs, takes them for evidence in two columns or more."""
    n, found = scorer.columns, 0
    if scorer.dataset.size > _MOST_CASES:
        return False
    for child in np.unique(np.linspace(0, n - 1, _CHILDREN).astype(int)).tolist():
        found += scorer.team.going() and _rise(scorer, child) >= max(3, n / 6)
        if found == 2:
            return True
    return False


def _rise(scorer: TableScorer, child: int) -> int:
    """Add the best parent again and again. How many more columns pay once the family is thin?"""
    parents, fewest, rise = list[int](), scorer.columns, 0
    while len(parents) < _PARENTS:
        scores = scorer.extensions(child, parents)
        if scores[best := int(scores[:-1].argmax())] == IMPOSSIBLE:
            break
        fewest = min(fewest, paying := int(np.count_nonzero(scores > scores[-1])))
        if len(parents) > 1 and scorer.last_settings() * _THIN > scorer.dataset.size:
            rise = max(rise, paying - fewest)
        parents.append(best)
    return rise
