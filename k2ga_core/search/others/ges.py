"""Chickering's greedy equivalence search: insert edges while that gains, then delete them."""

import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from k2ga_core.graph.structure import Pattern
from k2ga_core.scoring.contract import IMPOSSIBLE
from k2ga_core.search.method import Greedy
from k2ga_core.search.population import as_lists, as_matrix


class Move(NamedTuple):
    """Insert(x, y, T) or Delete(x, y, H). `clique` is y's loose neighbours that become parents."""

    loss: int
    x: int
    y: int
    clique: tuple[int, ...]


class GreedyEquivalenceSearch(Greedy):
    """Arrows that the rules settle count as directed. A move that breaks a rule is skipped."""

    def _begin(self) -> None:
        self.inserting = True
        self._known: dict[int, tuple[object, list[Move]]] = {}
        self._adopt(as_matrix(self.problem.best.parents))

    def _adopt(self, matrix: np.ndarray) -> None:
        edges: Any = [(parent, child) for child, parent in np.argwhere(matrix).tolist()]
        pinned = {edge for edge in edges if not self.problem.rules.allowed[edge]}
        self.pattern: Any = Pattern(range(len(matrix)), edges, pinned)  # type: ignore[arg-type]

    def step(self) -> str | None:
        problem = self.problem
        for move in heapq.merge(*map(self._moves, range(problem.columns))):
            matrix = self._after(move) if problem.team.going() else None
            if matrix is None or (matrix > problem.rules.allowed).any():
                continue
            if (matrix < problem.rules.required).any():
                continue
            if matrix.sum(axis=1).max() > problem.rules.max_parents:
                continue
            parents = as_lists(matrix, problem.width)
            local = problem.local_scores(parents[None])
            if local.min() > IMPOSSIBLE and local.sum() > problem.best.score:
                problem.offer(parents, local.sum())
                self._adopt(matrix)
                return None
        finished, self.inserting = not self.inserting, False
        return "converged" if finished else None

    def _moves(self, y: int) -> list[Move]:
        """The moves at y that gain, best first. They are kept while y's surroundings stand."""
        pattern = self.pattern
        around = [set(pattern.adjacent[t]) for t in sorted(pattern.loose[y])]
        key = self.inserting, pattern.parents[y], pattern.children[y], pattern.loose[y], around
        if self._known.get(y, (None,))[0] != key:
            moves = self._inserts(y) if self.inserting else self._deletes(y)
            self._known[y] = key, sorted(move for move in moves if move.loss < 0)
        return self._known[y][1]

    def _cliques(self, y: int, among: list[int], chosen: tuple = ()) -> Iterator[tuple[int, ...]]:
        yield chosen
        roomy = len(chosen) + len(self.pattern.parents[y]) < self.problem.rules.max_parents
        for i, t in enumerate(among if roomy and self.problem.team.going() else ()):
            rest = [other for other in among[i + 1 :] if other in self.pattern.adjacent[t]]
            yield from self._cliques(y, rest, (*chosen, t))

    def _inserts(self, y: int) -> Iterator[Move]:
        pattern, rules = self.pattern, self.problem.rules
        for clique in self._cliques(y, sorted(pattern.loose[y])):
            parents = [*pattern.parents[y], *clique]
            if len(parents) < rules.max_parents and self.problem.team.going():
                scores = self.problem.scorer.extensions(y, parents)
                left_out = pattern.loose[y] - set(clique)
                for x in np.flatnonzero((scores[:-1] > scores[-1]) & rules.allowed[y]).tolist():
                    if x not in pattern.adjacent[y] and left_out.isdisjoint(pattern.adjacent[x]):
                        yield Move(int(scores[-1] - scores[x]), x, y, clique)

    def _deletes(self, y: int) -> Iterator[Move]:
        pattern, local = self.pattern, self.problem.scorer.local
        for x in pattern.parents[y] | pattern.loose[y]:
            for clique in self._cliques(y, sorted(pattern.loose[y] & pattern.adjacent[x])):
                rest = [*pattern.parents[y] - {x}, *clique]
                yield Move(local(y, [*rest, x], len(rest) + 1) - local(y, rest), x, y, clique)

    def _after(self, move: Move) -> np.ndarray | None:
        """A network of the class that the move leads to, or None if it leads to none."""
        _, x, y, clique = move
        pattern = self.pattern.copy()
        parents, loose = pattern.parents, pattern.loose
        if self.inserting:
            if self._reaches(y, x, set(clique)):
                return None
            arrows = [(x, y), *((t, y) for t in clique if t not in pattern.adjacent[x])]
        else:
            heads = (loose[y] & pattern.adjacent[x]) - set(clique)
            arrows = [(end, h) for h in heads for end in (x, y) if h in loose[end]]
            for each, one, other in ((parents, y, x), (loose, y, x), (loose, x, y)):
                each[one].discard(other)
        for parent, child in arrows:
            parents[child].add(parent)
            loose[child].discard(parent)
            loose[parent].discard(child)
        return _extension(parents, loose)

    def _reaches(self, start: int, goal: int, blocked: set[int]) -> bool:
        """Whether a path that never runs against an arrow avoids the blocked columns."""
        waiting, seen = [start], blocked | {start}
        while waiting and goal not in seen:
            node = waiting.pop()
            onward = (self.pattern.children[node] | self.pattern.loose[node]) - seen
            seen |= onward
            waiting += onward
        return goal in seen


def _extension(parents: dict[int, set[int]], loose: dict[int, set[int]]) -> np.ndarray | None:
    """Dor and Tarsi: direct the loose edges with no new collider, by peeling off sinks."""
    n = len(parents)
    matrix, waiting = np.zeros((n, n), bool), list(range(n))
    adjacent = {x: parents[x] | loose[x] for x in parents}
    for child in parents:
        for parent in parents[child]:
            adjacent[parent].add(child)
    while waiting:
        x = waiting.pop()
        if x not in adjacent or not adjacent[x] <= parents[x] | loose[x]:
            continue
        if all(adjacent[x] - {t} <= adjacent[t] for t in loose[x] & adjacent[x]):
            for other in sorted(adjacent.pop(x)):
                matrix[x, other] = True
                adjacent[other].remove(x)
                waiting.append(other)
    return None if adjacent else matrix
