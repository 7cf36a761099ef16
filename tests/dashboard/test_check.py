import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import k2ga_core as k2ga

NAME = "![](http://127.0.0.1:9/x) *a* $b$"
STATES = ["<img src=x>", "<b>bold</b>", "=1+1"]


def test_the_page_gives_pythons_figures_and_shows_names_as_typed(tab):
    rng = np.random.default_rng(0)
    cause = rng.integers(3, size=300)
    effect = np.where(rng.random(300) < 0.8, cause, rng.integers(3, size=300))
    table = pd.DataFrame({"cause": cause, NAME: np.array(STATES)[effect]})
    content = table.to_csv(index=False).encode()
    checked = k2ga.cross_validate(k2ga.read_table(content, name="odd.csv"), target=NAME)
    tab.upload("odd.csv", content)
    tab.visit("Check")
    tab.choose("Column to predict", NAME)
    tab.click("Cross-validate")
    expect(tab.page.get_by_text("in 5 folds")).to_be_visible()
    for figure in (checked.log_likelihood, checked.no_edges, checked.f1):
        expect(tab.keyed("check-figures")).to_contain_text(f"{figure:.3f}")
    expect(tab.page.get_by_text(f"Each state of {NAME}")).to_be_visible()
    expect(tab.keyed("check-rivals")).to_contain_text(f"Network{checked.log_loss:.3f}")
    for state in STATES:
        expect(tab.keyed("check-confusion")).to_contain_text(state)
        expect(tab.keyed("check-roc")).to_contain_text(state)
    tab.visit("Data")
    tab.visit("Check")
    expect(tab.page.get_by_role("combobox", name="Column to predict")).to_have_value(NAME)
    expect(tab.keyed("check-title")).to_contain_text(f"Predicting {NAME}")
    tab.page.reload()
    expect(tab.keyed("check-figures")).to_contain_text(f"{checked.f1:.3f}")


def test_a_number_typed_just_before_the_click_counts_and_a_stopped_study_is_marked(tab):
    tab.sample("Asia")
    tab.visit("Check")
    tab.field("Folds").fill("3")
    tab.button("Cross-validate").click()
    expect(tab.keyed("check-title")).to_contain_text("in 3 folds")
    expect(tab.button("Cross-validate")).to_be_enabled()
    tab.field("Folds").fill("1000")
    tab.button("Cross-validate").click()
    expect(tab.keyed("check-title")).to_contain_text(re.compile(r"in \d\d+ folds"))
    tab.button("Stop").click()
    expect(tab.keyed("partial")).to_contain_text("of 1,000 folds")
    tab.click("Discard")
    expect(tab.keyed("check-title")).to_contain_text("in 3 folds")
