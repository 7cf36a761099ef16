"""Formats that name their own columns, R's tables and the quirks of workbooks."""

import io

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from openpyxl.styles import PatternFill

from k2ga_core import K2GAError
from k2ga_core.data import prepare, read_table
from k2ga_core.reading.table import glance, how_read
from k2ga_core.settings import Settings

SURVEY = pd.DataFrame(
    {"mood": [3.0, 1, 2, 8] * 5, "age": [30.5, 41, 77, 52] * 5, "trust": [1.0, 2, 3, 2] * 5}
)
LABELS = {"mood": {1: "glum", 2: "even", 3: "bright", 8: "Refused"}, "trust": {1: "no", 3: "full"}}


def cells(content, **options):
    return read_table(content, **options).to_dict("list")


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def test_spss_gives_its_labels_in_order_and_its_missing_codes_as_gaps(tmp_path):
    pyreadstat.write_sav(
        SURVEY,
        path := tmp_path / "survey.sav",
        column_labels={"mood": "How do you feel?"},
        variable_value_labels=LABELS,
        missing_ranges={"mood": [8], "age": [{"lo": 70, "hi": 80}]},
        variable_measure={"mood": "ordinal"},
    )
    prepared = prepare(path, Settings())
    assert prepared.report["labels"].tolist() == [
        "glum | even | bright",
        "30.5 | 41 | 52",
        "1 | 2 | 3",
    ]
    assert prepared.report["gaps"].tolist() == [5, 5, 0]
    assert prepared.schema.columns["mood"].levels == [0, 1, 2]
    assert 'How do you feel?". Read "Refused" as a gap' in prepared.report["notes"][0]
    assert glance(path, None, None, None).rows == []


@pytest.mark.parametrize("version", [8, 15])
def test_stata_gives_its_labels_and_its_lettered_gaps(tmp_path, version):
    pyreadstat.write_dta(
        SURVEY.assign(mood=[3, 1, 2, "a"] * 5),
        path := tmp_path / "survey.dta",
        version=version,
        variable_value_labels={"mood": {1: "glum", 2: "even", 3: "bright", "a": "Refused"}},
        missing_user_values={"mood": ["a"]},
    )
    report = prepare(read_table(path.read_bytes()), Settings()).report
    assert report.loc[0, ["labels", "gaps"]].tolist() == ["glum | even | bright", 5]


def test_a_sas_transport_file_is_read_and_a_damaged_one_refused(tmp_path):
    pyreadstat.write_xport(SURVEY.mask(SURVEY == 8), path := tmp_path / "survey.xpt")
    assert cells(path)["mood"][:4] == ["3", "1", "2", ""]
    with pytest.raises(K2GAError, match="SAS transport file cannot be read"):
        read_table(path.read_bytes()[:200])


@pytest.mark.parametrize(
    "content",
    [
        "% from Weka\n@RELATION t\n@attribute 'the town' {Orléans,'Le Mans'}\n"
        "@attribute n numeric\n@attribute day date 'yyyy-MM-dd'\n"
        "@data\nOrléans,1,2024-01-31\n% a remark\n'Le Mans',?,?\n",
        '{"the town": "Orléans", "n": 1, "day": "2024-01-31", "tags": [1]}\n'
        '{"the town": "Le Mans", "n": null}\n',
        '[{"the town": "Orléans", "n": 1, "day": "2024-01-31"}, {"the town": "Le Mans"}]',
        '// two\r{"the town": "Orléans", "n": 1, "day": "2024-01-31"}\r{"the town": "Le Mans"}\r',
    ],
    ids=["ARFF", "JSON lines", "JSON", "with a remark"],
)
def test_arff_and_json_give_their_cells(content):
    expected = {"the town": ["Orléans", "Le Mans"], "n": ["1", ""], "day": ["2024-01-31", ""]}
    assert cells(content.encode()) == cells(content.encode("utf-8-sig")) == expected


@pytest.mark.parametrize("separator", " \t,")
def test_r_writes_a_name_before_each_row_and_none_above_them(separator):
    rows = ['"n"|"said"', *(f'"{i}"|{i % 2}|"a \\"b\\" c"' for i in range(1, 7))]
    table = read_table("\n".join(rows).replace("|", separator).encode())
    assert table.iloc[0].to_dict() == {"column 1": "1", "n": "1", "said": 'a "b" c'}
    assert prepare(table.assign(m=[*"xyzxyz"]), Settings()).schema.names == ("n", "m")


def test_parquet_leaves_lists_out_and_gives_the_rest_as_they_print():
    frame = pd.DataFrame(
        {
            "tags": [[1], [2, 3]],
            "record": [{"a": "x"}, {"a": "y"}],
            "month": pd.period_range("2020-01", periods=2, freq="M"),
            "wait": pd.to_timedelta([600, None], "s"),
            "size": pd.Categorical(["big", "wee"], ["wee", "big"], ordered=True),
            "key": ["k", "l"],
        }
    )
    table = read_table(frame.set_index("key").to_parquet())
    assert table.to_dict("list") == {
        "key": ["k", "l"],
        "month": ["2020-01", "2020-02"],
        "wait": ["0 days 00:10:00", ""],
        "size": ["big", "wee"],
    }
    assert table["size"].cat.categories.tolist() == ["wee", "big"]
    assert '"tags", "record"' in how_read(table)["notes"][0]


def test_a_merged_cell_is_in_each_of_its_rows_but_a_merged_title_is_one_title():
    book = openpyxl.Workbook()
    for row in [["Sites"], ["site", "n"], ["A", 1], [None, 2], ["B", 3], [None, 4], [None, 5]]:
        book.active.append(row)
    for cells_merged in ("A1:B1", "A3:A4", "A5:A6"):
        book.active.merge_cells(cells_merged)
    assert cells(saved(book))["site"] == ["A", "A", "B", "B", ""]


def test_far_cells_that_only_have_a_style_are_no_part_of_the_table():
    book = openpyxl.Workbook()
    for row in [["a", "b"], ["x", 1], ["y", 2]]:
        book.active.append(row)
    book.active["XFD1"].fill = PatternFill("solid", fgColor="FFFF00")
    book.active.row_dimensions[1_000_000].height = 40
    assert cells(saved(book)) == {"a": ["x", "y"], "b": ["1", "2"]}
