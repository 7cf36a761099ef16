"""Choose the learner, and the start of C, that the settings name."""

import numpy as np

from k2ga_core.search.evolution import Evolution
from k2ga_core.search.method import Method
from k2ga_core.search.others.ges import GreedyEquivalenceSearch
from k2ga_core.search.others.hill_climbing import HillClimbing
from k2ga_core.search.others.k2 import K2
from k2ga_core.search.others.matrix_ga import MatrixOperators
from k2ga_core.search.others.order_ga import OrderOperators
from k2ga_core.search.paper.operators import PaperOperators
from k2ga_core.search.pooled.operators import PooledOperators
from k2ga_core.search.posterior import edge_posteriors
from k2ga_core.search.problem import Problem

_GREEDY = {"k2": K2, "hill-climbing": HillClimbing, "ges": GreedyEquivalenceSearch}
_OPERATORS = {
    "default": PooledOperators,
    "paper": PaperOperators,
    "order-ga": OrderOperators,
    "matrix-ga": MatrixOperators,
}


def make_method(problem: Problem) -> Method:
    settings, weights = problem.settings, _starting_weights(problem)
    if settings.method in _GREEDY:
        return _GREEDY[settings.method](problem, weights)
    operators = _OPERATORS[settings.preset if settings.method == "k2ga" else settings.method]
    return Evolution(problem, operators(problem), weights)


def _starting_weights(problem: Problem) -> np.ndarray:
    if problem.given is not None:
        return problem.given
    if problem.settings.initial_connections == "uniform":
        return np.ones((problem.columns, problem.columns))
    if problem.settings.initial_connections == "posterior":
        directed = edge_posteriors(problem)
        return directed + directed.T
    return problem.scorer.mutual_information()
