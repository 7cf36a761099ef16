import pickle
from collections import Counter
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.learning.chances.walk import Choices, draw


def collider(seed=0):
    """a → c ← b and c → d, which the rows settle; and e → f, which they cannot."""
    a, b, c, d, e, f = np.random.default_rng(seed).normal(size=(6, 1500))
    c += a - b
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": c + d, "e": e, "f": e + f})


def learned(table, **keywords):
    return k2ga.learn(table, **{"patience": 5, "threads": 1} | keywords)


def test_the_walk_draws_networks_as_often_as_a_sum_over_every_order_says():
    rng = np.random.default_rng(0)
    partners = np.array([[1, 2], [0, 2], [0, 1]])
    scores = -np.sort(rng.exponential(size=(3, 4)))
    masks = rng.permuted(np.tile(np.arange(4), (3, 1)), axis=1)
    exact = Counter()
    for place, picks in product(permutations(range(3)), product(range(4), repeat=3)):
        network = tuple(masks[range(3), picks])
        edges = [(partners[x, i], x) for x in range(3) for i in (0, 1) if network[x] >> i & 1]
        if all(place[parent] < place[child] for parent, child in edges):
            exact[network] += np.exp(scores[range(3), picks].sum())
    choices = Choices(np.arange(0, 13, 4), masks.ravel(), scores.ravel(), partners)
    drawn = Counter(map(tuple, draw(choices, np.array([0.2, 0.5, 0.8]), [30] * 3000, rng)))
    assert set(drawn) <= set(exact)
    for network, weight in exact.items():
        assert drawn[network] / 3000 == pytest.approx(weight / exact.total(), abs=0.025)


@pytest.mark.parametrize("model", ["smooth", "tables"])
def test_only_an_arrow_that_the_rows_settle_is_firm(model):
    a, b, e, *noise = np.random.default_rng(0).random((6, 3000))
    a, b, e = a < 0.5, b < 0.5, e < 0.5
    c = noise[0] < 0.5 + 0.4 * a - 0.4 * b
    columns = {"a": a, "b": b, "c": c, "d": c ^ (noise[1] < 0.2), "e": e, "f": e ^ (noise[2] < 0.2)}
    result = learned(pd.DataFrame(columns), model=model)
    graph = result.annotated_graph
    firm = {(a, b): about["sign"] for a, b, about in graph.edges(data=True) if about["firm"]}
    assert firm == {("a", "c"): 1, ("b", "c"): -1, ("c", "d"): 1}
    chances = result.edge_chances
    assert list(chances) == ["source", "target", "strength", "direction"]
    [loose] = chances[chances["source"].add(chances["target"]).isin(["ef", "fe"])].itertuples()
    assert (loose.strength, loose.direction) == pytest.approx((1, 0.5), abs=0.1)


def test_a_settled_arrow_that_hangs_on_a_weak_edge_is_not_firm():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 400))
    result = learned(pd.DataFrame({"a": a, "b": b, "c": a + 0.2 * b + noise}), model="smooth")
    about = result.annotated_graph.edges["a", "c"]
    assert about["compelled"] and not about["firm"]


def test_chances_obey_the_constraints():
    result = learned(
        collider(), forbidden_pairs=[("c", "d")], required_edges=[("b", "e")], tiers=[["f"], ["e"]]
    )
    chances = result.edge_chances.set_index(["source", "target"])
    assert not {("c", "d"), ("d", "c")} & set(chances.index)
    assert chances.loc["b", "e"].tolist() == chances.loc["f", "e"].tolist() == [1, 1]


def test_chances_are_the_same_after_saving_and_in_any_order_on_any_threads():
    table = collider().mask(np.random.default_rng(1).random((1500, 6)) < 0.02)[:300]
    result = learned(table)
    for other in pickle.loads(pickle.dumps(result)), learned(table.iloc[::-1, ::-1], threads=2):
        pd.testing.assert_frame_equal(other.edge_chances, result.edge_chances)


@pytest.mark.parametrize(
    "keywords",
    [{"max_parents": 0}, {"target": "c", "max_parents": 1}, {"preset": "paper", "generations": 2}],
)
def test_every_edge_of_any_run_has_its_chances(keywords):
    result = learned(collider(), **keywords)
    strengths = [each for *_, each in result.annotated_graph.edges(data="strength")]
    assert len(strengths) == len(result.edges)
    assert all(0 < each <= 1 for each in strengths)


def test_an_arrow_that_points_at_the_target_only_to_predict_it_is_not_firm():
    graph = learned(collider(), target="c").annotated_graph
    assert graph.edges["d", "c"]["compelled"] and not graph.edges["d", "c"]["firm"]
