"""Missing-value codes, scales, codes and other things that only a column's values can tell."""

import numpy as np
import pandas as pd
import pytest

from k2ga_core import K2GAError
from k2ga_core.data import GAP, Schema, prepare
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.outcome import settle
from k2ga_core.data.report import as_learned
from k2ga_core.settings import Settings

RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(18, 80, 300).tolist()
INCOMES = RANDOM.lognormal(10, 1, 300).round().tolist()
RATINGS = RANDOM.integers(1, 6, 300).tolist()
ZIPS = RANDOM.choice(RANDOM.integers(10_000, 99_999, 30), 300).tolist()


def settled(cells, name="x", table=None, cases=None, **choices):
    series = pd.Series(cells)
    array = series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array
    settings = Settings.of(**table or {})
    return settle(name, array, None, Choices.of(name, choices), settings, lambda: ".", cases)


@pytest.mark.parametrize("spell", [lambda value: value, str, "{:.1f}".format])
@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (AGES, [-99] * 40),
        (AGES, [999]),
        (AGES, [99] * 20),
        (AGES, [-1] * 20),
        (AGES, [998, 999, 999, -9, -9, -9, -9, -9]),
        ([*AGES, *range(80, 100)], [9999] * 9),
        (INCOMES, [-999] * 5),
        (RATINGS, [-9] * 9),
        (RATINGS, [9] * 9),
        (RATINGS, [98, 99] * 4),
        ([0, 1] * 50, [-99] * 300),
    ],
    ids=range(11),
)
def test_a_code_far_from_the_other_values_is_a_gap_and_can_be_undone(values, codes, spell):
    cells = [*map(spell, values + codes)]
    found = settled(cells)
    assert np.flatnonzero(found.codes == GAP).tolist() == [*range(len(values), len(cells))]
    [warning] = found.warnings
    assert warning.kind == "missing-code"
    assert str(codes[0]) in warning.text
    assert settled(cells, **warning.undo).gaps == 0
    again = Schema.of([found.column]).encode(pd.DataFrame({"x": codes}))
    assert (again.codes == GAP).all()
    assert not again.unseen


@pytest.mark.parametrize(
    "cells",
    [
        [999] * 900 + [*range(25)] * 2,
        [*range(100)] * 3,
        [*range(-99, 50)] * 3,
        [1, 5, 9] * 50,
        [-1, 0, 1] * 50,
        [-1, 1, 2] * 50,
        [199, 299, 399, 999] * 50,
        [10, 25, 50, 99] * 50,
        [*RANDOM.geometric(0.1, 300).clip(max=60).tolist(), 99],
        [0, 1, 2, 3, 4] * 40 + [9],
        [*np.geomspace(100, 30_000, 90).round().tolist(), *[0] * 900, *[99_999] * 9],
    ],
    ids=range(11),
)
def test_ordinary_numbers_hold_no_code(cells):
    found = settled(cells)
    assert (found.gaps, found.warnings) == (0, [])


@pytest.mark.parametrize(
    ("others", "marker", "is_gap"),
    [
        (["1.5", "2.5", "7"], "*", True),
        (["red", "blue"], "*", True),
        (["red", "blue"], "-99", True),
        (["**", "***"], "*", False),
        (["EU", "APAC"], "NA", False),
        (["US", "DE", "ZA"], "NA", False),
        (["K", "Cl"], "Na", False),
        (["yes", "no", ""], "NA", True),
        (["YES", "NO"], "NA", True),
        (["LOW", "HIGH"], "NA", True),
        (["AA", "AG", "GG"], "NA", True),
    ],
)
def test_the_other_values_tell_a_marker_from_an_answer(others, marker, is_gap):
    assert (settled([marker, *others] * 10).codes[0] == GAP) == is_gap


def test_an_na_that_is_kept_can_be_made_a_gap():
    [warning] = settled(cells := ["NA", "EU", "APAC"] * 9).warnings
    assert settled(cells, **warning.undo).gaps == 9


def test_markers_for_the_whole_table_join_the_usual_ones_unless_a_column_has_its_own():
    table = {"gap_markers": [7, "unsure"]}
    for cells in (["1", "2", "7.0", "NA"], ["a", "b", "Unsure", "?"], [1, 2, 7, None]):
        assert settled(cells, table=table).codes.tolist() == [0, 1, GAP, GAP]
    assert settled(pd.Categorical(["b", "unsure", "a"]), table=table).codes.tolist() == [1, GAP, 0]
    assert settled([1, 2, 7], table=table, gap_markers=[]).gaps == 0


@pytest.mark.parametrize(
    "steps",
    [
        "Never|Sometimes|About half the time|Most of the time|Always",
        "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Strongly agree",
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Satisfied|Extremely satisfied",
        "Not at all likely|Not very likely|Slightly likely|Very likely",
        "No, not at all rude|Yes, somewhat rude|Yes, very rude",
        "Much worse|Worse|About the same|Better|Much better",
        "Disagree strongly|Disagree a little|Agree a little|Agree strongly",
        "Poor|Fair|Good|very_good",
        "under 25|25-49|100+",
        "1 - Hate it|2|3|4 - Love it",
    ],
)
def test_a_scale_is_put_in_order_and_a_non_answer_is_no_step_of_it(steps):
    steps = steps.split("|")
    column = settled(sorted([*steps, "Don't know"]) * 3).column
    assert column.states == [*steps, "Don't know"]
    assert column.levels == [*range(len(steps)), None]


@pytest.mark.parametrize(
    "states", ["red|green|blue", "s0|s1|s2", "Mon|Tue|Wed", "no|yes", "2 door|2 seat|4 door"]
)
def test_other_categories_have_no_levels(states):
    assert settled(states.split("|") * 3).column.levels == []


def test_an_order_that_is_given_makes_a_scale():
    assert settled([*"abcd"], order=[*"cab"]).column.levels == [0, 1, 2, None]
    assert settled([*"abcd"], order=["c"]).column.levels == []
    ranked = pd.Categorical([*"abc"], [*"cab"], ordered=True)
    assert settled(ranked).column.levels == [0, 1, 2]
    assert prepare(
        pd.DataFrame({"p": ranked.as_unordered(), "q": ranked}), Settings()
    ).schema.scales == (1,)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("heat_index", AGES, "numbers"),
        ("price index", RANDOM.choice(900, 30, replace=False), "numbers"),
        ("pipe ID", RANDOM.normal(50, 8, 300).round(), "numbers"),
        ("salary", RANDOM.integers(30, 90, 300) * 1000, "numbers"),
        (
            "day",
            RANDOM.choice([20230105, 20231230, 20240601], 300) + np.arange(300) % 2,
            "categories",
        ),
        ("area", ZIPS, "categories"),
        ("Zip Code", ZIPS, "categories"),
        ("store_id", RANDOM.integers(1, 40, 300), "categories"),
        ("postal_code", RANDOM.integers(10_000, 99_999, 300), "id"),
        ("Unnamed: 0", RANDOM.choice(5000, 100, replace=False), "id"),
        ("column 1", np.sort(RANDOM.choice(400, 100, replace=False)), "id"),
    ],
    ids=range(11),
)
def test_values_decide_a_kind_before_names_do(name, cells, kind):
    assert settled(cells, name).kind == kind


def test_a_few_postal_codes_are_no_scale():
    assert settled([10115, 80331, 50667] * 9, "zip").column.levels == []


def test_a_trailing_zero_keeps_codes_apart_but_not_measurements():
    assert len(settled(["3.1", "3.10", "3.9"] * 9).column.states) == 3
    assert len(settled(["1", "1.0", "2.5"] * 9).column.states) == 2
    mixed = [f"{value / 10:.{digits}f}" for value in AGES for digits in (1, 2)]
    assert settled(mixed).kind == "numbers"


def test_a_bound_lies_beyond_the_ranges_on_its_own_side():
    states = settled([*map(str, AGES), ">90", *["refused", "<18"] * 9]).column.states
    assert (states[0], states[-2:]) == ("<18", [">90", "refused"])


@pytest.mark.parametrize(
    ("spell", "scale"),
    [("{}K".format, 1), (lambda n: f"{n}M" if n % 2 else f"{n}000k", 1e6), ("{}:00".format, 60),
     ("{} days 00:00:00".format, 86_400)],
)  # fmt: skip
def test_multiples_and_durations_are_numbers(spell, scale):
    assert settled([*map(spell, AGES)]).numbers.tolist() == [age * scale for age in AGES]


@pytest.mark.parametrize("spelling", ["%m/%d/%y", "%d-%b-%y"])
@pytest.mark.parametrize(
    ("first", "last"), [(1940, 2000), (1922, 2004), (1995, 2024), (2020, 2033)]
)
def test_two_digit_years_stay_together(spelling, first, last):
    days = pd.date_range(f"{first}-01-20", f"{last}-12-20", periods=400).normalize()
    found = settled(days.strftime(spelling))
    assert found.numbers.tolist() == [day.timestamp() for day in days]
    new = Schema.of([found.column]).encode(pd.DataFrame({"x": days[:1].strftime(spelling)}))
    assert new.numbers[0].tolist() == [days[0].timestamp()]


@pytest.mark.parametrize("cells", [INCOMES, [*AGES[:280], *[-99] * 20], RANDOM.normal(size=300)])
def test_cases_settle_a_column_as_the_expanded_rows_do(cells):
    cases = np.random.default_rng(1).integers(1, 30, 300)
    short, long = settled(cells, cases=cases), settled(np.repeat(cells, cases))
    assert (short.column, short.gaps, short.histogram) == (long.column, long.gaps, long.histogram)


def test_a_filter_brings_back_no_column_that_the_whole_table_leaves_out():
    cabins = [f"C{i}" for i in range(100)] + ["E1", "E2"] * 2 + [""] * 96
    table = pd.DataFrame({"cabin": cabins, "deck": [1] * 100 + [3] * 100, "a": AGES[:200]})
    prepared = prepare(table.assign(b=RATINGS[:200]), Settings.of(filters={"deck": 3}))
    assert prepared.schema.names == ("a", "b")


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        ({"age": {"from": 18, "to": 65}}, [1, 2, 3]),
        ({"age": {"to": "18"}}, [0, 1]),
        ({"seen": {"from": "2024-01-02", "to": "2024-01-04"}}, [1, 2, 3]),
    ],
)
def test_a_range_keeps_both_of_its_ends_and_no_gap(filters, rows):
    seen = pd.date_range("2024-01-01 18:00", periods=7).astype(str)
    table = pd.DataFrame({"age": ["17", "18", "40", "65", "66", "", "-999"], "seen": seen})
    assert prepare(table, Settings.of(filters=filters)).rows.tolist() == rows


@pytest.mark.parametrize("ends", [{}, {"from": "young"}, {"least": 3}])
def test_a_range_that_is_none_is_refused(ends):
    with pytest.raises(K2GAError, match='range of "a"'):
        prepare(pd.DataFrame({"a": AGES, "b": RATINGS}), Settings.of(filters={"a": ends}))


def test_the_report_says_how_numbers_were_learned():
    prepared = prepare(pd.DataFrame({"a": AGES, "b": RATINGS}), Settings())
    number, rating = as_learned(prepared.outcomes, prepared.dataset, smooth=True)
    assert number.cutting.startswith("Learned as a number")
    assert rating is prepared.outcomes[1]
