import numpy as np
import pytest

import k2ga_core as k2ga
from k2ga_core.compute.team import Team
from k2ga_core.data import prepare
from k2ga_core.learning.gaps import fill, redraw
from k2ga_core.learning.problems import rules_of
from k2ga_core.settings import Settings
from tests import naive, shared
from tests.problems import links_of


def blanked(table, share, seed=0):
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


@pytest.mark.parametrize("blank", [[1], [0, 1, 2], [1, 2, 3]], ids=str)
def test_gaps_are_drawn_from_their_distribution_given_the_rest_of_their_row(blank):
    arity, parents = np.array([2, 3, 2, 2]), [[], [0], [0, 1], [2]]
    codes, gaps = naive.random_codes(np.random.default_rng(3), 30, arity), np.zeros((4, 30), bool)
    gaps[blank, 10], wanted = True, np.empty(arity[blank])
    for states in np.ndindex(wanted.shape):
        codes[blank, 10] = states
        wanted[states] = np.exp(
            sum(naive.local_score(codes, *f, ess=20) for f in enumerate(parents))
        )
    rng, team, drawn = np.random.default_rng(0), Team(1), np.zeros(wanted.shape)
    for _ in range(2000):
        redraw(codes, gaps, np.ones(30), arity, links_of(parents)[0], 20, rng, team, sweeps=1)
        drawn[*codes[blank, 10]] += 1
    assert drawn / 2000 == pytest.approx(wanted / wanted.sum(), abs=0.035)


def test_a_column_and_its_copy_do_not_hold_each_other_at_their_first_guess():
    codes, gaps = np.tile(np.arange(200, dtype=np.uint8) % 4, (3, 1)), np.zeros((3, 200), bool)
    truth, links = codes.copy(), links_of([[], [0], [0]])[0]
    codes[:2, 1], gaps[:2, 1] = 3, True
    redraw(codes, gaps, np.ones(200), np.full(3, 4), links, 0.01, np.random.default_rng(0), Team(1))
    assert (codes == truth).all()


@pytest.mark.parametrize("share", [0.5, 0.8, 0.95])
def test_gaps_make_no_edges_however_many(share):
    noise = naive.as_table(np.random.default_rng(0).integers(0, 3, (8, 2000)).astype(np.uint8))
    assert k2ga.learn(blanked(noise, share), patience=5).edges == []


def test_the_inner_searches_keep_the_callers_options():
    table = blanked(naive.as_table(naive.random_codes(np.random.default_rng(0), 500, [3] * 5)), 0.1)
    settings, seen = Settings.of(score="bic", cull_rate=0.3, min_rows=9, work_limit=1), []
    dataset = prepare(table, settings).dataset
    rules, team = rules_of(dataset, settings), Team(1)
    fill(dataset, np.arange(5), rules, settings, team, lambda each, _: seen.append(each.settings))
    assert len(seen) > 2
    assert {(each.score, each.cull_rate, each.min_rows) for each in seen} == {("bic", 0.3, 9)}


def test_filling_is_a_stage_of_its_own_and_ignores_the_order_of_rows_and_columns():
    table = blanked(naive.as_table(naive.random_codes(np.random.default_rng(0), 500, [3] * 5)), 0.1)
    stages = []
    one = k2ga.learn(table, on_progress=lambda snapshot: stages.append(snapshot.stage))
    two = k2ga.learn(table.iloc[::-1, ::-1], threads=1)
    assert (stages[0], stages[-1]) == ("gaps", "search")
    assert (one.score, set(one.edges)) == (two.score, set(two.edges))


def test_a_stop_while_gaps_are_filled_still_gives_a_network():
    table = blanked(naive.as_table(naive.random_codes(np.random.default_rng(0), 500, [3] * 5)), 0.1)
    stages = []
    result = k2ga.learn(table, on_progress=lambda snapshot: stages.append(snapshot.stage) or True)
    assert (result.stop_reason, stages[0], len(result.history)) == ("stopped", "gaps", 1)
    assert not result.dataset.has_gaps
    assert (result.dataset.observed.codes == prepare(table, Settings()).codes).all()
    shares = table["c0"].value_counts(normalize=True).sort_index().to_numpy()
    assert result.network.query("c0").to_numpy() == pytest.approx(shares, abs=0.04)


@pytest.mark.parametrize("name", ["alarm", "hailfinder"])
def test_a_tenth_of_the_cells_blank_costs_at_most_five_errors(name):
    truth, added = shared.known_network(name).graph, 0
    for seed in (1, 2, 3):
        table = shared.sampled_table(name, seed=seed)
        for rows, sign in ((table, -1), (blanked(table, 0.1, seed), 1)):
            added += (
                sign * shared.referee().errors(k2ga.learn(rows, patience=5).graph, truth)["shd"]
            )
    assert added / 3 <= 5
