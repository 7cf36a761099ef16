"""The optimisers at equal trials: does a model beat random search here?

python -m benchmarks.optimizers [--seeds 10] [--trials 30] [--tables child insurance]

One seed gives every optimiser the same folds, so each is paired with random search, seed by seed.
"""

import argparse

import numpy as np
import pandas as pd
from scipy import stats

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.learning.learner import warm_up
from k2ga_core.studies.optimizers import OPTIMIZERS

ROWS, FOLDS = 500, 2


def studies(table: pd.DataFrame, optimizer: str, seeds: int, trials: int) -> pd.DataFrame:
    """For each seed: how far the best trial is above the first, and the same on held-back rows."""
    lines = []
    for seed in range(seeds):
        study = k2ga.tune(table, "fit", optimizer, trials, folds=FOLDS, seed=seed)
        values = study.trials["value"]
        assert study.gain
        lines.append((values.max() - values[0], study.gain.value, study.seconds))
    return pd.DataFrame(lines, columns=["best", "held back", "seconds"])


def against(differences: pd.Series) -> str:
    """The mean difference from random search, with its 95% interval and a plain verdict."""
    margin = stats.t.ppf(0.975, len(differences) - 1) * differences.sem()
    mean = differences.mean()
    verdict = "better" if mean > margin else "worse" if mean < -margin else "no clear difference"
    return f"{mean:+.3f} ± {margin:.3f}: {verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--tables", nargs="+", default=["child", "insurance"])
    options = parser.parse_args()
    warm_up()
    rows = []
    for name in options.tables:
        table = kit.table(name).head(ROWS)
        found = {each: studies(table, each, options.seeds, options.trials) for each in OPTIMIZERS}
        for optimizer, figures in found.items():
            row = {
                "table": name,
                "optimiser": optimizer,
                "gain in the folds": figures["best"].mean(),
            }
            row |= {"on held-back rows": figures["held back"].mean()}
            row |= {"seconds": figures["seconds"].mean()}
            if optimizer != "random":
                differences = figures["best"] - found["random"]["best"]
                row["folds, against random"] = against(differences)
                row["seeds won"] = f"{np.sum(differences > 0)} of {options.seeds}"
            rows.append(row)
    print(f"Nats a row over the defaults: {options.trials} trials, {FOLDS} folds, {ROWS} rows.\n")
    print(kit.markdown(rows))


if __name__ == "__main__":
    main()
