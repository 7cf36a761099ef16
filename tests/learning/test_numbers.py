import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

from k2ga_core import learn
from k2ga_core.data import prepare
from k2ga_core.data.thinning import thinned
from k2ga_core.learning import cuts
from k2ga_core.learning.learner import Learner
from k2ga_core.settings import Settings

CHAIN = {frozenset("xy"), frozenset("yz")}


def quick(table, **keywords):
    return learn(pd.DataFrame(table), patience=5, **keywords)


def joined(result):
    return {*map(frozenset, result.edges)}


def chain(rows, bend=np.positive):
    x, one, two = np.random.default_rng(0).normal(size=(3, rows))
    return pd.DataFrame({"x": x, "y": bend(x) + one, "z": bend(x) + one + two})


def banded(rows=2_000):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, rows)
    return pd.DataFrame({"x": x, "y": (x > 2.5) & (x < 4), "noise": rng.normal(size=rows)})


def independent(rows):
    rng = np.random.default_rng(0)
    columns = [rng.normal(size=(3, rows)), rng.lognormal(size=(3, rows))]
    columns += [rng.standard_cauchy((3, rows)), rng.normal(0, 2, (3, rows)).round()]
    columns += [rng.exponential(size=(4, rows)) * (rng.random((4, rows)) < 15 / rows)]
    return pd.DataFrame(np.vstack(columns).T)


@pytest.mark.parametrize("rows", [500, 5_000, 60_000])
@pytest.mark.parametrize("bend", [np.positive, np.sin, np.square])
def test_a_chain_of_numbers_has_two_edges(rows, bend):
    assert joined(quick(chain(rows, bend))) == CHAIN


def test_a_chain_keeps_two_edges_when_it_is_cut_into_ranges():
    assert joined(quick(chain(20_000), model="tables")) == CHAIN
    assert len(quick(chain(20_000), score="bdeu").edges) == 3


@pytest.mark.parametrize("rows", [100, 30_000])
def test_independent_columns_get_no_edge(rows):
    assert not quick(independent(rows)).edges


def test_a_few_odd_rows_make_no_edge():
    table = independent(300)
    table.iloc[:2] = 1e6
    assert not quick(table).edges


@pytest.mark.parametrize("share", [0.2, 0.6])
def test_gaps_make_no_edge_and_are_filled_with_values_that_occur(share):
    rng = np.random.default_rng(1)
    table = pd.concat([chain(3_000), pd.DataFrame(rng.normal(size=(3_000, 4)))], axis=1)
    result = quick(table.mask(rng.random(table.shape) < share), model="smooth")
    assert joined(result) == CHAIN
    x, y = result.dataset.numbers[0], result.dataset.numbers[1]
    assert np.isin(x, table["x"]).all()
    assert np.corrcoef(x, y)[0, 1] == pytest.approx(0.707, abs=0.05)


def test_units_and_the_order_of_rows_and_columns_change_nothing():
    table = chain(1_000, np.sin).assign(z=lambda each: np.exp(each["z"]))
    one, other = quick(table), quick((table * 1.8e6 + 32).iloc[::-1, ::-1])
    assert set(one.edges) == set(other.edges)
    assert one.score == pytest.approx(other.score, abs=1e-3)


@pytest.mark.parametrize("model", ["smooth", "tables"])
def test_counts_give_the_result_of_the_expanded_table(model):
    table = chain(1_500, np.sin).round(2)
    counts = np.random.default_rng(0).integers(1, 4, len(table))
    one = quick(table.assign(cases=counts), counts="cases", model=model)
    other = quick(table.loc[table.index.repeat(counts)].reset_index(drop=True), model=model)
    assert (one.edges, one.schema.states) == (other.edges, other.schema.states)
    assert one.score == pytest.approx(other.score, abs=1e-3)


def test_a_sample_of_the_rows_does_not_depend_on_their_order():
    table = chain(900).round(1)
    one, other = (thinned(prepare(t, Settings()).dataset, 100) for t in (table, table[::-1]))
    assert len(one) == 100
    assert sorted(one.numbers[2]) == sorted(other.numbers[2])


def test_a_threshold_is_found_and_reported():
    result = quick(banded())
    assert (result.model, joined(result)) == ("tables", {frozenset("xy")})
    assert result.schema.columns["x"].cuts == pytest.approx([2.5, 4], abs=0.02)
    assert result.network.query("y", {"x": 3.5}).iloc[-1] > 0.99
    assert result.columns["labels"][0] == " | ".join(result.schema.states["x"])


def test_a_smooth_result_says_so_and_is_saved_as_such():
    result = quick(chain(500))
    again = pickle.loads(pickle.dumps(result))
    assert (again.model, again.model_reason) == ("smooth", result.model_reason)
    assert again.fingerprint == result.fingerprint != quick(chain(500), bins=3).fingerprint
    assert "binned" not in again.summary
    assert result.settings.model == "auto"


def test_named_bins_stay_where_they_are():
    table = banded()
    assert quick(table, bins=3).schema.states == prepare(table, Settings()).schema.states


def test_variants_and_learners_given_a_model_keep_the_cuts():
    learner = Learner(banded(), Settings.of(patience=3))
    first = learner.run()
    assert learner.variant(learner.settings.but(seed=5)).run().fingerprint == first.fingerprint
    assert learner.variant(learner.settings.but(model="smooth")).run().model == "smooth"
    some = first.dataset.take(np.arange(500))
    assert Learner(some, learner.settings, "tables").run().schema.states == first.schema.states


def test_the_choice_is_a_stage_that_obeys_constraints_and_can_be_stopped():
    learner, seen = Learner(chain(500), Settings.of(forbidden_pairs=[("x", "y")], patience=3)), []
    stopped = learner.run(lambda snapshot: seen.append(snapshot) or True)
    assert (seen[0].stage, stopped.stop_reason) == ("model", "stopped")
    assert joined(learner.run()) == {frozenset("yz"), frozenset("xz")}


def test_the_evidence_for_each_run_of_places_is_the_dirichlet_s():
    rng = np.random.default_rng(0)
    place, setting, state = np.sort(rng.integers(5, size=200)), *rng.integers(3, size=(2, 200))
    mass, gains = rng.integers(1, 4, 200).astype(float), np.zeros((6, 6))
    cuts.add_evidence(place, setting, state, mass, 0.6, gains)
    for i, j in itertools.combinations(range(6), 2):
        counts = np.zeros((3, 3))
        np.add.at(counts, (setting, state), mass * ((place >= i) & (place < j)))
        slow = (gammaln(counts + 0.2) - gammaln(0.2)).sum()
        slow += (gammaln(0.6) - gammaln(counts.sum(axis=1) + 0.6)).sum()
        assert gains[i, j] == pytest.approx(slow)


def test_the_best_partitions_are_those_found_by_trying_all():
    gains = np.random.default_rng(0).normal(size=(9, 9))
    for count, found in enumerate(cuts.best_partitions(gains, 5)[0]):
        every = itertools.combinations(range(1, 8), count)
        assert tuple(found) == max(every, key=lambda ends: gains[[0, *ends], [*ends, 8]].sum())
