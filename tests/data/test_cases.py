"""Rows that are not independent cases."""

import itertools

import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core import K2GAError
from k2ga_core.data import prepare
from k2ga_core.data.cases import splitting
from k2ga_core.data.cases.roles import Roles
from k2ga_core.learning.problems import problem_of
from k2ga_core.scoring.dependence import design_effects, surcharge
from k2ga_core.settings import Settings
from tests import shared
from tests.data.made_up import autoregressive, cases, counted, panel

QUICK = {"patience": 5, "threads": 1}
MODELS = [{"model": "tables"}, {"model": "smooth"}]


def prepared(table, **keywords):
    return prepare(table, Settings.of(**keywords))


def shuffled(table):
    return table.sample(frac=1, random_state=1).iloc[:, ::-1]


@pytest.mark.parametrize(
    "options", [{}, {"bins": 4}, {"binning": "kmeans"}, {"model": "smooth"}], ids=str
)
def test_counts_give_the_expanded_tables_result(options):
    table = cases(numbers=True)
    whole, short = (k2ga.learn(each, **options, **QUICK) for each in (table, counted(table)))
    assert short.dataset.size == len(table) > 3 * len(short.dataset)
    assert short.schema.states == whole.schema.states
    assert short.score == pytest.approx(whole.score, abs=1e-4)
    assert set(short.edges) == set(whole.edges) != set()


def test_counted_rows_with_gaps_give_the_expanded_tables_result():
    table = cases()
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.1)
    whole, short = (k2ga.learn(each, **QUICK) for each in (table, counted(table)))
    assert short.score == pytest.approx(whole.score, abs=1e-4)


def test_a_billion_cases_are_never_expanded():
    table = counted(cases(numbers=True))
    result = k2ga.learn(table.assign(count=table["count"] * 500_000), **QUICK)
    assert (result.dataset.size, len(result.dataset)) == (10**9, len(table))


def test_found_counts_are_named_and_can_be_overruled():
    table = counted(cases())
    result = k2ga.learn(table, **QUICK)
    assert "2,000 cases" in result.summary
    assert result.network.query("wet")["yes"] == pytest.approx((cases().wet == "yes").mean(), 0.01)
    assert "count" in prepared(table, **result.advice[0].changes).schema.names


def test_counts_are_found_beside_row_names_shares_and_zeros():
    table = pd.DataFrame(itertools.product("ab", "cde", "fg", "hi"), columns=[*"wxyz"])
    table["Freq"] = np.arange(24) * 7 % 23
    table["share"], table["row"] = table["Freq"] / 300, range(1, 25)
    assert prepared(table).roles.counts == "Freq"


@pytest.mark.parametrize("beside", ["repeats", "measures", "dates", "answers"])
def test_a_column_called_count_among_separate_cases_stays_a_column(beside):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice([*"abc"], (300, 30 if beside == "answers" else 3)))
    table["count"] = rng.integers(1, 6 if beside == "answers" else 90, 300)
    if beside == "measures":
        table["heat"] = rng.normal(size=300).round(4)
    if beside == "dates":
        table["day"] = pd.date_range("2020-01-01", periods=300)
    assert prepared(table).roles == Roles()


@pytest.mark.parametrize(
    ("role", "value", "shown"),
    [("counts", -1, '"-1"'), ("counts", 1.5, '"1.5"'), ("weights", None, "a blank")],
)
def test_a_bad_count_or_weight_is_refused_by_column_and_value(role, value, shown):
    table = cases().assign(k=1.0)
    table.loc[5, "k"] = value
    with pytest.raises(K2GAError, match=f'"k" cannot be the {role}: it holds {shown}'):
        prepared(table, **{role: "k"})


def test_a_role_needs_a_column_of_its_own():
    with pytest.raises(K2GAError, match='nearest is "rain"'):
        prepared(cases(), groups="rian")
    with pytest.raises(K2GAError, match="both weights and time"):
        prepared(cases(), weights="rain", time="rain")


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_weights_are_offered_and_give_the_populations_shares(model):
    table = cases()
    table["weight"] = np.where(table["rain"] == "yes", 400.0, 100.0) + np.arange(len(table)) % 17
    (note,) = k2ga.learn(table, **QUICK).advice
    result = k2ga.learn(table, **note.changes, **model, **QUICK)
    weights = table["weight"]
    assert "weight" not in result.graph
    assert result.dataset.size == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    share = np.average(table["rain"] == "yes", weights=weights)
    assert result.network.query("rain")["yes"] == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize("model", MODELS, ids=str)
@pytest.mark.parametrize("moving", [0, 4])
def test_a_panels_traits_are_not_joined_by_chance(model, moving):
    table = panel(moving=moving)
    result = k2ga.learn(shuffled(table), **model, **QUICK)
    assert {frozenset(edge) for edge in result.edges} == {frozenset(["t0", "t1"])}
    assert '"who"' in result.notes[0]
    assert len(k2ga.learn(table, **result.advice[0].changes, **model, **QUICK).edges) > 4


def test_groups_are_found_in_a_long_table_of_uneven_groups():
    table = panel(people=4000).sample(frac=0.8, random_state=0)
    assert prepared(table).roles.groups == "who"


def test_neither_ages_nor_a_designs_levels_are_groups():
    rng, age = np.random.default_rng(0), np.repeat(np.arange(18, 88), 20)
    table = pd.DataFrame({"age": age, "decade": age // 10, "old": age > 64, "born": 2020 - age})
    assert prepared(table.assign(pay=age + rng.normal(size=len(age)))).roles == Roles()


def answers_of_a_panel(people, waves, states):
    table = panel(people, waves, moving=4).drop(columns="t1")
    answers = table.drop(columns="who").apply(pd.qcut, args=(states, [*"qwert"[:states]]))
    return answers.assign(who=table["who"])


@pytest.mark.parametrize("score", ["blend", "bdeu"])
@pytest.mark.parametrize("shape", [(100, 30, 4), (300, 3, 5)])
def test_no_wide_family_learns_to_tell_people_apart(shape, score):
    assert k2ga.learn(answers_of_a_panel(*shape), groups="who", score=score, **QUICK).edges == []


def test_on_a_panel_both_calls_agree_and_equivalent_networks_tie():
    settings = Settings.of(groups="who", score="bdeu", min_rows=0)
    dataset = prepare(answers_of_a_panel(100, 6, 3), settings).dataset
    scorer = problem_of(dataset, settings, "tables").scorer
    assert scorer.model.alike_cost > 0
    assert scorer.extensions(4, [5, 0])[6] == scorer.local(4, [6, 0, 5])
    one, other = (
        sum(scorer.local(child, order[:i]) for i, child in enumerate(order))
        for order in ([0, 4, 5, 6], [6, 5, 0, 4])
    )
    assert one == other


@pytest.mark.parametrize("states", [3, 5])
@pytest.mark.parametrize("again", [200, 1000])
def test_rows_that_were_entered_twice_make_no_edges_and_hide_none(states, again):
    codes = np.random.default_rng(0).integers(states, size=(1000, 14))
    codes[:500, 1] = codes[:500, 0]
    once = pd.DataFrame(np.array([*"qwert"])[codes]).add_prefix("c")
    result = k2ga.learn(table := pd.concat([once, once[:again]]), **QUICK)
    assert [set(edge) for edge in result.edges] == [{"c0", "c1"}]
    assert k2ga.learn(counted(table), counts="count", **QUICK).score == result.score


@pytest.mark.parametrize("times", [1, 2, 4])
def test_rows_that_a_join_repeated_make_no_edges_and_hide_none(times):
    rng = np.random.default_rng(times)
    traits = rng.integers(3, size=(600, 12))
    traits[:300, 1] = traits[:300, 0]
    codes = np.hstack([traits.repeat(times, axis=0), rng.integers(3, size=(600 * times, 6))])
    result = k2ga.learn(pd.DataFrame(np.array([*"qwe"])[codes]).add_prefix("c"), patience=10)
    assert [set(edge) for edge in result.edges] == [{"c0", "c1"}]
    assert ("nearly repeat" in result.model_reason) == (times > 1)


@pytest.mark.parametrize("odd", [3, 8])
def test_a_few_rows_with_states_of_their_own_make_no_edges(odd):
    table = pd.DataFrame(np.random.default_rng(0).choice([*"qwer"], (1000, 15))).add_prefix("c")
    table.iloc[:odd] = "test"
    assert k2ga.learn(table, **QUICK).edges == []


def test_one_very_common_row_does_not_swell_the_copies_of_the_others():
    once = pd.DataFrame(np.random.default_rng(0).choice([*"qwer"], (1000, 14))).add_prefix("c")
    table = pd.concat([once, once, once.iloc[[0] * 500]])
    assert design_effects(prepared(table).dataset)[0, 1] == 2


def test_a_column_and_its_other_spelling_are_no_repeats():
    town = pd.Series(np.random.default_rng(0).integers(30, size=3000))
    table = pd.DataFrame({"name": town.map("town {}".format), "sign": town.map("T{}x".format)})
    assert len(k2ga.learn(table, **QUICK).edges) == 1


def test_the_design_effects_follow_their_formulas():
    rng, who = np.random.default_rng(0), np.repeat(np.arange(2000), 9)
    half_shared = {x: rng.normal(size=2000)[who] + rng.normal(size=len(who)) for x in "ab"}
    dataset = prepared(pd.DataFrame(half_shared).assign(who=who), groups="who").dataset
    assert design_effects(dataset)[0, 1] == pytest.approx(1 + 8 * 0.25, rel=0.1)
    dataset = prepared(autoregressive(20_000, 2, 0.9)).dataset
    assert design_effects(dataset)[0, 1] == pytest.approx(1.81 / 0.19, rel=0.15)
    charge = surcharge(dataset, design_effects(dataset), np.array([1, 2, 3]), 1.0)
    assert charge == pytest.approx(charge.T)
    assert surcharge(prepared(cases()).dataset, None, np.ones(4), 1.0) is None


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_independent_series_beside_a_date_are_not_joined_and_lags_are_offered(model):
    result = k2ga.learn(shuffled(autoregressive(1000, 10, 0.95)), **model, **QUICK)
    assert len(result.edges) <= 1
    assert result.advice[0].changes == {"time": "date", "lags": 1}


def test_a_trend_beside_a_date_keeps_its_edge():
    table = autoregressive(1000, 2, 0)
    table["s0"] += np.linspace(0, 3, 1000)
    result = k2ga.learn(table, **QUICK)
    assert ([set(edge) for edge in result.edges], result.notes) == ([{"date", "s0"}], [])


def test_lags_give_a_linear_systems_edges_in_any_order_of_rows():
    links = 0.5 * np.eye(6) + 0.3 * np.eye(6, k=-1)
    table = autoregressive(3000, 6, links)
    one, two = (k2ga.learn(each, time="date", lags=1, **QUICK) for each in (table, shuffled(table)))
    wanted = {(f"s{parent} (t-1)", f"s{child}") for child, parent in np.argwhere(links)}
    assert set(one.edges) == set(two.edges) == wanted
    with pytest.raises(K2GAError, match="backwards in time"):
        k2ga.learn(table, lags=1, required_edges=[("s0", "s1 (t-1)")])


def test_a_lag_crosses_neither_a_group_nor_a_missing_step():
    table = pd.DataFrame(itertools.product("ab", range(2000, 2030)), columns=["land", "year"])
    table["x"] = np.arange(60) + 0.5
    table["y"] = table["x"] % 2
    table["flag"] = table["land"] == "a"
    made = prepared(shuffled(table.drop(index=10)), time="year", lags=2, groups="land")
    now, before = (made.dataset.numbers[made.schema.names.index(x)] for x in ("x", "x (t-2)"))
    assert sorted(now - 0.5) == [i for i in range(60) if i not in (0, 1, 10, 11, 12, 30, 31)]
    assert (now - before == 2).all()
    assert "flag (t-1)" not in made.schema.names
    assert prepared(table.drop(columns="flag"), lags=1).roles == Roles(groups="land", time="year")
    with pytest.raises(K2GAError, match='"2000" under "year"'):
        prepared(table, time="year", lags=1, groups=False)


def test_a_weekend_is_no_missing_step():
    table = autoregressive(50, 2, 0.5).assign(date=pd.bdate_range("2024-01-01", periods=50))
    assert len(prepared(table, lags=1).dataset) == 49


def test_repeated_rows_are_the_first_note_and_can_count_once():
    once = pd.DataFrame(np.random.default_rng(0).choice([*"abc"], (200, 14)))
    result = k2ga.learn(pd.concat([once] * 10), **QUICK)
    assert result.notes[0].startswith("Every row is there 10 times")
    again = k2ga.learn(pd.concat([once] * 10), **result.advice[0].changes, **QUICK)
    assert (again.dataset.size, again.edges, again.notes) == (200, [], [])
    partly = k2ga.learn(pd.concat([once, once[:60]]), **QUICK)
    assert partly.notes[0].startswith("60 of the 260 rows repeat")
    assert k2ga.learn(cases(), **QUICK).notes == []


@pytest.mark.parametrize("kind", ["numbers", "categories"])
def test_one_row_many_times_over_is_the_first_note_and_can_count_once(kind):
    cells = np.random.default_rng(0).normal(size=(1000, 20))
    once = pd.DataFrame(cells if kind == "numbers" else np.where(cells > 0, "q", "w"))
    table = pd.concat([once, once.iloc[[7] * 99]])
    note = k2ga.learn(table, **QUICK).advice[0]
    assert note.text.startswith("One row is there 100 times")
    assert k2ga.learn(table, **note.changes, **QUICK).edges == []


def test_a_row_that_is_common_by_chance_gets_no_note():
    rng = np.random.default_rng(0)
    mostly_zero = rng.exponential(size=(1000, 8)) * (rng.random((1000, 8)) < 0.3)
    assert not any("One row" in note for note in k2ga.learn(pd.DataFrame(mostly_zero)).notes)


@pytest.mark.parametrize("kind", ["numbers", "categories"])
def test_twenty_rows_of_wide_noise_give_next_to_no_edges(kind):
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(20, 500)) if kind == "numbers" else rng.choice([*"abc"], (20, 500))
    result = k2ga.learn(pd.DataFrame(cells), **QUICK)
    assert len(result.edges) <= 2
    assert "20 cases for" in result.notes[0]


def test_a_skipped_block_is_noted_with_the_filter_that_removes_it():
    table = cases()
    table.loc[table["rain"] == "no", ["wet", "hose"]] = None
    note = k2ga.learn(table, **QUICK).advice[0]
    assert note.changes == {"filters": {"rain": ["yes"]}}


def test_folds_and_halves_split_counts_and_keep_groups_and_blocks_whole():
    dataset = prepared(counted(cases())).dataset
    dealt = splitting.deal(dataset, 4, 0)
    assert np.bincount(dealt.marks, dealt.dataset.counts).tolist() == [500] * 4
    assert splitting.half(dataset, 0).size == 1000

    dataset = prepared(panel()).dataset
    marks = splitting.deal(dataset, 5, 0, by=0).marks
    assert (pd.Series(marks).groupby(dataset.groups).nunique() == 1).all()
    assert set(np.bincount(splitting.half(dataset, 0).groups)) == {0, 8}

    dataset = prepared(autoregressive(1000, 2, 0.9)).dataset
    assert np.count_nonzero(np.diff(splitting.deal(dataset, 5, 0).marks)) < splitting.BLOCKS


def test_a_half_does_not_depend_on_the_order_of_rows_or_columns():
    table = cases(numbers=True)
    one, two = (splitting.half(prepared(each).dataset, 3) for each in (table, shuffled(table)))
    assert sorted(one.hashes) == sorted(two.hashes)


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("titanic-counts.csv", Roles(counts="Freq")),
        ("wages.csv", Roles(groups="nr", time="year")),
        *((name, Roles()) for name in ("titanic.csv", "telco-churn.csv", "adult.data")),
    ],
)
def test_real_files_have_the_roles_that_they_should(name, roles):
    assert prepared(shared.shared_path(f"inputs/{name}")).roles == roles
