from playwright.sync_api import expect

from k2ga_core.settings import OPTIONS
from tests.dashboard.tables import chain, connections, csv, open_with


def test_two_runs_are_compared_and_overlaid_only_on_one_scale(tab):
    tab.upload("chain.csv", csv(chain()))
    tab.learn()
    tab.act("Forbid", "a", "b")
    tab.wait_for_run(2)
    tab.menu("options")
    tab.fill("Equivalent sample size", 5)
    tab.close_menu()
    tab.learn()
    tab.visit("Runs")
    expect(tab.page.get_by_text("do not mean the same")).to_be_visible()
    tab.choose("Look at", "Run 2")
    expect(tab.keyed("two-runs")).to_contain_text("1 only in run 1")
    expect(tab.keyed("overlay").locator(".legendtext")).to_have_text(["Run 2", "Run 1"])
    tab.choose("Look at", "Run 1")
    tab.click("Go back to this run")
    tab.visit("Learn")
    tab.wait_for_run(1)
    assert "ab" in connections(tab.edges())
    expect(tab.keyed("constraints")).to_contain_text("Constraints (0)")


def test_a_run_is_compared_with_the_true_network_and_repeats_in_python(tab, monkeypatch):
    tab.sample("Asia")
    tab.learn()
    edges = tab.edges()
    tab.visit("Runs")
    tab.click("Compare with a known network")
    expect(tab.page.get_by_text("against the true Asia network")).to_be_visible()
    fewer = "".join(f"{source},{target}\n" for source, target in sorted(edges)[2:])
    tab.send("reference", "mine.csv", f"source,target\n{fewer}".encode())
    expect(tab.keyed("against-reference")).to_contain_text("0 missing · 2 extra")

    tab.click("Repeat in code")
    monkeypatch.chdir("sample_data")
    exec(tab.keyed("as-python").locator("code").inner_text(), names := {})
    assert set(names["result"].edges) == edges


def test_one_click_runs_every_method(tab):
    open_with(tab, chain(), patience=3)
    tab.learn()
    tab.visit("Runs")
    tab.click("Other methods")
    tab.button("Run all methods").click()
    methods = list(OPTIONS["method"].choices)
    expect(tab.keyed("methods-chart").locator(".legendtext")).to_have_text(methods)
    assert len({round(trace["y"][-1]) for trace in tab.traces("methods-chart")}) < len(methods)
