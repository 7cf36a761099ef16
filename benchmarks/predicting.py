"""How fast a network predicts, and how well one with a target does.

python -m benchmarks.predicting speed [ROWS]    a column of Alarm, beside reading the same rows
python -m benchmarks.predicting target [TABLE...]    log loss over five folds, beside the rivals

The tables are those of TUNED, on which the predictor was developed, and of FRESH. A table's name,
`tuned` or `fresh` picks among them.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn import datasets

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.data import GAP, prepare
from k2ga_core.learning.rivals import RIVALS, rival_chances
from k2ga_core.settings import Settings

FOLDS = 5
# A real input or a table that scikit-learn brings, and its target. None is the last column.
TUNED = {
    "telco-churn.csv": "Churn",
    "titanic.csv": "Survived",
    "bank-marketing.csv": "conversion",
    "adult.data": None,
}
FRESH = {
    "nhefs.csv": "qsmk",
    "election-survey.csv": "abortion",
    "wages.csv": "union",
    "breast_cancer": None,
    "wine": None,
    "iris": None,
}


def losses(name: str, target: str | None) -> dict[str, float]:
    if "." in name:
        table = k2ga.read_table(kit.BENCH.parent / "inputs" / name)
    else:
        table = getattr(datasets, f"load_{name}")(as_frame=True).frame
        table["target"] = table["target"].astype("category")
    dataset = prepare(table, Settings.of()).dataset
    target = target or dataset.schema.names[-1]
    outcome = dataset.codes[dataset.schema.names.index(target)]
    units = np.arange(len(dataset)) if dataset.groups is None else dataset.groups
    folds = np.random.default_rng(0).permutation(units.max() + 1)[units] % FOLDS
    totals = dict.fromkeys(["K2GA", *RIVALS], 0.0)
    for fold in range(FOLDS):
        tested = (folds == fold) & (outcome != GAP)
        training, test = dataset.take(folds != fold), dataset.take(tested)
        own = k2ga.learn(training, target=target, patience=10).network.chances(test, target)
        for model, chances in ({"K2GA": own} | rival_chances(training, test, target)).items():
            totals[model] -= np.log(chances[np.arange(len(test)), outcome[tested]]).sum()
    return {model: total / (outcome != GAP).sum() for model, total in totals.items()}


def target(*names: str) -> None:
    groups = {"tuned": TUNED, "fresh": FRESH}
    chosen = [name for each in names or groups for name in groups.get(each, [each])]
    found = pd.DataFrame({name: losses(name, (TUNED | FRESH)[name]) for name in chosen}).T
    print(found.round(4).to_string())
    for rival in RIVALS:
        ratios = found["K2GA"] / found[rival]
        print(f"Over {rival.lower()}: geometric mean {gmean(ratios):.3f}, worst {max(ratios):.3f}")


def speed(rows_wanted: str = "100000") -> None:
    count = int(rows_wanted)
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
    if sys.argv[1:2] == ["target"]:
        target(*sys.argv[2:])
    else:
        speed(*sys.argv[2:])
