"""The optimisers, by name. Each loads its library on first use."""

from importlib import import_module
from typing import NamedTuple

lazy from k2ga_core.studies.optimizers.base import Optimizer
lazy from k2ga_core.studies.space import Space


class Entry(NamedTuple):
    label: str
    module: str
    name: str


OPTIMIZERS = {
    "tpe": Entry("Tree Parzen (TPE)", "parzen", "TreeParzen"),
    "gp": Entry("Gaussian process", "surrogates", "GaussianProcess"),
    "forest": Entry("Random forest", "surrogates", "RandomForest"),
    "random": Entry("Random search", "parzen", "RandomSearch"),
    "grid": Entry("Grid", "designs", "Grid"),
    "sobol": Entry("Sobol sequence", "designs", "Sobol"),
    "lhs": Entry("Latin hypercube", "designs", "LatinHypercube"),
}


def make_optimizer(name: str, space: Space, seed: int, planned: int) -> Optimizer:
    """A new optimiser over the space. Grids and hypercubes are sized for `planned` proposals."""
    entry = OPTIMIZERS[name]
    return getattr(import_module(f"{__name__}.{entry.module}"), entry.name)(space, seed, planned)
