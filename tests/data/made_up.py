"""Small tables whose rows are counted, grouped or in series."""

import numpy as np
import pandas as pd


def cases(rows=2000, numbers=False):
    rng = np.random.default_rng(0)
    rain, hose, sun = rng.random((3, rows)) < [[0.3], [0.4], [0.5]]
    wet = (rain | hose) ^ (rng.random(rows) < 0.1)
    table = pd.DataFrame({"rain": rain, "hose": hose, "sun": sun, "wet": wet})
    table = table.map({True: "yes", False: "no"}.get)
    return table.assign(depth=rng.poisson(8 + 9 * wet)) if numbers else table


def counted(table):
    return table.value_counts(dropna=False).reset_index()


def panel(people=150, waves=8, traits=8, moving=0, seed=0):
    """Traits of each person, of which only the first two are related, and noise for each row."""
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(people), waves)
    own = rng.normal(size=(traits, people))
    own[1] += 2 * own[0]
    columns = {f"t{i}": each[who] for i, each in enumerate(own)}
    columns |= {f"m{i}": rng.normal(size=len(who)) for i in range(moving)}
    return pd.DataFrame(columns).assign(who=1000 + 3 * who)


def autoregressive(steps, columns, links, seed=0):
    """`links` is a matrix [child, parent] from one day to the next, or a number on its diagonal."""
    links = links if np.ndim(links) else links * np.eye(columns)
    values = np.random.default_rng(seed).normal(size=(steps, columns))
    for step in range(1, steps):
        values[step] += links @ values[step - 1]
    table = pd.DataFrame(values).add_prefix("s")
    return table.assign(date=pd.date_range("2001-01-01", periods=steps))
