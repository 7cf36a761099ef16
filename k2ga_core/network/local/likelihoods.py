"""The likelihoods that regressions maximise, and Newton's method for them.

A design is indexed [row, feature]. Parameters are a likelihood's `own`, then `width` for each
feature in turn.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.optimize import minimize
lazy from scipy.special import log_ndtr, ndtri

NEWTON_PARAMETERS = 400  # past this many, the curvature costs more than it saves
MOST_STEPS = 40


class Slope(NamedTuple):
    """A log likelihood, its gradient, and minus its Hessian."""

    value: float
    gradient: np.ndarray
    curvature: np.ndarray


class Likelihood(Protocol):
    own: int
    width: int
    bare: float  # the log likelihood with no parents

    def start(self, design: np.ndarray) -> np.ndarray: ...

    def slope(self, design: np.ndarray, parameters: np.ndarray, curved: bool = True) -> Slope: ...


class Logit:
    """P(k) ∝ exp(x · β_k), with β = 0 for the first class. The design starts with a constant."""

    own = 0

    def __init__(self, classes: np.ndarray, count: int, mass: np.ndarray) -> None:
        self.classes, self.mass, self.width = classes, mass, count - 1
        self.totals = np.bincount(classes, mass, count)
        self.bare = bare_likelihood(self.totals)

    def start(self, design: np.ndarray) -> np.ndarray:
        parameters = np.zeros((design.shape[1], self.width))
        parameters[0] = np.log((self.totals[1:] + 0.5) / (self.totals[0] + 0.5))
        return parameters.ravel()

    def slope(self, design: np.ndarray, parameters: np.ndarray, curved: bool = True) -> Slope:
        (rows, size), width = design.shape, self.width
        logs = log_softmax(parameters.reshape(size, width).T @ design.T)
        value, chances = self.mass @ logs[self.classes, np.arange(rows)], np.exp(logs[1:])
        misses = (self.classes == np.arange(1, width + 1)[:, None]) - chances
        gradient = ((misses * self.mass) @ design).T.ravel()
        if not curved:
            return Slope(value, gradient, np.empty(0))
        if width == 1:
            return Slope(
                value, gradient, (design.T * (chances * (1 - chances) * self.mass)) @ design
            )
        rooted = design.T * np.sqrt(self.mass)
        spread = (rooted[:, None] * chances).reshape(-1, rows)
        curvature = -(spread @ spread.T)
        alike = (spread @ rooted.T).reshape(size, width, size)
        for k in range(width):
            curvature[k::width, k::width] += alike[:, k]
        return Slope(value, gradient, curvature)


class Probit:
    """P(step ≤ k) = Φ(t_k − x · β), for ordered steps.

    The thresholds t are a rising broken line in the steps' normal scores, with a bend at each of
    the shares in `bends`. So the noise need not be normal on the scale of the scores.
    """

    width = 1

    def __init__(
        self, steps: np.ndarray, shares: np.ndarray, mass: np.ndarray, bends: np.ndarray
    ) -> None:
        self.steps, self.mass, below = steps, mass, np.cumsum(shares)
        self.scores, edges = ndtri(below - shares / 2), ndtri(below[:-1])
        inner = edges[np.searchsorted(below[:-1], bends).clip(max=len(edges) - 1)]
        knots = np.unique([edges[0], *inner, edges[-1]])
        self.basis = np.clip(edges[:, None], knots[:-1], knots[1:]) - np.clip(
            0, knots[:-1], knots[1:]
        )
        self.own = self.basis.shape[1]
        padded = np.pad(self.basis, ((1, 1), (0, 0)))
        self._low, self._high = padded[steps], padded[steps + 1]
        self._first, self._last = steps == 0, steps == len(edges)
        self.bare = bare_likelihood(np.bincount(steps, mass))

    def thresholds(self, rises: ArrayLike) -> np.ndarray:
        return np.concatenate([[-np.inf], self.basis @ rises, [np.inf]])

    def start(self, design: np.ndarray) -> np.ndarray:
        """Least squares on the normal scores."""
        weighted, scores = design.T * self.mass, self.scores[self.steps]
        line = np.linalg.solve(weighted @ design + np.eye(design.shape[1]) / 10, weighted @ scores)
        noise = (self.mass @ np.square(scores - design @ line) + 1) / (self.mass.sum() + 1)
        return np.append(np.ones(self.own), line) / math.sqrt(noise)

    def slope(self, design: np.ndarray, parameters: np.ndarray, curved: bool = True) -> Slope:
        rises, centre = parameters[: self.own], design @ parameters[self.own :]
        if (rises <= 0).any():
            return Slope(-math.inf, np.zeros_like(parameters), np.empty(0))
        low = np.where(self._first, -1e3, self._low @ rises - centre)
        high = np.where(self._last, 1e3, self._high @ rises - centre)
        # By symmetry, work in the lower tail, where the two areas keep their digits.
        far, near = log_ndtr(np.minimum(low, -high)), log_ndtr(np.minimum(high, -low))
        logs = near + np.log(-np.expm1(np.minimum(far - near, -1e-15)))
        a, b = (np.exp(-end * end / 2 - logs) / math.sqrt(math.tau) for end in (high, low))
        mass, upper, lower = self.mass, self._high.T, self._low.T
        gradient = np.append(upper @ (mass * a) - lower @ (mass * b), (mass * (b - a)) @ design)
        if not curved:
            return Slope(mass @ logs, gradient, np.empty(0))
        both = mass * a * b
        above, beneath = mass * a * (a + high), mass * b * (b - low)
        own = (upper * above - lower * both) @ upper.T + (lower * beneath - upper * both) @ lower.T
        mixed = (upper * (both - above) + lower * (both - beneath)) @ design
        plain = (design.T * (above + beneath - 2 * both)) @ design
        curvature = np.vstack([np.hstack([own, mixed]), np.hstack([mixed.T, plain])])
        return Slope(mass @ logs, gradient, curvature)


class Squares:
    """A normal likelihood of unit variance. The design starts with a constant."""

    own, width, bare = 0, 1, math.nan

    def __init__(self, values: np.ndarray, mass: np.ndarray) -> None:
        self.values, self.mass = values, mass

    def start(self, design: np.ndarray) -> np.ndarray:
        return np.zeros(design.shape[1])

    def slope(self, design: np.ndarray, parameters: np.ndarray, curved: bool = True) -> Slope:
        misses = self.values - design @ parameters
        curvature = (design.T * self.mass) @ design if curved else np.empty(0)
        return Slope(-(self.mass @ misses**2) / 2, (self.mass * misses) @ design, curvature)


def bare_likelihood(totals: np.ndarray) -> float:
    some = totals[totals > 0]
    return float(some @ np.log(some / some.sum()))


def log_softmax(odds: np.ndarray) -> np.ndarray:
    """Log chances [class, ...], from the log odds of each class but the first against it."""
    logs = np.concatenate([np.zeros((1, *odds.shape[1:])), odds])
    logs -= logs.max(axis=0)
    return logs - np.log(np.exp(logs).sum(axis=0))


def maximise(
    likelihood: Likelihood, design: np.ndarray, start: np.ndarray, prior: np.ndarray, slack: float
) -> tuple[np.ndarray, float]:
    """The best parameters, to within `slack` nats, and their log likelihood.

    `prior` is the precision of a normal prior around zero, for each parameter.
    """

    def penalised(parameters: np.ndarray, curved: bool = True) -> Slope:
        value, gradient, curvature = likelihood.slope(design, parameters, curved)
        pull = prior * parameters
        return Slope(value - pull @ parameters / 2, gradient - pull, curvature)

    if len(start) > NEWTON_PARAMETERS:
        # In units of each parameter's rough standard error, or rare states would take long.
        sizes = np.repeat(np.square(design).mean(axis=0), likelihood.width)
        units = 1 / np.sqrt(np.append(np.ones(likelihood.own), sizes) + 1e-3)

        def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient, _ = penalised(scaled * units, False)
            return min(-value, 1e300), -gradient * units

        options = {"maxiter": 150, "ftol": 1e-6}
        best = minimize(loss, start / units, jac=True, method="L-BFGS-B", options=options).x * units
        return best, likelihood.slope(design, best, False).value
    best, here = start, penalised(start)
    for _ in range(MOST_STEPS):
        step = np.linalg.solve(here.curvature + np.diag(prior + 1e-9), here.gradient)
        if not step @ here.gradient / 2 > slack:
            break
        for _ in range(30):
            if (there := penalised(best + step)).value > here.value:
                break
            step /= 2
        else:
            break
        best, here = best + step, there
    return best, float(here.value + prior @ np.square(best) / 2)
