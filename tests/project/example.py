"""A small project with one of everything. `python -m tests.project.example` writes the kept file.

Once a version is released, its kept file is never written again: it stands for users' own files.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import k2ga_core as k2ga
from k2ga_core.project import VERSION

KEYWORDS = {
    "forbidden_pairs": [("rain", "shoe")],
    "required_edges": [("rain", "wet")],
    "tiers": [["rain"], ["wet", "traffic"]],
    "columns": {"minutes": {"name": "traffic", "bins": 2}},
}


def kept_file(version):
    return Path(__file__).with_name(f"version-{version}.k2ga")


def table():
    rng = np.random.default_rng(0)
    rain = rng.random(120) < 0.4
    columns = {
        "rain": np.where(rain, "yes", "no"),
        "wet": pd.Categorical(rain ^ (rng.random(120) < 0.1)),
        "minutes": (20 + 15 * rain + rng.normal(0, 3, 120)).round(1),
        "shoe": rng.choice(["boot", "sandal", ""], 120, p=[0.5, 0.4, 0.1]),
    }
    return pd.DataFrame(columns)


def project():
    rows = table()
    runs = [k2ga.learn(rows, generations=2), k2ga.learn(rows, generations=2, **KEYWORDS)]
    studies = [
        k2ga.tune(rows, trials=4, folds=2, **KEYWORDS),
        k2ga.bootstrap(rows, 5, **KEYWORDS),
        k2ga.cross_validate(rows, 2, "wet", **KEYWORDS),
    ]
    return k2ga.Project(rows, runs, studies, runs[1].settings, "weather.csv", {"separator": ";"})


if __name__ == "__main__":
    project().save(kept_file(VERSION))
