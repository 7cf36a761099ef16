import io
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import k2ga_core as k2ga
from k2ga_core import export
from tests.network import naive

# rain and hose make a collider at wet, so each of those arrows is settled. wind – kite is not.
GRAPH = nx.DiGraph([("rain", "wet"), ("hose", "wet"), ("wet", "slip"), ("wind", "kite")])


def garden():
    rng = np.random.default_rng(0)
    rain, hose, wind = rng.random((3, 2000)) < 0.4
    flips = rng.random((3, 2000)) < 0.1
    wet = (rain | hose) ^ flips[0]
    values = [rain, wet, hose, wet ^ flips[1], wind, wind ^ flips[2]]
    return pd.DataFrame(np.where(values, "yes", "no").T, columns=list(GRAPH))


def use(tab, table):
    tab.upload("table.csv", table.to_csv(index=False).encode())
    tab.learn()
    tab.visit("Use")


def pick(tab, kind, column):
    labels = {"seen": "Seen", "set": "Set by intervention", "watched": "Columns to show"}
    tab.choose(labels[kind], column)


def cells(tab, key):
    return tab.keyed(key).locator("td").all_text_contents()


def downloaded(tab, label):
    return pd.read_csv(io.BytesIO(tab.download(label)))


def test_drivers_are_ranked_and_charted_and_an_outcome_can_be_said_to_cause_nothing(tab):
    table = garden()
    use(tab, table)
    tab.choose("Outcome", "slip")
    expect(tab.keyed("rates").locator(".annotation").first).to_have_text("wet")
    assert cells(tab, "drivers")[0] == "wet"
    assert "no path" in cells(tab, "drivers")
    rates = (table["slip"] == "no").groupby(table["wet"]).mean()
    assert tab.traces("rates")[0]["x"][:2] == pytest.approx(rates.tolist())

    tab.choose("Outcome", "wet")
    tab.button("This outcome causes nothing").click()
    expect(tab.page.get_by_text("Run 2:")).to_be_visible()
    expect(tab.button("This outcome causes nothing")).to_be_disabled()
    tab.visit("Learn")
    assert ("slip", "wet") in tab.edges()
    assert not [edge for edge in tab.edges() if edge[0] == "wet"]


def test_seeing_and_setting_are_kept_apart_and_the_question_survives_a_reload(tab):
    table = garden()
    network = k2ga.learn(table).network
    use(tab, table)
    tab.click("Questions")
    pick(tab, "watched", "rain")
    pick(tab, "seen", "wet")
    tab.choose("wet", "yes")
    seen = network.query("rain", {"wet": "yes"})
    expect(tab.keyed("bars-0")).to_contain_text(f"{seen['yes']:.1%}")
    now, _, before, *_ = tab.traces("bars-0")
    assert now["x"] == pytest.approx(seen.tolist())
    assert before["x"] == pytest.approx(network.query("rain").tolist())

    tab.keyed("evidence-seen").get_by_role("button", name=re.compile("clear", re.I)).first.click()
    expect(tab.keyed("bars-key")).to_contain_text("with nothing known")
    pick(tab, "set", "wet")
    tab.choose("wet", "no")
    expect(tab.keyed("effect")).to_contain_text('"wet"')
    expect(tab.keyed("bars-0")).to_contain_text("no path in this network")
    expect(tab.page.get_by_text("no hidden common causes")).to_be_visible()
    assert tab.traces("bars-0")[0]["x"] == pytest.approx(before["x"])

    pick(tab, "set", "wind")
    tab.choose("wind", "no")
    pick(tab, "watched", "kite")
    tab.page.reload()
    expect(tab.keyed("bars-key")).to_contain_text("20 resampled networks")
    expect(tab.keyed("bars-1")).to_contain_text("–")
    effect = network.intervene("kite", {"wet": "no", "wind": "no"})
    low, reach, *_ = tab.traces("bars-1")
    assert low["x"] == pytest.approx(effect["low"].tolist())
    assert reach["x"] == pytest.approx((effect["high"] - effect["low"]).tolist())
    assert min(reach["x"]) > 0.2


def test_tables_predictions_and_synthetic_rows_download_as_python_gives_them(tab):
    table = garden()
    network = k2ga.learn(table).network
    use(tab, table)
    tab.click("Tables")
    tab.choose("Column", "wet")
    lines = downloaded(tab, "Table as CSV")
    assert lines["rows"].tolist() == table.groupby(["rain", "hose"]).size().tolist()
    assert lines["yes"].tolist() == pytest.approx(network.table("wet")["yes"].tolist())

    tab.click("Predict")
    tab.send("rows", "wrong.csv", b"size,colour\n1,red\n2,blue\n")
    expect(tab.page.get_by_text("none of the network's columns")).to_be_visible()
    tab.send("rows", "new.csv", b"id;rain;slip\n1;yes;yes\n2;;no\n3;hail;\n")
    expect(tab.keyed("prediction-report")).to_contain_text("taken as unknown: rain (1)")
    found = downloaded(tab, "Download the predictions")
    known = [{"rain": "yes", "slip": "yes"}, {"slip": "no"}, {}]
    assert found["P(yes)"].tolist() == pytest.approx(
        [network.query("wet", k)["yes"] for k in known]
    )
    assert found[["id", "predicted wet"]].to_numpy().tolist() == [[1, "yes"], [2, "no"], [3, "yes"]]

    tab.click("Synthetic rows")
    tab.fill("Rows", 25)
    drawn = downloaded(tab, "Download the rows")
    assert drawn.to_numpy().tolist() == network.sample(25).to_numpy().tolist()


def test_hostile_names_show_as_typed_in_every_section(tab):
    image, link, stars, formula = naive.HOSTILE
    states = {name: ["<b>x</b>", "=2+2", "$y$"] for name in naive.HOSTILE}
    chain = nx.path_graph(naive.HOSTILE, nx.DiGraph)
    use(tab, naive.random_table(np.random.default_rng(0), chain, 600, states))
    tab.choose("Outcome", stars)
    for text in (image, link, formula, "<b>x</b>", "$y$"):
        expect(tab.keyed("rates")).to_contain_text(text)
    tab.click("Questions")
    pick(tab, "seen", link)
    expect(tab.keyed("evidence-seen").locator("label").last).to_have_text(link)
    tab.click("Tables")
    expect(tab.page.get_by_text(f"{stars}.")).to_be_visible()
    tab.click("Synthetic rows")
    rows = downloaded(tab, "Download the rows")
    assert list(rows) == [image, link, stars, "'=1+1"]
    assert "'=2+2" in set(rows[image])


def test_the_html_export_draws_offline_with_its_names_as_text(chromium, tmp_path):
    names = [*naive.HOSTILE, "</script><script>alert(2)</script>", "<a href=x>link</a>"]
    export.write(nx.path_graph(names, nx.DiGraph), path := tmp_path / "net.html")
    page, faults = chromium.new_page(offline=True), []
    page.on("request", lambda request: faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append("alert"), dialog.dismiss()))
    page.goto(path.as_uri())
    assert page.evaluate("network.body.data.nodes.getIds()") == names
    place = page.evaluate("name => network.canvasToDOM(network.getPosition(name))", names[0])
    page.mouse.move(place["x"], place["y"], steps=3)
    expect(page.locator(".vis-tooltip")).to_have_text(names[0])
    page.close()
    assert faults == [path.as_uri()]


def test_evidence_stays_with_its_column_when_an_earlier_one_is_left_out(tab):
    use(tab, garden())
    tab.click("Questions")
    pick(tab, "seen", "hose")
    tab.choose("hose", "yes")
    tab.visit("Data")
    tab.tick("rain")
    tab.visit("Use")
    tab.click("Learn again")
    expect(tab.page.get_by_text("Run 2: 5 columns")).to_be_visible()
    expect(tab.keyed("evidence-seen").get_by_test_id("stMultiSelect").last).to_contain_text("yes")
