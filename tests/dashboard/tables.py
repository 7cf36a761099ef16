"""Small tables with a plain structure, and projects that hold them."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import k2ga_core as k2ga
from k2ga_core.settings import Settings

ENDLESS = {"patience": None, "generations": 10_000_000, "threads": 1}
HOSTILE = ["<img src=x onerror=alert(1)>", "![](http://127.0.0.1:9/x)", "*a* $b$", "=1+1"]


def chain(names="abcd", rows=600, seed=0):
    """Each column is a noisy copy of the one before it."""
    random = np.random.default_rng(seed)
    flips = random.random((rows, len(names))) < [0.5] + [0.15] * (len(names) - 1)
    return pd.DataFrame(np.where(flips.cumsum(axis=1) % 2, "yes", "no"), columns=list(names))


def csv(table):
    return table.to_csv(index=False).encode()


def open_with(tab, table, **keywords):
    """Put a table on the page, with these settings."""
    project = k2ga.Project(table, settings=Settings.of(**keywords), name="chain.csv")
    tab.upload("chain.k2ga", project.to_bytes())


def start_endless(tab, table=None):
    open_with(tab, chain() if table is None else table, **ENDLESS)
    tab.start()
    expect(tab.keyed("run-progress")).to_contain_text("Generation")


def connections(edges):
    return {"".join(sorted(edge)) for edge in edges}


def wait_for_edges(tab, test):
    """Wait until the drawn edges pass the test, and return them."""
    for _ in range(600):
        if test(edges := tab.edges()):
            return edges
        tab.page.wait_for_timeout(50)
    raise AssertionError(f"The network still has {edges}")
