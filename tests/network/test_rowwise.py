import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from k2ga_core import K2GAError
from k2ga_core.network import elimination, rowwise
from tests.network import naive


def with_gaps(seed):
    rng, table, network = naive.random_case(seed, 7, 0.4)
    rows = table.head(40).mask(rng.random((40, 7)) < np.linspace(0, 1, 40)[:, None])
    rows = rows.drop(columns="v6") if seed % 3 == 0 else rows
    whole = naive.joint(table, network.graph.edges)
    known = [row.dropna().to_dict() for _, row in rows.iterrows()]
    likelihood = np.mean([np.log(naive.restricted(table, whole, each).sum()) for each in known])
    others = [{name: state for name, state in each.items() if name != "v0"} for each in known]
    return network, rows, likelihood, [naive.posterior(table, whole, "v0", e) for e in others]


@pytest.mark.parametrize("shared_cells", [0, 30, 20_000])
@pytest.mark.parametrize("seed", range(8))
def test_rows_with_gaps_match_enumeration(seed, shared_cells, monkeypatch):
    monkeypatch.setattr(rowwise, "SHARED_CELLS", shared_cells)
    monkeypatch.setattr(elimination, "BATCH_CELLS", 500)
    monkeypatch.setattr(elimination, "WORTH_SORTING", 20)
    network, rows, likelihood, chances = with_gaps(seed)
    assert network.log_likelihood(rows) == pytest.approx(likelihood, abs=1e-9)
    assert_allclose(network.predict_probabilities(rows, "v0"), chances, rtol=0, atol=1e-9)


def test_gaps_too_tangled_to_sum_are_sampled_and_say_so(monkeypatch):
    monkeypatch.setattr(rowwise, "SHARED_CELLS", 0)
    monkeypatch.setattr(rowwise, "EXACT_CELLS", 4)
    network, rows, likelihood, chances = with_gaps(1)
    found = network.predict_probabilities(rows, "v0")
    assert 0 < np.abs(found.to_numpy() - chances).max() < 1.5 * found.attrs["error"] < 0.1
    assert network.log_likelihood(rows) == pytest.approx(likelihood, abs=0.02)


TABLE = pd.DataFrame({"sky": ["sun", "rain", "snow"] * 20, "code": [1, 5, 9] * 20})


def test_predictions_come_in_the_columns_own_values_under_the_rows_own_index():
    rows = pd.DataFrame({"sky": ["snow", "sun", "rain"], "code": 1}, index=[7, 7, 3])
    found = naive.fitted(TABLE, [("sky", "code")]).predict(rows, "code")
    assert found.tolist() == [9, 1, 5]
    assert found.index.tolist() == [7, 7, 3]


@pytest.mark.parametrize("share", [0, 0.2])
def test_a_prediction_is_the_likeliest_state_given_the_whole_row(share):
    rng, table, network = naive.random_case(6, 8, 0.25)
    rows = table.mask(rng.random(table.shape) < share)
    for name in table:
        likeliest = network.predict_probabilities(rows, name).idxmax(axis=1)
        assert network.predict(rows, name).tolist() == likeliest.tolist()


def test_a_state_never_seen_is_unobserved_and_counted():
    network = naive.fitted(TABLE, [("sky", "code")])
    rows = pd.DataFrame({"sky": ["hail", None, "hail", "sun"]})
    found = network.predict_probabilities(rows, "code")
    assert_allclose(found.iloc[:3], [network.query("code")] * 3)
    assert found.attrs["unseen"] == network.predict(rows, "code").attrs["unseen"] == {"sky": 2}


def test_a_state_or_a_combination_seen_only_in_held_out_rows_has_a_finite_likelihood():
    network = naive.fitted(TABLE, [("sky", "code")])
    assert network.log_likelihood(pd.DataFrame({"sky": ["hail"], "code": [5]})) == pytest.approx(
        np.log(1 / 3)
    )
    assert -10 < network.log_likelihood(pd.DataFrame({"sky": ["sun"], "code": [5]})) < -5


def test_rows_may_be_a_file_or_none_at_all_but_not_another_table(tmp_path):
    network = naive.fitted(TABLE, [("sky", "code")])
    TABLE.to_csv(tmp_path / "rows.csv", index=False, sep=";")
    assert network.predict(tmp_path / "rows.csv", "sky").tolist() == TABLE["sky"].tolist()
    assert network.predict(TABLE.head(0), "sky").empty
    with pytest.raises(K2GAError, match="at least one row"):
        network.log_likelihood(TABLE.head(0))
    with pytest.raises(K2GAError, match="none of the network's columns"):
        network.predict(pd.DataFrame({"other": [1]}), "sky")
