"""Numbers, notes, effects and the user's own network, on the page."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import k2ga_core as k2ga
from k2ga_core.export import render
from tests.dashboard.tables import chain, connections, csv


def doses(rows=500):
    random = np.random.default_rng(0)
    age = random.normal(50, 10, rows)
    dose = 0.1 * age + random.normal(0, 1, rows)
    return pd.DataFrame({"age": age, "dose": dose, "pain": random.normal(-2 * dose, 1)}).round(2)


def test_a_table_of_numbers_goes_from_a_file_to_an_effect_a_scatter_and_a_report(tab):
    result = k2ga.learn(k2ga.read_table(csv(doses())))
    tab.upload("doses.csv", csv(doses()))
    tab.learn()
    tab.click_network(*next(edge for edge in tab.edges() if "pain" in edge))
    expect(tab.keyed("relationship").locator(".point")).to_have_count(500)
    tab.menu("download")
    assert b"doses.csv" in tab.download("Report")
    tab.close_menu()
    tab.visit("Use")
    tab.choose("Outcome", "pain")
    expect(tab.keyed("effect")).to_contain_text(result.effect("pain", "dose").headline)
    tab.click("Questions")
    tab.choose("Seen", "age")
    tab.fill("age", "60 to 70")
    mean = result.network.expect("dose", {"age": (60, 70)})["mean"]
    expect(tab.keyed("means")).to_contain_text(f"{mean:.4g}")


def test_a_notes_remedy_takes_one_click_and_can_be_undone(tab):
    tab.upload("tenfold.csv", csv(pd.concat([doses(100)] * 10)))
    tab.learn()
    tab.keyed("remedy-0").get_by_role("button").click()
    tab.wait_for_run(2)
    expect(tab.keyed("table-summary")).to_contain_text("100 rows")
    tab.click("Undo")
    tab.wait_for_run(1)


def test_a_networks_file_is_asked_with_no_table_and_fitted_to_one(tab):
    content = render(k2ga.fit(chain(), [("a", "c"), ("c", "d")]).network, "bif")
    tab.upload("own.bif", content)
    expect(tab.page.get_by_text("own.bif: 4 columns, 2 edges")).to_be_visible()
    expect(tab.keyed("bars-0")).to_contain_text("%")
    tab.visit("Learn")
    tab.upload("chain.csv", csv(chain()))
    tab.menu("options").get_by_role("tab", name="Start").click()
    tab.send("network", "own.bif", content)
    tab.click("Fit it as it is")
    tab.wait_for_run(1)
    assert connections(tab.edges()) == {"ac", "cd"}
    expect(tab.keyed("stale")).to_have_count(0)
