"""Price out the edges that only make up for a model's misfit.

If x acts on z through a number y, then what the ranges or the curves of y miss looks like an edge
x - z. Such edges are looked for in brief searches, and each is made too dear to keep.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from k2ga_core.data import Dataset
from k2ga_core.data.thinning import thinned
from k2ga_core.learning.progress import Labels
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.scoring.smooth.examiner import Examiner
from k2ga_core.scoring.smooth.features import Features, indicators, straight_features
from k2ga_core.scoring.smooth.scorer import SmoothScorer

_MOST_ROUNDS, _MOST_ROWS = 8, 30_000
# Nats a row. A strong edge is examined only in a triangle; a slight one is lost on the sample.
_STRONG, _SLIGHT = 0.2, 5e-4
_DEARER, _MARGIN = 4, 50  # times its gain, plus nats


def price_out(scorer: Scorer, search: Callable[[np.ndarray | None], np.ndarray]) -> int:
    """Returns how many it found. `search` gives a network's parent lists, from an earlier one's."""
    if not (judge := _Judge.of(scorer)):
        return 0
    usual = scorer.nats(scorer.scoring.edge_costs[:, :-1]) - scorer.penalty
    extra, network = np.zeros((scorer.columns,) * 2), None
    for _ in range(_MOST_ROUNDS):
        network = search(network)
        families = [tuple(sorted(each[each >= 0].tolist())) for each in network]
        found = [each for child in range(len(network)) if (each := judge.weakest(child, families))]
        if not found:
            break
        for child, parent, gain in found:
            extra[[child, parent], [parent, child]] += _DEARER * max(gain, 0) + _MARGIN
        scorer.charge(usual + extra)
    return int(np.count_nonzero(extra)) // 2


class _Judge:
    def __init__(self, scorer: Scorer, examiner: Examiner, coarse: set[int] | None) -> None:
        """Under tables, only the `coarse` columns, which were cut, can explain an edge away."""
        self._scorer, self._examiner, self._coarse = scorer, examiner, coarse

    @classmethod
    def of(cls, scorer: Scorer) -> _Judge | None:
        smooth = scorer.summary if isinstance(scorer, SmoothScorer) else None
        if smooth and (smooth.misfit is None or smooth.is_linear):
            return None
        position = Labels(scorer.dataset.schema.names).position
        sample = thinned(scorer.dataset.observed, _MOST_ROWS)
        columns = smooth.columns if smooth else [_as_cut(sample, x) for x in position]
        coarse = None if smooth else {i for i, x in enumerate(position) if x in sample.numbers}
        return cls(scorer, Examiner(sample, position, columns), coarse)

    def weakest(self, child: int, families: list[tuple[int, ...]]) -> tuple[int, int, float] | None:
        """The child, the parent and the gain of a family's weakest bogus edge.

        Only one goes at a time, since two near copies would each explain the other away.
        """
        scorer, parents, cases = self._scorer, families[child], self._scorer.dataset.size

        def neighbours(x: int) -> set[int]:
            return {*families[x], *(y for y, each in enumerate(families) if x in each)}

        rest = {x: tuple(each for each in parents if each != x) for x in parents}
        whole = scorer.local(child, parents)
        gains = {
            x: scorer.nats(whole - scorer.local(child, rest[x], len(parents))) for x in parents
        }
        for parent in sorted(gains, key=gains.__getitem__):
            if not scorer.team.going():
                return None
            shared = tuple(sorted(neighbours(child) & neighbours(parent)))
            sets = [shared]
            if gains[parent] < _STRONG * cases:
                sets += [rest[parent], families[parent]]
            if self._coarse is not None:
                sets = [each for each in sets if self._coarse.intersection(each)]
                if shared in sets and gains[parent] < _SLIGHT * (cases - _MOST_ROWS):
                    return child, parent, gains[parent]
            if any(self._examiner.is_explained(child, parent, each) for each in sets):
                return child, parent, gains[parent]
        return None


def _as_cut(sample: Dataset, x: int) -> Features:
    """A column as a table sees it, with the scale on which it could have curves."""
    scale = straight_features(sample, x, False).scale if x in sample.numbers else None
    return replace(indicators(sample, x), scale=scale)
