"""Small tables with a plain structure, and projects that hold them."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import k2ga_core as k2ga
from dashboard.session import opening, searching
from dashboard.session.state import Session, Source
from k2ga_core.settings import Settings

ENDLESS = {"patience": None, "generations": 10_000_000, "threads": 1, "time_limit": 300}
HOSTILE = ["<img src=x onerror=alert(1)>", "![](http://127.0.0.1:9/x)", "*a* $b$", "=1+1"]


def chain(names="abcd", rows=600, seed=0):
    """Each column is a noisy copy of the one before it."""
    random = np.random.default_rng(seed)
    flips = random.random((rows, len(names))) < [0.5] + [0.15] * (len(names) - 1)
    return pd.DataFrame(np.where(flips.cumsum(axis=1) % 2, "yes", "no"), columns=list(names))


def csv(table):
    return table.to_csv(index=False).encode()


def opened(table, **keywords):
    """A session on a table, whose searches are short."""
    session = opening.open_file(Session(), Source("table.csv", csv(table)))
    session.settings = session.settings.but(**{"patience": 2, "threads": 1} | keywords)
    return session


def done(action, session, *arguments, **keywords):
    """Act on a session, and wait for the jobs that this starts."""
    action(session, *arguments, **keywords)
    session.jobs.wait()
    return session


def learned(table, **keywords):
    return done(searching.learn, opened(table, **keywords))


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


def wait_for_connections(tab, present=(), absent=()):
    """Wait until the picture has some connections, and lacks others."""
    tab.page.wait_for_function(
        """([present, absent]) => {
            const edges = window.k2gaNetworks?.network?.edges;
            const drawn = (...ends) => edges.get(JSON.stringify(ends));
            const has = ([a, b]) => drawn(a, b) || drawn(b, a);
            return edges && present.every(has) && !absent.some(has);
        }""",
        arg=[list(map(list, present)), list(map(list, absent))],
    )
