"""Predicting a column of Alarm, beside reading the same rows from CSV.

python -m benchmarks.predicting [ROWS]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import k2ga_core as k2ga
from benchmarks import kit


def main(count: int = 100_000) -> None:
    network = k2ga.learn(kit.table("alarm")).network
    hardest = max(network.graph, key=network.graph.degree)
    with tempfile.TemporaryDirectory() as folder:
        kit.table("alarm", count, seed=2).to_csv(path := Path(folder, "rows.csv"), index=False)
        plain_seconds, _ = kit.timed(partial(pd.read_csv, path), 5)
        own_seconds, rows = kit.timed(partial(k2ga.read_table, path), 5)
    gappy = rows.mask(np.random.default_rng(0).random(rows.shape) < 0.1)
    seconds = {"read by pandas.read_csv": plain_seconds, "read by k2ga.read_table": own_seconds}
    actions = {
        f"predict {hardest}, the best connected column": partial(network.predict, rows, hardest),
        "the same, with a tenth of the cells blank": partial(network.predict, gappy, hardest),
        "log-likelihood": partial(network.log_likelihood, rows),
        "log-likelihood, with a tenth of the cells blank": partial(network.log_likelihood, gappy),
        "draw as many synthetic rows": partial(network.sample, count),
    }
    seconds |= {name: kit.timed(action, 5)[0] for name, action in actions.items()}
    print(
        kit.markdown({f"{count:,} rows": name, "seconds": each} for name, each in seconds.items())
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
