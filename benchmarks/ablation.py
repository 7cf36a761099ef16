"""The default search with each of its parts taken away, at equal counted work.

    python -m benchmarks.ablation

Each cell is the mean, over the seeds, of how many nats the score lies below the full search's mean.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, stdev
from typing import Any

import k2ga_core as k2ga
from benchmarks import kit

GENERATIONS = {"mushroom": 60, "plants": 30, "andes": 20, "link": 20, "munin": 20}
SEEDS = range(4)
VARIANTS: dict[str, dict[str, Any]] = {
    "no crossover": {"crossover_rate": 0},
    "no draws from C": {"max_new_connections": 0},
    "no adaptation": {"adaptive": False},
    "uniform start": {"initial_connections": "uniform"},
    "uniform start, no adaptation": {"initial_connections": "uniform", "adaptive": False},
}


def measure(name: str) -> dict[str, float]:
    rows = kit.table(name)
    common: dict[str, Any] = {"score": "bdeu", "edge_penalty": 0, "patience": None}
    work = k2ga.learn(rows, generations=GENERATIONS[name], **common).work

    def scores(options: dict[str, Any]) -> list[float]:
        def score(seed: int) -> float:
            return k2ga.learn(
                rows, seed=seed, work_limit=work, threads=1, **common, **options
            ).score

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return list(threads.map(score, SEEDS))

    full = scores({})
    losses = {label: mean(full) - mean(scores(options)) for label, options in VARIANTS.items()}
    return losses | {"(spread of the full search over seeds)": stdev(full)}


def main() -> None:
    tables = {name: measure(name) for name in GENERATIONS}
    print(
        kit.markdown(
            {"variant": label} | {name: round(each[label]) for name, each in tables.items()}
            for label in tables["link"]
        )
    )


if __name__ == "__main__":
    main()
