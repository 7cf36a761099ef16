"""What the benchmarks share: the tables, the referee, the peers and the printing of results.

The tables, the referee, the yardstick and the peers' runner lie in `../shared/bench`.
"""

import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[1]
BENCH = ROOT.parent / "shared" / "bench"
DOCS = ROOT / "docs"
PEERS = Path(os.environ.get("K2GA_PEERS", ROOT / ".peers"))
RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")


def referee() -> Any:
    """The independent judge."""
    if not BENCH.exists():
        sys.exit(f"The benchmarks need the kit of tables and judges at {BENCH}.")
    if str(BENCH) not in sys.path:
        sys.path.append(str(BENCH))
    return importlib.import_module("referee")


def truth(name: str) -> Any:
    """The known network behind a table, or None for a real table."""
    path = BENCH / "networks" / f"{name}.bif.gz"
    return referee().read_bif(path) if path.exists() else None


def many_states(rows: int, seed: int, columns: int = 40) -> pd.DataFrame:
    """A sample of a random network whose columns have 20 to 100 states and up to two parents."""
    rng = np.random.default_rng(seed)
    arity, codes = rng.integers(20, 101, columns), np.zeros((columns, rows), int)
    for x, states in enumerate(arity):
        codes[x] = rng.integers(states, size=rows)
        for parent in rng.permutation(x)[: rng.integers(1, 3)]:
            likely = rng.integers(states, size=(arity[parent], 3))
            follows = rng.random(rows) < 0.6
            codes[x, follows] = likely[codes[parent], rng.integers(3, size=rows)][follows]
    return pd.DataFrame(
        {
            f"c{x}": pd.Categorical(each).rename_categories("s{}".format)
            for x, each in enumerate(codes)
        }
    )


def table(name: str, rows: int = 10_000, seed: int = 1) -> pd.DataFrame:
    """A categorical table: a sample of a known network, or a real table whole."""
    if name == "many-states":
        return many_states(rows, seed)
    if network := truth(name):
        return referee().sample(network, rows, seed)
    return referee().read_table(BENCH / "tables" / f"{name}.csv.gz")


def peers_python() -> Path:
    """The peers' own interpreter, made on first use. PyBNesian needs Python 3.13 or older."""
    python, stamp = PEERS / "bin" / "python", PEERS / "installed"
    if not stamp.exists():
        if not (older := shutil.which("python3.13") or shutil.which("python3.12")):
            sys.exit(
                "The peers need python3.13 on PATH, or an environment of theirs at K2GA_PEERS."
            )
        subprocess.run([older, "-m", "venv", PEERS], check=True)
        packages = ["pgmpy", "pyagrum", "pybnesian", "andrey-core", "numba", "networkx", "scipy"]
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        stamp.touch()
    return python


def run_script(script: str, rows: pd.DataFrame, *arguments: object) -> list[dict[str, Any]]:
    """Run one of the kit's scripts, or some source, on a table. Return the JSON lines printed."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(path := Path(folder, "table.csv"), index=False)
        program = [str(BENCH / script)] if script.endswith(".py") else ["-c", script]
        command = [str(peers_python()), "-B", *program, str(path), *map(str, arguments)]
        cache = {"NUMBA_CACHE_DIR": str(PEERS / "kernels")}
        done = subprocess.run(
            command, capture_output=True, text=True, check=True, env=os.environ | cache
        )
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]


def peers_for(rows: pd.DataFrame) -> list[str]:
    """The peers that search by score. The slowest are left out of tables that take them minutes."""
    widest = {"pybnesian-hc": 5000, "pyagrum-hc": 5000, "pyagrum-tabu": 500}
    widest |= {"bnlearn-hc": 250, "bnlearn-tabu": 250, "pgmpy-hc": 40}
    widest |= {"andrey-ges": 500, "andrey-boss": 80}
    return [name for name, most in widest.items() if rows.shape[1] <= most]


def run_peers(
    rows: pd.DataFrame, names: Iterable[str], network: str = "", timeout: float = 300
) -> list[dict[str, Any]]:
    """Run peers such as "pgmpy-hc". Each that answers gives peer, seconds, bdeu and maybe shd."""
    known = BENCH / "networks" / f"{network}.bif.gz"
    present = [name for name in names if RSCRIPT or not name.startswith("bnlearn")]
    options = ["--only", ",".join(present), "--timeout", timeout]
    lines = run_script("peers.py", rows, *options, *(["--truth", known] if known.exists() else []))
    return [line for line in lines if "failed" not in line]


def timed[T](action: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The median seconds that an action takes, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = action()
        seconds.append(time.perf_counter() - start)
    return median(seconds), result


def chart_grid(names: list[str], across: int) -> tuple[Any, dict[str, Any]]:
    """A figure with one titled panel for each name."""
    from matplotlib.figure import Figure

    down = -(-len(names) // across)
    figure = Figure((3.2 * across, 2.5 * down + 0.5), layout="constrained")
    panels = dict(zip(names, figure.subplots(down, across).flat, strict=True))
    for name, panel in panels.items():
        panel.set_title(name, fontsize=10)
        panel.tick_params(labelsize=8)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def markdown(rows: Iterable[Mapping[str, object]]) -> str:
    """A Markdown table. Small numbers keep three significant figures."""

    def cell(value: object) -> str:
        if isinstance(value, float) and abs(value) < 100:
            return f"{value:.3g}"
        if isinstance(value, int | float) and not isinstance(value, bool):
            return f"{value:,.0f}"
        return "" if value is None else str(value)

    listed = list(rows)
    names = list(dict.fromkeys(name for row in listed for name in row))
    lines = [names, ["---"] + ["--:"] * (len(names) - 1)]
    lines += [[cell(row.get(name)) for name in names] for row in listed]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)
