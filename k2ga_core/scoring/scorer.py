"""A score as the search sees it from Python. `contract` has the kernels' side."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from k2ga_core import limits
from k2ga_core.compute.team import Team
from k2ga_core.data.dataset import Dataset
from k2ga_core.scoring import contract
from k2ga_core.scoring.contract import IMPOSSIBLE, Scoring, Scratch, scoring_kernel, set_size


def scale_for(cases: float, columns: int) -> int:
    """The finest unit, up to 2 ** -28 nats, in which no network's score can overflow."""
    largest = (cases + 1) * (math.log(cases + 1) + columns * math.log(limits.STATES))
    return 2 ** max(0, min(28, 60 - math.ceil(math.log2(largest))))


class Scorer:
    """Scores are whole numbers of 1 / `scale` nats, less `penalty` nats for each edge.

    `freedom` is each column's number of free coefficients, and `pass_seconds` a rough guess at the
    time of one call of `extensions`.
    """

    dataset: Dataset
    remark = ""  # on what it found in the rows, for the user

    def __init__(
        self,
        model: Any,
        team: Team,
        freedom: np.ndarray,
        penalty: float,
        scale: int,
        pass_seconds: float,
    ) -> None:
        self.model, self.team, self.freedom, self.columns = model, team, freedom, len(freedom)
        self.penalty, self.scale, self.pass_seconds = penalty, scale, pass_seconds
        self._scratch: dict[int, Scratch] = {}
        self.charge(np.zeros((1, self.columns)))

    def charge(self, surcharge: np.ndarray) -> None:
        """Make each edge cost this many nats more than the penalty. Symmetry keeps ties."""
        costs = np.zeros((len(surcharge), self.columns + 1), np.int64)
        dearest = -IMPOSSIBLE // (4 * limits.PARENTS * self.columns)
        costs[:, :-1] = np.rint(np.minimum((self.penalty + surcharge) * self.scale, dearest))
        self.scoring = Scoring(self.model, costs, round(self.pass_seconds * 1e9))

    def allow_for_likeness(self, effects: np.ndarray) -> None:
        """Charge for what edges leave out of each column's design effect."""

    def nats(self, score: Any) -> Any:
        """A score, or an array of them, in nats."""
        return score / self.scale

    def make_scratch(self) -> Any:
        """The space that the model's kernels need on each thread."""
        return np.empty(0)

    def scratch(self, thread: int = 0) -> Scratch:
        if thread not in self._scratch:
            tally = np.zeros(16, np.int64)  # long enough that two threads' tallies share no line
            scores = np.empty(self.columns + 1, np.int64)
            self._scratch[thread] = Scratch(self.make_scratch(), scores, tally)
        return self._scratch[thread]

    def tally(self, which: int) -> int:
        """ASKED, FOUND, WORK or EFFORT, over all threads."""
        return sum(int(scratch.tally[which]) for scratch in list(self._scratch.values()))

    def clear_tallies(self) -> None:
        for scratch in self._scratch.values():
            scratch.tally[:] = 0

    def local(self, child: int, parents: Sequence[int], exempt: int = 0) -> int:
        """One family's score. A set of up to `exempt` parents needs no support from the rows."""
        children, sets = np.array([child]), np.array([[*parents, -1]], np.int16)
        return int(self.locals(children, sets, np.array([exempt]))[0])

    def locals(self, children: np.ndarray, sets: np.ndarray, exempt: np.ndarray) -> np.ndarray:
        """`local` for many families, whose parents are padded with -1."""
        scores = np.empty(len(children), np.int64)
        given = map(np.ascontiguousarray, (children, sets, exempt))  # or each layout is compiled
        _locals(self.scoring, self.scratch(), *given, scores)
        return scores

    def extensions(self, child: int, parents: Sequence[int] | np.ndarray) -> np.ndarray:
        """The score with each column added to the parents; the last entry is their own score."""
        _extensions(self.scoring, self.scratch(), int(child), np.array(parents, np.int16))
        return self.scratch().scores.copy()

    def mutual_information(self) -> np.ndarray:
        """How closely each pair of columns is related, on any scale from zero up."""
        scores = np.array([self.extensions(x, []) for x in range(self.columns)], float)
        return self.nats(np.maximum(scores[:, :-1] - scores[:, -1:], 0))

    def twins(self) -> dict[int, int]:
        """For each column that can stand in for an earlier one in any family, that one."""
        return {}


@scoring_kernel
def _locals(
    scoring: Scoring,
    scratch: Scratch,
    children: np.ndarray,
    sets: np.ndarray,
    exempt: np.ndarray,
    scores: np.ndarray,
) -> None:
    for i in range(len(children)):
        parents = sets[i, : set_size(sets[i])]
        scores[i] = contract.local(scoring, scratch, children[i], parents, exempt[i])


@scoring_kernel
def _extensions(scoring: Scoring, scratch: Scratch, child: int, parents: np.ndarray) -> None:
    contract.extensions(scoring, scratch, child, parents)
