import gzip
import io
import subprocess
import sys

import networkx as nx
from PIL import Image
from playwright.sync_api import expect

import k2ga_core as k2ga
from benchmarks.browser import APP
from k2ga_core.export import FORMATS
from sample_data import SAMPLES
from tests.dashboard.tables import chain, connections, csv, wait_for_edges
from tests.shared import shared_path

CHART = "key => JSON.stringify(document.querySelector(`.st-key-${key} .js-plotly-plot`)?.data)"


def wait_for_chart_to_change(tab, key):
    first = tab.page.wait_for_function(CHART, arg=key).json_value()
    changed = f"([key, first]) => (({CHART})(key) ?? first) !== first"
    tab.page.wait_for_function(changed, arg=[key, first])


def test_upload_learn_watch_forbid_and_download(tab):
    tab.upload(SAMPLES["Alarm"].path)
    tab.click("Options")
    tab.page.get_by_role("tab", name="Stopping").click()
    tab.fill("Patience", 1_000_000)
    tab.page.get_by_role("tab", name="Search").click()
    tab.fill("Most generations", 1_000_000)
    tab.page.keyboard.press("Escape")
    tab.start()
    expect(tab.keyed("run-progress")).to_contain_text("Generation")
    wait_for_chart_to_change(tab, "score-chart")
    wait_for_chart_to_change(tab, "heatmap")
    assert tab.run_number() == 0
    tab.button("Stop").click()
    tab.wait_for_run(1)
    expect(tab.keyed("run-summary")).to_contain_text("stopped by you")
    tab.click("Options")
    tab.click("Reset options")
    tab.page.keyboard.press("Escape")

    edge = min(wait_for_edges(tab, lambda edges: len(edges) > 35))
    tab.click_network(*edge)
    tab.wait_for_run(2)
    edges = wait_for_edges(tab, lambda edges: not {edge, edge[::-1]} & edges)

    tab.click("Download")
    assert min(Image.open(io.BytesIO(tab.download("PNG"))).size) > 400
    assert set(nx.read_graphml(io.BytesIO(tab.download("GraphML"))).edges) == edges


def test_a_sample_needs_two_clicks_and_gives_what_python_gives(tab):
    expect(tab.button("Learn")).to_be_disabled()
    tab.sample("Penguins")
    result = k2ga.learn(SAMPLES["Penguins"].path)
    expect(tab.keyed("table-summary")).to_contain_text(result.summary)
    tab.learn()
    assert tab.edges() == set(result.edges)
    expect(tab.keyed("run-summary")).to_contain_text(f"score {result.score:,.1f}")
    expect(tab.keyed("run-summary")).to_contain_text("from the cache")
    expect(tab.keyed("run-summary").get_by_role("progressbar")).to_have_attribute(
        "aria-valuenow", "100"
    )
    tab.click("Download")
    assert all(len(tab.download(each.label)) > 50 for each in FORMATS.values())


def test_mushroom_runs_through_the_page(tab):
    content = gzip.decompress(shared_path("bench/tables/mushroom.csv.gz").read_bytes())
    tab.upload("mushroom.csv", content)
    tab.learn()
    assert len(tab.edges()) > 40


def test_a_file_that_cannot_be_read_leaves_the_work_and_leads_to_the_reading_options(tab):
    tab.upload("chain.csv", csv(chain()))
    tab.learn()
    tab.upload("ragged.csv", csv(chain("wxyz")) + b"1,2,3,4,5,6\n" + b"no,no,no,no\n" * 9)
    expect(tab.page.get_by_role("alert")).to_contain_text("602")
    assert connections(tab.edges()) == {"ab", "bc", "cd"}
    tab.page.get_by_text("Set the separator, header row or sheet").click()
    expect(tab.page.get_by_text("Separator", exact=True)).to_be_visible()
    tab.visit("Learn")
    assert tab.run_number() == 1


def test_the_first_screen_imports_nothing_heavy_and_says_that_it_is_compiling():
    script = f"""
import sys
from streamlit.testing.v1 import AppTest
from dashboard import warmup
warmup.start = lambda: None
page = AppTest.from_file({str(APP)!r}, default_timeout=60).run()
assert not page.exception and not {{"numba", "pandas"}} & set(sys.modules)
assert any("being compiled" in each.value for each in page.caption)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
