import pytest
from playwright.sync_api import expect

from tests.dashboard.tables import chain, connections, csv, start_endless, wait_for_connections


@pytest.fixture
def learned(tab):
    tab.upload("chain.csv", csv(chain()))
    tab.learn()
    assert connections(tab.edges()) == {"ab", "bc", "cd"}
    return tab


def between(tab, pair):
    return next(edge for edge in tab.edges() if set(edge) == set(pair))


def drawn_edge(tab, source, target):
    return next(e for e in tab.drawn()["edges"] if (e["from"], e["to"]) == (source, target))


def open_constraints(tab, part):
    tab.menu("constraints").get_by_role("tab", name=part).click()


def test_a_forbidden_connection_goes_the_page_says_what_it_cost_and_undo_brings_it_back(learned):
    places = learned.drawn()["nodes"]
    learned.act("Forbid", "b", "c")
    learned.wait_for_run(2)
    assert "bc" not in connections(learned.edges())
    assert learned.drawn()["nodes"] == places
    learned.wait_until(lambda: learned.heatmap()["b", "c"] == "0: forbidden")
    for words in ("Forbid b – c", "Cost", "Went", "Came"):
        expect(learned.keyed("change")).to_contain_text(words)

    learned.click("Undo")
    learned.wait_for_run(1)
    assert connections(learned.edges()) == {"ab", "bc", "cd"}
    expect(learned.button("Undo")).to_be_disabled()


def test_a_direction_is_forbidden_and_an_edge_reversed_and_required(learned):
    source, target = between(learned, "ab")
    assert not drawn_edge(learned, source, target)["arrows"]["to"]["enabled"]
    learned.act("Forbid direction", source, target)
    learned.wait_for_run(2)
    assert drawn_edge(learned, target, source)["arrows"]["to"]["enabled"]

    source, target = between(learned, "cd")
    learned.act("Reverse", source, target)
    learned.wait_for_run(3)
    assert drawn_edge(learned, target, source)["arrows"]["from"]["enabled"]

    learned.act("Require", *(edge := between(learned, "ab")))
    learned.wait_for_run(4)
    assert drawn_edge(learned, *edge)["arrows"]["from"]["enabled"]


def test_closing_a_menu_or_swiping_selects_nothing_and_a_click_on_a_cell_does(learned):
    box = learned.keyed("heatmap").locator(".nsewdrag").bounding_box()
    x, y, mouse = box["x"] + 0.95 * box["width"], box["y"] + 20, learned.page.mouse
    menu = learned.menu("options")
    mouse.click(x, y)
    expect(menu).to_have_count(0)
    mouse.down()
    mouse.move(x, y + 30, steps=3)
    mouse.up()
    learned.click("Members")
    expect(learned.keyed("selection")).to_contain_text("Click an edge")
    expect(learned.keyed("constraints")).to_contain_text("Constraints (0)")

    learned.click_cell("c", "d")
    learned.button("Forbid").click()
    learned.wait_for_run(2)
    assert "cd" not in connections(learned.edges())
    learned.click_cell("d", "c")
    learned.button("Allow again").click()
    learned.wait_for_run(3)
    assert connections(learned.edges()) == {"ab", "bc", "cd"}


def test_tiers_hold_and_the_list_is_saved_emptied_and_loaded(learned):
    open_constraints(learned, "Tiers")
    learned.choose("Tier 1", "d")
    learned.choose("Tier 2", "c")
    learned.click("Apply tiers")
    learned.wait_for_run(2)
    assert drawn_edge(learned, "d", "c")["arrows"]["to"]["enabled"]

    learned.page.get_by_role("tab", name="Add").click()
    learned.choose("From", "a")
    learned.choose("To", "b")
    learned.click("Add constraint")
    learned.wait_for_run(3)
    learned.page.get_by_role("tab", name="Save or load").click()
    saved = learned.download("Save as CSV")
    learned.page.get_by_role("tab", name="List").click()
    expect(learned.keyed("constraint-list")).to_contain_text("Tier 1: d")
    learned.click("Remove all")
    learned.wait_for_run(4)
    assert "ab" in connections(learned.edges())

    learned.page.get_by_role("tab", name="Save or load").click()
    learned.send("constraints", "constraints.csv", saved)
    learned.wait_for_run(5)
    assert "ab" not in connections(learned.edges()) and ("d", "c") in learned.edges()
    learned.send("constraints", "typo.csv", b"kind,from,to\nrequire,aa,b\n")
    expect(learned.page.get_by_role("alert")).to_contain_text('The nearest is "a"')
    expect(learned.keyed("constraints")).to_contain_text("Constraints (3)")


def test_a_change_in_mid_run_takes_effect_in_that_run_and_is_marked(tab):
    start_endless(tab)
    wait_for_connections(tab, present=["bc"])
    tab.act("Forbid", "b", "c")
    expect(tab.keyed("notice")).to_contain_text("Forbid b – c")
    wait_for_connections(tab, absent=["bc"])
    expect(tab.keyed("score-chart")).to_contain_text("Constraints changed")
    tab.button("Stop").click()
    tab.wait_for_run(1)
    assert "bc" not in connections(tab.edges())


def test_an_uploaded_heatmap_starts_the_search_and_its_zero_forbids(learned):
    learned.menu("options").get_by_role("tab", name="Start").click()
    learned.send("start", "c.csv", b",a,b,c,d\na,0,0,1,1\nb,1,0,1,1\nc,1,1,0,1\nd,1,1,1,0\n")
    learned.close_menu()
    learned.learn()
    assert "ab" not in connections(learned.edges())
    learned.wait_until(lambda: learned.heatmap()["b", "a"] == "0: forbidden")
