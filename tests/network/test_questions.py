"""Sets, ranges, soft evidence and joint answers, and what happens when none can be exact."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from k2ga_core import K2GAError
from k2ga_core.network import inference, rowwise, sampling
from tests.network import naive


@pytest.mark.parametrize("seed", range(10))
def test_soft_set_and_joint_questions_match_enumeration(seed):
    rng, table, network = naive.random_case(seed)
    soft, some, hard, *_ = names = list(rng.permutation(table.columns))
    weights = {state: rng.random() * 3 for state in table[soft].cat.categories}
    seen = {soft: weights, some: ["a", "b", "a"], hard: "b"}
    whole = naive.restricted(table, naive.joint(table, network.graph.edges), {hard: "b"})
    in_set = table[some].cat.categories.isin(["a", "b"])
    for name, fits in ((soft, np.array([*weights.values()])), (some, in_set)):
        whole = whole * fits.reshape([-1 if other == name else 1 for other in table])
    whole /= whole.sum()
    everything = network.marginals(seen)
    for name in table:
        assert_allclose(everything[name], naive.posterior(table, whole, name, {}), 0, 1e-9)
    asked = [names[4], names[seed % 3], names[3]]
    expected = np.einsum(whole, range(6), [table.columns.get_loc(name) for name in asked])
    answer = network.query(asked, seen)
    assert answer.index.names == asked
    assert_allclose(answer, expected.ravel(), 0, 1e-9)
    assert answer.attrs["rows"] == (table[some].isin(["a", "b"]) & (table[hard] == "b")).sum()


@pytest.fixture(scope="module")
def ages():
    table = pd.DataFrame({"age": np.arange(900) // 10, "grade": np.arange(900) % 4 + 1})
    table["young"] = table["age"] < 30
    return naive.fitted(table, [("age", "young")])


def test_a_range_weighs_each_state_by_the_rows_that_it_holds(ages):
    answer = ages.query("young", {"age": (20, 49)})
    assert answer["True"] == pytest.approx(1 / 3, abs=0.002)
    assert answer.attrs == {"error": 0, "rows": 300, "note": ""}
    assert ages.rows_matching({"age": (None, 9), "grade": (2, 3)}) == 50
    assert ages.rows_matching({"age": [(0, 0), (89, None)]}) == 20
    assert ages.expect("age", {"age": (0, 10)})["mean"] == pytest.approx(5)


def test_an_answer_says_when_few_rows_have_its_evidence(ages):
    assert "Only 10 rows" in ages.query("young", {"age": (4, 4)}).attrs["note"]
    for seen in ({"age": 5000}, {"age": 80, "young": True}):
        assert "No row" in ages.query("grade", seen).attrs["note"]


@pytest.mark.parametrize(
    ("value", "message"),
    [((9, 1), "low end first"), ((1, 2, 3), "Use a list"), ((1, "old"), "cannot end at 'old'")],
)
def test_a_bad_range_is_refused(ages, value, message):
    with pytest.raises(K2GAError, match=message):
        ages.query("young", {"age": value})


def test_only_numbers_have_a_mean(ages):
    assert ages.expect("age").tolist() == pytest.approx([44.5, 4, 85])
    with pytest.raises(K2GAError, match="no mean"):
        naive.random_case(0)[2].expect("v0")


def unlikely_case():
    """Each of six hidden columns has a child that is seen in its rarest state."""
    rng, columns, edges = np.random.default_rng(0), {}, []
    for i in range(6):
        flips = rng.random((2, 3000))
        columns[f"h{i}"] = (
            (columns[f"h{i - 1}"] & (flips[0] < 0.3)) | (flips[0] > 0.9) if i else flips[0] > 0.9
        )
        columns[f"s{i}"] = flips[1] < np.where(columns[f"h{i}"], 0.6, 0.05)
        edges += [(f"h{i}", f"s{i}")] + [(f"h{i - 1}", f"h{i}")] * bool(i)
    return naive.fitted(pd.DataFrame(columns), edges), {f"s{i}": True for i in range(6)}


def test_annealing_answers_where_plain_sampling_cannot(monkeypatch):
    network, seen = unlikely_case()
    exact = network.marginals(seen)
    monkeypatch.setattr(inference, "TREE_CELLS", 0)
    monkeypatch.setattr(inference, "EFFORT", sampling.Effort(0.013, 60_000_000))
    sampled = network.marginals(seen)
    assert 0 < (sampled - exact).abs().max() < 0.02
    monkeypatch.setattr(sampling, "ANNEALING_STEPS", ())
    with pytest.raises(K2GAError, match=r"within 0\.02"):
        network.marginals(seen)


def test_a_row_that_cannot_be_answered_is_left_blank_and_the_others_are_not(monkeypatch):
    network, seen = unlikely_case()
    monkeypatch.setattr(rowwise, "SHARED_CELLS", 0)
    monkeypatch.setattr(rowwise, "EXACT_CELLS", 0)
    monkeypatch.setattr(rowwise, "WORK", 2_000_000)
    found = network.predict(pd.DataFrame([seen, dict.fromkeys(seen, False)]), "h0")
    assert found.isna().tolist() == [True, False]
    assert "1 row" in found.attrs["note"]


def test_much_evidence_on_a_dense_network_is_refused(monkeypatch):
    monkeypatch.setattr(inference, "EFFORT", sampling.Effort(0.013, 100_000_000))
    rng = np.random.default_rng(0)
    graph = nx.DiGraph((f"v{a}", f"v{b}") for b in range(4, 300) for a in rng.choice(b, 4, False))
    table = naive.random_table(rng, graph, 400, {name: ["a", "b"] for name in graph})
    seen = naive.random_evidence(rng, table, [f"v{number}" for number in range(100, 300)])
    with pytest.raises(K2GAError, match="too dense"):
        naive.fitted(table, graph.edges).query("v5", seen)


def test_gaps_are_filled_in_the_type_they_came_in_and_nothing_else_changes(ages, tmp_path):
    rows = pd.DataFrame({"age": [None, 70, 3.5], "young": [True, None, "maybe"], "id": [*"xyz"]})
    filled = ages.impute(rows.set_axis([5, 5, 2]))
    assert filled.to_dict("list") == {
        "age": [15, 70, 3.5],
        "young": [True, False, "maybe"],
        "id": [*"xyz"],
    }
    assert filled["age"].dtype == float
    assert filled.attrs["filled"] == {"age": 1, "young": 1}
    (path := tmp_path / "rows.csv").write_text("age,young\n70,\n,\n,True\n")
    assert ages.impute(path).to_dict("list")["young"] == ["False", "False", "True"]
    assert ages.predict(path, "young").tolist() == [False, False, False]
