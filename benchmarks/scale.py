"""Long tables, wide tables, gaps, and how promptly a time limit is honoured.

    python -m benchmarks.scale [--long | --counts]

`--long` adds a ten-minute run, to show that memory levels off. `--counts` times only
counted and weighted rows.
"""

import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.learning.learner import warm_up


def thousand_columns() -> pd.DataFrame:
    """Pigs, two samples of Andes and Hailfinder side by side, and some of Win95pts."""
    names = ["pigs", "andes", "andes", "hailfinder", "win95pts"]
    parts = [kit.table(name, seed=i + 7).add_prefix(f"{i} ") for i, name in enumerate(names)]
    return pd.concat(parts, axis=1).iloc[:, :1000]


def alone(label: str, rows: pd.DataFrame, options: dict[str, Any]) -> dict[str, Any]:
    warm_up()
    seconds, result = kit.timed(partial(k2ga.learn, rows, **options))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"table": label, "rows": len(rows), "columns": rows.shape[1], "seconds": seconds} | {
        "generations": len(result.history), "ended": result.stop_reason, "peak MB": peak,
    }  # fmt: skip


def default_runs(long: bool) -> list[dict[str, Any]]:
    """Each in a process of its own, so that its peak memory is its own."""
    noise = pd.DataFrame(np.random.default_rng(0).integers(15, size=(25_000, 30)), dtype="category")
    wide, link = thousand_columns(), kit.table("link")
    runs: list[tuple[str, pd.DataFrame, dict[str, Any]]] = [
        *(("alarm", kit.table("alarm", size), {}) for size in (10_000, 100_000, 1_000_000)),
        ("noise, 15 states", noise, {}),
        ("baudio", kit.table("baudio"), {}),
        ("munin", kit.table("munin"), {}),
        ("five networks", wide, {}),
        ("five networks, time_limit=0.1", wide, {"time_limit": 0.1}),
    ]
    if long:
        runs.append(("link, ten minutes", link, {"time_limit": 600, "patience": None}))
    context = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as process:
        return [process.submit(alone, *run).result() for run in runs]


def million_rows() -> dict[str, Any]:
    rows, truth = kit.table("alarm", 1_000_000), kit.truth("alarm")
    peer = kit.run_peers(rows, ["pybnesian-hc"], "alarm")[0]
    goal = kit.referee().bdeu(rows, truth.graph) - 0.01
    runs = [
        kit.timed(
            partial(k2ga.learn, rows, score="bdeu", edge_penalty=0, target_score=goal, seed=seed)
        )
        for seed in range(5)
    ]
    seconds = median(taken for taken, _ in runs)
    errors = max(kit.referee().errors(result.graph, truth.graph)["shd"] for _, result in runs)
    return {"PyBNesian, s": peer["seconds"], "its errors": peer["shd"], "K2GA, s": seconds} | {
        "K2GA's errors, at worst": errors, "times sooner": peer["seconds"] / seconds,
    }  # fmt: skip


def counted_rows() -> dict[str, float]:
    """Seconds for twenty generations as rows stand for more cases or are weighted."""
    rows, rng = kit.table("alarm"), np.random.default_rng(0)
    kinds = kit.table("child").iloc[:, :6].value_counts().head(1000)
    counted = (kinds * 10**9 // kinds.sum()).loc[lambda each: each > 0].reset_index(name="n")
    runs: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {
        "10,000 rows": (rows, {}),
        "weighted": (rows.assign(w=rng.lognormal(0, 0.5, len(rows))), {"weights": "w"}),
        "10,000 rows of 6 columns": (kit.table("child").iloc[:, :6], {}),
        "a billion cases of them": (counted, {"counts": "n"}),
    }
    return {
        label: kit.timed(partial(k2ga.learn, table, generations=20, patience=None, **more), 3)[0]
        for label, (table, more) in runs.items()
    }


def gaps(name: str, seed: int) -> dict[str, Any]:
    rows, line = kit.table(name, seed=seed), {"network": name, "sample": seed}
    for label, share in (("whole", 0), ("a tenth blank", 0.1), ("a quarter", 0.25)):
        gappy = rows.mask(np.random.default_rng(seed).random(rows.shape) < share)
        seconds, result = kit.timed(partial(k2ga.learn, gappy))
        line[f"{label}: errors"] = kit.referee().errors(result.graph, kit.truth(name).graph)["shd"]
        line[f"{label}: s"] = seconds
    return line


def main() -> None:
    print(kit.markdown([counted_rows()]), end="\n\n", flush=True)
    if "--counts" in sys.argv:
        return
    print(kit.markdown(default_runs("--long" in sys.argv)), end="\n\n", flush=True)
    warm_up()
    print(kit.markdown([million_rows()]), end="\n\n", flush=True)
    print(kit.markdown(gaps(name, seed) for name in ("alarm", "insurance") for seed in (1, 2, 3)))


if __name__ == "__main__":
    main()
