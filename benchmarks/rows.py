"""False edges on panels and series, what gaps cost, and the time that counts and weights take.

python -m benchmarks.rows [chance] [gaps] [speed] [--seeds 20]
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.learning.learner import warm_up
from tests.data.made_up import autoregressive, panel

NETWORKS = ["asia", "child", "insurance", "alarm", "hailfinder", "hepar2", "win95pts", "barley"]
BRIEF: dict[str, Any] = {"patience": 10}

type Lines = Iterator[dict[str, object]]


def errors(table: pd.DataFrame, name: str) -> int:
    graph = k2ga.learn(table).graph
    return kit.referee().errors(graph, kit.truth(name).graph)["shd"]


def chance(seeds: int) -> Lines:
    def traits(seed: int) -> pd.DataFrame:
        return panel(300, traits=9, moving=4, seed=seed).drop(columns="t1")

    def answers(seed: int) -> pd.DataFrame:
        table = traits(seed)
        return (table.drop(columns="who") > 0).assign(who=table["who"])

    makers: dict[str, Callable[[int], pd.DataFrame]] = {
        "panel of numbers": traits,
        "panel of yes and no": answers,
        "ten series, AR(1) of 0.95": partial(autoregressive, 1000, 10, 0.95),
    }
    for name, make in makers.items():
        edges = fmean(len(k2ga.learn(make(seed), **BRIEF).edges) for seed in range(seeds))
        yield {"table": name, "mean errors": edges}
    people = kit.table("alarm", 2000)
    waves = people.loc[people.index.repeat(8)].rename_axis("person").reset_index()
    yield {"table": "Alarm, 2,000 people", "mean errors": errors(people, "alarm")}
    yield {"table": "the same, 8 rows each", "mean errors": errors(waves, "alarm")}


def gaps(seeds: int) -> Lines:
    for name in NETWORKS:
        found = []
        for seed in range(1, min(seeds, 3) + 1):
            table = kit.table(name, seed=seed)
            blank = np.random.default_rng(seed).random(table.shape) < 0.1
            found.append([errors(table, name), errors(table.mask(blank), name)])
        whole, gappy = np.mean(found, axis=0)
        yield {"network": name, "errors": whole, "with a tenth blank": gappy}


def speed(_: int) -> Lines:
    table, rng = kit.table("alarm"), np.random.default_rng(0)
    counted = table.drop_duplicates().head(1000).assign(n=rng.integers(1, 2_000_000, 1000))
    runs: list[tuple[str, pd.DataFrame, dict[str, Any]]] = [
        ("10,000 rows", table, {}),
        ("a billion cases in 1,000 rows", counted, {"counts": "n"}),
        ("10,000 weighted rows", table.assign(w=rng.lognormal(0, 0.5, 10_000)), {"weights": "w"}),
    ]
    for name, rows, options in runs:
        yield {"Alarm": name, "seconds": kit.timed(partial(k2ga.learn, rows, **options))[0]}


def main() -> None:
    parts = {"chance": chance, "gaps": gaps, "speed": speed}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    warm_up()
    for name in options.parts:
        print(kit.markdown(parts[name](options.seeds)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
