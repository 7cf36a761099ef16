import io
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import networkx as nx
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.cli import main
from k2ga_core.data import prepare
from k2ga_core.settings import Settings
from sample_data import SAMPLES

COMMAND = [sys.executable, "-m", "k2ga_core.cli"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds asia.csv."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES["Asia"].path, "asia.csv")

    def run_one(line, *more, status=0):
        returned = main([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        assert returned == status, err
        return SimpleNamespace(
            out=out, err=err, json=json.loads(out) if out.startswith("{") else None
        )

    return run_one


@pytest.fixture
def network(run):
    run("learn asia.csv --patience 3 --out work.k2ga")
    return k2ga.load("work.k2ga").runs[0].network


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from k2ga_core.cli import main; main(['--help']); main(['learn', '--help']); "
        "assert not {'numba', 'pandas', 'numpy', 'streamlit', 'networkx'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "--edge-penalty" in done.stdout


def test_learn_prints_one_json_object_and_writes_each_file(run):
    said = run(
        "learn asia.csv --out net.graphml --out net.png --edge-penalty 0 --patience 3 --json"
    )
    result = k2ga.learn("asia.csv", edge_penalty=0, patience=3)
    assert (said.json["score"], said.json["stop_reason"]) == (result.score, "converged")
    assert (
        set(map(tuple, said.json["edges"]))
        == set(result.edges)
        == set(nx.read_graphml("net.graphml").edges)
    )
    assert "100% Converged" in said.err
    assert "Wrote net.png" in said.err


def test_the_bar_ends_full_when_a_search_ends_early(run):
    assert "100% Reached the target score" in run("learn asia.csv --target-score -1e9").err


def test_constraints_come_from_flags_and_from_a_list(run, tmp_path):
    (tmp_path / "rules.csv").write_text("kind,from,to,tier\nrequire,asia,xray,\n")
    said = run(
        "learn asia.csv --json --patience 3 --constraints rules.csv "
        "--required-edges asia,smoke --forbidden-pairs smoke,bronc"
    )
    edges = set(map(tuple, said.json["edges"]))
    assert {("asia", "xray"), ("asia", "smoke")} <= edges
    assert not {("smoke", "bronc"), ("bronc", "smoke")} & edges


def test_columns_gives_the_report_and_takes_the_overrides(run, tmp_path):
    path = SAMPLES["Penguins"].path
    (tmp_path / "more.json").write_text('{"body_mass_g": {"name": "mass"}}')
    said = run(
        "columns --json --columns body_mass_g.cuts=3500,5000 --columns more.json "
        "--columns year.use=no --filters island=Dream,Biscoe",
        path,
    )
    settings = Settings.of(
        columns={"body_mass_g": {"name": "mass", "cuts": [3500, 5000]}, "year": {"use": False}},
        filters={"island": ["Dream", "Biscoe"]},
    )
    result = prepare(path, settings)
    assert said.json == {"summary": result.summary, "columns": result.report.to_dict("records")}


def test_users_text_is_neither_markup_nor_terminal_codes(run, tmp_path):
    names = ["[/bold]", "[red]x[/red] :smile:", "\x1b[2Jwipe", "=1+1"]
    (tmp_path / "odd.csv").write_text(",".join(names) + "\n" + "a,b,c,d\ne,f,g,h\n" * 20)
    for said in (run("columns odd.csv"), run("learn odd.csv --patience 1")):
        assert all(name in said.out for name in [*names[:2], r"\x1b[2Jwipe"])
        assert "\x1b" not in said.out + said.err
    assert "'=1+1" in run("sample odd.csv --rows 2 --patience 1").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn absent.csv", '"absent.csv"'),
        ("learn", "table"),
        ("lern asia.csv", "lern"),
        ("learn asia.csv --edge-penalt 1", "--edge-penalty"),
        ("learn asia.csv --max-parents lots", "max_parents must be a whole number"),
        ("learn asia.csv --initial-connections unifrom", "one of mutual-information"),
        ("learn asia.csv --required-edges smok,lung", 'nearest is "smoke"'),
        ("learn asia.csv --required-edges smoke", "pairs"),
        ("learn asia.csv --columns smoke", "NAME=VALUE"),
        ("learn asia.csv --columns {", "not valid JSON"),
        ("learn asia.csv --out net.jpg", ".graphml"),
        ("learn asia.csv --out nowhere/net.png", "folder"),
        ("learn asia.csv --out ./asia.csv", "is an input"),
        ("export asia.csv", "--out"),
        ("query asia.csv lung --run 1", "no run 1"),
        ("tune asia.csv --goal predict", "needs a target"),
        ("bootstrap asia.csv --threshold 2", "--threshold"),
    ],
)
def test_a_refusal_is_one_line_and_comes_before_any_search(run, line, message):
    said = run(line, status=2)
    assert (said.out, said.err.count("\n")) == ("", 1)
    assert message in said.err


def test_a_project_gives_its_table_and_settings_and_keeps_its_runs(run):
    run(
        "learn asia.csv --patience 3 --columns smoke.name=Smoker "
        "--required-edges asia,xray --out work.k2ga"
    )
    run("learn work.k2ga --required-edges asia,Smoker --out work.k2ga")
    first, second = k2ga.load("work.k2ga").runs
    assert ("asia", "Smoker") not in first.edges
    assert {("asia", "xray"), ("asia", "Smoker")} <= set(second.edges)
    run("export work.k2ga --run 1 --out first.graphml")
    assert set(nx.read_graphml("first.graphml").edges) == set(first.edges)


def test_questions_get_the_answers_that_python_gives(run, network):
    states = run("query work.k2ga lung -e xray=yes -e smoke=yes --json").json["states"]
    expected = network.query("lung", {"xray": "yes", "smoke": "yes"})
    assert {each["state"]: each["probability"] for each in states} == pytest.approx(
        expected.to_dict()
    )
    ranges = run("intervene work.k2ga dysp --do bronc=no --json").json["states"]
    assert [each["high"] for each in ranges] == pytest.approx(
        network.intervene("dysp", {"bronc": "no"})["high"].tolist()
    )
    assert "no path in this network" in run("intervene work.k2ga tub --do xray=no").err
    ranked = run("drivers work.k2ga dysp --json").json["drivers"]
    assert [each["column"] for each in ranked] == list(network.drivers("dysp").index)
    run("table work.k2ga either --out table.csv")
    assert pd.read_csv("table.csv")["rows"].tolist() == network.support("either").tolist()
    assert '"no", "yes"' in run("query work.k2ga lung -e xray=maybe", status=2).err


def test_predict_and_sample_write_csv(run, network, tmp_path):
    (tmp_path / "new.csv").write_text("smoke,xray\nyes,yes\nno,\nsometimes,no\n")
    said = run("predict work.k2ga lung new.csv")
    found = pd.read_csv(io.StringIO(said.out))
    assert found["lung"].tolist() == network.predict("new.csv", "lung").tolist()
    assert found["P(yes)"].tolist() == pytest.approx(
        network.predict_probabilities("new.csv", "lung")["yes"].tolist()
    )
    assert '"smoke" with a state never seen' in said.err
    run("sample work.k2ga --rows 50 --seed 4 --out drawn.csv")
    assert k2ga.read_table("drawn.csv").equals(network.sample(50, 4))


def test_compare_counts_the_differences(run, network):
    run("export work.k2ga --out own.csv")
    assert run("compare work.k2ga own.csv --json").json["distance"] == 0
    said = run("compare asia.csv --max-parents 0 --json", SAMPLES["Asia"].truth)
    assert [each["kind"] for each in said.json["differences"]] == ["missing"] * 8


def test_bootstrap_gives_strengths_and_a_consensus(run):
    said = run("bootstrap asia.csv --resamples 6 --json --out agreed.graphml --out work.k2ga")
    expected = k2ga.bootstrap("asia.csv", resamples=6)
    assert said.json["edges"] == expected.edges.to_dict("records")
    assert set(nx.read_graphml("agreed.graphml").edges) == set(expected.consensus().edges)
    assert k2ga.load("work.k2ga").studies[0].done == 6


def test_cross_validation_gives_its_figures(run):
    expected = k2ga.cross_validate("asia.csv", folds=2, target="dysp")
    assert run("cross-validate asia.csv --folds 2 --target dysp --json").json["f1"] == expected.f1
    assert "predicted yes" in run("cross-validate asia.csv --folds 2 --target dysp").out


def test_tune_gives_its_trials_and_the_best_settings(run):
    line = (
        "tune asia.csv --trials 3 --folds 2 --optimizer lhs --ranges ess=2,4 --ranges model=tables"
    )
    said = run(line, "--json").json
    assert all(2 <= trial["ess"] <= 4 for trial in said["trials"][1:])
    assert k2ga.learn("asia.csv", **said["best_settings"]).edges
    assert run(line, "--out", "trials.csv").out.startswith("k2ga learn asia.csv")
    assert pd.read_csv("trials.csv")["value"].tolist() == pytest.approx(
        [t["value"] for t in said["trials"]]
    )


def test_a_scheduler_that_is_not_there_is_named(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("k2ga_core.studies.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert address in run("bootstrap asia.csv --scheduler", address, status=2).err


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_writes_the_best_so_far(tmp_path):
    endless = ["--patience", "none", "--generations", "10000000", "--json", "--out", "net.graphml"]
    with subprocess.Popen(
        [*COMMAND, "learn", SAMPLES["Asia"].path, *endless],
        cwd=tmp_path,
        env=os.environ | {"TTY_COMPATIBLE": "1", "TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            shown = b""
            while not re.search(rb"Generation [1-9]", shown):
                shown += (more := process.stderr.read1())
                assert more, shown
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, json.loads(out)["stop_reason"]) == (130, "stopped")
    assert b"100%" in err
    assert [path.name for path in tmp_path.iterdir()] == ["net.graphml"]
    assert nx.read_graphml(tmp_path / "net.graphml").size() == len(json.loads(out)["edges"]) > 0


@pytest.mark.parametrize("study", ["tune", "bootstrap", "cross-validate"])
def test_ctrl_c_before_a_studys_first_step_is_no_refusal(run, monkeypatch, study):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("k2ga_core.studies.base.open_workers", interrupt)
    assert run(f"{study} asia.csv", status=130).out == ""


def test_app_starts_the_dashboard_with_its_settings_from_any_folder(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    line = [*COMMAND, "app", "--port", str(port), "--no-browser"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            said = next(text for text in process.stdout if "URL" in text)
            assert said.split() == ["URL:", f"http://127.0.0.1:{port}"]
            opener = build_opener(ProxyHandler({}))
            assert opener.open(f"http://127.0.0.1:{port}/", timeout=30).status == 200
        finally:
            process.kill()
    assert not list(tmp_path.iterdir())


@pytest.fixture
def penguins(run):
    run("learn --patience 3 --out birds.k2ga", SAMPLES["Penguins"].path)
    return k2ga.load("birds.k2ga").runs[0]


def test_ranges_sets_likelihoods_and_joint_answers_are_pythons(run, penguins):
    flags = ["body_mass_g=3000..4000", 'island=["Dream","Biscoe"]', 'year={"2007":0.8,"2008":0.2}']
    seen = {"body_mass_g": (3000, 4000), "island": ["Dream", "Biscoe"]}
    seen["year"] = {"2007": 0.8, "2008": 0.2}
    given = [word for flag in flags for word in ("-e", flag)]
    joint = run("query birds.k2ga species sex --json", *given).json["states"]
    expected = penguins.network.query(["species", "sex"], seen)
    assert [each["probability"] for each in joint] == pytest.approx(expected.tolist())
    figures = run("expect birds.k2ga bill_depth_mm --json", *given).json["figures"]
    expected = penguins.network.expect("bill_depth_mm", seen)
    assert [each["value"] for each in figures] == pytest.approx(expected.tolist())


def test_evidence_that_no_row_has_is_answered_with_that_fact(run, penguins):
    said = run("query birds.k2ga sex -e species=Gentoo -e island=Dream")
    assert "female" in said.out and "No row" in said.err


def test_an_effect_filled_gaps_and_a_report(run, penguins, tmp_path):
    found = run("effect birds.k2ga body_mass_g sex --json").json
    assert found["estimate"] == penguins.effect("body_mass_g", "sex").estimate > 300
    (tmp_path / "new.csv").write_text("species,body_mass_g\nGentoo,\n,\nAdelie,3000\n")
    mass = pd.read_csv(io.StringIO(run("impute birds.k2ga new.csv").out))["body_mass_g"]
    assert mass[0] > mass[1] > mass[2] == 3000
    run("report birds.k2ga --out birds.html")
    assert "body_mass_g" in (tmp_path / "birds.html").read_text(encoding="utf-8")


def test_a_given_network_is_fitted_started_from_and_asked_with_no_table(run):
    truth = SAMPLES["Asia"].truth
    edges = run("fit asia.csv --json --out own.bif", truth).json["edges"]
    assert set(map(tuple, edges)) == set(pd.read_csv(truth).itertuples(index=False, name=None))
    states = run("query own.bif lung -e xray=yes --json").json["states"]
    expected = k2ga.fit("asia.csv", truth).network.query("lung", {"xray": "yes"})
    assert [each["probability"] for each in states] == pytest.approx(expected.tolist())
    run("learn asia.csv --patience 1 --out work.k2ga --start", truth)
    assert len(k2ga.load("work.k2ga").settings.start) == 8


def test_a_note_comes_with_the_flag_that_mends_it_and_a_filter_takes_a_range(run):
    table = k2ga.read_table(SAMPLES["Penguins"].path)
    pd.concat([table] * 10).to_csv("tenfold.csv", index=False)
    assert "--distinct" in run("learn tenfold.csv --patience 1").err
    said = run("columns --json --filters body_mass_g=5000..", SAMPLES["Penguins"].path)
    assert said.json["summary"].startswith("67 rows")
