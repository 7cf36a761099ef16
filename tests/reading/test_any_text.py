"""Made-up files, good and flawed, against the csv module."""

import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import k2ga_core as k2ga
from k2ga_core.data import prepare, read_table
from k2ga_core.reading.table import is_compact
from k2ga_core.settings import Settings
from sample_data import SAMPLES

pytestmark = pytest.mark.usefixtures("all_files_are_long")
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
WORDS = st.lists(
    st.sampled_from(["a", "1", "é", " ", ",", ";", '"', "\r\n", "\n", "#", "NA"]), max_size=5
).map("".join)


@seeded
@given(
    st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=1, max_size=20),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_a_good_file_is_never_refused_and_gives_its_cells(rows, quoting, end, separator, compact):
    stream = io.StringIO()
    writer = csv.writer(stream, quoting=quoting, lineterminator=end, delimiter=separator)
    writer.writerows([("one", "two", "three"), *rows])
    told = {"separator": separator, "encoding": "utf-8", "header": 0}
    table = read_table(stream.getvalue().encode(), **told, compact=compact, keep_blank_rows=True)
    assert [[cell.strip() for cell in row] for row in table.to_numpy()] == [
        [cell.strip() for cell in row] for row in rows
    ]


@seeded
@given(st.lists(st.sampled_from(["a", "x,y\n", '"u\nv",w\n', ",", '"', "\n", "\r"]), max_size=10))
def test_a_flaw_is_refused_by_its_line_or_costs_no_good_row(flaw):
    text = "one,two\n" + "p,q\nr,s\n" * 120 + "".join(flaw) + "\n" + "p,s\n" * 3
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), strict=True))
        good = all(len(row) in (0, 2) for row in rows)
    except csv.Error:
        good = False
    try:
        table = read_table(text.encode(), skip_rows=[])
    except k2ga.K2GAError as error:
        assert not good
        assert str(error).startswith("Line 2")
    else:
        assert table.iloc[-3:].to_numpy().tolist() == [["p", "s"]] * 3


@pytest.mark.parametrize("ending", ["", "\n\n", ",,,,,,,\n", "Total,,1234.5,,,,,\n", "A note\n"])
def test_a_compact_table_is_prepared_like_its_text(ending):
    content = b"A title\n" + SAMPLES["Penguins"].path.read_bytes() + ending.encode()
    chosen = Settings.of(filters={"island": ["Biscoe", "Dream"]})
    text, compact = (read_table(content, compact=each) for each in (False, True))
    assert is_compact(compact["species"].array)
    assert len(text) == 344
    assert np.array_equal(prepare(compact, chosen).codes, prepare(text, chosen).codes)
    assert prepare(compact, chosen).report.equals(prepare(text, chosen).report)


def test_a_compact_table_is_saved_as_text():
    path = SAMPLES["Asia"].path
    project = k2ga.load(k2ga.Project(read_table(path, compact=True)).to_bytes())
    assert project.table.equals(read_table(path))


def test_a_file_that_is_cut_short_while_it_is_read_is_refused(tmp_path, monkeypatch):
    path, real_open = tmp_path / "table.csv", Path.open
    path.write_bytes(b"a,b\n" + b"x,y\n" * 1000)

    def open_and_cut(self, mode):
        with real_open(self, "r+b") as writer:
            writer.truncate(400)
        return real_open(self, mode)

    monkeypatch.setattr(Path, "open", open_and_cut)
    with pytest.raises(k2ga.K2GAError, match="cut short"):
        read_table(path)


def test_reading_imports_no_numba():
    program = (
        "import sys, k2ga_core as k2ga; from k2ga_core.data import prepare;"
        "from k2ga_core.settings import Settings;"
        "prepare(k2ga.read_table(b'a,b\\n' + b'x,y\\ny,x\\n' * 200_000), Settings());"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
