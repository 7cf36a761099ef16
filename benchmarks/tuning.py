"""How long tuning takes beside pgmpy, and what it gains on rows that it never saw.

python -m benchmarks.tuning [speed] [gain] [--trials 30] [--seeds 1] [--goal fit] [--files ...]
"""

import argparse
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.data import GAP, Dataset
from k2ga_core.learning.learner import warm_up
from k2ga_core.learning.result import Result
from k2ga_core.studies.goals import Fit, Predict

FILES = {  # and what there is to predict
    "titanic.csv": "Survived",
    "telco-churn.csv": "Churn",
    "bank-marketing.csv": "conversion",
    "adult.data": None,
    "flying-etiquette.csv": None,
    "steak-survey.csv": None,
    "sachs.txt": None,
}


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


def gain(name: str, options: argparse.Namespace) -> dict[str, object]:
    """Nats a row over the defaults, on rows that no trial saw."""
    whole, target = k2ga.read_table(kit.BENCH.parent / "inputs" / name), FILES[name]
    aim: dict[str, Any] = {"target": target} if options.goal == "predict" else {}
    lines, stood = [], 0
    for seed in range(options.seeds):
        rows = whole.sample(frac=1, random_state=seed)
        table, test = rows[: (cut := min(options.rows, len(rows) * 2 // 3))], rows[cut:][:3000]
        studies = [
            k2ga.tune(table, options.goal, each, options.trials, folds=3, seed=seed, **aim)
            for each in ("tpe", "random")
        ]
        stood += "stand" in studies[0].summary
        tried = [aim, *(each.best_settings for each in studies)]
        seeded: list[dict[str, Any]] = [each | {"seed": seed} for each in tried]
        lines.append([held_out(k2ga.learn(table, **each), test) for each in seeded])
    before, tpe, random = np.transpose(lines)
    return {
        "file": name,
        "defaults": f"{before.mean():.3f}",
        "TPE": f"{(tpe - before).mean():+.3f}",
        "random": f"{(random - before).mean():+.3f}",
        "seeds on which the defaults stood": f"{stood} of {options.seeds}",
    }


def held_out(result: Result, rows: pd.DataFrame) -> float:
    test, target = Dataset(result.schema, *result.schema.encode(rows)[:2]), result.settings.target
    column = None if target is None else result.schema.names.index(target)
    test = test if column is None else test.take(test.codes[column] != GAP)
    return float((Predict() if target else Fit()).by_row(result.network, test, column).mean())


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "gain"])
    for name, default in (("trials", 30), ("climbs", 3), ("seeds", 1), ("rows", 1000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--goal", default="fit")
    parser.add_argument("--files", nargs="+", default=list(FILES))
    options = parser.parse_args()
    warm_up()
    if "speed" in options.parts:
        print(kit.markdown(speed(options.trials, options.climbs)), end="\n\n", flush=True)
    if "gain" in options.parts:
        names = [name for name in options.files if FILES[name] or options.goal == "fit"]
        print(kit.markdown(gain(name, options) for name in names))


if __name__ == "__main__":
    main()
