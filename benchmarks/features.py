"""Each feature through Python and the command line, on a table and on one ten times as long.

    python -m benchmarks.features

The table is a fresh sample of Insurance. The command's times include its start-up.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core import export
from k2ga_core.learning.learner import Learner, warm_up
from k2ga_core.settings import Settings

TARGET, SEEN = "Accident", "Age"
Row = dict[str, float]


def through_python(folder: Path) -> Row:
    path, saved = folder / "table.csv", folder / "work.k2ga"
    table = k2ga.read_table(path)
    learner = Learner(table, Settings.of())
    result = learner.run()

    def forbid() -> None:
        learner.constrain(Settings.of(forbidden_pairs=result.edges[:1]))
        learner.run()

    actions: dict[str, Callable[[], object]] = {
        "read": lambda: k2ga.read_table(path),
        "learn": lambda: k2ga.learn(table),
        "forbid and relearn": forbid,
        "draw (PNG)": lambda: export.render(result.graph, "png"),
        "export (BIF)": lambda: result.export(folder / "net.bif"),
        "tune (10 trials)": lambda: k2ga.tune(table, trials=10),
        "bootstrap (50)": lambda: k2ga.bootstrap(table, resamples=50),
        "query": lambda: result.network.query(TARGET, evidence={SEEN: "s0"}),
        "predict": lambda: result.network.predict(table, TARGET),
        "save": lambda: k2ga.Project(table, runs=[result]).save(saved),
        "open": lambda: k2ga.load(saved),
    }
    return {name: kit.timed(action)[0] for name, action in actions.items()}


def through_command(folder: Path) -> Row:
    parent, child = k2ga.load(folder / "work.k2ga").runs[0].edges[0]
    commands = {
        "--help": "--help",
        "read": "columns table.csv",
        "learn": "learn table.csv",
        "forbid and relearn": f"learn table.csv --forbidden-pairs {parent},{child}",
        "draw (PNG)": "export work.k2ga --out net.png",
        "export (BIF)": "export work.k2ga --out net.bif",
        "tune (10 trials)": "tune table.csv --trials 10",
        "bootstrap (50)": "bootstrap table.csv --resamples 50",
        "query": f"query work.k2ga {TARGET} --evidence {SEEN}=s0",
        "predict": f"predict work.k2ga {TARGET} table.csv",
        "save": "learn table.csv --out again.k2ga",
        "open": f"table work.k2ga {TARGET}",
    }

    def run(command: str) -> None:
        words = [sys.executable, "-m", "k2ga_core.cli", *command.split()]
        subprocess.run(words, cwd=folder, capture_output=True, check=True)

    return {name: kit.timed(partial(run, command))[0] for name, command in commands.items()}


def main() -> None:
    warm_up()
    columns: dict[str, Row] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in (1_000, 10_000, 100_000):  # the first only loads the libraries
            kit.table("insurance", rows, seed=77).to_csv(folder / "table.csv", index=False)
            seconds = through_python(folder)
            if rows > 1_000:
                columns[f"Python, {rows:,} rows, s"] = seconds
                columns[f"command, {rows:,} rows, s"] = through_command(folder)
    features = list(columns.values())[-1]
    print(kit.markdown({"": f} | {c: row.get(f) for c, row in columns.items()} for f in features))


if __name__ == "__main__":
    main()
