import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from k2ga_core import K2GAError
from k2ga_core.data import GAP, prepare
from k2ga_core.data.columns.binning import choose_cuts
from k2ga_core.settings import Settings

RANDOM = np.random.default_rng(0)
DECIMALS = [f"{value:.2f}" for value in RANDOM.normal(50, 10, 90)]


def beside_two_others(cells):
    rows = np.arange(len(cells))
    return pd.DataFrame({"x": cells, "p": rows % 2, "q": rows // 2 % 2})


def column(cells, settings=None, **choices):
    """What becomes of these cells: their row of the report, their states and their codes."""
    options = Settings.of(**(settings or {}), columns={"x": choices})
    prepared = prepare(beside_two_others(cells), options)
    found = SimpleNamespace(**prepared.report.iloc[0], rows=prepared.rows.tolist())
    found.states, found.codes = prepared.schema.states.get("x"), prepared.codes[0].tolist()
    return found


def test_na_is_a_state_in_a_column_that_marks_its_gaps_with_blanks():
    found = column(["None", "NA", "mild", ""])
    assert (set(found.states), found.gaps) == ({"None", "NA", "mild"}, 1)


@pytest.mark.parametrize("marker", ["NA", "NaN", "NULL", "?"])
def test_a_marker_is_a_gap_in_a_column_with_no_blank_unless_overruled(marker):
    cells = ["None", "mild", marker, "mild"]
    found = column(cells)
    assert (found.states, found.codes) == (("None", "mild"), [0, 1, GAP, 1])
    assert f'Read "{marker}" as a gap' in found.notes
    assert marker in column(cells, gap_markers=[]).states


@pytest.mark.parametrize(
    "states",
    [
        ("under 25", "25-49", "100+"),
        ("$25,000", "$100,000"),
        ("$0 - $24,999", "$25,000 - $49,999", "$150,000+"),
        ("< 18", "18-29", "60", "> 60", "refused"),
        ("-10", "-2", "3", "20"),
        ("$900", "$20k", "$1M"),
        ("s2", "s10"),
        ("(0, 5]", "(5, 10]", "(10, 20]"),
        ("Mon", "Tue", "Fri"),
        ("low", "medium", "high"),
    ],
)
def test_states_come_in_their_natural_order(states):
    assert column([*reversed(states)] * 3).states == states


def test_a_number_column_with_markers_has_gaps():
    found = column([*DECIMALS, "NA", "N/A", "?", "NaN", ""])
    assert (found.kind, len(found.states), found.gaps) == ("numbers", 3, 5)


def test_among_numbers_a_common_word_is_a_state_and_a_stray_one_a_gap():
    found = column([*DECIMALS, *["refused"] * 8, "12..5"])
    assert (found.states[3:], found.gaps) == (("refused",), 1)
    assert '"12..5"' in found.notes


@pytest.mark.parametrize("cells", [["0", "1", "", "1"], [0, 1, np.nan, 1], ["0.0", "1.0", "", "1"]])
def test_whole_numbers_never_gain_a_point(cells):
    found = column(cells)
    assert (found.states, found.codes) == (("0", "1"), [0, 1, GAP, 1])


def test_a_leading_zero_keeps_codes_apart():
    assert set(column(["01", "1", "02", "2"]).states) == {"01", "1", "02", "2"}


def test_case_and_spaces_are_merged_and_reported():
    found = column(["Yes", " yes", "YES ", "Yes", "No", "no"])
    assert (found.states, found.codes) == (("No", "Yes"), [1, 1, 1, 1, 0, 0])
    assert "Merged" in found.notes


def test_short_codes_that_differ_in_case_are_two_states_unless_one_is_a_slip():
    assert column(["a", "A", "b"] * 10).states == ("A", "a", "b")
    assert column(["a", "b"] * 20 + ["A"]).states == ("a", "b")


@pytest.mark.parametrize("gaps", ["estimate", "drop"])
def test_a_tick_column_has_two_states(gaps):
    found = column(["x", "", "x", "x"], {"gaps": gaps})
    assert (found.states, found.codes) == (("x", "(blank)"), [0, 1, 0, 0])


def test_the_blanks_of_a_mostly_blank_column_are_gaps_too():
    found = column(["a", "b", "", "", ""])
    assert (found.states, found.gaps) == (("a", "b"), 3)


def test_gaps_are_unknown_unless_the_user_makes_them_a_state_or_drops_them():
    cells = ["a", "", "b", "a", "NA", "b"]
    assert column(cells).codes == [0, GAP, 1, 0, 2, 1]
    assert column(cells, {"gaps": "state"}).codes == [0, 3, 1, 0, 2, 1]
    dropped = column(cells, {"gaps": "drop"})
    assert (dropped.rows, dropped.states) == ([0, 2, 3, 4, 5], ("a", "b", "NA"))


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["same"] * 4, "constant"),
        ([" ", "", None, ""], "empty"),
        (list(range(100)), "id"),
        ([f"C-{i * 7919}" for i in range(3000)], "id"),
        ([str(3_400_000_000 + i * 7919) for i in range(100)], "id"),
        ([f"remark number {i} of many" for i in range(100)], "free text"),
    ],
)
def test_a_column_that_can_teach_nothing_is_left_out_and_named(cells, kind):
    found = column(cells)
    assert (found.kind, found.used, found.states) == (kind, False, None)
    assert found.notes.startswith("Left out")


def test_measurements_that_happen_to_be_unique_are_no_id():
    assert column(RANDOM.choice(90_000, 100, replace=False)).kind == "numbers"


def test_rare_states_are_grouped_past_fifty():
    found = column([f"s{i}" for i in range(120) for _ in range(30 if i < 10 else 3)])
    assert found.states == (*(f"s{i}" for i in range(10)), "(other)")
    assert len(column([f"s{i}" for i in range(50)] * 3).states) == 50


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d %B %Y",
        "%a, %d-%b-%y",
        "%Y/%m/%d %I:%M %p",
        "%Y-%m-%dT%H:%M:%S+00:00",
    ],
)
def test_dates_become_ordered_bins(spelling):
    found = column(pd.date_range("2023-01-01", periods=300).strftime(spelling))
    assert found.states == ("before 2023-04-11", "2023-04-11 to 2023-07-19", "from 2023-07-20")
    assert found.codes == [0] * 100 + [1] * 100 + [2] * 100


def test_times_of_day_become_ordered_bins():
    found = column([f"{hour}:{minute:02}" for hour in range(24) for minute in (0, 30)])
    assert found.states == ("before 08:00", "08:00 to before 16:00", "from 16:00")


def test_dates_that_read_two_ways_are_left_out_until_the_user_says_which():
    cells = ["01/02/2024", "02/01/2024"] * 2
    assert "day or the month first" in column(cells).notes
    assert column(cells, day_first=True).codes == [1, 0, 1, 0]
    assert column(cells, day_first=False).codes == [0, 1, 0, 1]


@pytest.mark.parametrize("tail", [[1.5, 2.5], list(np.arange(1.5, 30))])
@pytest.mark.parametrize("own", [True, False])
def test_many_zeros_get_a_bin_of_their_own_and_no_bin_is_empty(tail, own):
    cells = ([0] * 3 * len(tail) + tail) * 20
    found = column(cells, {"bins": 4}, **({"bins": 4} if own else {}))
    assert set(found.codes) == set(range(len(found.states)))
    assert [code == 0 for code in found.codes] == [cell == 0 for cell in cells]


@pytest.mark.parametrize(
    "cells",
    [
        ["1,5", "2,25", "10,0", "11"],
        ["999.25", "1,234.50", "12,000", "1,000,000.5"],
        ["999,25", "1.234,50", "12.000", "1 000 000,5"],
        ["9%", "12%", "12.5 %", "100%"],
        ["-$5", "$9", "$40", "$1,200.5"],
        ["(20.5)", "−3", "1e-3", "2"],
    ],
)
def test_numbers_are_read_in_their_usual_spellings(cells):
    found = column(cells * 2)
    assert (found.kind, found.codes) == ("numbers", [0, 1, 2, 3] * 2)


def test_a_mark_that_reads_two_ways_follows_the_other_columns_or_is_named():
    table = beside_two_others(["950", "1.200", "2.400", "700"])
    table.attrs["k2ga"] = {"separator": ";"}
    assert "decimal mark or a thousands mark" in prepare(table, Settings()).report["notes"][0]
    assert prepare(table.assign(r="1,5"), Settings()).codes[0].tolist() == [1, 2, 3, 0]
    told = Settings.of(columns={"x": {"decimal": "."}})
    assert prepare(table, told).codes[0].tolist() == [3, 0, 1, 2]


def test_each_way_of_binning():
    cells = [*range(10), *range(20, 100), *range(290, 301)] * 2
    assert column(cells).states == ("under 44", "44 to 77", "78 and over")
    assert column(cells, binning="width").states == ("under 200", "200 and over")
    assert column(cells, binning="kmeans", bins=2).states == ("under 200", "200 and over")
    assert column(cells, cuts=[65, 18]).states == ("under 18", "18 to 64", "65 and over")


@pytest.mark.parametrize("seed", range(5))
def test_kmeans_finds_the_split_with_the_least_squared_error(seed):
    values = np.sort(np.random.default_rng(seed).lognormal(size=25))

    def error(places):
        return sum(part.var() * len(part) for part in np.split(values, places))

    found = np.searchsorted(values, choose_cuts(values, 4, "kmeans", dates=False))
    assert error(found) == pytest.approx(min(map(error, itertools.combinations(range(1, 25), 3))))


@pytest.mark.parametrize("binning", ["quantile", "width", "kmeans"])
def test_extreme_numbers_are_binned_in_order(binning):
    cells = [-np.inf, -1e308, -1e-300, 0, 5e-324, 1, 1 + 2e-16, 1e17, 1e308, np.inf]
    codes = column(cells, binning=binning, bins=5).codes
    assert codes == sorted(codes)
    assert codes[-1] > 0


def test_states_can_be_merged_and_ordered():
    found = column(["a", "b", "c", "d"], merge={"ab": ["A", "b"]}, order=["d", "ab"])
    assert (found.states, found.codes) == (("d", "ab", "c"), [1, 1, 2, 0])
    binned = column([1, 2, 3, 4, 5, 6], cuts=[3, 5], merge={"ends": ["under 3", "5 and over"]})
    assert binned.codes == [0, 0, 1, 1, 0, 0]


def test_the_user_can_overrule_the_kind_the_use_and_the_markers():
    assert len(column(list(range(30)), kind="categories").states) == 30
    assert len(column(list(range(30)), use=True).states) == 3
    assert column([1, 2, 3, 4], kind="numbers", bins=2).codes == [0, 0, 1, 1]
    assert not column(["a", "b"] * 2, use=False).used
    assert column([1, 2, -99, 1], gap_markers=[-99]).codes == [0, 1, GAP, 0]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"bin": 3}, 'nearest is "bins"'),
        ({"bins": 1}, "bins must be"),
        ({"kind": "numbers"}, 'cannot be cut into bins of numbers: it holds "a"'),
        ({"kind": "dates"}, "bins of dates"),
        ({"merge": {"ab": ["a", "z"]}}, 'no state "z". It has "a", "b"'),
        ({"order": ["z"]}, 'no state "z"'),
        ({"name": "p"}, 'Two columns would be named "p"'),
        ({"use": "maybe"}, "use must be true or false"),
    ],
)
def test_a_bad_choice_is_refused_by_name(choices, message):
    with pytest.raises(K2GAError, match=message):
        column(["a", "b"] * 2, **choices)


def test_more_states_than_the_limit_are_refused():
    assert len(column(pd.Categorical(range(250))).states) == 250
    with pytest.raises(K2GAError, match='"x" has 251 states; the limit is 250'):
        column(pd.Categorical(range(251)))
