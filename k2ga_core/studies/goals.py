"""What a study tunes, and its measure. Scores under different priors cannot be compared."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from k2ga_core.data import Dataset
from k2ga_core.network import Network
from k2ga_core.settings import TABLE_SCORES, Settings
from k2ga_core.studies.base import seed_for
from k2ga_core.studies.folds import HELD_BACK, WHOLE, Folds, Test, ground_at
from k2ga_core.studies.site import Site
from k2ga_core.studies.space import LEARNED, RATES, Dimension, Space

_LEAST_CHANCE = 1e-15


class Measured(NamedTuple):
    """A value for each independent unit, such as a row, a group or a seed, and its weight.

    A counted row stands for `copies` units.
    """

    values: np.ndarray
    mass: np.ndarray
    copies: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, test: Test | None = None) -> Measured:
        """From a value for each of the test's rows, or for each seed."""
        ones = np.ones(len(values))
        if test is None:
            return cls(values, ones, ones)
        if test.units is None:
            counts = test.dataset.counts
            return cls(values, test.mass, ones if counts is None else counts)
        units = np.unique_inverse(test.units).inverse_indices
        mass = np.bincount(units, test.mass)
        return cls(np.bincount(units, values * test.mass) / mass, mass, np.ones(len(mass)))

    @classmethod
    def joined(cls, parts: Sequence[Measured]) -> Measured:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.mass))


class Gain(NamedTuple):
    """The measure of the current settings and of the best, where neither was chosen."""

    before: float
    after: float
    error: float  # the standard error of the difference

    @classmethod
    def paired(cls, old: Measured, new: Measured) -> Gain:
        """From two measures of the same units."""
        spread = (new.values - old.values - (new.mean - old.mean)) * old.mass / old.mass.sum()
        units = old.copies.sum()
        variance = (spread**2 / old.copies).sum() * units / max(units - 1, 1)
        return cls(old.mean, new.mean, math.sqrt(variance))

    @property
    def value(self) -> float:
        return self.after - self.before


class Goal(ABC):
    """A goal holds no state. Its measuring methods are tasks, and run on the workers."""

    label: str
    measure: str
    fresh: str  # what the gain is measured on

    @abstractmethod
    def space(self, settings: Settings) -> Space:
        """The settings to vary, with their usual ranges."""

    @abstractmethod
    def values(self, site: Site[Folds], settings: Settings, part: int) -> Measured:
        """What one fold or seed gives. The mean is its measure, and higher is better."""

    @abstractmethod
    def fresh_values(self, site: Site[Folds], settings: Settings) -> Measured: ...

    def gain(self, site: Site[Folds], before: Settings, after: Settings) -> Gain:
        old = site.remembered("before", lambda: self.fresh_values(site, before))
        return Gain.paired(old, old if after is before else self.fresh_values(site, after))


class Search(Goal):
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

    def values(self, site: Site[Folds], settings: Settings, part: int) -> Measured:
        dataset, model = ground_at(site, WHOLE, settings)
        seeded = settings.but(seed=seed_for(settings.seed, part))
        return Measured.of(np.array([site.learn(dataset, seeded, model).score]))

    def fresh_values(self, site: Site[Folds], settings: Settings) -> Measured:
        seeds = site.material.count
        return Measured.joined([self.values(site, settings, seeds + i) for i in range(seeds)])

    def budget(self, site: Site[Folds], settings: Settings) -> float:
        """The work that these settings do before they end by themselves."""
        dataset, model = ground_at(site, WHOLE, settings)
        return float(site.learn(dataset, settings, model).work)


class Fit(Goal):
    label = "Fit: describe new rows better"
    measure = "Held-out log-likelihood a row"
    fresh = "held-back rows"

    def space(self, settings: Settings) -> Space:
        # The user's limit on parents is a constraint, and so are the parents that they require.
        required = Counter(child for _, child in set(settings.required_edges))
        most = min(settings.max_parents, 8)
        fewest = max(required.values(), default=min(most, 1))
        models = (settings.named_model,) if settings.named_model else ("tables", "smooth")
        tables, methods = ("model", ("tables",)), ("quantile", "kmeans", "width")
        cuts = tuple(dict.fromkeys([LEARNED, "quantile", settings.cutting.method]))
        dimensions = (
            Dimension("model", choices=models),
            Dimension("score", choices=TABLE_SCORES, only_if=tables),
            Dimension("ess", 0.25, 256.0, log=True, only_if=tables),
            Dimension("binning", choices=cuts, only_if=tables),
            Dimension("bins", 2, max(8, settings.cutting.bins), only_if=("binning", methods)),
            Dimension("edge_penalty", 0.0, 8.0),
            Dimension("max_parents", fewest, max(most, fewest)),
        )
        return Space(tuple(each for each in dimensions if "tables" in models or not each.only_if))

    def values(self, site: Site[Folds], settings: Settings, part: int) -> Measured:
        (dataset, model), test = ground_at(site, part, settings), site.material.test(part)
        network = site.learn(dataset, settings, model).network
        return Measured.of(self.by_row(network, test.dataset, site.material.target), test)

    def fresh_values(self, site: Site[Folds], settings: Settings) -> Measured:
        return self.values(site, settings, HELD_BACK)

    def by_row(self, network: Network, test: Dataset, target: int | None) -> np.ndarray:
        return network.log_likelihoods(test)

    def model(self, site: Site[Folds], settings: Settings) -> str:
        """The model that these settings choose, on the rows that are not held back."""
        return ground_at(site, HELD_BACK, settings).model


class Predict(Fit):
    label = "Predict: give one column's true state a higher chance"
    measure = "Held-out log chance of the target"

    def by_row(self, network: Network, test: Dataset, target: int | None) -> np.ndarray:
        assert target is not None
        chances = network.chances(test, test.schema.names[target])
        return np.log(chances[np.arange(len(test)), test.codes[target]].clip(_LEAST_CHANCE))


GOALS: dict[str, Goal] = {"fit": Fit(), "predict": Predict(), "search": Search()}
