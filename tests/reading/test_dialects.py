"""One table, written in many ways, gives the same codes."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from k2ga_core import K2GAError
from k2ga_core.data import prepare, read_table
from k2ga_core.settings import Settings

NAMES = ["town", "answer", "price", "rating", "day"]
DIALECTS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "number": st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}", "{:.2f} €", "{:.4f}"]),
        "date": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%b %d, %Y"]),
        "gap": st.sampled_from(["", " ", "NA", "?", "NULL"]),
        "whole": st.sampled_from(["{}", "{}.0"]),
    }
    | dict.fromkeys(
        ["comma", "title", "empty_rows", "spaces", "case", "trailing", "gzip"], st.booleans()
    )
)


def table(seed):
    random, rows = np.random.default_rng(seed), 80
    frame = pd.DataFrame(
        {
            "town": random.choice(["Besançon", "Genève", "La Défense", "Orléans"], rows),
            "answer": random.choice(["yes", "no", 'well, "maybe"; later'], rows),
            "price": random.lognormal(7, 1, rows).round(2),
            "rating": random.integers(1, 6, rows),
            "day": pd.Timestamp("2021-01-01")
            + pd.to_timedelta(random.integers(900, size=rows), "D"),
        }
    )
    return frame.mask((random.random(frame.shape) < 0.05) & (np.arange(5) > 0))


def written(frame, dialect, random):
    def spell(name, value):
        if pd.isna(value):
            return dialect["gap"]
        if name == "day":
            return value.strftime(dialect["date"])
        if name in ("price", "rating"):
            text = (
                dialect["number"].format(value)
                if name == "price"
                else dialect["whole"].format(int(value))
            )
            return text.translate(str.maketrans(",.", ".,")) if dialect["comma"] else text
        value = value.upper() if dialect["case"] and random.random() < 0.3 else value
        return f" {value}  " if dialect["spaces"] and random.random() < 0.3 else value

    rows = [[spell(*cell) for cell in row.items()] for row in frame.to_dict("records")]
    if dialect["empty_rows"]:
        rows[3:3], rows[40:40] = [[]], [[""] * len(NAMES)]
    rows = [[*row, ""] if dialect["trailing"] and row else row for row in [NAMES, *rows]]
    stream = io.StringIO()
    csv.writer(
        stream,
        delimiter=dialect["separator"],
        lineterminator=dialect["end"],
        quoting=dialect["quoting"],
    ).writerows([["Prices, by town"], []] * dialect["title"] + rows)
    content = stream.getvalue().encode(dialect["encoding"])
    return gzip.compress(content) if dialect["gzip"] else content


@settings(max_examples=60, phases=[Phase.generate], derandomize=True, deadline=None, database=None)
@given(st.integers(0, 5), DIALECTS)
def test_every_dialect_gives_the_same_codes(all_files_are_long, seed, dialect):
    clean = prepare(frame := table(seed), Settings())
    content = written(frame, dialect, np.random.default_rng(seed))
    # Accented capitals in a handful of words are too little for chardet to tell code pages apart.
    told = "cp1252" if dialect["encoding"] == "cp1252" and dialect["case"] else None
    for compact in (False, True):
        found = prepare(read_table(content, encoding=told, compact=compact), Settings())
        assert list(found.schema.names) == NAMES
        assert np.array_equal(found.codes, clean.codes)


def test_excel_and_parquet_give_the_same_codes_too(tmp_path):
    frame = table(0)
    frame.to_excel(tmp_path / "table.xlsx", index=False)
    frame.to_parquet(tmp_path / "table.parquet")
    for path in tmp_path.iterdir():
        assert np.array_equal(prepare(path, Settings()).codes, prepare(frame, Settings()).codes)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from([*'ab19,,;\t""\n\n\n\r .-/:#$e\0é', "NA", "inf", "1e999"]), max_size=60
    )
)
def test_any_text_is_either_refused_or_coded_again_alike(pieces):
    try:
        frame = read_table("".join(pieces).encode())
        prepared = prepare(frame, Settings())
    except K2GAError:
        return
    assert len(prepared.report) == frame.shape[1]
    assert np.array_equal(prepared.schema.encode(frame).codes, prepared.codes)
