import io
import re
import socket

import pandas as pd
from distributed import LocalCluster
from playwright.sync_api import expect


def drawn_edges(tab):
    return tab.page.evaluate("window.k2gaNetworks['confidence-network'].edges.get()")


def test_strengths_are_shown_live_follow_the_slider_and_become_a_run(tab):
    tab.sample("Asia")
    tab.visit("Confidence")
    tab.fill("Resamples", 100_000)
    tab.button("Resample").click()
    summary = tab.keyed("confidence-summary")
    expect(summary).to_contain_text(re.compile(r"in [\d,]{3,} resamples"))
    expect(summary).not_to_have_text(summary.text_content())
    tab.button("Stop").click()
    expect(tab.button("Use the consensus")).to_be_enabled()
    expect(summary).to_contain_text("over 50%")
    expect(tab.keyed("partial")).to_be_visible()
    edges = pd.read_csv(io.BytesIO(tab.download("Edges as CSV")))
    strong = edges[edges["strength"] > 0.5]
    heads = {
        (each["from"], each["to"]): each["arrows"]["to"]["enabled"] for each in drawn_edges(tab)
    }
    assert heads == {(a, b): direction >= 0.75 for a, b, _, direction in strong.to_numpy()}
    assert set(heads.values()) == {True, False}

    tab.button("Use the consensus").click()
    expect(tab.page.get_by_text("A consensus is run 1")).to_be_visible()
    tab.page.get_by_role("slider").press("Home")
    expect(summary).to_contain_text(f"{len(edges)} connections over 0%")
    tab.visit("Learn")
    expect(tab.keyed("run-summary")).to_contain_text(re.compile(f"consensus.* {len(strong)} edges"))


def test_a_study_runs_on_a_live_cluster_and_outlives_one_that_cannot_be_reached(tab):
    tab.sample("Asia")
    tab.visit("Confidence")
    tab.fill("Resamples", 5)
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        tab.fill("Dask scheduler", cluster.scheduler_address)
        tab.click("Resample")
        expect(tab.keyed("confidence-summary")).to_contain_text("in 5 resamples")
        expect(tab.button("Resample")).to_be_enabled()
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 1
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        tab.fill("Dask scheduler", f"127.0.0.1:{closed.getsockname()[1]}")
        tab.click("Resample")
        expect(tab.page.get_by_role("alert")).to_contain_text("Could not reach a Dask scheduler")
    expect(tab.keyed("confidence-summary")).to_contain_text("in 5 resamples")
