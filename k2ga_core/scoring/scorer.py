"""The scorer that every learner shares: a table, a score and their caches, seen from Python."""

from collections.abc import Sequence

import numpy as np

from k2ga_core.compute.cache import make_cache
from k2ga_core.compute.kernels import kernel
from k2ga_core.compute.team import Tasks, Team, next_task
from k2ga_core.limits import PARENTS
from k2ga_core.scoring.tables import families
from k2ga_core.scoring.tables.counting import Rows, make_cells
from k2ga_core.scoring.tables.families import Scoring, Scratch, set_size
from k2ga_core.scoring.tables.formulas import SCALE, SCORES, make_terms, parameter_cost
from k2ga_core.settings import Settings

PASS_CACHE_BYTES = 256 * 1024**2
LOCAL_CACHE_BYTES = 16 * 1024**2


class Scorer:
    """Scores are integers, in units of 1 / SCALE nats, less the edge penalty.

    A scorer made `like` another on the same rows shares its caches where the score allows.
    """

    def __init__(
        self, rows: Rows, settings: Settings, team: Team, like: Scorer | None = None
    ) -> None:
        self.rows, self.columns, self.team = rows, len(rows.codes), team
        score = SCORES.index(settings.table_score)
        if like and (like.scoring.score, like.scoring.ess) == (score, settings.ess):
            caches = like.scoring.passes, like.scoring.locals
        else:
            caches = (
                make_cache(2 * self.columns + 2, 2**17, PASS_CACHE_BYTES),
                make_cache(2, 2**18, LOCAL_CACHE_BYTES),
            )
        self.scoring: Scoring = Scoring(
            rows,
            score,
            settings.ess,
            parameter_cost(settings.table_score, rows.length),
            round(settings.penalty(self.columns) * SCALE),
            int(rows.length / max(settings.min_rows, 1)),
            *caches,
        )
        self.pass_seconds = 1e-6 + rows.length * (100 + len(rows.totals)) * 5e-12  # a rough guess
        self._scratch: dict[int, Scratch] = {}

    def scratch(self, thread: int = 0) -> Scratch:
        if thread not in self._scratch:
            width = self.columns + 1
            self._scratch[thread] = Scratch(
                make_cells(self.rows),
                make_terms(),
                np.empty((2, width)),
                np.empty((2, 2 * width), np.int64),
                np.empty(width, np.int64),
                np.empty(PARENTS + 1, np.int16),
                np.zeros(16, np.int64),  # long enough that two threads' tallies share no line
            )
        return self._scratch[thread]

    def tally(self, which: int) -> int:
        """ASKED, FOUND or WORK, over all threads."""
        return sum(int(scratch.tally[which]) for scratch in list(self._scratch.values()))

    def clear_tallies(self) -> None:
        for scratch in self._scratch.values():
            scratch.tally[:] = 0

    def local(self, child: int, parents: Sequence[int], exempt: int = 0) -> int:
        """One family's score. Up to `exempt` parents need not obey `min_rows`."""
        children, sets = np.array([child]), np.array([[*parents, -1]], np.int16)
        return int(self.locals(children, sets, np.array([exempt]))[0])

    def locals(self, children: np.ndarray, sets: np.ndarray, exempt: np.ndarray) -> np.ndarray:
        """`local` for many families, whose parents are padded with -1."""
        scores = np.empty(len(children), np.int64)
        _locals(self.scoring, self.scratch(), children, sets, exempt, scores)
        return scores

    def extensions(self, child: int, parents: Sequence[int] | np.ndarray) -> np.ndarray:
        """The score with each column added to the parents; the last entry is their own score."""
        _extensions(self.scoring, self.scratch(), int(child), np.array(parents, np.int16))
        return self.scratch().scores.copy()

    def mutual_information(self) -> np.ndarray:
        """The mutual information of each pair of columns, in nats; zero where cut short."""
        n = self.columns
        information = np.zeros((n, n))
        self.team.run(
            lambda thread, tasks: _information(self.rows, self.scratch(thread), tasks, information),
            n,
            n * self.pass_seconds / 3,
        )
        return information


@kernel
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
        scores[i] = families.local(scoring, scratch, children[i], parents, exempt[i])


@kernel
def _extensions(scoring: Scoring, scratch: Scratch, child: int, parents: np.ndarray) -> None:
    families.extensions(scoring, scratch, child, parents)


@kernel
def _information(rows: Rows, scratch: Scratch, tasks: Tasks, information: np.ndarray) -> None:
    n, prior, alone, joint = len(rows.codes), scratch.priors[0], scratch.sums[0], scratch.sums[1]
    for z in range(n + 1):
        prior[z] = 0.0
    families.sum_cells(rows, scratch, scratch.family[:0], prior, alone)
    while True:
        x = next_task(tasks)
        if x < 0:
            return
        scratch.family[0] = x
        families.sum_cells(rows, scratch, scratch.family[:1], prior, joint)
        for z in range(n):
            gain = joint[z] - alone[x] - alone[z] + alone[n]
            information[x, z] = max(gain, 0) / SCALE / rows.length
