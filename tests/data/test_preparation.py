import datetime
import json
import pickle

import numpy as np
import pandas as pd
import pytest

from k2ga_core import K2GAError
from k2ga_core.data import GAP, Schema, prepare, read_table
from k2ga_core.settings import Settings


def typed_table(rows=3000):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=rows), "D")
    table = pd.DataFrame(
        {
            "int": random.choice([1, 5, 9], rows),
            "float": random.normal(size=rows),
            "small": random.choice([0.1, 0.2], rows).astype(np.float32),
            "bool": random.random(rows) < 0.5,
            "nullable": pd.array(random.choice([1, 2, None], rows), "Int64"),
            "maybe": pd.array(random.choice([True, False, None], rows), "boolean"),
            "mixed": random.choice(np.array([1, "two", 2.5, None], object), rows),
            "day": days,
            "zoned": (days + pd.Timedelta(hours=5)).tz_localize("Asia/Tokyo"),
            "date": days.date,
            "arrow": pd.array(random.choice(["a", "b", None], rows), "string[pyarrow]"),
            "given": pd.Categorical(random.choice([10, 20], rows)),
        }
    )
    table.loc[5, ["float", "day"]] = None
    return table


def test_a_categorical_column_is_taken_as_it_is():
    labels = ["NA", "yes", "Yes", " ", "1", "01", "unused"]
    table = pd.DataFrame({"a": pd.Categorical(labels[:6], labels), "b": pd.Categorical(["k"] * 6)})
    prepared = prepare(table, Settings())
    assert prepared.schema.arity.tolist() == [6, 1]
    assert prepared.codes[0].tolist() == [0, 1, 2, 3, 4, 5]
    assert np.array_equal(prepared.schema.encode(table).codes, prepared.codes)


def test_the_quick_path_for_categories_agrees_with_the_full_one():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.choice(["b", "a", "c"], (50, 4))).astype("category")
    quick, full = prepare(table, Settings()), prepare(table, Settings(), np.arange(50))
    assert np.array_equal(quick.codes, full.codes)
    assert quick.codes.flags.c_contiguous and quick.codes.flags.writeable
    assert quick.schema.to_json() == full.schema.to_json()
    table.iloc[:] = "a"
    assert np.array_equal(quick.codes, full.codes)


def test_the_report_is_of_the_table_as_it_was_when_prepared():
    table = pd.DataFrame({"a": ["x", "y"], "b": ["p", "q"]}, dtype="category")
    prepared = prepare(table, Settings())
    table.iloc[1] = ["x", "p"]
    table["c"] = 1
    assert prepared.schema.states == {"a": ("x", "y"), "b": ("p", "q")}
    assert prepared.report["column"].tolist() == ["a", "b"]


def test_rows_are_coded_alike_typed_as_text_and_after_saving():
    table = typed_table()
    text = read_table(table.to_csv(index=False).encode())
    for learned_from in (table, text):
        prepared = prepare(learned_from, Settings())
        assert prepared.schema.names == tuple(table)
        saved = json.loads(json.dumps(prepared.schema.to_json(), allow_nan=False))
        for schema in (Schema.from_json(saved), pickle.loads(pickle.dumps(prepared.schema))):
            for rows in (table, text, table.astype(object).assign(small=text["small"])):
                codes, _, unseen = schema.encode(rows)
                assert np.array_equal(codes, prepared.codes)
                assert not unseen


def test_decoding_gives_the_columns_own_values_and_codes_back_again():
    table = typed_table()
    prepared = prepare(table, Settings())
    schema = prepared.schema
    decoded = {
        name: schema.decode(name, row)
        for name, row in zip(schema.names, prepared.codes, strict=True)
    }
    for name in ("int", "bool", "given"):
        assert decoded[name].tolist() == table[name].tolist()
    assert (decoded["int"].dtype, decoded["bool"].dtype) == (np.int64, bool)
    assert np.array_equal(schema.encode(pd.DataFrame(decoded)).codes, prepared.codes)


def test_new_rows_may_have_gaps_new_states_and_other_columns():
    table = pd.DataFrame({"Long name": ["a", "b"] * 10, "n": np.arange(20) / 2, "c": [0, 1] * 10})
    settings = Settings.of(columns={"Long name": {"name": "short"}, "n": {"cuts": [5]}})
    schema = prepare(table, settings).schema
    rows = pd.DataFrame({"N ": ["-7", "1e3", "tall", "NA"], "short": [" B", "z", "z", None]})
    codes, _, unseen = schema.encode(rows)
    assert codes.tolist() == [[1, GAP, GAP, GAP], [0, 1, GAP, GAP], [GAP] * 4]
    assert unseen == {"short": 2, "n": 1}
    assert schema.encode(rows[:0]).codes.shape == (3, 0)


def test_odd_names_and_cells_are_taken():
    cells = [
        [[1], datetime.timedelta(1), 2**60, b"a"],
        [[2], datetime.timedelta(2), 2**60 + 1, b"b"],
    ]
    prepared = prepare(pd.DataFrame(cells * 2, columns=[0, 0, ("a", 1), ""]), Settings())
    assert prepared.schema.names == ("0", "0 (2)", "('a', 1)", "column 4")
    assert prepared.codes.tolist() == [[0, 1, 0, 1]] * 4


def test_the_order_of_rows_changes_no_code():
    table = read_table(typed_table().to_csv(index=False).encode())
    order = np.random.default_rng(1).permutation(len(table))
    assert np.array_equal(
        prepare(table.iloc[order], Settings()).codes, prepare(table, Settings()).codes[:, order]
    )


def test_a_damaged_schema_is_refused():
    saved = prepare(typed_table(50), Settings()).schema.to_json()
    saved["columns"][0]["spellings"] = {"1": 77}
    for damaged in (saved, {}, {"columns": [{"name": 1}]}):
        with pytest.raises(K2GAError, match="damaged"):
            Schema.from_json(damaged)


def test_filters_keep_the_rows_with_the_listed_values():
    table = pd.DataFrame(
        {
            "a": ["x", "x ", "y", "", "z", "x"],
            "n": ["1", "2.0", "2", "1", "1", "3"],
            "c": [0, 1, 0, 1, 0, 1],
        }
    )

    def kept(**filters):
        return prepare(table, Settings.of(filters=filters)).rows.tolist()

    assert kept(a="x") == [0, 1, 5]
    assert kept(a=["y", None]) == kept(a=["y", "(blank)"]) == [2, 3]
    assert kept(n=2) == [1, 2]
    assert kept(a=["x", "y"], n=[1, 2]) == [0, 1, 2]
    for filters, message in [
        ({"a": "w"}, 'No row has "w"'),
        ({"b": 1}, 'no column "b"'),
        ({"a": "z", "n": 3}, "No row is left"),
    ]:
        with pytest.raises(K2GAError, match=message):
            kept(**filters)


def test_repeated_columns_and_skipped_questions_are_pointed_out():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.choice(["a", "b", "c"], (600, 6)), columns=list("uvwxyz"))
    assert not "".join(prepare(table, Settings()).report["notes"])
    table["copy"] = table["v"].str.upper().mask(np.arange(600) < 6, "A")
    table.loc[table["u"] == "c", ["y", "z"]] = ""
    prepared = prepare(table, Settings())
    assert prepared.skipped == [("u", "c", (table["u"] == "c").sum(), ["y", "z"])]
    assert prepared.report["notes"].iloc[-1] == 'Nearly repeats "v".'


def test_a_filter_keeps_every_row_of_a_value_in_a_column_that_hardly_repeats():
    names = [f"n{i}" for i in range(1700)] + ["n0"] * 100
    table = pd.DataFrame({"name": names, "a": ["x", "y"] * 900, "b": ["p", "q", "r"] * 600})
    assert len(prepare(table, Settings.of(filters={"name": ["n0"]})).rows) == 101
