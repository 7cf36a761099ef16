from playwright.sync_api import expect

import k2ga_core as k2ga
from tests.dashboard.tables import chain, connections, csv, start_endless


def test_a_run_outlives_a_reload_and_a_visit_to_another_view(tab):
    start_endless(tab)
    tab.page.reload()
    expect(tab.keyed("run-progress")).to_contain_text("Generation")
    tab.visit("Runs")
    tab.page.reload()
    expect(tab.page.get_by_text("There is no network yet")).to_be_visible()
    tab.page.get_by_text("Learn a network").click()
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


def test_a_saved_project_opens_in_another_tab_and_in_python(tab, open_tab):
    tab.upload("chain.csv", csv(chain()))
    tab.learn()
    tab.click_cell("a", "b")
    tab.wait_for_run(2)
    tab.click("Download")
    expect(tab.page.get_by_text("contains the table's rows")).to_be_visible()
    saved = tab.download("Save project")
    project = k2ga.load(saved)
    assert len(project.table) == 600 and set(project.runs[1].edges) == tab.edges()

    other = open_tab()
    other.upload("chain.k2ga", saved)
    other.wait_for_run(2)
    assert other.edges() == tab.edges()
    other.click_cell("a", "b")
    other.wait_for_run(3)
    assert "ab" in connections(other.edges())

    other.upload("damaged.k2ga", saved[: len(saved) // 2])
    expect(other.page.get_by_role("alert")).to_contain_text("damaged")
    assert other.run_number() == 3
