"""What every learner works on: a scorer, the rules, and the best network so far."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from k2ga_core.errors import unknown
from k2ga_core.graph.constraints import Rules
from k2ga_core.scoring.contract import IMPOSSIBLE, WORK
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.search.orders import fitted
from k2ga_core.search.population import as_lists, resized
from k2ga_core.settings import Settings


class Candidate(NamedTuple):
    parents: np.ndarray  # [child, slot], padded with -1
    score: int


def start_links(settings: Settings, names: Sequence[str]) -> np.ndarray | None:
    """The parent lists of the `start` setting, for columns numbered as in `names`."""
    if not settings.start:
        return None
    number = {name: i for i, name in enumerate(names)}
    matrix = np.zeros((len(names), len(names)), bool)
    for parent, child in settings.start:
        for name in (parent, child):
            if name not in number:
                raise unknown("column in use named", name, names)
        matrix[number[child], number[parent]] = True
    return as_lists(matrix, matrix.sum(axis=1).max())


class Problem:
    """The best network is kept here, apart from any population, so that mutation cannot spoil it.

    `order` lists the columns for K2, and `given` is the user's own starting C. `start` is a
    network to begin from, as parent lists; it keeps what the rules and the score allow.
    """

    def __init__(
        self,
        scorer: Scorer,
        rules: Rules,
        settings: Settings,
        order: np.ndarray | None = None,
        given: np.ndarray | None = None,
        start: np.ndarray | None = None,
    ) -> None:
        self.scorer, self.settings, self.given = scorer, settings, given
        self.team, self.columns = scorer.team, scorer.columns
        self.order = np.arange(self.columns) if order is None else order
        self.rng = np.random.default_rng(settings.seed)
        self.width = max(rules.max_parents, 1)
        self.start = start
        self.constrain(rules, start)

    def constrain(self, rules: Rules, keep: np.ndarray | None = None) -> None:
        """Take new rules. The best network is what they leave of `keep`, or the required edges."""
        self.rules = rules
        self.required = as_lists(rules.required, self.width)
        self.required_counts = (self.required >= 0).sum(axis=1)
        self.required_scores = self.local_scores(self.required[None])[0]
        self.best = Candidate(self.required, int(self.required_scores.sum()))
        if keep is not None:
            theta = self.repaired(fitted(np.arange(self.columns, dtype=float)[None], keep))
            parents, local = self.legal(theta, keep[None])
            self.best = max(self.best, Candidate(parents[0], int(local.sum())), key=lambda c: c[1])

    def local_scores(self, parents: np.ndarray) -> np.ndarray:
        """The local scores of networks given as [network, child, slot]."""
        count, n, width = parents.shape
        children, exempt = np.tile(np.arange(n), count), np.tile(self.required_counts, count)
        return self.scorer.locals(children, parents.reshape(-1, width), exempt).reshape(count, n)

    def repaired(self, theta: np.ndarray) -> np.ndarray:
        """Orders in which every required parent precedes its child."""
        return fitted(theta, self.required) if self.required_counts.any() else theta

    def legal(self, theta: np.ndarray, wished: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The networks that repaired orders and the rules leave of some wished parents, scored.

        Where a column has too many, those listed last are dropped.
        """
        members, children = np.indices(theta.shape)[..., None]
        free = self.rules.allowed[children, wished] & ~self.rules.required[children, wished]
        earlier = theta[members, wished] < theta[..., None]
        repeated = np.tril(wished[..., None] == wished[..., None, :], -1).any(axis=-1)
        kept = np.where((wished >= 0) & free & earlier & ~repeated, wished, np.int16(-1))
        both = np.concatenate([np.tile(self.required, (len(theta), 1, 1)), kept], axis=2)
        both = np.take_along_axis(both, np.argsort(both < 0, axis=2, kind="stable"), 2)
        parents = resized(both[..., : self.rules.max_parents], self.width)
        while (failed := (local := self.local_scores(parents)) == IMPOSSIBLE).any():
            parents[(*np.nonzero(failed), (parents[failed] >= 0).sum(axis=1) - 1)] = -1
        return parents, local

    def offer(self, parents: np.ndarray, score: int) -> None:
        """Keep a network if it is the best so far, and stop if the target or the work is reached.

        A gain that came after the work ran out does not count, unless there is no other.
        """
        target, most_work = self.settings.target_score, self.settings.work_limit
        spare = 1 if most_work is None else most_work - self.scorer.tally(WORK)
        if score > self.best.score and (spare >= 0 or self.best.parents is self.required):
            self.best = Candidate(parents.copy(), int(score))
        if target is not None and self.scorer.nats(self.best.score) >= target:
            self.team.stop("target_score")
        if spare <= 0:
            self.team.stop("work_limit")

    def edge_weights(self, parents: np.ndarray) -> np.ndarray:
        """What the score would lose without each edge, in nats, in the order of `parents >= 0`."""
        children, slots = np.nonzero(parents >= 0)
        without = resized(parents[children], parents.shape[1] + 1)
        rows, last = np.arange(len(children)), (without >= 0).sum(axis=1) - 1
        whole = self.scorer.locals(children, without, last + 1)
        without[rows, slots] = without[rows, last]
        without[rows, last] = -1
        return self.scorer.nats(whole - self.scorer.locals(children, without, last))
