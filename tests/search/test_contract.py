"""The search knows a score only through the contract."""

import itertools

import numpy as np
import pytest

from k2ga_core.graph.constraints import make_rules
from k2ga_core.search.methods import make_method
from k2ga_core.search.population import as_matrix
from k2ga_core.search.problem import Problem, start_links
from k2ga_core.settings import Settings
from tests import naive
from tests.problems import problem_for
from tests.search.toy import toy_scorer


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_toy_scorer_drives_each_preset_to_its_optimum(preset):
    prizes = np.random.default_rng(0).integers(-9, 10, (6, 6))
    gains = np.maximum(prizes, 0)
    best = max(np.tril(gains[np.ix_(o, o)], -1).sum() for o in itertools.permutations(range(6)))
    settings = Settings.of(preset=preset, max_parents=5)
    problem = Problem(toy_scorer(prizes), make_rules(settings, "abcdef", [1] * 6), settings)
    method = make_method(problem)
    while not method.step():
        pass
    method.finish()
    assert problem.best.score == 600 + best == 600 + prizes[as_matrix(problem.best.parents)].sum()


def test_a_surcharge_is_paid_on_its_own_pair_by_both_calls():
    scorer = problem_for(naive.random_codes(np.random.default_rng(0), 50, [2, 3, 2, 2])).scorer
    before, surcharge = scorer.extensions(0, [1]), np.zeros((4, 4))
    surcharge[0, 1:3] = surcharge[1:3, 0] = 2, 5
    scorer.charge(surcharge)
    after = scorer.extensions(0, [1])
    assert scorer.nats(before - after).tolist() == [0, 0, 7, 2, 2]
    assert scorer.local(0, [2, 1]) == after[2]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_start_leads_to_a_family_that_no_few_steps_would_find(preset):
    codes = np.random.default_rng(0).integers(2, size=(40, 600), dtype=np.uint8)
    codes[0] = codes[1:6].sum(axis=0) % 2
    options = {"preset": preset, "max_parents": 6, "edge_penalty": 4, "population_size": 4}
    plain, names = problem_for(codes, **options), [f"c{x}" for x in range(40)]
    edges = [(f"c{x}", "c0") for x in range(1, 6)]
    settings = plain.settings.but(start=[*edges, ("c8", "c9"), ("c9", "c8")])
    seeded = Problem(plain.scorer, plain.rules, settings, start=start_links(settings, names))
    for problem in (plain, seeded):
        make_method(problem).step()
    assert seeded.best.score > plain.best.score + 200 * plain.scorer.scale
    assert as_matrix(seeded.best.parents)[8:10, 8:10].sum() < 2
