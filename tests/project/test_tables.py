import datetime as dt
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import k2ga_core as k2ga

MOMENTS = pd.to_datetime(["2020-01-01", None, "2021-06-01"])
COLUMNS = {
    "text": pd.Series(["a", "", None]),
    "string": pd.Series(["01", "1", None], dtype="string"),
    "object text": pd.Series(["a", "b", "a\0b"], dtype=object),
    "object gaps": pd.Series([None, np.nan, pd.NA], dtype=object),
    "mixed": pd.Series([1, True, "1"], dtype=object),
    "more mixed": pd.Series([1.0, 2**70, -np.inf], dtype=object),
    "dates": pd.Series([dt.date(2020, 1, 2), dt.time(3), dt.datetime(2020, 1, 2, 3)], dtype=object),
    "oddities": pd.Series([Decimal("1.10"), b"\xff", (1, "a")], dtype=object),
    "nested": pd.Series([[1], {"$": 2}, dt.timedelta(1)], dtype=object),
    "lone surrogate": pd.Series(["\udc80", "a", "b"], dtype=object),
    "float32": pd.Series([0.1, np.nan, np.inf], dtype="float32"),
    "uint64": pd.Series([0, 1, 2**64 - 1], dtype="uint64"),
    "bool": pd.Series([True, False, True]),
    "boolean": pd.Series([True, None, False], dtype="boolean"),
    "Int64": pd.Series([2**60 + 1, None, 1], dtype="Int64"),
    "complex": pd.Series([1j, 2, 3]),
    "seconds": pd.Series(MOMENTS.as_unit("s")),
    "zoned": pd.Series(MOMENTS.tz_localize("Europe/Paris")),
    "spans": pd.Series(MOMENTS - MOMENTS[0]),
    "periods": pd.Series(MOMENTS.to_period("M")),
    "intervals": pd.Series(pd.interval_range(0, 3)),
    "sparse": pd.Series([0, 0, 1], dtype="Sparse[int]"),
    "arrow": pd.Series([1, None, 3], dtype=pd.ArrowDtype(pa.int16())),
    "unused categories": pd.Series(pd.Categorical(["b", None, "a"], ["z", "b", "a"], ordered=True)),
    "number categories": pd.Series(pd.Categorical([9, 1, 5], [9, 5, 1])),
    "mixed categories": pd.Series(pd.Categorical([1, "1", 2.5])),
    "cut": pd.cut(pd.Series([1.0, 5.0, 9.0]), 2),
    "no categories": pd.Series(pd.Categorical([None] * 3)),
}
PLAIN = pd.DataFrame({"a": [1, 2, 3], "b": list("xyz")})
FRAMES = {
    "one name twice": PLAIN.set_axis(["a", "a"], axis=1),
    "odd names": PLAIN.set_axis([7, None], axis=1),
    "numbered": PLAIN.set_axis(range(2), axis=1),
    "two header rows": PLAIN.set_axis(pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]), axis=1),
    "dated rows": PLAIN.set_axis(MOMENTS.rename("when")),
    "two-level rows": PLAIN.set_index(["a", "b"], drop=False),
    "many picked rows": pd.DataFrame({"a": range(12_000), "b": "x"}).sample(frac=1, random_state=0),
    "wide floats": pd.DataFrame(np.arange(120.0).reshape(3, 40)).add_prefix("x"),
    "no rows": PLAIN[:0],
}


def reopened(table):
    return k2ga.load(k2ga.Project(table).to_bytes()).table


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_comes_back_whole(kind):
    table = pd.DataFrame({"column": COLUMNS[kind]})
    found = reopened(table)
    pd.testing.assert_frame_equal(found, table, check_exact=True)
    assert list(map(repr, found["column"])) == list(map(repr, table["column"]))


@pytest.mark.parametrize("kind", FRAMES)
def test_labels_come_back_whole(kind):
    pd.testing.assert_frame_equal(reopened(FRAMES[kind]), FRAMES[kind], check_exact=True)


def test_an_object_of_another_kind_comes_back_as_its_text():
    assert reopened(pd.DataFrame({"a": [UUID(int=1)]}))["a"][0] == str(UUID(int=1))


def test_a_file_that_was_read_gives_the_same_report_when_reopened():
    table = k2ga.read_table(b"A title\n\na;a;\n" + b"1,5;x;1\n2,25;y;\n" * 20, name="t.csv")
    before, after = k2ga.learn(table), k2ga.learn(reopened(table))
    pd.testing.assert_frame_equal(after.columns, before.columns)
    assert (after.score, after.summary) == (before.score, before.summary)
