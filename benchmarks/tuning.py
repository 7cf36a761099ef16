"""How long tuning takes beside pgmpy, and what it gains on rows that it never saw.

python -m benchmarks.tuning [speed] [gain] [--trials 50] [--climbs 3] [--seeds 1]
"""

from __future__ import annotations

import argparse
from statistics import fmean

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.learn import warm_up

TRAINING_ROWS = 500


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


def gain(name: str, trials: int, seed: int) -> dict[str, object]:
    table, test = kit.table(name).head(TRAINING_ROWS), kit.table(f"{name}-test")
    study = k2ga.tune(table, "fit", trials=trials, seed=seed)
    before, after = (
        k2ga.learn(table, **keywords).network.log_likelihood(test)
        for keywords in ({"seed": seed}, study.best_settings)
    )
    assert study.gain and study.best
    return {
        "table": name,
        "seed": seed,
        "defaults": f"{before:.3f}",
        "tuned": f"{after:.3f}",
        "gain on the test rows": f"{after - before:+.3f}",
        "gain reported": f"{study.gain.value:+.3f} ± {study.gain.error:.3f}",
        "best settings": ", ".join(f"{key} {value}" for key, value in study.best.point.items()),
        "seconds": study.seconds,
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
        seeds = range(options.seeds)
        print(
            kit.markdown(gain(name, options.trials, s) for name in ("plants", "dna") for s in seeds)
        )


if __name__ == "__main__":
    main()
