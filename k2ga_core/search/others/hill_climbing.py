"""Hill climbing: add, drop or reverse the edge that gains most, until none gains."""

import numpy as np

from k2ga_core.scoring.contract import IMPOSSIBLE
from k2ga_core.search.method import Greedy
from k2ga_core.search.orders import ancestors
from k2ga_core.search.population import as_lists, as_matrix

_NEVER = IMPOSSIBLE // 4  # two of these still add up without overflow
_STEPS_PER_COLUMN = 0.1  # moves between reports


class HillClimbing(Greedy):
    """Matrices are [child, parent]. `gain` is what flipping one cell would add to the score."""

    def _begin(self) -> None:
        problem, n = self.problem, self.problem.columns
        self.edges, self.score = as_matrix(problem.best.parents), problem.best.score
        self.gain = np.full((n, n), _NEVER)
        self._find_ancestors()
        for child in range(n):
            if problem.team.going():
                self._rescore(child)

    def step(self) -> str | None:
        problem, moves = self.problem, 1 + int(self.problem.columns * _STEPS_PER_COLUMN)
        while moves and problem.team.going() and self._move():
            moves -= 1
        problem.offer(as_lists(self.edges, problem.width), self.score)
        return "converged" if moves else None

    def _move(self) -> bool:
        edges, gain, n = self.edges, self.gain, self.problem.columns
        flips = np.where(self.ancestors.T, _NEVER, gain)
        best = flips.argmax()
        change, cells = flips.flat[best], [divmod(int(best), n)]

        children, parents = np.divmod(np.flatnonzero(edges), n)
        reversals = gain[children, parents] + gain[parents, children]
        better = np.flatnonzero(reversals > max(change, 0))
        for k in better[np.argsort(-reversals[better], kind="stable")]:
            child, parent = int(children[k]), int(parents[k])
            if not (edges[child] & self.ancestors[:, parent]).any():
                change, cells = reversals[k], [(child, parent), (parent, child)]
                break
        if change <= 0:
            return False

        self.score += int(change)
        for child, parent in cells:
            edges[child, parent] ^= True
            self._rescore(child)
        if edges[cells[0]]:
            below = self.ancestors[:, child] | (np.arange(n) == child)
            self.ancestors[below] |= self.ancestors[parent] | (np.arange(n) == parent)
        else:
            self._find_ancestors()
        return True

    def _rescore(self, child: int) -> None:
        problem, rules = self.problem, self.problem.rules
        parents = np.flatnonzero(self.edges[child]).tolist()
        scores = problem.scorer.extensions(child, parents)
        addable = rules.allowed[child] & (len(parents) < rules.max_parents)
        self.gain[child] = np.where(addable, np.maximum(scores[:-1] - scores[-1], _NEVER), _NEVER)
        for parent in parents:
            if not rules.required[child, parent]:
                rest = [other for other in parents if other != parent]
                self.gain[child, parent] = problem.scorer.local(child, rest, len(rest)) - scores[-1]

    def _find_ancestors(self) -> None:
        self.ancestors = ancestors(as_lists(self.edges, self.problem.width))
