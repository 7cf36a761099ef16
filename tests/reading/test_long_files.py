"""The kernels for long files, against the csv module, a dict and the general reader."""

import csv
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import k2ga_core as k2ga
from k2ga_core.data import cells, prepare, read_table
from k2ga_core.reading import scan
from k2ga_core.reading.compact import is_compact
from k2ga_core.reading.numbering import MOST_VALUES, number_texts
from k2ga_core.reading.pieces import read_in_pieces
from k2ga_core.settings import Settings
from sample_data import SAMPLES

pytestmark = pytest.mark.usefixtures("all_files_are_long")
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)
WORDS = st.lists(
    st.sampled_from(["a", "b", "é", "\0", " ", ",", '"', "\r\n", "abcdefg"]), max_size=5
).map("".join)


def texts_of(words):
    return pa.array(words, pa.large_string())


@seeded
@given(st.lists(WORDS, max_size=80), st.integers(0, 3))
def test_texts_are_numbered_as_a_dict_would(words, skipped):
    values, index = number_texts(texts_of(["x"] * skipped + words)[skipped:])
    assert values.to_pylist() == list(dict.fromkeys(words))
    assert values.take(index).to_pylist() == words


def test_long_texts_with_one_hash_stay_apart():
    # The hash drops the top bit of the last byte.
    words = [b"abcdefg\x01", b"abcdefg\x81"] * 2
    texts = pa.array(words, pa.large_binary()).view(pa.large_string())
    assert number_texts(texts)[1].tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("count", [256, 257, MOST_VALUES, MOST_VALUES + 1])
def test_numbering_holds_up_to_its_limit(count):
    numbered = number_texts(
        texts_of([f"{i:x}" * (1 + i % 5) + "." + "-" * (i % 5) for i in range(count)] * 2)
    )
    if count > MOST_VALUES:
        assert numbered is None
    else:
        assert numbered[1].tolist() == [*range(count)] * 2


@seeded
@given(
    st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=1, max_size=60),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_pieces_hold_what_the_csv_module_wrote(rows, quoting, end, ends_in_line_end):
    stream = io.StringIO()
    csv.writer(stream, quoting=quoting, lineterminator=end).writerows(rows)
    text = stream.getvalue() if ends_in_line_end else stream.getvalue().removesuffix(end)
    table = read_in_pieces(memoryview(text.encode()), ",", 3)
    assert [tuple(row.values()) for row in table.to_pylist()] == rows


@seeded
@given(
    st.lists(
        st.sampled_from([b"a", b"x,y\n", b'"u\nv",w\n', b",", b'"', b" ", b"\n", b"\r", b"\xff"]),
        max_size=12,
    )
)
def test_a_flaw_anywhere_gives_what_the_general_reader_gives(flaw):
    def outcome(compact):
        try:
            table = read_table(content, separator=",", encoding="utf-8", compact=compact)
        except k2ga.K2GAError as error:
            return str(error)
        return table.astype(str).map(str.strip).to_dict("list"), table.attrs

    content = b"one,two\n" + b"p,q\nr,s\n" * 120 + b"".join(flaw) + b"p,s\n" * 3 * (len(flaw) % 2)
    found = [outcome(compact=True), outcome(compact=False)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("k2ga_core.reading.delimited.LONG_BYTES", len(content))
        assert found == [outcome(compact=False)] * 2


def test_cells_of_several_lines_are_read_in_pieces_too(monkeypatch):
    monkeypatch.delattr("k2ga_core.reading.delimited.Delimited._read_irregular")
    frame = pd.DataFrame({"two\nlines": ["a\nb\n\nc", 'say "d"'] * 150, "n": ["1", "2", "3"] * 100})
    content = frame.to_csv(index=False).encode()
    assert read_table(content).equals(frame)
    assert read_table(content, compact=True).astype(str).equals(frame)


def test_a_column_that_stops_repeating_is_still_whole(monkeypatch):
    monkeypatch.setattr("k2ga_core.reading.pieces.PIECE_BYTES", 40_000)
    rows = np.arange(90_000)
    frame = pd.DataFrame({"late": rows * (rows > 50_000), "slow": rows * 3 // 4, "few": rows % 3})
    frame = frame.assign(slow=frame["slow"].astype(str) + "_" * 20).astype(str)
    for names in (["late", "few"], ["slow", "few"]):
        table = read_table(frame[names].to_csv(index=False).encode(), compact=True)
        assert [is_compact(table[name].array) for name in names] == [False, True]
        assert table.astype(str).equals(frame[names])


@pytest.mark.parametrize("ending", ["", "\n\n", ",,,,,,,\n", "Total,,1234.5,,,,,\n"])
def test_a_compact_table_is_prepared_like_its_text(ending, monkeypatch):
    content = b"A title\n" + SAMPLES["Penguins"].path.read_bytes() + ending.encode()
    chosen = Settings.of(filters={"island": ["Biscoe", "Dream"]})
    text, compact = (read_table(content, compact=each) for each in (False, True))
    assert is_compact(compact["species"].array)
    expected = prepare(text, chosen)
    monkeypatch.setattr(cells, "LONG", 0)
    for table in (compact, text):
        assert np.array_equal(prepare(table, chosen).codes, expected.codes)
        assert prepare(table, chosen).report.equals(expected.report)


def test_a_compact_table_is_saved_as_text():
    path = SAMPLES["Asia"].path
    table = read_table(path, compact=True)
    study = k2ga.bootstrap(table, resamples=2)
    project = k2ga.load(k2ga.Project(table, studies=[study]).to_bytes())
    assert project.table.equals(read_table(path))
    assert project.studies[0].table.equals(project.table)


def test_a_long_file_on_disk_is_read_and_let_go(tmp_path, monkeypatch):
    monkeypatch.setattr("k2ga_core.reading.unpack.CHUNK", 100)
    expected = read_table(SAMPLES["Asia"].path.read_bytes())
    for path, write in (
        (tmp_path / "t.csv.gz", expected.to_csv),
        (tmp_path / "t.csv", expected.to_csv),
        (tmp_path / "t.parquet", expected.to_parquet),
    ):
        write(path, index=False)
        tables = [read_table(path, compact=each) for each in (False, True)]
        path.write_bytes(b"")
        assert all(table.astype(str).equals(expected) for table in tables)


@seeded
@given(st.binary(max_size=40).map(lambda raw: bytes(b'ab"\xc3'[each % 4] for each in raw)))
def test_scanning_agrees_with_the_methods_of_bytes(content):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scan, "_BLOCK", 7)
        for pattern in (b"a", b'ab"'):
            assert scan.count(memoryview(content), pattern) == content.count(pattern)
        assert scan.ascii_length(memoryview(content)) == (content + b"\xc3").index(b"\xc3")
