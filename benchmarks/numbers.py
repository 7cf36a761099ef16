"""Learning from numbers: `python -m benchmarks.numbers suite | race | size`.

suite  structural errors on tables with known graphs; --peers flop,bnlearn adds those learners
race   the time that `score="gaussian"` takes to reach FLOP's score
size   time and memory with default settings on 40 columns of numbers
"""

import argparse
import importlib
import json
import math
import subprocess
import sys
import tracemalloc
from collections import Counter, defaultdict
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from benchmarks import kit
from k2ga_core import learn
from k2ga_core.learning.learner import warm_up

_FLOP = """
import json, sys, time
import flopsearch, numpy as np, pandas as pd
table = pd.read_csv(sys.argv[1])
sys.path.append(sys.argv[2])
from peers import one_network
rows, seconds = np.ascontiguousarray(table.to_numpy(float)), []
while sum(seconds) < 0.2:
    began = time.perf_counter()
    marks = flopsearch.flop(rows, 2.0, restarts=0)
    seconds.append(time.perf_counter() - began)
edges = [[table.columns[a], table.columns[b]] for a, b in one_network(marks)]
print(json.dumps({"seconds": float(np.median(seconds)), "edges": edges}))
"""


def _worlds() -> Any:
    kit.referee()
    return importlib.import_module("worlds")


def _python_with_flop() -> str:
    python = str(kit.peers_python())
    if subprocess.run([python, "-c", "import flopsearch"], capture_output=True).returncode:
        subprocess.run([python, "-m", "pip", "install", "--quiet", "flopsearch"], check=True)
    return python


def suite(options: argparse.Namespace) -> list[dict[str, object]]:
    kinds = options.kinds or ",".join(["published", *_worlds().KINDS])
    cases = {name: getattr(options, name) for name in ("rows", "seeds", "gaussian", "graphs")}
    flags = [f"--{name}={value}" for name, value in (cases | {"kinds": kinds}).items()]
    errors: dict[str, Counter[str]] = defaultdict(Counter)
    for name in filter(None, ["k2ga", *options.peers.split(",")]):
        python = sys.executable if name == "k2ga" else _python_with_flop()
        command = [python, "-B", str(kit.BENCH / "mixed_peers.py"), name, *flags]
        for line in map(json.loads, subprocess.check_output(command, text=True).splitlines()):
            columns = [name, *[f"at {line['rows']:,} rows"] * (name == "k2ga")]
            for kind in (line["kind"], "sum"):
                errors[kind].update(dict.fromkeys(columns, line["shd"]))
    return [{"kind": kind, **errors[kind]} for kind in [*kinds.split(","), "sum"]]


def race(options: argparse.Namespace) -> list[dict[str, object]]:
    _python_with_flop()
    warm_up()
    lines = []
    for name in options.networks.split(","):
        world = _worlds().load(kit.BENCH / "networks" / f"{name}.bif.gz", "linear", 1)
        table = world.sample(5_000, 1)
        [flop], penalty = kit.run_script(_FLOP, table, kit.BENCH), math.log(len(table)) / 2
        graph = nx.DiGraph(map(tuple, flop["edges"]))
        bar = kit.referee().gaussian_bic(table, graph) - penalty * graph.size() - 0.01
        keywords = {"score": "gaussian", "edge_penalty": penalty, "target_score": bar}
        seconds, result = kit.timed(partial(learn, table, **keywords), 3)
        times = {"FLOP, s": flop["seconds"], "K2GA, s": seconds}
        times["times sooner"] = flop["seconds"] / seconds
        lines.append({"graph": name, **times, "reached": result.score >= bar})
    return lines


def size(_: argparse.Namespace) -> list[dict[str, object]]:
    warm_up()
    lines: list[dict[str, object]] = []
    for rows in (5_000, 1_000_000):
        values = np.random.default_rng(0).normal(size=(40, rows))
        for x in range(2, 40):
            values[x] += 0.6 * values[x - 1] + np.tanh(values[x // 2 - 1])
        table = pd.DataFrame(values.T, copy=False).add_prefix("x")
        seconds, result = kit.timed(partial(learn, table))
        tracemalloc.start()
        learn(table, patience=1)
        extra = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        memory = {"table, MB": values.nbytes / 1e6, "more, MB": extra / 1e6}
        lines.append({"rows": rows, "seconds": seconds, **memory, "edges of 76": len(result.edges)})
    return lines


if __name__ == "__main__":
    parts = {"suite": suite, "race": race, "size": size}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("part", choices=parts)
    for flag, default in {
        "peers": "",
        "kinds": "",
        "rows": "500,2000,20000",
        "seeds": "1,2,3",
        "gaussian": "ecoli70,magic-niab",
        "graphs": "insurance,alarm",
        "networks": "alarm,andes,pigs,link",
    }.items():
        parser.add_argument(f"--{flag}", default=default)
    given = parser.parse_args()
    print(kit.markdown(parts[given.part](given)))
