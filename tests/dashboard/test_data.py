import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import k2ga_core as k2ga
from k2ga_core.reading.delimited import LONG_BYTES
from sample_data import SAMPLES
from tests.dashboard.tables import HOSTILE, chain, csv
from tests.shared import shared_path


def look_at(tab, *file):
    if not tab.page.url.split("?")[0].endswith("/"):
        tab.visit("Learn")
    tab.upload(*file)
    tab.visit("Data")


def summary(tab):
    return expect(tab.keyed("table-summary"))


def grid(tab, key):
    return tab.keyed(key).locator("table")


def learned_pairs(tab):
    tab.keyed("data-learn").locator("button").click()
    tab.wait_for_run(1)
    return set(map(frozenset, tab.edges()))


def test_a_skipped_block_is_named_and_can_be_filtered_out(tab):
    look_at(tab, shared_path("inputs/flying-etiquette.csv"))
    summary(tab).to_contain_text("1,040 rows")
    expect(tab.page.get_by_role("status").filter(has_text='is "Never" skipped')).to_be_visible()
    tab.click("Leave out these 166 rows")
    summary(tab).to_contain_text("874 rows")
    tab.click("Rows")
    tab.click("Remove")
    summary(tab).to_contain_text("1,040 rows")


def test_rows_can_be_skipped_from_the_preview(tab):
    look_at(tab, shared_path("inputs/steak-survey.csv"))
    expect(grid(tab, "column-table")).to_contain_text("situations: <br>In Lottery A")
    tab.click("File")
    expect(grid(tab, "first-rows").locator("tbody tr").nth(1)).to_contain_text("skipped")
    tab.choose("Rows to skip", "3")
    tab.click("Read again")
    tab.click("Columns")
    summary(tab).to_contain_text("549 rows")


def test_awkward_cells_are_reported_column_by_column(tab):
    lines = [
        "grade;answer;tick;same;price;price;",
        *[
            "None;Yes;x;k;1,5;$40;p",
            "NA; yes;;k;2,25;$9;q",
            "mild;No;x;k;;$9;p",
            ";Yes;x;k;1,5;$9;q",
        ]
        * 5,
    ]
    look_at(tab, "cells.csv", "\n".join(lines).encode())
    summary(tab).to_contain_text("20 rows and 6 columns used: 1 column left out, 10 gaps")
    for text in (
        "Merged spellings",
        "only one other value",
        'Every row is "k"',
        'also "price"',
        "It had no name",
    ):
        expect(grid(tab, "column-table")).to_contain_text(text)


def test_a_file_that_cannot_be_read_can_be_read_another_way(tab):
    look_at(tab, "ragged.csv", b"a,b\nx,1\ny,2,3\ny,2\nx,1\n")
    expect(tab.page.get_by_role("alert")).to_contain_text("Line 3 has 3 cells")
    tab.choose("Rows to skip", "3")
    tab.click("Read again")
    tab.click("Columns")
    summary(tab).to_contain_text("3 rows and 2 columns used")
    tab.click("File")
    tab.choose("Header row", "none: every row is data")
    tab.click("Read again")
    tab.click("Columns")
    summary(tab).to_contain_text("4 rows and 2 columns used")


def test_a_table_with_one_usable_column_can_be_put_right(tab):
    look_at(tab, "dates.csv", b"day,b\n" + b"01/02/2024,x\n03/04/2024,y\n" * 5)
    expect(tab.page.get_by_role("alert")).to_contain_text("day or the month first")
    tab.click("One column")
    tab.choose("Column", "day")
    tab.choose("01/02/2024 is", "1 February")
    expect(grid(tab, "column-details")).to_contain_text("2024-04-03")


def test_columns_can_be_left_out_renamed_cut_merged_ordered_and_filtered(tab):
    look_at(tab, SAMPLES["Penguins"].path)
    tab.tick("year")
    summary(tab).to_contain_text("7 columns used")

    tab.click("One column")
    states = grid(tab, "column-details").locator("tbody tr td:first-child")
    for state in ("Adelie", "Chinstrap"):
        tab.choose("States to merge", state)
    tab.click("Merge states")
    tab.choose("States, first to last", "Gentoo")
    expect(states).to_have_text(["Gentoo", "Adelie or Chinstrap"])
    tab.choose("Column", "body_mass_g")
    tab.fill("Short name", "mass")
    tab.fill("Own cuts", "heavy")
    expect(tab.keyed("refusal")).to_contain_text("must be numbers")
    tab.fill("Own cuts", "4000")
    expect(states).to_have_text(["under 4000", "4000 and over"])

    tab.click("Rows")
    tab.choose("Keep only the rows where", "island")
    tab.choose("is one of", "Biscoe")
    summary(tab).to_contain_text("168 rows")
    tab.choose("Keep only the rows where", "flipper_length_mm")
    tab.fill("is from", 999)
    expect(tab.keyed("refusal")).to_contain_text("No row is left")
    expect(tab.field("is from")).to_have_value("")
    tab.fill("is from", 190)
    summary(tab).to_contain_text("145 rows")
    assert "mass" in set().union(*learned_pairs(tab))


def test_two_quick_ticks_far_down_hit_those_two_and_every_view_says_so(tab):
    tab.upload("wide.csv", csv(chain([f"a column with a very long name, {i}" for i in range(60)])))
    tab.learn()
    tab.visit("Data")
    ticks = tab.keyed("column-ticks").locator("label")
    ticks.last.scroll_into_view_if_needed()
    boxes = [ticks.nth(number).bounding_box() for number in (50, 51)]
    for box, left in zip(boxes, (59, 58), strict=True):
        tab.page.mouse.click(box["x"] + 8, box["y"] + 10)
        summary(tab).to_contain_text(f"{left} columns used")
    for view in ("Learn", "Use", "Runs"):
        tab.visit(view)
        expect(tab.keyed("stale")).to_contain_text(re.compile("50 is left out; .* 51 is left out"))
    tab.click("Learn again")
    expect(tab.keyed("runs")).to_contain_text("2 (on show)")
    expect(tab.keyed("stale")).to_have_count(0)


def test_hostile_names_and_states_show_as_typed(tab):
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.choice([f"{name} 1", f"{name} 2"], 80) for name in HOSTILE})
    table.loc[table[HOSTILE[1]].str.endswith("1"), HOSTILE[2:]] = ""
    look_at(tab, "*odd*.csv", table.to_csv(index=False).encode())
    expect(tab.keyed("beside-data")).to_contain_text("*odd*.csv")
    expect(
        tab.page.get_by_text(f'"{HOSTILE[1]}" is "{HOSTILE[1]} 1" skipped').first
    ).to_be_visible()
    for name in HOSTILE:
        expect(grid(tab, "column-table")).to_contain_text(name)
    tab.click("One column")
    tab.choose("States, first to last", f"{HOSTILE[0]} 2")
    expect(grid(tab, "column-details").locator("tbody td").first).to_have_text(f"{HOSTILE[0]} 2")
    expect(tab.page.get_by_test_id("stMain").locator("img")).to_have_count(0)


def test_a_long_file_is_previewed_filtered_learned_and_saved_whole(tab, tmp_path):
    header, rows = SAMPLES["Penguins"].path.read_bytes().split(b"\n", 1)
    copies = LONG_BYTES // len(rows) + 1
    (path := tmp_path / "long.csv").write_bytes(header + b"\n" + rows * copies)
    look_at(tab, path)
    summary(tab).to_contain_text(f"{344 * copies:,} rows and 8 columns used")
    tab.click("Rows")
    tab.choose("Keep only the rows where", "island")
    tab.choose("is one of", "Biscoe")
    summary(tab).to_contain_text(f"{168 * copies:,} rows")
    expect(grid(tab, "preview").locator("tbody tr").first).to_contain_text("Biscoe")
    assert learned_pairs(tab)
    tab.menu("download")
    assert k2ga.load(tab.download("Save project")).table.equals(k2ga.read_table(path))
