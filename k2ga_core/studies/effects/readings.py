"""Which columns come before the cause. The graph and the constraints are asked nothing else.

A sparse graph drops weak confounders, so every column that the cause cannot reach is adjusted for,
joined to it or not. A column that may lie on either side of the cause gives a reading for each.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from scipy import stats

from k2ga_core.data.cases.steps import steps
from k2ga_core.studies.effects.models import Covariate
from k2ga_core.studies.effects.question import Question
from k2ga_core.studies.effects.sample import Sample

MOST_COLUMNS = 40  # to adjust for; the nearest in the graph are taken
_TRUSTED = 0.85  # a 95% interval asks more of an arrow than a picture does


class Ordering:
    """What is known of the order of the columns, given that the cause precedes the outcome.

    `graph` has chances on its edges. Of the columns that may lie on either side of the cause,
    `unsure` are its neighbours, and `suspects` are the outcome's. `later` are taken to follow it.
    """

    def __init__(
        self,
        graph: nx.DiGraph,
        tiers: Sequence[Collection[str]],
        cause: str,
        outcome: str,
        later: Iterable[str] = (),
    ) -> None:
        self.graph, self.cause, self.outcome = graph, cause, outcome
        self.links = graph.to_undirected()
        self.earlier, self.later = _known_sides(graph, tiers, cause)
        self.later.update(later)
        firm = nx.DiGraph((a, b) for a, b, about in graph.edges(data=True) if _trusted(about))
        firm.add_nodes_from(graph)
        self.reversed = outcome in nx.ancestors(firm, cause)
        if self.reversed:  # the question says that the graph is wrong about the outcome
            firm.remove_edges_from(list(firm.out_edges(outcome)))

        # An edge leads on from a column unless it firmly points at that column.
        self._onward = self.links.to_directed()
        self._onward.remove_edges_from([(child, parent) for parent, child in firm.edges])
        self._parents = self.earlier | (set(firm.pred[cause]) - self.later)
        self._sure = {cause, outcome} | self.later
        self.unsure = sorted(set(self.links[cause]) - self._parents - self._firmly_from(firm))
        # Without its edge to the cause, a confounder can look like a firm child of the outcome.
        firm.remove_edges_from(list(firm.out_edges(outcome)))
        known = self._parents | self._firmly_from(firm) | set(self.links[cause])
        self.suspects = sorted(set(self._onward[outcome]) - known)

    def _firmly_from(self, firm: nx.DiGraph) -> set[str]:
        return self._sure.union(*nx.bfs_layers(firm, list(self._sure)))

    def after(self, chosen: Iterable[str]) -> set[str]:
        """The columns that the cause may reach, if the chosen ones precede it."""
        onward = nx.restricted_view(self._onward, (self._parents | set(chosen)) - self._sure, [])
        return self._sure.union(*nx.bfs_layers(onward, list(self._sure)))

    def before(self, chosen: Iterable[str]) -> list[str]:
        """The columns to adjust for, nearest first, if the chosen ones precede the cause."""
        layers = enumerate(nx.bfs_layers(self.links, [self.cause, self.outcome]))
        away = {name: step for step, layer in layers for name in layer}
        return sorted(
            set(self.graph) - self.after(chosen),
            key=lambda name: (name not in self.links[self.cause], away.get(name, np.inf), name),
        )[:MOST_COLUMNS]

    def may_reach_outcome(self, name: str) -> bool:
        """Whether there may be a way from this column to the outcome, other than by the cause."""
        return nx.has_path(nx.restricted_view(self._onward, [self.cause], []), name, self.outcome)

    def is_likely_parent(self, name: str) -> bool:
        return self.graph.edges.get((name, self.cause), {}).get("compelled", False)


def _trusted(edge: Mapping[str, Any]) -> bool:
    return edge["firm"] and edge["direction"] >= _TRUSTED


def _known_sides(
    names: Collection[str], tiers: Sequence[Collection[str]], cause: str
) -> tuple[set[str], set[str]]:
    """The columns that time or the tiers put before the cause, and those that they put after it."""
    earlier: set[str] = set()
    later: set[str] = set()
    for level in (
        {name: -step.lag for name, step in steps(names).items()},
        {name: i for i, tier in enumerate(tiers) for name in tier},
    ):
        if cause in level:
            earlier |= {name for name in level if level[name] < level[cause]} - later
            later |= {name for name in level if level[name] > level[cause]} - earlier
    return earlier, later


class Readings(NamedTuple):
    """Lists of columns to adjust for, and the columns on which they differ."""

    adjusted: list[list[str]]
    either: tuple[str, ...]


class _Fit(NamedTuple):
    slope: float  # of the first feature
    errors: float
    rank: int


def readings_of(
    ordering: Ordering, sample: Sample, question: Question, covariate: Callable[[str], Covariate]
) -> Readings:
    """First every doubtful column as a confounder; then the readings that move the answer most.

    Least squares finds those, as a full estimate of every reading would take too long.
    """
    lines = sample.cases(sample.count > 0)
    root, outcome = np.sqrt(sample.weight[lines]), sample.outcome[lines]
    features = cache(lambda name: covariate(name).features(lines))
    cause = sample.cause[lines, None]
    if question.kind == "states":
        cause = 1.0 * (cause == [question.ends[1], *np.setdiff1d(cause, question.ends)])

    def fit(target: np.ndarray, first: np.ndarray, names: Iterable[str]) -> _Fit:
        first = (first - first.mean(axis=0)) / first.std(axis=0).clip(1e-300)
        design = np.column_stack([first, np.ones(len(lines)), *map(features, sorted(names))])
        design, target = design * root[:, None], target * root
        slopes, _, rank, _ = np.linalg.lstsq(design.T @ design, design.T @ target, rcond=1e-10)
        return _Fit(slopes[0], np.sum((target - design @ slopes) ** 2), int(rank))

    def gains(short: _Fit, long: _Fit, level: float) -> bool:
        gain = (short.errors - long.errors) / max(long.errors, 1e-300) * (len(lines) - long.rank)
        return long.rank > short.rank and stats.chi2.sf(gain, long.rank - short.rank) < level

    # A column that merely follows from the outcome tells nothing more about the cause.
    chosen, first = set(ordering.unsure), set(ordering.before(ordering.unsure))
    if ordering.suspects:
        first.add(ordering.outcome)
        without = fit(cause[:, 0], outcome, first)
        for name in ordering.suspects:
            if gains(without, fit(cause[:, 0], outcome, first | {name}), 0.01):
                chosen.add(name)

    rises = {}
    if chosen:
        whole = fit(outcome, cause, ordering.before(chosen))
    for name in sorted(chosen):
        without = fit(outcome, cause, ordering.before(chosen - {name}))
        if ordering.may_reach_outcome(name) or gains(without, whole, 0.05):
            rises[name] = without.slope > whole.slope
        elif not ordering.is_likely_parent(name):
            chosen.remove(name)  # it tells nothing of the outcome, and would only blur the cause
            whole = without
    flips = [{name for name in rises if rises[name] == way} for way in (True, False)]
    every = [ordering.before(chosen - flip) for flip in [set(), *filter(None, flips)]]
    return Readings(every, tuple(rises))
