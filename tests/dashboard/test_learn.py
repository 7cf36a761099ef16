import gzip
import io

import networkx as nx
from PIL import Image
from playwright.sync_api import expect

import k2ga_core as k2ga
from k2ga_core.export import FORMATS
from sample_data import SAMPLES
from tests.dashboard.tables import chain, connections, csv, wait_for_connections
from tests.shared import shared_path

CHART = "key => JSON.stringify(document.querySelector(`.st-key-${key} .js-plotly-plot`)?.data)"


def wait_for_chart_to_change(tab, key):
    first = tab.page.wait_for_function(CHART, arg=key).json_value()
    changed = f"([key, first]) => (({CHART})(key) ?? first) !== first"
    tab.page.wait_for_function(changed, arg=[key, first])


def test_upload_learn_watch_download_in_mid_run_forbid_and_download(tab):
    tab.upload(SAMPLES["Alarm"].path)
    tab.menu("options")
    tab.page.get_by_role("tab", name="Stopping").click()
    tab.fill("Patience", "")
    tab.page.get_by_role("tab", name="Search").click()
    tab.fill("Most generations", 1_000_000)
    tab.close_menu()
    tab.start()
    expect(tab.keyed("run-progress")).to_contain_text("Generation")
    wait_for_chart_to_change(tab, "score-chart")
    wait_for_chart_to_change(tab, "heatmap")
    tab.menu("download")
    assert set(nx.read_graphml(io.BytesIO(tab.download("GraphML"))).edges) == tab.edges()
    tab.close_menu()
    assert tab.run_number() == 0
    tab.button("Stop").click()
    tab.wait_for_run(1)
    expect(tab.keyed("run-summary")).to_contain_text("stopped by you")
    tab.menu("options")
    tab.click("Reset options")
    tab.close_menu()

    tab.act("Forbid", *(edge := min(tab.edges())))
    tab.wait_for_run(2)
    wait_for_connections(tab, absent=[edge])
    tab.menu("download")
    assert min(Image.open(io.BytesIO(tab.download("PNG"))).size) > 400
    assert set(nx.read_graphml(io.BytesIO(tab.download("GraphML"))).edges) == tab.edges()


def test_looking_at_the_options_after_a_run_changes_nothing(tab):
    tab.upload("chain.csv", csv(chain()))
    tab.learn()
    edges = tab.edges()
    for part in tab.menu("options").get_by_role("tab").all():
        part.click()
    tab.close_menu()
    tab.learn()
    assert tab.edges() == edges
    tab.visit("Runs")
    expect(tab.keyed("runs").locator("tbody td:last-child")).to_have_text(["defaults"] * 2)


def test_a_sample_needs_two_clicks_and_gives_what_python_gives(tab):
    tab.sample("Penguins")
    result = k2ga.learn(SAMPLES["Penguins"].path)
    tab.learn()
    expect(tab.keyed("table-summary")).to_contain_text(result.summary)
    assert tab.edges() == set(result.edges)
    expect(tab.keyed("run-summary")).to_contain_text(f"score {result.score:,.1f}")
    expect(tab.keyed("run-summary")).to_contain_text("from the cache")
    expect(tab.keyed("run-summary").get_by_role("progressbar")).to_have_attribute(
        "aria-valuenow", "100"
    )
    tab.menu("download")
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
