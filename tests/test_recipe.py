import shlex

import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.cli import main
from k2ga_core.recipe import as_command, as_python
from k2ga_core.settings import Settings

A, B, C, D = NAMES = ['it\'s "a", b', "--$(x) `y`", "n=1.5", "東京\n<b>"]
FILE, READING = "-my table's.tsv", {"separator": "\t", "header": True, "skip_rows": [2, 3]}
HEATMAP = pd.DataFrame(1 / np.arange(1, 17).reshape(4, 4), NAMES, NAMES)


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {
            "preset": "paper",
            "population_size": 8,
            "generations": 3,
            "adaptive": False,
            "seed": 2**62,
        },
        {
            "patience": None,
            "generations": 2,
            "ess": 1 / 3,
            "target_score": -1e-9,
            "learning_rates": (0.2, 0.3),
        },
        {"required_edges": [(B, A)], "forbidden_pairs": [(C, D)], "tiers": [[B], [A, D]]},
        {"method": "k2", "order": NAMES[::-1], "initial_connections": HEATMAP, "score": "bic"},
        {
            "columns": {
                C: {"cuts": np.array([0.5, 2.0]), "name": "n"},
                A: {"merge": {"01": [0, 1]}},
            },
            "filters": {D: [np.int64(0), 1]},
            "gaps": "drop",
        },
    ],
)
def test_both_recipes_repeat_a_run_exactly(keywords, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    cells = (random.integers(2, size=(300, 1)) + random.integers(2, size=(300, 4))).tolist()
    pd.DataFrame(cells, columns=NAMES).to_csv(FILE, sep="\t", index=False)
    first = k2ga.learn(k2ga.read_table(FILE, **READING), **({"patience": 3} | keywords))

    script = {}
    exec(as_python(first.settings, FILE, READING), script)
    program, *arguments = shlex.split(
        as_command(first.settings, FILE, READING).replace(" \\\n", " ")
    )
    assert (program, main([*arguments, "--out", "again.k2ga"])) == ("k2ga", 0)

    for again in (script["result"], k2ga.load("again.k2ga").runs[0]):
        assert (again.edges, again.score, again.work) == (first.edges, first.score, first.work)
        assert again.connection_probabilities.equals(first.connection_probabilities)
        assert as_python(again.settings, FILE) == as_python(first.settings, FILE)


def test_defaults_are_left_unsaid():
    assert as_command(Settings(), "t.csv") == "k2ga learn t.csv"
    assert as_python(Settings.of(seed=3), "t.csv").endswith("result = k2ga.learn(table, seed=3)")


def test_a_command_for_powershell_quotes_its_lists_and_apostrophes():
    settings = Settings.of(required_edges=[("it's", "$b’")], seed=3)
    assert as_command(settings, "my table.csv", shell="powershell") == (
        "k2ga learn 'my table.csv' --required-edges 'it''s,$b’’' --seed 3"
    )
