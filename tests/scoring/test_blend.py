"""What the default score of tables must and must not find."""

import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.scoring.tables.blend import PARTS, prior_shares, without_rare_states
from tests import naive


def edges_of(table):
    return sorted(k2ga.learn(table, model="tables", threads=1).graph.edges)


@pytest.mark.parametrize("odd", [["?"], ["?", "?"], ["?", "total", "units"]])
def test_a_few_odd_rows_move_no_edge(odd):
    codes = np.random.default_rng(0).integers(2, size=(12, 400))
    codes[2, :350] = (codes[0] | codes[1])[:350]
    table = naive.as_table(codes).map({0: "dry", 1: "wet"}.get).astype(str)
    strays = pd.DataFrame({name: [f"{word}{name}" for word in odd] for name in table})
    wanted = [("c0", "c2"), ("c1", "c2")]
    assert edges_of(pd.concat([table, strays], ignore_index=True)) == edges_of(table) == wanted


def test_three_copies_of_a_column_need_two_edges():
    column = np.random.default_rng(0).integers(4, size=300)
    assert len(edges_of(naive.as_table([column, column, 3 - column]))) == 2


@pytest.mark.parametrize(
    ("rows", "columns", "states"),
    [(20, 500, 2), (20, 500, 3), (1000, 40, 3), (200, 20, 10), (1000, 12, 60)],
)
def test_noise_gives_next_to_no_edge(rows, columns, states):
    codes = np.random.default_rng(0).integers(states, size=(columns, rows))
    table = naive.as_table(codes).map("s{}".format)
    assert len(edges_of(table)) <= (2 if rows < columns else 0)


@pytest.mark.parametrize(
    ("cases", "wanted"),
    [([9, 1, 20, 2], [0, 1, 1, 1]), ([2] * 5 + [7], [1] * 5 + [0]), ([1, 2], [0, 0])],
)
def test_rare_states_join_the_commonest_unless_they_are_many(cases, wanted):
    codes, states = without_rare_states(np.arange(len(cases)), np.array(cases), np.empty(0, int))
    assert (codes.tolist(), states) == (wanted, max(wanted) + 1)


def test_prior_shares_follow_square_roots_and_leave_no_state_out():
    assert prior_shares(np.array([900, 100])).tolist() == pytest.approx([192, 64], abs=1)
    shares = prior_shares(np.array([10**6, *[3] * 249]))
    assert (shares.sum(), shares.min()) == (PARTS, 1)
