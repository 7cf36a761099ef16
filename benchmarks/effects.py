"""Do the intervals of effects cover the truth, and how wide are they?

    python -m benchmarks.effects [TABLES] [FIRST_SEED]
    python -m benchmarks.effects speed

Each table comes from a random world of the kit, and is learned with no option set. The truth is
found by setting the cause in that world. The yardstick for width is the same estimator, given the
cause's true parents.
"""

import importlib
import sys
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.studies.effects import estimators, models, question, sample

NETWORKS = "asia", "child", "insurance"
KINDS = "linear", "skewed", "curved", "mixed", "survey"


def world_of(network: str, kind: str, seed: int) -> Any:
    kit.referee()
    path = kit.BENCH / "networks" / f"{network}.bif.gz"
    return importlib.import_module("worlds").load(path, kind, seed)


def pick(world: Any, table: pd.DataFrame, seed: int) -> tuple[str, str, tuple[Any, Any]]:
    """A cause with an effect, or for every third seed one that only shares a cause with it."""
    graph, rng = world.graph, np.random.default_rng(seed)
    above = {x: nx.ancestors(graph, x) for x in graph}
    pairs = [
        (x, y)
        for x in sorted(table)
        for y in sorted(table)
        if x != y
        and y not in above[x]
        and (x not in above[y] and above[x] & above[y] if seed % 3 == 0 else x in above[y])
        and nx.shortest_path_length(graph.to_undirected(as_view=True), x, y) <= 2
    ]
    cause, outcome = pairs[rng.integers(len(pairs))]
    if world.types[cause] == "category":
        return cause, outcome, tuple(table[cause].value_counts().index[:2])
    low, high = np.quantile(table[cause], [0.2, 0.8], method="nearest").tolist()
    return cause, outcome, (low, high if high > low else table[cause].max())


def true_effect(world: Any, effect: Any, values: tuple[Any, Any]) -> float:
    worlds = (world.sample(40_000, 0, {effect.cause: value})[effect.outcome] for value in values)
    start, end = (
        (each if effect.state is None else each.astype(str) == effect.state).mean()
        for each in worlds
    )
    return (end - start) / (1 if effect.values else values[1] - values[0])


def trial(seed: int) -> dict[str, Any]:
    kind, rows = KINDS[seed % 5], (1_000, 3_000)[seed // 15 % 2]
    world = world_of(NETWORKS[seed // 30 % 3], kind, seed)
    table = world.sample(rows, seed + 1)
    cause, outcome, values = pick(world, table, seed)
    straight = kind == "linear" and seed % 2
    asked = None if straight else values
    line = {"kind": kind, "zero": seed % 3 == 0, "seed": seed}
    result = k2ga.learn(table, threads=1)
    try:
        effect = result.effect(outcome, cause, values=asked)
        posed = question.ask(result.dataset, outcome, cause, None, asked, None)
        cases = sample.Sample.of(result.dataset, posed, 0)
        parents = [name for name in world.graph.pred[cause] if name in result.graph]
        known = [models.Covariate(result.dataset, name, cases) for name in parents]
        ideal = estimators.measure(cases, posed, known).interval
    except k2ga.K2GAError, estimators.NoOverlap:
        return line | {"refused": True}
    truth = true_effect(world, effect, values)
    return line | {
        "refused": False,
        "covers": float(effect.low <= truth <= effect.high),
        "ideal covers": float(ideal.low <= truth <= ideal.high),
        "width": (effect.high - effect.low) / (ideal.high - ideal.low),
        "two readings": float(bool(effect.doubts.either or effect.doubts.reversed)),
    }


def summary(name: str, lines: pd.DataFrame) -> dict[str, Any]:
    return {
        "tables": name,
        "count": len(lines),
        "refused": int(lines["refused"].sum()),
        "covers": lines["covers"].mean(),
        "yardstick covers": lines["ideal covers"].mean(),
        "width, median": lines["width"].median(),
        "geometric mean": np.exp(np.log(lines["width"]).mean()),
        "mean": lines["width"].mean(),
        "two readings": lines["two readings"].mean(),
    }


def speed() -> None:
    lines = []
    for seed, kind in enumerate(KINDS):
        world = world_of("alarm", kind, seed)
        result = k2ga.learn(table := world.sample(10_000, 1))
        result.edge_chances  # noqa: B018  (a first call in a process loads the kernels)
        questions = [pick(world, table, each) for each in range(4)]
        seconds = [
            kit.timed(lambda: result.effect(outcome, cause, values=values))[0]  # noqa: B023
            for cause, outcome, values in questions
        ]
        lines.append({"kind": kind, "median, s": np.median(seconds), "most, s": max(seconds)})
    print(kit.markdown(lines))


def main(tables: int = 200, first: int = 0) -> None:
    lines = pd.DataFrame(map(trial, range(first, first + tables)))
    parts = [*lines.groupby("kind"), ("no effect", lines[lines["zero"]]), ("all", lines)]
    print(kit.markdown(summary(str(name), part) for name, part in parts))


if __name__ == "__main__":
    speed() if sys.argv[1:] == ["speed"] else main(*map(int, sys.argv[1:]))
