from playwright.sync_api import expect

from tests.dashboard.tables import ENDLESS, chain, connections, csv, open_with, start_endless


def test_a_double_click_on_learn_starts_one_run(tab):
    tab.upload("chain.csv", csv(chain()))
    tab.button("Learn").dblclick(delay=400)
    tab.wait_for_run(1)
    tab.visit("Runs")
    expect(tab.keyed("runs").locator("tbody tr")).to_have_count(1)


def test_an_upload_in_mid_run_does_not_mix_two_tables(tab):
    start_endless(tab)
    tab.upload("other.csv", csv(chain("xyz")))
    expect(tab.button("Stop")).to_be_disabled()
    tab.page.wait_for_function("k2gaNetworks.network.nodes.getIds().join('') == 'xyz'")
    assert not tab.edges() and tab.run_number() == 0


def test_two_tabs_learn_at_once_and_each_gets_its_own_network(tab, open_tab):
    tabs = {"abc": tab, "def": open_tab()}
    for names, tab in tabs.items():
        open_with(tab, chain(names), **ENDLESS)
    for tab in tabs.values():
        tab.start()
    for tab in tabs.values():
        expect(tab.keyed("run-progress")).to_contain_text("Generation")
    for names, tab in tabs.items():
        tab.button("Stop").click()
        tab.wait_for_run(1)
        assert connections(tab.edges()) == {names[:2], names[1:]}
