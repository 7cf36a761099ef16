import io
import json
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.learning.result import Result


@pytest.fixture(scope="module")
def result():
    rng = np.random.default_rng(0)
    z = rng.integers(3, size=400)
    table = pd.DataFrame({"z": pd.Categorical(z), "x": z + rng.normal(size=400), "a": z % 2 == 0})
    table.loc[:30, "x"] = np.nan
    return k2ga.learn(table, patience=3, required_edges=[("z", "x")])


def assert_alike(one, other):
    assert nx.utils.graphs_equal(one.graph, other.graph)
    assert (one.score, one.summary, one.fingerprint) == (
        other.score,
        other.summary,
        other.fingerprint,
    )
    assert one.dataset.fingerprint == other.dataset.fingerprint
    for name in ("history", "connection_probabilities", "member_shares", "columns"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name))
    pd.testing.assert_frame_equal(one.network.rates("z"), other.network.rates("z"))


def test_a_result_survives_json_and_parquet(result):
    saved, frames = result.to_parts()
    frames = {name: pd.read_parquet(io.BytesIO(each.to_parquet())) for name, each in frames.items()}
    assert_alike(Result.from_parts(json.loads(json.dumps(saved)), frames), result)


def test_a_result_comes_back_from_another_process_whatever_its_table(result):
    categories = pd.DataFrame({name: pd.Categorical([*"abba"] * 50) for name in "zy"})
    for each in (result, k2ga.learn(categories, patience=3)):
        assert_alike(pickle.loads(pickle.dumps(each)), each)


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved, cells: saved.pop("schema"),
        lambda saved, cells: saved["edges"].append(["z", "nowhere", 1, True, True]),
        lambda saved, cells: saved["edges"].append(["x", "z", 1, True, True]),
        lambda saved, cells: cells.pop("gap"),
        lambda saved, cells: cells.__setitem__("code", 99),
    ],
)
def test_damaged_parts_are_refused(result, damage):
    saved, frames = result.to_parts()
    damage(saved["network"], frames["cells"])
    with pytest.raises(k2ga.K2GAError, match="damaged"):
        Result.from_parts(saved, frames)
