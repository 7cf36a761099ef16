"""When more search has stopped paying. Time is counted as effort, so that a seed repeats."""

import math

from k2ga_core.scoring.contract import EFFORT
from k2ga_core.search.problem import Problem
from k2ga_core.settings import Settings

_REAL_GAIN, _LARGE_GAIN = 0.1, 1.0  # nats. A wide network can gain crumbs for ever.
_LEAST_WAIT = 0.6  # seconds of effort, which are about two on one core
_WAIT = 1.2  # times the effort up to the last large gain


class Patience:
    """It runs out after `patience` generations without a real gain, or a long wait for a large one.

    More patience than the default lengthens that wait in proportion.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, self._generations = problem, problem.settings.patience or math.inf
        self._mark = self._last = problem.best.score
        self._idle, self._steps, self._gained_at = 0, 0, 0.0
        self._began = problem.scorer.tally(EFFORT)

    def spent(self) -> float:
        """Take note of one more generation. Return the share of patience that is gone."""
        scorer, score, n = self._problem.scorer, self._problem.best.score, self._problem.columns
        self._idle, self._steps = self._idle + 1, self._steps + 1
        overhead = self._steps * (2e-3 + n * 2e-5 + n * n * 1e-8)  # outside the kernels
        effort = (scorer.tally(EFFORT) - self._began) * 1e-9 + overhead
        if scorer.nats(score - self._mark) > _REAL_GAIN:
            self._mark, self._idle = score, 0
        if scorer.nats(score - self._last) >= _LARGE_GAIN:
            self._gained_at = effort
        self._last = score
        stretch = max(1, self._generations / (Settings().patience or 1))
        wait = stretch * max(_WAIT * self._gained_at, _LEAST_WAIT - self._gained_at)
        return max(self._idle / self._generations, (effort - self._gained_at) / wait)
