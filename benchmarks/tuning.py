"""How long tuning takes beside pgmpy, and what it gains on rows that it never saw.

python -m benchmarks.tuning [speed] [gain] [--trials 50] [--climbs 3] [--seeds 1]
"""

import argparse
from statistics import fmean

import numpy as np

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.learning.learner import warm_up

TRAINING_ROWS = 500
WITH_TEST_ROWS = ("plants", "dna")
TABLES = (*WITH_TEST_ROWS, "alarm", "child", "insurance", "hepar2")


def speed(trials: int, climbs: int) -> list[dict[str, object]]:
    """Tuning Alarm, against ten of pgmpy's hill climbs: ten times the mean of those run."""
    table = kit.table("alarm")
    seconds, _ = kit.timed(lambda: k2ga.tune(table, "fit", trials=trials, folds=5))
    runs = [run for _ in range(climbs) for run in kit.run_peers(table, ["pgmpy-hc"])]
    ten = 10 * fmean(run["seconds"] for run in runs)
    return [
        {"Alarm, 10,000 rows": f"K2GA: {trials} trials of 5 folds", "seconds": seconds},
        {"Alarm, 10,000 rows": f"pgmpy: ten hill climbs ({len(runs)} timed)", "seconds": ten},
    ]


def gain(name: str, trials: int, seeds: int) -> dict[str, object]:
    """Over the defaults: of the winner, and of the trial with the highest value, clear or not."""
    whole = kit.table(name)
    table = whole.head(TRAINING_ROWS)
    test = kit.table(f"{name}-test") if name in WITH_TEST_ROWS else whole.iloc[TRAINING_ROWS:]
    lines = []
    for seed in range(seeds):
        study = k2ga.tune(table, "fit", trials=trials, seed=seed)
        top = study.trials.nlargest(1, "value")[study.space.names].dropna(axis=1)
        lines.append(
            [
                k2ga.learn(table, **keywords | {"seed": seed}).network.log_likelihood(test)
                for keywords in ({}, study.best_settings, top.to_dict("records")[0])
            ]
        )
    before, winner, highest = np.transpose(lines)
    return {
        "table": name,
        "defaults": f"{before.mean():.2f}",
        "mean gain": f"{(winner - before).mean():+.3f}",
        "least gain": f"{(winner - before).min():+.3f}",
        "seeds with no change": f"{(winner == before).sum()} of {seeds}",
        "highest value: mean gain": f"{(highest - before).mean():+.3f}",
        "its least gain": f"{(highest - before).min():+.3f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "gain"])
    for name, default in (("trials", 50), ("climbs", 3), ("seeds", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    warm_up()
    if "speed" in options.parts:
        print(kit.markdown(speed(options.trials, options.climbs)), end="\n\n", flush=True)
    if "gain" in options.parts:
        print(kit.markdown(gain(name, options.trials, options.seeds) for name in TABLES))


if __name__ == "__main__":
    main()
