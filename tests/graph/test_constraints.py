import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.learning.learner import Learner
from k2ga_core.settings import OPTIONS, Settings
from tests import naive

METHODS = [{"method": name} for name in OPTIONS["method"].choices] + [{"preset": "paper"}]
QUICK = {"generations": 4, "population_size": 6}


def random_table(seed, columns=6, rows=400):
    rng = np.random.default_rng(seed)
    return naive.as_table(naive.random_codes(rng, rows, rng.integers(2, 4, columns))), rng


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_every_member_is_acyclic_and_obeys_the_constraints(method):
    for seed in range(12):
        table, rng = random_table(seed)
        options = naive.random_constraints(rng, table.columns)

        def check(snapshot, options=options):
            assert naive.obeys(snapshot.graph, options)
            for member in snapshot.standing.members:
                edges = [(f"c{member[x, i]}", f"c{x}") for x, i in np.argwhere(member >= 0)]
                assert naive.obeys(naive.nx.DiGraph(edges), options)
            totals = snapshot.connection_probabilities.sum(axis=1)
            assert (np.isclose(totals, 1) | (totals == 0)).all()

        result = k2ga.learn(table, on_progress=check, seed=seed, **method, **QUICK, **options)
        assert result.score == pytest.approx(naive.network_score(table, result), abs=1e-3)


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_new_constraints_hold_in_the_same_run_and_in_the_next(method):
    for seed in range(6):
        table, rng = random_table(seed)
        learner = Learner(table, Settings.of(**method, **QUICK, max_parents=4))
        during, after = (
            naive.random_constraints(rng, table.columns) | {"max_parents": 4} for _ in range(2)
        )

        def steer(snapshot, learner=learner, during=during):
            if not snapshot.changes and snapshot.progress < 1:
                learner.constrain(Settings.of(**during))

        first = learner.run(steer)
        assert not first.steered or naive.obeys(first.graph, during)
        assert first.steered == bool(first.changes) == (len(first.history) > 1)
        learner.constrain(Settings.of(**after))
        second = learner.run()
        assert naive.obeys(second.graph, after)
        assert second.steered and not second.repeatable
        assert second.score == pytest.approx(naive.network_score(table, second), abs=1e-3)


def test_c_is_zero_exactly_where_the_user_forbids():
    table, _ = random_table(0)
    apart = [("c0", f"c{x}") for x in range(1, 6)] + [("c1", "c2")]
    found = k2ga.learn(table, forbidden_pairs=apart, learning_rates=(1, 1)).connection_probabilities
    zeros = {(a, b) for a in found for b in found if found.loc[a, b] == 0 and a != b}
    assert zeros == {*apart, *(pair[::-1] for pair in apart)}


def test_a_zero_on_either_side_of_a_given_c_forbids_the_pair():
    table, _ = random_table(1)
    a, b = k2ga.learn(table).edges[0]
    given = pd.DataFrame(1.0, table.columns[::-1], table.columns)
    given.loc[b, a] = 0
    result = k2ga.learn(table, initial_connections=given)
    assert not result.graph.to_undirected().has_edge(a, b)
    assert result.connection_probabilities.loc[a, b] == 0


def test_a_required_edge_between_independent_columns_is_present_and_marked():
    table = naive.as_table(np.random.default_rng(0).integers(2, size=(3, 500)))
    graph = k2ga.learn(table, required_edges=[("c0", "c1")]).graph
    assert list(graph.edges) == [("c0", "c1")]
    assert graph.edges["c0", "c1"]["required"] and graph.edges["c0", "c1"]["compelled"]
    assert graph.edges["c0", "c1"]["weight"] < 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"required_edges": [("c0", "c1"), ("c1", "c2"), ("c2", "c0")]},
            'cycle: "c0" → "c1" → "c2"',
        ),
        (
            {"required_edges": [("c0", "c1")], "forbidden_edges": [("c0", "c1")]},
            '"c0" → "c1".*also',
        ),
        ({"required_edges": [("c0", "c1")], "forbidden_pairs": [("c1", "c0")]}, '"c0" → "c1"'),
        ({"required_edges": [("c0", "c1")], "tiers": [["c1"], ["c0"]]}, '"c0" → "c1".*later tier'),
        ({"forbidden_pairs": [("C40", "c1")]}, '"C40". The nearest is "c40"'),
        ({"tiers": [["c1"], ["c1"]]}, '"c1" is in two tiers'),
        ({"forbidden_edges": [("c1", "c1")]}, "itself"),
        (
            {"required_edges": [(f"c{x}", "c40") for x in range(40)]},
            '"c40".*2,199,023,255,552 cells',
        ),
        ({"required_edges": [("c0", "c2"), ("c1", "c2")], "max_parents": 1}, "max_parents is 1"),
        ({"initial_connections": pd.DataFrame([[1]], ["c0"], ["c0"])}, 'column for "c1"'),
        ({"method": "k2", "order": ["c0"]}, 'name "c1" once'),
    ],
)
def test_a_contradiction_is_refused_by_name(options, message):
    table = naive.as_table(np.random.default_rng(0).integers(2, size=(41, 50)))
    with pytest.raises(k2ga.K2GAError, match=message):
        k2ga.learn(table, **options)
