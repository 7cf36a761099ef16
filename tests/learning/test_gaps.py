import numpy as np
import pytest

import k2ga_core as k2ga
from k2ga_core.compute.team import Team
from k2ga_core.learning.gaps import redraw
from tests import naive, shared
from tests.problems import links_of


def blanked(table, share, seed=0):
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


def test_a_gap_is_drawn_from_its_distribution_given_the_rest_of_its_row():
    codes = naive.random_codes(np.random.default_rng(3), 60, [2, 3, 2, 2])
    parents, gaps = [[], [0], [1, 3], []], np.zeros((4, 60), bool)
    gaps[1, 10], weights, drawn = True, [], []
    for state in range(3):
        codes[1, 10] = state
        weights.append(
            np.exp(sum(naive.local_score(codes, *f, ess=20) for f in enumerate(parents)))
        )
    rng, team = np.random.default_rng(0), Team(1)
    for _ in range(3000):
        redraw(codes, gaps, np.array([2, 3, 2, 2]), links_of(parents)[0], 20, rng, team, sweeps=1)
        drawn.append(codes[1, 10])
    wanted = np.array(weights) / sum(weights)
    assert np.bincount(drawn, minlength=3) / 3000 == pytest.approx(wanted, abs=0.03)


def test_filling_is_a_stage_of_its_own_and_ignores_the_order_of_rows_and_columns():
    table = blanked(naive.as_table(naive.random_codes(np.random.default_rng(0), 500, [3] * 5)), 0.1)
    stages = []
    one = k2ga.learn(table, on_progress=lambda snapshot: stages.append(snapshot.stage))
    two = k2ga.learn(table.iloc[::-1, ::-1], threads=1)
    assert (stages[0], stages[-1]) == ("gaps", "search")
    assert (one.score, set(one.edges)) == (two.score, set(two.edges))


def test_a_stop_while_gaps_are_filled_still_gives_a_network():
    table = blanked(naive.as_table(naive.random_codes(np.random.default_rng(0), 500, [3] * 5)), 0.1)
    result = k2ga.learn(table, on_progress=lambda _: True)
    assert result.stop_reason == "stopped"
    assert result.network.query("c0").sum() == pytest.approx(1)


@pytest.mark.parametrize("name", ["alarm", "insurance"])
def test_a_tenth_of_the_cells_blank_costs_at_most_three_errors(name):
    table, truth = shared.sampled_table(name), shared.known_network(name).graph
    whole, gappy = (
        shared.referee().errors(k2ga.learn(rows).graph, truth)["shd"]
        for rows in (table, blanked(table, 0.1))
    )
    assert gappy <= whole + 3
