import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge

import k2ga_core as k2ga
from k2ga_core.studies.effects.models import ridge
from tests.shared import shared_path

IN_ORDER = [["z"], ["x"], ["y"]]


def learned(columns, **keywords):
    return k2ga.learn(pd.DataFrame(columns), patience=5, threads=1, **keywords)


def flips(rng, logits):
    return (rng.random(len(logits)) < expit(logits)).astype(int)


def confounded(rows=1500, seed=0):
    """x adds 2 to y, and 1 more in the east. z drives both, through a curve."""
    rng = np.random.default_rng(seed)
    z, side = rng.normal(size=rows), rng.choice(["east", "west"], rows)
    x = flips(rng, np.abs(z) * 1.5 - 1)
    y = x * (2 + (side == "east")) + 3 * np.abs(z) + rng.normal(size=rows)
    return pd.DataFrame({"z": z, "side": side, "x": np.array(["no", "yes"])[x], "y": y})


@pytest.fixture(scope="module")
def result():
    return learned(confounded(), tiers=[["z", "side"], ["x"], ["y"]])


def test_a_curved_confounder_is_adjusted_for_and_named(result):
    effect = result.effect("y", "x")
    assert effect.low < 2.5 < effect.high < effect.low + 0.4
    assert effect.adjusted_for == ["z", "side"]
    assert 'adjusted for "z" and "side"' in effect.summary
    assert effect.summary.startswith('Changing "x" from no to yes changes "y" by +2.')
    assert result.effect("y", "x", values=("yes", "no")).estimate == pytest.approx(
        -effect.estimate, abs=0.01
    )


def test_evidence_keeps_the_rows_that_fit_it(result):
    table = confounded()
    effect = result.effect("y", "x", evidence={"side": ["east"], "z": (-1, None)})
    assert effect.cases == ((table["side"] == "east") & (table["z"] >= -1)).sum()
    assert effect.estimate == pytest.approx(3, abs=0.25)
    assert '"z" is at least -1' in effect.headline


def test_a_number_is_taken_per_unit_or_between_two_values():
    rng = np.random.default_rng(1)
    z = rng.normal(size=2000)
    x = z + rng.normal(size=2000)
    y = x + np.abs(x) + 2 * z + rng.normal(size=2000)
    result = learned({"z": z, "x": 10 * x, "y": y}, tiers=IN_ORDER)
    assert result.effect("y", "x").estimate == pytest.approx(0.1, abs=0.01)
    assert result.effect("y", "x", values=(-15, -5)).estimate == pytest.approx(0, abs=0.3)
    assert result.effect("y", "x", values=("5", "15")).estimate == pytest.approx(2, abs=0.3)
    with pytest.raises(k2ga.K2GAError, match='No row has "x" as high as 900'):
        result.effect("y", "x", values=(0, 900))


def test_a_required_edge_does_not_make_an_effect_out_of_five_weak_confounders():
    rng = np.random.default_rng(0)
    common = pd.DataFrame(rng.choice([-1, 1], (1000, 5)), columns=[*"abcde"])
    table = common.assign(**{name: flips(rng, 0.4 * common.sum(axis=1)) for name in "xy"})
    effect = learned(table, required_edges=[("x", "y")]).effect("y", "x")
    assert table.groupby("x")["y"].mean().diff()[1] > 0.1
    assert effect.low < 0 < effect.high
    assert abs(effect.estimate) < 0.05


def test_quitting_smoking_adds_the_accepted_weight():
    table = k2ga.read_table(shared_path("inputs/nhefs.csv"))
    last = ["qsmk", "wt82_71"]
    result = learned(table, tiers=[table.columns.drop(last), last])
    effect = result.effect("wt82_71", "qsmk")
    assert (effect.estimate, effect.low, effect.high) == pytest.approx((3.4, 2.5, 4.3), abs=0.25)


def test_the_interval_spans_a_column_that_may_be_confounder_or_mediator():
    rng = np.random.default_rng(2)
    x = rng.normal(size=1000)
    z = x + rng.normal(size=1000)
    columns = {"x": x, "z": z, "y": x + z + 0.5 * rng.normal(size=1000)}
    effect = learned(columns).effect("y", "x")
    assert effect.low < 1 < 2 < effect.high
    assert '"z" may come before "x" (a confounder) or after it (a mediator)' in effect.summary
    told = learned(columns, tiers=[["x"], ["z"], ["y"]])
    assert 1.8 < told.effect("y", "x").low < 2 < told.effect("y", "x").high
    assert "constraints put" in told.effect("x", "y").summary


def test_a_loose_confounder_counts_even_if_another_column_stands_in_for_it():
    rng = np.random.default_rng(3)
    z, *noise = rng.normal(size=(4, 1000))
    between = z + noise[0]
    effect = learned({"z": z, "w": between, "x": z + noise[1], "y": between + noise[2]}).effect(
        "y", "x"
    )
    assert effect.low < 0 < effect.high


def test_groups_that_do_not_overlap_are_refused():
    rng = np.random.default_rng(4)
    z = rng.normal(size=1000)
    result = learned({"z": z, "x": z > 0, "y": z + rng.normal(size=1000)}, tiers=IN_ORDER)
    with pytest.raises(k2ga.K2GAError, match='do not overlap: "z" all but decides "x"'):
        result.effect("y", "x")


def test_rows_with_no_like_on_the_other_side_are_left_out_and_counted():
    rng = np.random.default_rng(5)
    z = rng.choice(["barred", "free", "open"], 3000)
    x = (z != "barred") * rng.integers(2, size=3000)
    effect = learned({"z": z, "x": x, "y": x + rng.normal(size=3000)}, tiers=IN_ORDER).effect(
        "y", "x"
    )
    assert f"leaves out {np.mean(z == 'barred'):.0%}" in effect.summary
    assert effect.estimate == pytest.approx(1, abs=0.15)


def test_counts_and_the_order_of_rows_and_columns_change_nothing():
    rng = np.random.default_rng(6)
    z = rng.integers(3, size=900)
    x = flips(rng, z - 1.0)
    table = pd.DataFrame({"z": z, "x": x, "y": np.array([*"ab"])[flips(rng, x + z - 1.5)]})
    results = [
        learned(table, tiers=IN_ORDER),
        learned(table.iloc[::-1, ::-1], tiers=IN_ORDER),
        learned(table.value_counts().reset_index(), tiers=IN_ORDER, counts="count"),
    ]
    first, *others = (each.effect("y", "x") for each in results)
    assert first.state == "b"
    for other in others:
        assert (other.low, other.high) == pytest.approx((first.low, first.high), abs=1e-9)
    assert results[0].effect("y", "x", state="a").estimate == pytest.approx(-first.estimate, 0.02)


def test_weights_say_whose_effect_it_is():
    table = confounded()
    table["w"] = np.where(table["side"] == "east", 9.0, 1.0)
    effect = learned(table, weights="w", tiers=[["z", "side"], ["x"], ["y"]]).effect("y", "x")
    assert effect.estimate == pytest.approx(2.9, abs=0.2)


def test_rows_that_share_a_group_widen_the_interval():
    rng = np.random.default_rng(7)
    site = np.repeat(np.arange(40), 25)
    table = pd.DataFrame({"x": site % 2, "y": rng.normal(size=40)[site] + rng.normal(size=1000)})
    alone = learned(table).effect("y", "x")
    grouped = learned(table.assign(site=site), groups="site").effect("y", "x")
    assert grouped.high - grouped.low > 2.5 * (alone.high - alone.low)


@pytest.mark.parametrize(
    ("outcome", "options", "message"),
    [
        ("Y2", {}, 'no column in use named "Y2"'),
        ("x", {}, "cannot be its own cause"),
        ("y", {"values": "no"}, "must be two values"),
        ("y", {"values": ("no", "no")}, "two that differ"),
        ("y", {"values": ("no", "maybe")}, 'no state "maybe". Its states are "no", "yes"'),
        ("side", {"state": "north"}, 'no state "north"'),
        ("y", {"evidence": {"x": "no"}}, "part of the question"),
        ("y", {"evidence": {"z": (3, 9)}}, "an effect needs 30"),
        ("y", {"evidence": {"side": {"east": 0.5}}}, "cannot be given as chances"),
    ],
)
def test_a_bad_question_is_refused_with_the_way_out(result, outcome, options, message):
    with pytest.raises(k2ga.K2GAError, match=message):
        result.effect(outcome, "x", **options)


def test_ridge_is_scikit_learns_and_shrinks_noise_more_than_signal():
    rng = np.random.default_rng(8)
    wide, noise, weight = rng.normal(size=(200, 30)), rng.normal(size=200), rng.uniform(1, 2, 200)
    for target, penalty in (wide.sum(axis=1) + 0.01 * noise, 0.3), (noise, 300):
        slopes, intercept = ridge(wide, target, weight)
        slow = Ridge(penalty).fit(wide, target, weight)
        assert [*slopes, intercept] == pytest.approx([*slow.coef_, slow.intercept_])
