"""What a study tunes, and its measure. Scores under different priors cannot be compared."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from typing import NamedTuple

import numpy as np

from k2ga_core.settings import Settings
from k2ga_core.studies import metrics
from k2ga_core.studies.base import seed_for
from k2ga_core.studies.folds import HELD_BACK, WHOLE, Folds, fold_at
from k2ga_core.studies.site import Site
from k2ga_core.studies.space import RATES, Dimension, Space

F1_REDRAWS = 200


class Gain(NamedTuple):
    """The measure of the current settings and of the best, where neither was chosen."""

    before: float
    after: float
    error: float  # the standard error of the difference

    @classmethod
    def paired(cls, old: np.ndarray, new: np.ndarray) -> Gain:
        """From two measures of the same rows or seeds."""
        error = np.std(new - old, ddof=1) / math.sqrt(len(old))
        return cls(float(old.mean()), float(new.mean()), float(error))

    @property
    def value(self) -> float:
        return self.after - self.before


class Goal(ABC):
    """A goal holds no state. Its measuring methods are tasks, and run on the workers."""

    label: str
    measure: str
    fresh: str  # what the gain is measured on
    wants_proof = False  # whether a winner must lead the first trial by more than chance

    @abstractmethod
    def space(self, settings: Settings) -> Space:
        """The settings to vary, with their usual ranges."""

    @abstractmethod
    def values(self, site: Site[Folds], settings: Settings, part: int) -> np.ndarray:
        """What one fold or seed gives. The mean is its measure, and higher is better."""

    @abstractmethod
    def gain(self, site: Site[Folds], before: Settings, after: Settings) -> Gain: ...


class Paired(Goal):
    """A goal whose measure is a mean, over rows or seeds, so that its gain has a paired error."""

    @abstractmethod
    def fresh_values(self, site: Site[Folds], settings: Settings) -> np.ndarray: ...

    def gain(self, site: Site[Folds], before: Settings, after: Settings) -> Gain:
        old = site.remembered("before", lambda: self.fresh_values(site, before))
        return Gain.paired(old, old if after is before else self.fresh_values(site, after))


class Search(Paired):
    label = "Search: reach a better score with the same work"
    measure = "Score at equal work"
    fresh = "fresh seeds"

    def space(self, settings: Settings) -> Space:
        population = (20, 400) if settings.preset == "paper" else (2, 48)
        dimensions = [
            Dimension("population_size", *population, log=True),
            Dimension("cull_rate", 0.1, 0.9),
            Dimension("mutation_rate", 0.05, 1.0),
            Dimension("order_step", 0.05, 1.0),
        ]
        if settings.adaptive:
            dimensions += [Dimension(rate, 0.005, 0.5, log=True) for rate in RATES]
        if isinstance(settings.initial_connections, str):  # the user's own holds constraints
            starts = dict.fromkeys(["mutual-information", "uniform", settings.initial_connections])
            dimensions.append(Dimension("initial_connections", choices=tuple(starts)))
        return Space(tuple(dimensions))

    def values(self, site: Site[Folds], settings: Settings, part: int) -> np.ndarray:
        seeded = settings.but(seed=seed_for(settings.seed, part))
        return np.array([site.learn(fold_at(site, WHOLE, settings.bins).training, seeded).score])

    def fresh_values(self, site: Site[Folds], settings: Settings) -> np.ndarray:
        seeds = site.material.count
        return np.concatenate([self.values(site, settings, seeds + part) for part in range(seeds)])

    def budget(self, site: Site[Folds], settings: Settings) -> float:
        """The work that these settings do before they end by themselves."""
        return float(site.learn(fold_at(site, WHOLE, settings.bins).training, settings).work)


class Fit(Paired):
    label = "Fit: describe new rows better"
    measure = "Held-out log-likelihood a row"
    fresh = "held-back rows"
    wants_proof = True  # where the current settings are good, a lucky rival fits new rows worse

    def space(self, settings: Settings) -> Space:
        return Space(_model_dimensions(settings))

    def values(self, site: Site[Folds], settings: Settings, part: int) -> np.ndarray:
        fold = fold_at(site, part, settings.bins)
        return fold.log_likelihoods(site.learn(fold.training, settings).network)

    def fresh_values(self, site: Site[Folds], settings: Settings) -> np.ndarray:
        return self.values(site, settings, HELD_BACK)


class Predict(Goal):
    label = "Predict: get one column right more often"
    measure = "Held-out macro F1"
    fresh = "held-back rows"

    def space(self, settings: Settings) -> Space:
        return Space(
            (*_model_dimensions(settings), Dimension("bins", 2, max(8, settings.cutting.bins)))
        )

    def values(self, site: Site[Folds], settings: Settings, part: int) -> np.ndarray:
        return np.array([_f1(*self._forecast(site, settings, part))])

    def gain(self, site: Site[Folds], before: Settings, after: Settings) -> Gain:
        actual, old = site.remembered("before", lambda: self._forecast(site, before, HELD_BACK))
        new = old if after is before else self._forecast(site, after, HELD_BACK)[1]
        # F1 is no mean, so its error comes from redrawing the rows, which fall into few kinds.
        outcomes = np.column_stack([actual, old.argmax(axis=1), new.argmax(axis=1)])
        kinds, counts = np.unique(outcomes, axis=0, return_counts=True)
        rng = np.random.default_rng(before.seed)
        gains = []
        for weights in rng.multinomial(len(actual), counts / len(actual), F1_REDRAWS):
            tables = np.zeros((2, old.shape[1], old.shape[1]))
            np.add.at(tables, (np.array([[0], [1]]), kinds[:, 0], kinds[:, 1:].T), weights)
            gains.append(metrics.macro_f1(tables[1]) - metrics.macro_f1(tables[0]))
        return Gain(_f1(actual, old), _f1(actual, new), float(np.std(gains)))

    def _forecast(
        self, site: Site[Folds], settings: Settings, part: int
    ) -> tuple[np.ndarray, np.ndarray]:
        fold = fold_at(site, part, settings.bins)
        return fold.forecast(site.learn(fold.training, settings).network)


GOALS: dict[str, Goal] = {"fit": Fit(), "predict": Predict(), "search": Search()}


def _f1(actual: np.ndarray, chances: np.ndarray) -> float:
    return metrics.macro_f1(metrics.confusion(actual, chances))


def _model_dimensions(settings: Settings) -> tuple[Dimension, ...]:
    # The user's limit on parents is a constraint, and so are the parents that they require.
    required = Counter(child for _, child in set(settings.required_edges))
    most = min(settings.max_parents, 8)
    fewest = max(required.values(), default=min(most, 1))
    return (
        Dimension("score", choices=("bdeu", "k2", "bds", "bic", "aic")),
        Dimension("ess", 0.25, 64.0, log=True, only_if=("score", ("bdeu", "bds"))),
        Dimension("edge_penalty", 0.0, 8.0),
        Dimension("max_parents", fewest, max(most, fewest)),
    )
