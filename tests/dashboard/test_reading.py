from playwright.sync_api import expect

from tests.dashboard.tables import HOSTILE, chain, csv, open_with


def nodes(tab):
    return {node["id"] for node in tab.drawn()["nodes"]}


def test_a_found_column_shows_its_blanket_and_a_clicked_one_its_table(tab):
    tab.upload("chain.csv", csv(chain("abcdef")))
    tab.learn()
    tab.choose("Find a column", "c")
    tab.tick("Blanket")
    tab.page.wait_for_function("k2gaNetworks.network.nodes.length == 3")
    assert nodes(tab) == set("bcd")
    tab.click_network("d")
    expect(tab.keyed("probability-table")).to_be_visible()
    tab.click("Back to the charts")
    expect(tab.keyed("heatmap")).to_be_visible()


def test_a_dragged_node_stays_where_it_was_put(tab):
    tab.upload("chain.csv", csv(chain()))
    tab.learn()
    x, y = tab.point_of("a")
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    tab.page.mouse.move(x + 120, y, steps=6)
    tab.page.mouse.up()
    dropped = tab.point_of("a")
    tab.learn()
    assert dropped[0] > x + 60 and tab.point_of("a") == dropped


def test_the_heatmap_replays_and_switches_to_the_members(tab):
    tab.upload("chain.csv", csv(chain()))
    tab.learn()
    last = tab.heatmap()
    tab.page.get_by_role("slider").press("Home")
    tab.wait_until(lambda: tab.heatmap() != last)
    tab.click("Members")
    tab.wait_until(lambda: tab.heatmap()["a", "b"].endswith("of members"))


def test_a_wide_heatmap_zooms_in_at_a_click(tab):
    open_with(tab, chain([f"c{i}" for i in range(60)]), patience=2)
    tab.learn()
    expect(tab.keyed("panel-charts")).to_contain_text("Click to zoom in")
    tab.keyed("heatmap").locator(".nsewdrag").click(position={"x": 30, "y": 30})
    expect(tab.button("Show all columns")).to_be_visible()
    expect(tab.keyed("heatmap").locator(".ytick")).to_have_count(24)
    tab.choose("Find a column", "c40")
    tab.wait_until(lambda: {("c40", "c39"), ("c40", "c41")} <= set(tab.heatmap()))


def test_hostile_names_are_shown_as_typed(tab):
    names = [*HOSTILE, ":smile: a -> b", ":material/home: www.a.bc"]
    open_with(tab, chain(names), forbidden_pairs=[names[:2], names[2:4], names[4:]])
    tab.learn()
    assert nodes(tab) == set(names)
    expect(tab.keyed("heatmap").locator(".ytick")).to_have_count(len(names))
    ticks = tab.keyed("heatmap").locator(".ytick").all_text_contents()
    assert {tick.rstrip("0123456789").strip() for tick in ticks} == set(names)
    tab.menu("constraints")
    for name in names:
        expect(tab.keyed("constraint-list")).to_contain_text(name)
    assert tab.keyed("constraint-list").locator("img, a, em, .katex").count() == 0
    tab.click("Remove all")
    tab.wait_for_run(2)
    expect(tab.keyed("change")).to_contain_text(HOSTILE[0])
    tab.close_menu()
    for view in ("Data", "Runs", "Confidence", "Use", "Check", "Tune"):
        tab.visit(view)
        assert tab.page.locator("img[src$=x], .katex, [data-testid=stException]").count() == 0
