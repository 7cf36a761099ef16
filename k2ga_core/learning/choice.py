"""Choose the model: search briefly under each, and keep the one whose local models fit better."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import networkx as nx
import numpy as np

from k2ga_core.compute.team import Team
from k2ga_core.data import Dataset
from k2ga_core.data.recutting import recut
from k2ga_core.data.schema import Column
from k2ga_core.data.thinning import thinned
from k2ga_core.errors import K2GAError
from k2ga_core.learning.problems import EXAMINED, Show, rules_of, scorer_of, search_briefly
from k2ga_core.learning.progress import Labels
from k2ga_core.reading.spelling import counted
from k2ga_core.scoring import make_scorer
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.settings import Settings
lazy from k2ga_core.learning import smooth_gaps
lazy from k2ga_core.learning.cuts import Cutter
lazy from k2ga_core.network import Network
lazy from k2ga_core.scoring.smooth.scorer import SmoothScorer

_MOST_ROWS = 20_000
_ROUNDS = 4  # of searching and recutting
_DOUBT = 0.1  # the share of its gain that the smooth model forfeits if all its edges were bogus
_MOST_INDICATORS = 4_000  # of the categories; the smooth model is not tried on more
# A scale of words with fewer steps than this gains little from being a number.
_STEPS_OF_NUMBERS, _STEPS_OF_WORDS = 3, 5


class Choice(NamedTuple):
    model: str
    reason: str
    dataset: Dataset  # with the cuts that were learned
    scorer: Scorer | None = None  # one that need not be made again
    network: np.ndarray | None = None  # the brief search's, as parent lists


def choose(dataset: Dataset, settings: Settings, team: Team, show: Show) -> Choice:
    """The model that the settings name or the table favours. A halt gives the best guess so far."""
    named = settings.named_model
    if named == "smooth":
        return Choice(named, "The settings ask for lines and curves.", dataset)
    if named:
        choice = Choice(named, "The settings ask for probability tables.", dataset)
    elif reason := _why_only_tables(dataset):
        choice = Choice("tables", reason, dataset)
    else:
        return _Trial(dataset, settings, team, show).winner()
    if not (settings.learns_cuts and dataset.numbers):
        return choice
    trial = _Trial(dataset, settings, team, show)
    *_, (cut, network) = trial.recuts(trial.without_gaps())
    return choice._replace(dataset=trial.cut_like(cut), network=network)


def _why_only_tables(dataset: Dataset) -> str | None:
    schema, scales = dataset.schema, dataset.schema.scales
    if not dataset.numbers and not any(_is_graded(schema.columns[schema.names[x]]) for x in scales):
        return "Every column holds categories, so each gets a probability table."
    if np.delete(schema.arity - 1, [*dataset.numbers, *scales]).sum() > _MOST_INDICATORS:
        return "The categories have too many states to try lines and curves."
    return None


def _is_graded(scale: Column) -> bool:
    steps = [
        state for state, level in zip(scale.states, scale.levels, strict=True) if level is not None
    ]
    in_digits = all(any(map(str.isdigit, step)) for step in steps)
    return len(steps) >= (_STEPS_OF_NUMBERS if in_digits else _STEPS_OF_WORDS)


class _Trial:
    """Brief searches on a sample of the rows."""

    def __init__(self, dataset: Dataset, settings: Settings, team: Team, show: Show) -> None:
        self.dataset, self.settings, self.team, self.show = dataset, settings, team, show
        self.sample, self.labels = thinned(dataset, _MOST_ROWS), Labels(dataset.schema.names)

    def winner(self) -> Choice:
        scorer, network, filled = self.smooth()
        reason = "The run ended before the models were compared."
        smooth = Choice("smooth", reason, self.dataset, scorer, network)
        if self.team.halted:
            return smooth
        gain, rounds = self._gain(filled, "smooth", network), self.recuts(filled)
        cut, other = next(rounds)
        if self.team.halted:
            return smooth
        lead = self._gain(cut, "tables", other) - gain
        margin = f"{abs(lead):,.0f} nats on {round(self.sample.size):,} rows"
        bogus = EXAMINED[scorer].bogus_edges
        if lead > 0:
            reason = f"Probability tables fit better than lines and curves, by {margin}."
        elif -lead < _DOUBT * gain * min(bogus / max(int((network >= 0).sum()), 1), 1):
            reason = (
                f"Probability tables fit about as well as lines and curves, within {margin}, "
                f"and those mistook their own misfit for {counted(bogus, 'edge')}."
            )
        else:
            return smooth._replace(reason=f"Lines and curves fit better than tables, by {margin}.")
        *_, (cut, other) = (cut, other), *rounds
        return Choice("tables", reason, self.cut_like(cut), network=other)

    def smooth(self) -> tuple[Scorer, np.ndarray, Dataset]:
        """The scorer, its network, and the sample with its gaps filled from that."""
        sample, position = self.sample, self.labels.position
        settings = self.settings.but(model="smooth", score=None)
        scorer = scorer_of(sample, "smooth", settings, self.team, show=self.show)
        network = search_briefly(scorer, settings, self.show, 0)
        if sample.has_gaps:
            assert isinstance(scorer, SmoothScorer)
            sample = smooth_gaps.fill(sample, position, scorer.summary, network, 0)
        return scorer, network, sample

    def without_gaps(self) -> Dataset:
        return self.smooth()[2] if self.sample.has_gaps else self.sample

    def recuts(self, sample: Dataset) -> Iterator[tuple[Dataset, np.ndarray]]:
        """The sample and its network after each round of cutting. The first fits most closely."""
        cutter, network = Cutter(sample), self._search_tables(sample, 0, None)
        for done in range(_ROUNDS if sample.numbers else 1):
            parents = self._parents(network)
            for x in self.labels.position.tolist():
                if x in sample.numbers and self.team.going():
                    cuts = cutter.best_cuts(sample, x, parents, done)
                    sample = recut(sample, {x: cuts}) if cuts else sample
            network = self._search_tables(sample, done + 1, network)
            yield sample, network

    def _search_tables(self, sample: Dataset, done: int, start: np.ndarray | None) -> np.ndarray:
        # The cuts and the local models are judged by BDeu, so their graph is found by it too.
        settings = self.settings.but(score=self.settings.score or "bdeu")
        scorer = make_scorer(sample, "tables", settings, self.team, self.labels.position)
        return search_briefly(scorer, self.settings, self.show, (done + 1) / (_ROUNDS + 2), start)

    def cut_like(self, sample: Dataset) -> Dataset:
        """The whole dataset with the sample's cuts, unless required parents would not fit them."""
        columns = list(sample.schema.columns.values())
        dataset = recut(self.dataset, {x: columns[x].cuts for x in sample.numbers})
        with suppress(K2GAError):
            rules_of(dataset, self.settings)
            return dataset
        return self.dataset

    def _parents(self, network: np.ndarray) -> list[list[int]]:
        """By the dataset's own numbering."""
        return [
            self.labels.position[each[each >= 0]].tolist() for each in network[self.labels.number]
        ]

    def _gain(self, sample: Dataset, model: str, network: np.ndarray) -> float:
        names, graph = self.labels.names, nx.DiGraph()
        graph.add_nodes_from(names)
        for child, parents in zip(names, self._parents(network), strict=True):
            graph.add_edges_from((names[parent], child) for parent in parents)
        return Network(sample, graph, self.settings.ess, model).penalised_gain()
