"""Real files, learned with no option set, through Python and through the command line."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.cli import main
from tests.shared import shared_path


@pytest.fixture(params=["python", "command line"])
def learned(request, capsys):
    def learn(name):
        path = shared_path(f"inputs/{name}")
        if request.param == "python":
            result = k2ga.learn(path)
            edges, report, summary = result.edges, result.columns, result.summary
        else:
            assert main(["learn", str(path), "--json"]) == 0
            said = json.loads(capsys.readouterr().out)
            edges, report, summary = said["edges"], pd.DataFrame(said["columns"]), said["summary"]
        return SimpleNamespace(
            pairs=set(map(frozenset, edges)),
            report=report.set_index("column"),
            left_out=report["column"][~report["used"]].tolist(),
            summary=summary,
        )

    return learn


def test_titanic(learned):
    found = learned("titanic.csv")
    assert found.summary == "891 rows and 8 columns used: 4 columns left out, 2 binned, 179 gaps."
    assert found.left_out == ["PassengerId", "Name", "Ticket", "Cabin"]
    assert found.report.loc[["Age", "Fare"], "states"].tolist() == [3, 3]
    assert {"Survived", "Sex"} in found.pairs


def test_telco_churn(learned):
    found = learned("telco-churn.csv")
    assert found.report.loc["TotalCharges", ["kind", "gaps"]].tolist() == ["numbers", 11]
    assert found.left_out == ["customerID"]
    assert {"Churn", "Contract"} in found.pairs
    assert {"Churn", "InternetService"} in found.pairs
    assert found.report["notes"].str.contains('epeats "InternetService"').sum() == 6


def test_bank_marketing(learned):
    found = learned("bank-marketing.csv")
    assert found.report["used"].sum() == 21
    assert found.report.loc["pdays", "states"] >= 2


def test_adult(learned):
    found = learned("adult.data")
    assert found.summary.startswith("5,000 rows and 15 columns used")
    assert found.report["notes"].str.contains('Read "?" as a gap', regex=False).sum() == 3


def test_flying_etiquette(learned):
    found = learned("flying-etiquette.csv")
    names = found.report.index
    assert found.summary.startswith("1,040 rows")
    assert "166 rows" in found.report.loc["How often do you travel by plane?", "notes"]
    assert set(names[names.str.contains("switch seats")]) in found.pairs
    assert set(names[names.str.contains("baby|unruly")]) in found.pairs


def test_steak_survey(learned):
    found = learned("steak-survey.csv")
    assert "<br>In Lottery A" in found.report.index[1]
    assert "$100" in found.report.index[1]
    assert found.summary.startswith("550 rows")
    assert "second header row" in found.summary


def test_sachs(learned):
    found = learned("sachs.txt")
    consensus = set(
        map(frozenset, pd.read_csv(shared_path("inputs/sachs-consensus-edges.csv")).to_numpy())
    )
    assert len(found.pairs & consensus) >= 14
    assert len(found.pairs - consensus) <= 9
