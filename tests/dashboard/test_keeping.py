import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

import k2ga_core as k2ga
from benchmarks import browser
from tests.dashboard.tables import chain, connections, csv, start_endless


def test_a_run_outlives_a_reload_and_a_visit_to_another_view(tab):
    start_endless(tab)
    tab.page.reload()
    expect(tab.keyed("run-progress")).to_contain_text("Generation")
    tab.visit("Runs")
    tab.page.reload()
    expect(tab.page.get_by_text("There is no network yet")).to_be_visible()
    tab.visit("Learn")
    tab.button("Stop").click()
    tab.wait_for_run(1)
    tab.page.reload()
    tab.wait_for_run(1)
    assert connections(tab.edges()) == {"ab", "bc", "cd"}


def test_a_tab_opened_at_the_address_of_another_goes_its_own_way(tab, open_tab):
    tab.upload("first.csv", csv(chain("abc")))
    tab.learn()
    other = open_tab(tab.page.url)
    other.wait_for_run(1)
    other.upload("second.csv", csv(chain("xyz")))
    other.learn()
    tab.page.reload()
    tab.wait_for_run(1)
    assert connections(tab.edges()) == {"ab", "bc"}
    assert connections(other.edges()) == {"xy", "yz"}


def test_a_project_opens_on_the_run_that_was_gone_back_to_and_with_its_options(tab, open_tab):
    tab.upload("chain.csv", csv(chain()))
    tab.learn()
    edges = tab.edges()
    tab.act("Forbid", "a", "b")
    tab.wait_for_run(2)
    tab.visit("Runs")
    tab.choose("Look at", "Run 1")
    tab.click("Go back to this run")
    tab.visit("Learn")
    expect(tab.menu("download")).to_contain_text("contains the table's rows")
    saved = tab.download("Save project")
    assert set(k2ga.load(saved).runs[0].edges) == edges

    other = open_tab()
    other.upload("chain.k2ga", saved)
    other.wait_for_run(1)
    assert other.edges() == edges
    other.menu("options")
    expect(other.field("Most parents")).to_have_value("8")
    other.close_menu()
    other.click("Undo")
    other.wait_for_run(2)
    other.upload("damaged.k2ga", saved[: len(saved) // 2])
    expect(other.keyed("refusal")).to_contain_text("damaged")
    assert other.run_number() == 2


def test_work_comes_back_after_a_sample_and_a_restart_to_its_own_browser_alone(chromium, tmp_path):
    with chromium.new_context() as own, chromium.new_context() as stranger:
        with browser.serve(tmp_path / "log.txt") as server:
            tab = browser.Tab(own.new_page(), server.url)
            tab.upload("chain.csv", csv(chain()))
            tab.learn()
            address, edges = tab.page.url, tab.edges()
            tab.sample("Asia")
            tab.page.close()
        with browser.serve(tmp_path / "log.txt", urlsplit(server.url).port):
            other = browser.Tab(stranger.new_page(), address)
            expect(other.keyed("refusal")).to_contain_text("no saved work")
            expect(other.keyed("earlier-work")).to_have_count(0)
            tab = browser.Tab(own.new_page(), server.url)
            offer = tab.keyed("earlier-work").get_by_test_id("stHorizontalBlock")
            offer.filter(has_text="asia.csv").get_by_text("Delete", exact=True).first.click()
            tab.click("Delete it for good")
            expect(offer).to_have_count(1)
            tab.click("Carry on")
            tab.wait_for_run(1)
            assert tab.edges() == edges


def test_streamlit_keeps_no_copy_of_an_upload(tab, server):
    tab.upload("chain.csv", csv(chain(rows=20_000)))
    metrics = tab.page.request.get(f"{server.url}/_stcore/metrics").text()
    held = re.findall(r'cache_type="UploadedFileManager".* (\d+)', metrics)
    assert "cache_memory_bytes" in metrics and sum(map(int, held)) < 10_000
