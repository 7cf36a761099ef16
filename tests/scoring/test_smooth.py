import itertools
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from k2ga_core import learn
from k2ga_core.data import prepare
from k2ga_core.learning.problems import problem_of
from k2ga_core.scoring.contract import IMPOSSIBLE
from k2ga_core.scoring.smooth.lookup import look_up
from k2ga_core.scoring.smooth.moments import expect
from k2ga_core.settings import Settings


def mixed(rows=800):
    rng = np.random.default_rng(0)
    a, noise = rng.normal(size=rows), rng.normal(size=(4, rows))
    b = np.abs(a) + noise[0] / 3
    c = np.array([*"xyz"])[np.digitize(b + noise[1], [0.3, 1.2])]
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": np.exp(a + noise[2]), "e": noise[3]})


def scorer_of(table, **keywords):
    settings = Settings.of(**keywords)
    return problem_of(prepare(table, settings).dataset, settings, "smooth").scorer


def total(scorer, edges):
    families = ([a for a, b in edges if b == x] for x in range(scorer.columns))
    return sum(itertools.starmap(scorer.local, enumerate(families)))


def test_a_family_scores_the_information_in_its_features_less_its_costs():
    table = mixed()
    scorer = scorer_of(table)
    dataset, columns = scorer.dataset, scorer.summary.columns
    features = [each.of(dataset.values(x), dataset.codes[x]) for x, each in enumerate(columns)]
    assert len(features[0]) > 1  # a bends against b

    def value(some):
        matrix = np.atleast_2d(np.corrcoef(np.vstack([features[x] for x in some])))
        return -len(table) / 2 * np.linalg.slogdet(matrix)[1]

    costs = scorer.nats(scorer.model.costs + scorer.scoring.edge_costs[:, :-1])
    for child, *parents in [(1, 0), (2, 1, 4), (0, 3, 2, 1)]:
        slow = value([child, *parents]) - value(parents) - costs[child, parents].sum()
        assert scorer.nats(scorer.local(child, parents)) == pytest.approx(slow, abs=1e-3)


def test_one_sweep_scores_every_extension():
    scorer = scorer_of(mixed())
    for child, *parents in itertools.chain(*(itertools.permutations(range(5), k) for k in (1, 3))):
        slow = [
            IMPOSSIBLE if z in (child, *parents) else scorer.local(child, [z, *parents])
            for z in range(5)
        ]
        assert scorer.extensions(child, parents).tolist() == [*slow, scorer.local(child, parents)]


def test_equivalent_networks_tie_and_others_do_not():
    scorer = scorer_of(mixed())
    chains = [(0, 1), (1, 2)], [(1, 0), (1, 2)], [(2, 1), (1, 0)]
    assert len({total(scorer, edges) for edges in chains}) == 1
    assert total(scorer, [(0, 1), (2, 1)]) != total(scorer, chains[0])


def test_the_gaussian_score_is_the_bic_of_least_squares():
    table = mixed().drop(columns="c")
    result, slow = learn(table, score="gaussian", edge_penalty=0, patience=3), 0
    for name, values in table.items():
        given = np.c_[np.ones(len(table)), table[list(result.graph.pred[name])]]
        rest = values - given @ np.linalg.lstsq(given, values)[0]
        slow -= len(table) / 2 * math.log(2 * math.pi * math.e * rest.var(ddof=0))
        slow -= math.log(len(table)) / 2 * (given.shape[1] + 1)
    assert result.edges
    assert result.score == pytest.approx(slow, abs=1e-4)


@pytest.mark.parametrize("keywords", [{"score": "gaussian"}, {"model": "smooth"}])
def test_copies_sums_and_constants_get_the_edges_that_they_need(keywords):
    a, b = np.random.default_rng(0).normal(size=(2, 500))
    table = pd.DataFrame({"a": a, "a2": a, "a3": 2 * a + 1, "b": b, "sum": a + b, "still": 1.5})
    result = learn(table, patience=5, **keywords)
    assert math.isfinite(result.score)
    assert nx.is_tree(result.graph.to_undirected())


@pytest.mark.parametrize("keywords", [{"score": "gaussian", "min_rows": 0}, {}])
def test_more_columns_than_rows_give_a_finite_score(keywords):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 60)))
    result = learn(table, generations=3, **keywords)
    assert math.isfinite(result.score)
    assert keywords or not result.edges


def test_looking_up_is_interpolating():
    rng = np.random.default_rng(0)
    knots, heights, values = np.sort(rng.normal(size=11)), rng.random((11, 2)), rng.normal(0, 2, 99)
    values[:3] = np.nan, np.inf, knots[4]
    slow = [np.interp(values, knots, each) for each in heights.T]
    assert look_up(values, knots, heights) == pytest.approx(np.nan_to_num(slow))


def test_gaps_get_their_conditional_means_and_covariances():
    rng = np.random.default_rng(0)
    covariance = np.cov(rng.normal(size=(5, 9)))
    rows = np.where(rng.random((30, 5)) < 0.4, np.nan, rng.normal(size=(30, 5)))
    mass, slow, slow_doubt = rng.random(30), rows.copy(), np.zeros((5, 5))
    for row, weight in zip(slow, mass, strict=True):
        gap = np.isnan(row)
        slopes = covariance[gap][:, ~gap] @ np.linalg.inv(covariance[~gap][:, ~gap])
        row[gap] = slopes @ row[~gap]
        left = covariance[gap][:, gap] - slopes @ covariance[~gap][:, gap]
        slow_doubt[np.ix_(gap, gap)] += weight * left
    doubt, room = np.zeros((5, 5)), (np.empty(5, np.int64), np.empty((5, 6)))
    expect(rows, mass, np.linalg.inv(covariance), doubt, *room)
    assert rows == pytest.approx(slow)
    assert doubt == pytest.approx(slow_doubt)
