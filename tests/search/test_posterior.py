import itertools

import numpy as np
import pytest

import k2ga_core as k2ga
from k2ga_core.search import posterior
from tests import naive
from tests.problems import problem_for


@pytest.mark.parametrize("banned", [(), (0, 1)])
def test_exact_posteriors_match_enumeration_over_orders_and_graphs(banned):
    codes = naive.random_codes(np.random.default_rng(0), 40, [2, 3, 2, 2])
    held, total = np.zeros((4, 4)), 0
    for order in itertools.permutations(range(4)):
        pairs = [pair for pair in itertools.combinations(order, 2) if pair != banned]
        for present in itertools.product([0, 1], repeat=len(pairs)):
            edges = list(itertools.compress(pairs, present))
            families = [(x, [p for p, child in edges if child == x]) for x in range(4)]
            weight = np.exp(sum(naive.local_score(codes, *family) for family in families))
            total += weight
            for parent, child in edges:
                held[child, parent] += weight
    problem = problem_for(codes, forbidden_edges=[("c0", "c1")] if banned else [])
    assert posterior.edge_posteriors(problem) == pytest.approx(held / total, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_sampled_posteriors_come_close_to_the_exact_ones(seed):
    problem = problem_for(
        naive.random_codes(np.random.default_rng(seed), 150, [2] * 10), max_parents=3
    )
    sets = posterior.all_sets(problem)
    found = posterior.sampled(sets, np.arange(10), problem.rng, problem.team)
    assert np.abs(found - posterior.exact(sets)).max() < 0.05


@pytest.mark.parametrize("seed", range(4))
def test_posteriors_from_the_pruned_pool_mostly_agree_with_those_from_every_set(seed):
    codes = naive.random_codes(np.random.default_rng(seed), 300, [2] * 13)
    problem = problem_for(codes, max_parents=3, edge_penalty=None)
    assert problem.columns > posterior.MOST_EXACT_COLUMNS
    exact = posterior.exact(posterior.all_sets(problem))
    wrong = np.abs(posterior.edge_posteriors(problem) - exact)
    assert wrong.mean() < 0.05 and (wrong < 0.2).mean() > 0.9  # a chain may keep to one mode


@pytest.mark.parametrize("columns", [5, 16])
def test_a_posterior_start_points_at_the_one_real_connection(columns):
    codes = np.random.default_rng(0).integers(2, size=(columns, 500))
    codes[1, :400] = codes[0, :400]
    result = k2ga.learn(naive.as_table(codes), initial_connections="posterior", generations=1)
    assert result.frames[0].loc["c0", "c1"] > 0.7
