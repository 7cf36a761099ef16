import io
import re

import pandas as pd
from playwright.sync_api import expect

import k2ga_core as k2ga
from k2ga_core.studies.goals import GOALS


def points(tab):
    return tab.keyed("tune-history").locator(".scatterlayer .trace").first.locator(".point")


def test_a_study_grows_survives_a_reload_stops_and_gives_its_best_settings(tab):
    tab.sample("Asia")
    tab.menu("options")
    tab.fill("Edge penalty", 1000)
    tab.close_menu()
    tab.visit("Tune")
    tab.fill("Trials", 5000)
    tab.button("Start").click()
    expect(points(tab).first).to_be_attached()
    seen = points(tab).count()
    expect(points(tab).nth(seen + 6)).to_be_attached()
    tab.page.reload()
    expect(tab.page.get_by_text(re.compile(r"of 5,000 trials, about .* left"))).to_be_visible()
    for chart in ("importance", "slices", "parallel"):
        expect(tab.keyed(f"tune-{chart}").locator(".trace").first).to_be_attached()
    tab.button("Stop").click()
    expect(tab.keyed("tune-summary")).to_contain_text("rial")
    trials = pd.read_csv(io.BytesIO(tab.download("Trials as CSV")))
    assert seen + 6 < len(trials) < 5000

    tab.click("Learn with the best")
    tab.wait_for_run(1)
    tab.menu("options")
    tab.close_menu()
    expect(tab.keyed("stale")).to_have_count(0)
    tab.menu("download")
    project = k2ga.load(tab.download("Save project"))
    best, used = project.studies[-1].best.point, project.runs[0].settings
    assert (used.score, used.max_parents) == (best.get("score"), best["max_parents"])
    assert used.edge_penalty == best["edge_penalty"] < 1000
    assert project.studies[0].done == len(trials)


def test_ranges_are_edited_a_bad_plan_is_refused_and_a_study_is_continued(tab):
    tab.sample("Penguins")
    tab.visit("Tune")
    tab.choose("Goal", GOALS["predict"].label)
    tab.click("Start")
    expect(tab.page.get_by_role("alert")).to_contain_text("Choose the column to predict")
    tab.choose("Column to predict", "species")
    tab.fill("Trials", 3)
    tab.menu("ranges")
    tab.fill("Bins, from", 7)
    tab.fill("Folds", 2)
    tab.close_menu()
    tab.click("Start")
    expect(tab.keyed("tune-summary")).to_contain_text("of 3")
    tab.visit("Data")
    tab.visit("Tune")
    expect(tab.field("Trials")).to_have_value("3")
    expect(tab.keyed("tune-title")).to_contain_text("species")
    fit = next(iter(GOALS.values())).label  # its trials train no predictor, so 28 are quick
    tab.choose("Goal", fit)
    tab.click("Start")
    expect(tab.keyed("tune-title")).to_contain_text(fit)
    expect(tab.keyed("tune-summary")).to_contain_text("of 3")
    tab.click("Continue with 25 trials")
    expect(tab.keyed("tune-summary")).to_contain_text("of 28")
    trials = pd.read_csv(io.BytesIO(tab.download("Trials as CSV")))
    assert set(trials["bins"][1:].dropna()) <= {7, 8} and len(trials) == 28
