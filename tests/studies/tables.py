"""Small tables with a known structure."""

import numpy as np
import pandas as pd

# Enough for a study's searches to find the optimum of these tables, as `learn` does.
THOROUGH = {"patience": 12, "population_size": 12, "generations": 100}


def chain(rows=600, seed=0):
    """a → b → c, and d apart."""
    rng = np.random.default_rng(seed)
    a = rng.integers(2, size=rows)
    b = a ^ (rng.random(rows) < 0.1)
    c = b ^ (rng.random(rows) < 0.15)
    columns = {"a": a, "b": b, "c": c, "d": rng.integers(3, size=rows)}
    return pd.DataFrame(columns).astype(str).astype("category")


def collider(rows=2000, seed=0):
    """a → c ← b, and c → d."""
    rng = np.random.default_rng(seed)
    a, b = rng.integers(2, size=(2, rows))
    c = (a | b) ^ (rng.random(rows) < 0.05)
    columns = {"a": a, "b": b, "c": c, "d": c ^ (rng.random(rows) < 0.1)}
    return pd.DataFrame(columns).astype(str).astype("category")


def noise(rows, states, columns=30, seed=0):
    cells = np.random.default_rng(seed).integers(states, size=(rows, columns))
    return pd.DataFrame(cells).add_prefix("x").astype("category")


def banded(rows=600, seed=0):
    """`label` is which fifth `x` falls in, odd or even: three bins cannot tell, and five can."""
    rng = np.random.default_rng(seed)
    x = rng.random(rows)
    label = np.where((x * 5).astype(int) % 2, "odd", "even")
    return pd.DataFrame({"x": x, "label": label, "y": rng.normal(size=rows)})


def with_gaps(table, share=0.1, seed=0):
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)
