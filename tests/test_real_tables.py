"""Real files and awkward cells, in Python, at the command line and on the page."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import k2ga_core as k2ga
from k2ga_core.cli import main
from tests.shared import shared_path


def in_python(path, keywords, request):
    result = k2ga.learn(path, **keywords)
    return result.edges, result.columns, result.summary


def at_the_command_line(path, keywords, request):
    flags = [f"--{name}={value}" for name, value in keywords.items()]
    capsys = request.getfixturevalue("capsys")
    status = main(["learn", str(path), "--json", *flags])
    out, err = capsys.readouterr()
    if status == 2:
        raise k2ga.K2GAError(err)
    said = json.loads(out)
    return said["edges"], pd.DataFrame(said["columns"]), said["summary"]


def on_the_page(path, keywords, request):
    """The drawn edges, and the report of the run that the page saves."""
    tab = request.getfixturevalue("tab")
    tab.upload(path)
    if refusal := tab.page.get_by_role("alert").all_inner_texts():
        raise k2ga.K2GAError(refusal[0])
    if keywords:
        tab.visit("Data")
        tab.fill("Bins", keywords["bins"])
        tab.visit("Learn")
    tab.learn()
    tab.menu("download")
    [result] = k2ga.load(tab.download("Save project")).runs
    expect(tab.keyed("table-summary")).to_contain_text(result.summary)
    return tab.edges(), result.columns, result.summary


# A browser takes half a minute over each of the larger files.
everywhere = pytest.mark.parametrize(
    "learned", [in_python, at_the_command_line, on_the_page], indirect=True
)
once = pytest.mark.parametrize("learned", [at_the_command_line], indirect=True)  # the slowest


@pytest.fixture(params=[in_python, at_the_command_line])
def learned(request):
    if request.param is on_the_page:
        request.getfixturevalue("chromium")

    def learn(path, **keywords):
        edges, report, summary = request.param(path, keywords, request)
        return SimpleNamespace(
            pairs=set(map(frozenset, edges)),
            report=report.set_index("column"),
            left_out=report["column"][~report["used"]].tolist(),
            summary=summary,
        )

    return learn


@everywhere
def test_titanic(learned):
    found = learned(shared_path("inputs/titanic.csv"))
    assert found.summary.startswith("891 rows and 8 columns used: 4 columns left out")
    assert found.left_out == ["PassengerId", "Name", "Ticket", "Cabin"]
    assert found.report.loc[["Age", "Fare"], "kind"].tolist() == ["numbers"] * 2
    assert {"Survived", "Sex"} in found.pairs


@once
def test_telco_churn(learned):
    found = learned(shared_path("inputs/telco-churn.csv"))
    assert found.report.loc["TotalCharges", ["kind", "gaps"]].tolist() == ["numbers", 11]
    assert found.left_out == ["customerID"]
    assert {"Churn", "Contract"} in found.pairs
    assert {"Churn", "InternetService"} in found.pairs
    assert found.report["notes"].str.contains('epeats "InternetService"').sum() == 6


@once
def test_bank_marketing(learned):
    found = learned(shared_path("inputs/bank-marketing.csv"))
    assert found.report["used"].sum() == 21
    assert found.report.loc["pdays", "states"] >= 2


@once
def test_adult(learned):
    found = learned(shared_path("inputs/adult.data"))
    assert found.summary.startswith("5,000 rows and 15 columns used")
    assert found.report["notes"].str.contains('Read "?" as a gap', regex=False).sum() == 3


def test_flying_etiquette(learned):
    found = learned(shared_path("inputs/flying-etiquette.csv"))
    names = found.report.index
    assert found.summary.startswith("1,040 rows")
    assert "166 rows" in found.report.loc["How often do you travel by plane?", "notes"]
    assert set(names[names.str.contains("switch seats")]) in found.pairs
    assert set(names[names.str.contains("baby|unruly")]) in found.pairs


def test_steak_survey(learned):
    found = learned(shared_path("inputs/steak-survey.csv"))
    assert "<br>In Lottery A" in found.report.index[1]
    assert "$100" in found.report.index[1]
    assert found.summary.startswith("550 rows")
    assert "second header row" in found.summary


SACHS_MISS = "The default finds 13 connections of the consensus, and 11 others."


def test_sachs_by_default_has_most_of_the_consensus(learned):
    assert sachs_counts(learned(shared_path("inputs/sachs.txt")).pairs)[0] >= 12


@pytest.mark.parametrize(
    "score", ["bdeu", pytest.param(None, marks=pytest.mark.xfail(reason=SACHS_MISS, strict=True))]
)
def test_sachs_has_seven_more_of_the_consensus_than_of_others(score):
    edges = k2ga.learn(shared_path("inputs/sachs.txt"), score=score).edges
    right, others = sachs_counts(set(map(frozenset, edges)))
    assert right >= 12 and right - others >= 7


def sachs_counts(pairs):
    consensus = set(
        map(frozenset, pd.read_csv(shared_path("inputs/sachs-consensus-edges.csv")).to_numpy())
    )
    return len(pairs & consensus), len(pairs - consensus)


@everywhere
def test_awkward_cells(learned, tmp_path):
    rows = range(240)
    days = pd.date_range("2021-01-01", periods=len(rows))
    cells = {
        "blank marks gaps": ["None", "NA", "mild", "None", "mild", ""],
        "NA marks gaps": ["None", "NA", "NaN", "NULL", "?", *["mild"] * 5],
        "age": ["100+", "25-49", "under 25"],
        "pay": ["$100,000", "$25,000"],
        "weight": [*(f"{i}.25" for i in range(56)), "NA", "N/A", "?", "NaN"],
        "flag": ["0", "1", "", "1"],
        "answer": ["Yes", " yes", "YES ", "Yes", "No"],
        "code": ["a", "A"],
        "tick": ["x", "", "x"],
        "constant": ["k"],
        "empty": [""],
        "customer": [f"C{i * 7919}" for i in rows],
        "remark": [f"remark {i} of many" for i in rows],
        "iso": days.strftime("%Y-%m-%d"),
        "spelt": days.strftime("%d %B %Y"),
        "day first": days.strftime("%d/%m/%Y"),
        "mostly zero": [*"000000", "1.5", "2.5"],
        "mostly zero, with a tail": [*["0"] * 60, *(f"{i}.5" for i in range(20))],
        "comma": [f"{i},25" for i in range(40)],
        "thousands": [f"{i},234.50" for i in range(1, 41)],
        "share": [f"{i}%" for i in range(40)],
        "price": [f"${i}" for i in range(40)],
        "twice": ["p", "q"],
        "twice ": ["r", "s", "t"],
        "": ["u", "v"],
    }
    path = tmp_path / "cells.csv"
    shuffled = np.random.default_rng(0).permutation
    table = {name: shuffled(np.resize(each, len(rows))) for name, each in cells.items()}
    pd.DataFrame(table).to_csv(path, sep=";", index=False)
    found = learned(path, bins=4)
    report = found.report
    for name, labels, gaps, note in [
        ("blank marks gaps", "mild | NA | None", 40, ""),
        ("NA marks gaps", "None | mild", 96, '"?", "NA", "NULL", "NaN" as a gap'),
        ("age", "under 25 | 25-49 | 100+", 0, ""),
        ("pay", "$25,000 | $100,000", 0, ""),
        ("flag", "0 | 1", 60, ""),
        ("answer", "No | Yes", 0, "Merged spellings"),
        ("code", "A | a", 0, ""),
        ("tick", "x | (blank)", 0, "only one other value"),
        ("constant", "", 0, 'Every row is "k"'),
        ("empty", "", 240, "no values"),
        ("mostly zero", "0 | 1.5 | 2.5", 0, ""),
        ("twice", "p | q", 0, ""),
        ("twice (2)", "r | s | t", 0, 'also "twice"'),
        ("column 25", "u | v", 0, "no name"),
    ]:
        assert report.loc[name, ["labels", "gaps"]].tolist() == [labels, gaps], name
        assert note in report.loc[name, "notes"]
    assert found.left_out == ["constant", "empty", "customer", "remark"]
    assert not set(found.left_out) & set().union(*found.pairs)
    assert report.loc["weight", "gaps"] == 16
    assert report.loc["mostly zero, with a tail", "labels"].startswith("0 | ")
    for name in ("weight", "comma", "thousands", "share", "price", "mostly zero, with a tail"):
        assert report.loc[name, ["kind", "states"]].tolist() == ["numbers", 4], name
    assert set(report.loc[["iso", "spelt", "day first"], "labels"]) == {
        "before 2021-03-02 | 2021-03-02 to 2021-04-30 | 2021-05-01 to 2021-06-29 | from 2021-06-30"
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\nx,1\ny,2,3\nx,4\n", "Line 3 has 3 cells"),
        (b"", "is empty"),
        (b"a,b\n", "header, but no rows"),
        (b"a,b\nx,same\ny,same\n", "1 usable column"),
        (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n", "pdf"),
    ],
    ids=["long row", "empty", "header", "one column", "pdf"],
)
def test_a_file_of_no_use_is_refused_with_the_cause(learned, tmp_path, content, message):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(k2ga.K2GAError, match=message):
        learned(tmp_path / "table.csv")
