"""Rows that are no cases are passed over, and no others."""

import numpy as np
import pandas as pd
import pytest

from k2ga_core.data import prepare, read_table
from k2ga_core.reading.table import how_read
from k2ga_core.settings import Settings

RANDOM = np.random.default_rng(0)
FLAGS = pd.DataFrame(RANDOM.integers(2, size=(120, 3)), columns=["sun", "wind", "sail"])
PEOPLE = pd.DataFrame(
    {
        "sex": RANDOM.choice(["f", "m"], 120),
        "age": RANDOM.integers(18, 80, 120),
        "pay": RANDOM.lognormal(7, 1, 120).round(2),
    }
)
MEANS, SUMS = ("{:.1f},{:.2f}".format(*PEOPLE[["age", "pay"]].agg(how)) for how in ("mean", "sum"))


def with_lines(frame, place, lines):
    rows = frame.to_csv(index=False).splitlines()
    return "\n".join([*rows[:place], *lines, *rows[place:]]).encode()


@pytest.mark.parametrize(
    ("frame", "place", "lines"),
    [
        (FLAGS, 1, ["Sunny?,Windy?,Sailed?", "{q1},{q2},{q3}"]),
        (FLAGS, 1, ["sun,wind,sail"]),
        (FLAGS, 60, ["sun,wind,sail"]),
        (PEOPLE, 121, ["sex,age,pay"]),
        (FLAGS, 1, ["2,2,2"]),
        (FLAGS, 77, ["test,test,test"]),
        (PEOPLE, 121, [f"Average,{MEANS}"]),
        (PEOPLE, 121, [f",{MEANS}"]),
        (PEOPLE, 121, [f"Summe,{SUMS}", f"Mittel,{MEANS}"]),
        (PEOPLE, 121, ["Min,18,3", "Max,79,9000", "SD,17,1500"]),
        (PEOPLE, 50, ["end,end,end"]),
        (PEOPLE, 1, [f"All,{SUMS}"]),
        (FLAGS, 121, ["{:.3f},{:.3f},{:.3f}".format(*FLAGS.mean())]),
    ],
    ids=range(13),
)
def test_a_stray_row_is_skipped_and_named_unless_the_user_keeps_it(frame, place, lines):
    content = with_lines(frame, place, lines)
    table = read_table(content)
    assert table.equals(read_table(with_lines(frame, 0, [])))
    assert how_read(table)["skipped"] == [*range(place, place + len(lines))]
    assert how_read(table)["notes"][0].startswith("Skipped")
    assert len(read_table(content, skip_rows=[])) == len(frame) + len(lines)


def test_a_short_line_of_totals_is_a_footnote():
    assert len(read_table(with_lines(PEOPLE, 121, ["Total,5400"]))) == 120


def test_no_row_of_an_ordinary_table_is_skipped():
    random = np.random.default_rng(1)
    for rows in [6, 12, 25, 60] * 10:
        frame = pd.DataFrame(random.poisson(random.uniform(0.2, 9, 3), (rows, 3)), columns=[*"abc"])
        assert len(read_table(frame.to_csv(index=False).encode())) == rows
    assert len(read_table(b"name,age\nAl,30\nBo,41\nCy,25\nMax,52\n")) == 4
    assert len(read_table(b"tea,milk\n" + b"tea,milk\ntea,\n,milk\n" * 9)) == 27


@pytest.mark.parametrize(
    "header", ["age,2019,2021", "sex,2023,2020", "dose,5,10", "2001,2005,2020"]
)
def test_years_and_doses_can_head_columns(header):
    frame = PEOPLE[["sex" if "sex" in header else "age", "age", "pay"]]
    assert list(
        read_table(frame.to_csv(index=False, header=header.split(",")).encode())
    ) == header.split(",")


def test_years_in_a_first_row_of_data_are_no_header():
    assert len(read_table(b"1950,2010,f\n1931,1999,m\n1948,2021,f\n")) == 3


def test_rows_to_predict_for_all_come_back_in_order(tmp_path):
    path = tmp_path / "new.csv"
    path.write_bytes(with_lines(FLAGS, 1, ["p,q,r", ",,"]) + b"\n,,\n\n")
    table = read_table(path, keep_blank_rows=True)
    assert table["sun"].tolist() == ["p", "", *FLAGS["sun"].astype(str), ""]
    assert prepare(FLAGS, Settings()).schema.encode(path).codes.shape == (3, 123)
