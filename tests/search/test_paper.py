"""Each published operator on a case small enough to work by hand."""

import numpy as np
import pytest

import k2ga_core as k2ga
from k2ga_core.search.connections import adapted, draw_partners, masked
from k2ga_core.search.paper.operators import PaperOperators, mothers_weight, rows_of
from k2ga_core.search.population import Population, unscored
from tests import naive, shared
from tests.problems import links_of, lists_of, problem_for

UNIFORM = (1 - np.eye(3)) / 2
NOISE = np.random.default_rng(0).integers(2, size=(3, 400), dtype=np.uint8)


def scored(theta, links, local):
    return Population(np.array(theta), links, np.array(local), np.ones(len(links), bool))


def test_the_better_parent_weighs_more():
    assert mothers_weight(np.array([-10, 0]), np.array([-30, 0])).tolist() == [0.75, 0.5]


def test_equation_2_averages_theta_by_score_and_rescales_it():
    mother = scored([[0, 0.4, 1]], links_of([[], [], []]), [[-4, -3, -3]])
    father = scored([[1, 0.0, 0.6]], links_of([[], [], []]), [[-10, -10, -10]])
    child = PaperOperators(problem_for(NOISE)).breed(mother, father)
    assert child.theta[0] == pytest.approx([0, 0.05 / 0.65, 1])  # from 0.25, 0.3 and 0.9


def test_equation_3_takes_each_row_by_its_local_score():
    # Column 0's row surely comes from the mother, and the others' from the father.
    mother = scored([[0, 0.5, 1]], links_of([[], [0], [1]]), [[0, -9, -9]])
    father = scored([[0, 0.5, 1]], links_of([[], [], [0]]), [[-9, 0, 0]])
    child = PaperOperators(problem_for(NOISE)).breed(mother, father)
    assert lists_of(child.links[0]) == [[], [0], [0]]


def test_a_link_survives_if_the_row_of_either_end_is_taken():
    kept = rows_of(links_of([[], [0], [1], [2]]), np.array([[False, True, False, False]]))
    assert lists_of(kept[0]) == [[], [0], [1], []]


def test_algorithm_2_spins_over_c_and_passes_over_present_connections():
    connections = np.array([[0, 0.5, 0.1, 0.4, 0]] * 5)
    links, wanted = np.tile(links_of([[], [0], [], [], []]), (4000, 1, 1)), np.zeros((4000, 5), int)
    wanted[:, 0] = 3
    drawn = draw_partners(connections, links, wanted, np.random.default_rng(0))[:, 0]
    assert (np.sort(drawn) == [-1, 2, 3]).all()
    assert (drawn[:, 0] == 3).mean() == pytest.approx(0.8, abs=0.02)


def test_algorithm_3_swaps_only_near_columns_and_only_in_chosen_members():
    members = unscored(np.tile([0, 0.99, 1], (200, 1)), links_of(*[[[], [], []]] * 200))
    operators = PaperOperators(problem_for(NOISE, order_step=0.3))
    theta = operators.mutate(members, np.arange(200) < 100, UNIFORM).theta
    assert (theta[100:] == members.theta[100:]).all()
    assert (theta[:100, 0] == 0).all()
    assert 20 < (theta[:100, 1] > theta[:100, 2]).sum() < 60  # the chance is 0.405


def test_algorithm_4_keeps_only_the_offered_connections_that_pay():
    codes = np.array([NOISE[0], NOISE[0], NOISE[0], NOISE[1]])
    member = unscored(np.array([[0.5, 0.1, 0.9, 0.7]]), links_of([[], [0], [], [0, 1]]))
    result = PaperOperators(problem_for(codes)).optimise(member)
    assert lists_of(result.links[0]) == [[1], [], [], []]


def test_algorithm_6_moves_c_toward_the_connections_of_good_members():
    links = links_of([[], [0], [], []], [[], [], [0], []], [[], [0], [], []])
    members = scored(np.zeros((3, 4)), links, [[-1] * 4, [-3] * 4, [-2] * 4])
    found = adapted((1 - np.eye(4)) / 3, members, 0.5)
    # Ranks 3, 1 and 2: the pair (0, 1) has a mean of 2.5, and (0, 2) of 1.
    assert found[0] == pytest.approx([0, 1 / 6 + 2.5 / 7, 1 / 6 + 1 / 7, 1 / 6])
    assert found[1] == pytest.approx([2 / 3, 0, 1 / 6, 1 / 6])
    assert found[3] == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0])


def test_culling_keeps_the_best():
    members = scored(np.zeros((3, 1)), links_of([[]], [[]], [[]]), [[-2], [-3], [-1]])
    assert PaperOperators(problem_for(NOISE)).cull(members, 2).scores.tolist() == [-1, -2]


def test_a_pair_with_no_information_keeps_a_chance():
    found = masked(np.array([[0, 1.0, 0], [1, 0, 0], [0, 0, 0]]), problem_for(NOISE).rules, 0.1)
    assert ((found > 0) == (UNIFORM > 0)).all()
    assert found[2] == pytest.approx([0.5, 0.5, 0])


def test_the_paper_preset_on_alarm_meets_the_published_figures():
    table, truth = shared.sampled_table("alarm"), shared.known_network("alarm").graph
    result = k2ga.learn(table, preset="paper")
    errors = shared.referee().errors(result.graph, truth)
    assert errors["missing"] <= 8 and errors["shd"] <= 57
    assert result.cache_hit_rate > 0.95
    assert (result.stop_reason, len(result.history)) == ("generations", 50)
    assert result.score == pytest.approx(naive.network_score(table, result), abs=0.01)
