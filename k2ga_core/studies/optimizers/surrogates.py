"""A regression model of the trials so far, and the point of most expected improvement."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from scipy import optimize, stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from k2ga_core.studies.optimizers.base import STARTUP_TRIALS
from k2ga_core.studies.optimizers.designs import Sobol
from k2ga_core.studies.space import Point

CANDIDATES = 256  # drawn anywhere, and as many again near the best trial
MODELLED_TRIALS = 200  # a Gaussian process costs the cube of this

Forecast = tuple[np.ndarray, np.ndarray]


def expected_improvement(mean: np.ndarray, spread: np.ndarray, best: float) -> np.ndarray:
    """σ (γ Φ(γ) + φ(γ)), where γ = (μ − best) / σ."""
    spread = np.maximum(spread, 1e-9)
    gamma = (mean - best) / spread
    return spread * (gamma * stats.norm.cdf(gamma) + stats.norm.pdf(gamma))


def normal_scores(values: Sequence[float]) -> np.ndarray:
    """Values by their rank, so that one dreadful trial does not flatten all the others."""
    return stats.norm.ppf(stats.rankdata(values) / (len(values) + 1))


class Surrogate(Sobol):
    """Starts on a Sobol sequence, and then follows its model."""

    listens = True

    @abstractmethod
    def forecast(self, x: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> Forecast:
        """The mean and standard deviation at each candidate, given the trials (x, y)."""

    def ask(self, number: int, pending: Sequence[Point] = ()) -> Point:
        if len(self.told) < STARTUP_TRIALS:
            return super().ask(number)
        ranked = [(point, -np.inf if value is None else value) for point, value in self.told]
        ranked = sorted(ranked, key=lambda trial: -trial[1])[:MODELLED_TRIALS]
        tried = [point for point, _ in ranked] + list(pending)
        # A pending trial counts as a middling one, which sends this proposal elsewhere.
        y = np.append(normal_scores([value for _, value in ranked]), np.zeros(len(pending)))
        candidates = self._candidates(tried[0], self.rng(number))
        candidates = [point for point in candidates if point not in tried] or candidates
        x, at = (np.hstack(self.space.features(points)) for points in (tried, candidates))
        return candidates[int(expected_improvement(*self.forecast(x, y, at), y.max()).argmax())]

    def _candidates(self, best: Point, rng: np.random.Generator) -> list[Point]:
        centre = [
            each.position(best[each.name]) if each.name in best else 0.5
            for each in self.space.dimensions
        ]
        shape = CANDIDATES, len(centre)
        near = np.clip(rng.normal(centre, 0.15, shape), 0, 1)
        return [self.space.point(row) for row in np.vstack([rng.random(shape), near]).tolist()]


class GaussianProcess(Surrogate):
    """A Matérn 5/2 kernel with a length for each setting, plus noise."""

    def forecast(self, x: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> Forecast:
        kernel = kernels.ConstantKernel() * kernels.Matern(np.ones(x.shape[1]), nu=2.5)
        model = GaussianProcessRegressor(kernel + kernels.WhiteKernel(0.05), optimizer=_likeliest)
        return model.fit(x, y).predict(candidates, return_std=True)


def _likeliest(loss: Callable, start: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, float]:
    """Fit the kernel near its starting values: a few dozen trials cannot justify extreme ones."""
    near = optimize.Bounds(start - 3, start + 3)
    found = optimize.minimize(loss, start, jac=True, bounds=near, options={"maxiter": 15})
    return found.x, found.fun


class RandomForest(Surrogate):
    """The mean and spread of a forest's trees, as in SMAC."""

    def forecast(self, x: np.ndarray, y: np.ndarray, candidates: np.ndarray) -> Forecast:
        forest = RandomForestRegressor(24, max_features=0.8, random_state=len(x)).fit(x, y)
        trees = np.array([tree.predict(candidates) for tree in forest.estimators_])
        return trees.mean(axis=0), trees.std(axis=0, ddof=1)
