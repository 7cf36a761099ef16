import bz2
import gzip
import io
import lzma
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from k2ga_core import K2GAError, limits
from k2ga_core.data import prepare, read_table
from k2ga_core.reading.table import glance, how_read
from k2ga_core.settings import Settings

PLAIN = b"a,b\nx,1\ny,2\nx,3\n"
CELLS = {"a": ["x", "y", "x"], "b": ["1", "2", "3"]}


def cells(content, **options):
    return read_table(content, **options).to_dict("list")


def zipped(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def parquet(table):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(table, stream, compression="zstd")
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(PLAIN),
        bz2.compress(PLAIN),
        lzma.compress(PLAIN),
        zipped(table=PLAIN),
        io.BytesIO(PLAIN),
        PLAIN.decode().encode("utf-16"),
        PLAIN.replace(b"\n", b"\r"),
        PLAIN.replace(b"\n", b",\n"),
        b"a,b\nx,1,\ny,2,\nx,3,\n",
        b"sep=;\n" + PLAIN.replace(b",", b";"),
        b"Report of May\n\n" + PLAIN,
        b"# made, by, a, tool\n" + PLAIN,
        b"\n\na,b\n\nx,1\n,\n  \ny,2\nx,3\n\n\n",
        PLAIN + b"Source: a survey\n",
        PLAIN + b"Total,6\n",
        b'a, b\n"x", "1"\ny, 2\nx, 3\n',
        b"a   b\n x  1\n y  2\n x  3\n",
        workbook(Sheet=[["A title"], [], ["a", "b"], ["x", 1], ["y", 2.0], [], ["x", 3]]),
        parquet(pa.table({"a": ["x", "y", "x"], "b": [1, 2, 3]})),
    ],
    ids=range(19),
)
def test_every_form_of_a_file_gives_the_same_cells(content):
    assert cells(content) == CELLS


def test_commas_in_every_name_and_cell_do_not_outvote_semicolons():
    assert cells(b"Size, cm;Weight, kg\n1,5;2,25\n") == {
        "Size, cm": ["1,5"],
        "Weight, kg": ["2,25"],
    }


def test_cells_stay_text():
    table = read_table(b"a,b\n01,None\n1,NA\n,0\n")
    assert table.to_dict("list") == {"a": ["01", "1", ""], "b": ["None", "NA", "0"]}
    assert all(isinstance(kind, pd.StringDtype) for kind in table.dtypes)


def test_a_quoted_cell_may_hold_separators_quotes_and_line_ends():
    assert cells(b'a,b\n"x,""y""\nz",6\'3"\nw,v\n') == {"a": ['x,"y"\nz', "w"], "b": ["6'3\"", "v"]}


def test_an_accent_far_down_a_file_is_decoded():
    text = "city,size\n" + "Paris,big\nLyon,small\n" * 20_000 + "Besançon,très petit\n"
    assert read_table(text.encode("cp1252"))["city"].iloc[-1] == "Besançon"


def test_the_user_can_overrule_every_guess():
    content = "note\nskip;me\né;b\nunits;units\nx;1\n".encode("mac-roman")
    options = {"separator": ";", "encoding": "mac-roman"}
    assert cells(content, header=2, skip_rows=[3], **options) == {"é": ["x"], "b": ["1"]}
    assert cells(content, header=False, skip_rows=4, **options) == {
        "column 1": ["x"],
        "column 2": ["1"],
    }


def test_a_missing_header_is_noticed_and_no_row_is_lost():
    table = read_table(b"34,yes,1.5\n51,no,2.5\n28,yes,0.5\n")
    assert table["column 1"].tolist() == ["34", "51", "28"]
    assert "looks like data" in how_read(table)["notes"][0]


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,2021", "a,b,c"])
def test_numbers_can_be_names(header):
    table = read_table((header + "\n" + "0,1,2\n2,0,1\n1,2,0\n" * 10).encode())
    assert list(table) == header.split(",")


def test_a_row_of_units_is_skipped_unless_the_user_keeps_it():
    content = b"height,sex\ncm,Response\n" + b"170,f\n182,m\n" * 15
    assert len(read_table(content)) == 30
    assert len(read_table(content, skip_rows=[])) == 31
    assert glance(content, None, None, None).rows[1] == ["cm", "Response"]


def test_lines_that_all_leave_out_their_last_blanks_are_filled():
    assert cells(b"a,b,c\nx,1,p\ny,2\nx,3\ny,4,q\nx,5,q\n")["c"] == ["p", "", "", "q", "q"]


def test_two_columns_with_one_name_and_one_with_none_are_kept_and_reported():
    report = prepare(read_table(b"a,a,,a (2)\nx,p,u,m\ny,q,v,n\n"), Settings()).report
    assert report["name"].tolist() == ["a", "a (3)", "column 3", "a (2)"]
    assert report["used"].all()
    assert 'also "a"' in report["notes"][1]
    assert "no name" in report["notes"][2]


def test_a_workbook_gives_its_first_table_or_the_chosen_sheet():
    content = workbook(
        Cover=[["Read me"]], First=[["a", "b"], *[["x", 1]] * 12], Last=[["c", "d"], ["p", "q"]]
    )
    assert list(read_table(content)) == ["a", "b"]
    assert cells(content, sheet="Last") == cells(content, sheet=2) == {"c": ["p"], "d": ["q"]}
    with pytest.raises(K2GAError, match=r'no sheet "Other".*"Cover", "First", "Last"'):
        read_table(content, sheet="Other")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n\n", "empty"),
        (b"a,b\n", "header, but no rows"),
        (b"a\nx\ny\n", "1 usable column"),
        (b"full name\nAl Bo\nCy\nDi Eff Gee\n", "1 usable column"),
        (b"a,b\nx,same\ny,same\n", '1 usable column.*"b".*Every row is "same"'),
        (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n", "(?i)pdf"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40), "png"),
        (b'{"a": 1, "b": 2}\n{"a": ', "JSON"),
        (b"a,b\nx,1\ny,2,3\nx,4\n", "Line 3 has 3 cells"),
        (b"a,b\nx,1,9\n", "Line 2 has 3 cells"),
        (b"a,b\nr1,x,1\nr2,y,2\nr3,x,1\n", "Line 2 has 3 cells"),
        (b'a,b\n"x\nx",1\n\ny,2,3\nx,4\n', "Line 5 has 3 cells"),
        (b"a,b,c\nx,1,p\ny,q\nx,4,q\n", "Line 3 has 2 cells"),
        (b'a,b\nx,1\ny,"2\nx,3\ny,4\n', "Line 3 opens a quote"),
        (gzip.compress(PLAIN)[:-9], "damaged"),
        (zipped(one=PLAIN, two=PLAIN), 'one table, but has "one", "two"'),
        (b"PAR1\0\0\0\0PAR1", "Parquet"),
        (zipped(**{"xl/workbook.xml": b"<"}), "workbook"),
    ],
    ids=range(19),
)
def test_a_file_that_gives_no_table_gets_a_message_that_says_why(content, message):
    with pytest.raises(K2GAError, match=message):
        prepare(read_table(content), Settings())


def test_a_refusal_counts_lines_as_an_editor_does():
    with pytest.raises(K2GAError, match="Line 2 cannot be the header"):
        read_table(b"title\n\n" + PLAIN, header=1)


@pytest.mark.parametrize(
    "options",
    [{"separator": ";;"}, {"header": 9}, {"header": "x"}, {"skip_rows": -1}, {"encoding": "nope"}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(K2GAError, match=next(iter(options))):
        read_table(PLAIN, **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(K2GAError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize(("limit", "size"), [("ROWS", 40), ("COLUMNS", 3), ("CELLS", 120)])
def test_a_table_is_taken_at_a_limit_and_refused_past_it(monkeypatch, limit, size, quote):
    content = ("a,b,c\n" + f"{quote}x{quote},y,z\np,q,r\n" * 20).encode()
    monkeypatch.setattr(limits, limit, size)
    assert read_table(content).shape == (40, 3)
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(K2GAError, match=f"{limit.lower()}.*limit is {size - 1}"):
        read_table(content)


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lzma.compress,
        lambda big: zipped(table=big),
        lambda big: zipped(**{"xl/worksheets/sheet1.xml": big}),
        lambda big: parquet(pa.table({"a": [big.decode()]})),
        lambda big: parquet(pa.table({"a": [big[:5000].decode()] * 500})),
    ],
)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(monkeypatch, pack):
    monkeypatch.setattr(limits, "FILE_BYTES", 1 << 20)
    packed = pack(b"x,y\n" * (1 << 19))
    assert len(packed) < 50_000
    with pytest.raises(K2GAError, match="once unpacked, which is the limit"):
        read_table(packed)


@pytest.mark.parametrize("corner", ["XFD1048576", "ALL400000"])
def test_a_sheet_with_one_far_cell_is_refused_before_it_is_loaded(corner):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active[corner] = "x"
    book.save(stream)
    with pytest.raises(K2GAError, match="limit"):
        read_table(stream.getvalue())


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_late_byte_that_is_not_utf8_is_refused(quote, monkeypatch):
    monkeypatch.setattr("k2ga_core.reading.decoding._EVIDENCE_BYTES", 1000)
    content = ("town,size\n" + "Orléans,big\nGenève,small\n" * 2000).encode()
    with pytest.raises(K2GAError, match="Line 4,002 cannot be read as utf-8"):
        read_table(content + f"{quote}Besançon{quote},big\n".encode("cp1252"))
