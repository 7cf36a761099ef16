"""Notice rows that nearly repeat each other, as after a join, though no column names their groups.

A table with few rows to a line can then pick out a row's near copy, and any column helps it to. So
the columns that would pay as a further parent grow in number as a family widens. Among independent
rows they dwindle.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from k2ga_core.scoring.contract import IMPOSSIBLE
from k2ga_core.scoring.tables.scorer import TableScorer

_CHILDREN, _MORE_CHILDREN, _PARENTS = 12, 48, 8  # that are tried; more, once one is suspect
_ENOUGH = 4  # children
_THIN = 150  # cases to a setting of the parents
_MOST_CASES = 200_000  # a longer table has few thin families, and each takes long to try


def has_near_copies(scorer: TableScorer) -> bool:
    """Whether the scorer, at its present costs, takes them for evidence."""

    def children(most: int) -> list[int]:
        return np.unique(np.linspace(0, scorer.columns - 1, most).astype(int)).tolist()

    def needs_all(child: int, parents: list[int]) -> bool:
        """A real interaction needs only some of the parents, which were picked blindly."""
        fewer = (scorer.local(child, rest) for rest in combinations(parents, len(parents) - 1))
        return max(fewer) < scorer.local(child, parents)

    if scorer.dataset.size > _MOST_CASES:
        return False
    if not any(any(_suspects(scorer, x)) for x in children(_CHILDREN)):
        return False
    proven = [
        any(needs_all(x, parents) for parents in _suspects(scorer, x))
        for x in children(_MORE_CHILDREN)
    ]
    return sum(proven) >= _ENOUGH


def _suspects(scorer: TableScorer, child: int) -> Iterator[list[int]]:
    """Add the best parent again and again. Give each thin set that many more columns would help."""
    parents, fewest, many = list[int](), scorer.columns, max(3, scorer.columns / 6)
    while len(parents) < _PARENTS and scorer.team.going():
        scores = scorer.extensions(child, parents)
        if scores[best := int(scores[:-1].argmax())] == IMPOSSIBLE:
            return
        fewest = min(fewest, paying := int(np.count_nonzero(scores > scores[-1])))
        thin = len(parents) > 1 and scorer.last_settings() * _THIN > scorer.dataset.size
        parents.append(best)
        if thin and paying - fewest >= many:
            yield parents
