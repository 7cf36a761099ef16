from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.export import report
from k2ga_core.export.links import contrast

CAUSE, OUTCOME = "</pre><script>alert(1)</script>", "<img src=x> {{ 7*7 }} \u202e"
QUICK = {"patience": 3, "threads": 1}


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.attributes, self.pieces, self.code = set(), set(), [], ""
        self.feed(content.decode())
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.pieces.append(data)
        self.code += data * (self.lasttag == "pre")


@pytest.fixture(scope="module")
def table():
    cause = np.repeat(["no", "yes"], 200)
    outcome = np.repeat(["<b>", "=1+1", "<b>", "=1+1"], [160, 40, 50, 150])
    size = np.random.default_rng(0).normal(size=400) + 5 * (cause == "yes")
    return pd.DataFrame({CAUSE: cause, OUTCOME: outcome, "size": size, "same": "always"})


@pytest.fixture(scope="module")
def result(table):
    return k2ga.learn(table, **QUICK)


def test_a_report_keeps_names_as_text_and_fetches_nothing(result, tmp_path):
    result.report(tmp_path / "r.html", [result.effect(OUTCOME, CAUSE)])
    page = Page((tmp_path / "r.html").read_bytes())
    assert "svg" in page.tags
    assert not page.tags & {"script", "img", "link", "a", "b"}
    assert not page.attributes & {"src", "href", "xlink:href"}
    assert CAUSE in page.text and "{{ 7*7 }} \\u202e" in page.text
    assert "same" in page.text and "left out" in page.text


def test_a_link_is_told_by_the_rows_own_figures(result, table):
    words = contrast(result.dataset, CAUSE, OUTCOME).words
    assert '"=1+1" in 75% of cases, against 20% where it is "no"' in words
    mean = table["size"][200:].mean()
    assert f'is "yes", size averages {mean:.1f}' in contrast(result.dataset, CAUSE, "size").words


def test_the_code_in_a_report_repeats_its_run_and_its_effects(table, tmp_path, capsys):
    table.to_csv(path := tmp_path / "rows.csv", index=False)
    result = k2ga.learn(path, seed=3, **QUICK)
    effect = result.effect("size", CAUSE, values=("yes", "no"))
    names = {}
    exec(Page(report.html(result, [effect], str(path))).code, names)
    assert names["result"].edges == result.edges
    assert capsys.readouterr().out.strip() == effect.summary


def test_notes_and_studies_are_told(table):
    few = table[::20].set_axis([*"abcd"], axis=1)
    result = k2ga.learn(few, **QUICK)
    assert result.notes
    studies = [
        k2ga.bootstrap(few, 2, **QUICK),
        k2ga.cross_validate(few, 2, **QUICK),
        k2ga.tune(few, optimizer="random", trials=1, folds=2, **QUICK),
    ]
    text = Page(report.html(result, studies)).text
    for told in *result.notes, "on 2 random halves", studies[1].summary, studies[2].summary:
        assert told in text


def test_what_is_no_study_or_no_page_is_refused(result, tmp_path):
    with pytest.raises(k2ga.K2GAError, match="not 3"):
        result.report(tmp_path / "r.html", [3])
    with pytest.raises(k2ga.K2GAError, match=r"must end in \.html"):
        result.report(tmp_path / "r.pdf")
    assert not list(tmp_path.iterdir())
