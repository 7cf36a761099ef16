import numpy as np
import pandas as pd
import pytest

from dashboard.session import editing, opening, staleness, steering
from dashboard.session.state import Session, Source
from dashboard.session.wording import in_page_words, typed_number
from k2ga_core import K2GAError
from k2ga_core.data.preparation import rows_outside
from sample_data import SAMPLES
from tests.dashboard.tables import chain, csv, learned, opened


@pytest.fixture
def penguins():
    return opening.open_file(Session(), Source("p.csv", SAMPLES["Penguins"].path.read_bytes()))


def column(session, name):
    return session.prepared.schema.columns[name]


def test_changing_an_option_never_reads_the_file_again(penguins, monkeypatch):
    monkeypatch.delattr("k2ga_core.reading.table.load")
    editing.change_data(penguins, "gaps", "drop")
    editing.use(penguins, "year", False)
    assert penguins.prepared.codes.shape == (7, 333)


def test_a_run_says_what_has_changed_since_it_was_made():
    session = learned(chain())
    assert not staleness.changes(session, session.result)
    editing.use(session, "d", False)
    editing.keep_rows(session, "a", ["yes"])
    steering.set_option(session, "ess", 4)
    assert [each.text for each in staleness.changes(session, session.result)] == [
        "rows are filtered by a",
        "d is left out",
        "Equivalent sample size is 4, not 1",
    ]


def test_unticking_and_ticking_leaves_a_run_up_to_date():
    session = learned(chain())
    editing.use(session, "b", False)
    editing.use(session, "b", True)
    assert not staleness.changes(session, session.result)


def test_constraints_follow_a_renamed_column_and_go_with_one_that_is_left_out(penguins):
    penguins.settings = penguins.settings.but(required_edges=[("sex", "year")])
    editing.choose(penguins, "sex", name="Sex")
    assert penguins.settings.required_edges == (("Sex", "year"),)
    editing.use(penguins, "year", False)
    assert not penguins.constraints and "1 constraint went too" in penguins.notice
    steering.undo(penguins)
    assert penguins.settings.required_edges == (("Sex", "year"),)


def test_a_merge_an_order_and_a_gap_value_all_hold(penguins):
    editing.merge_states(penguins, column(penguins, "species"), ["Adelie", "Chinstrap"], "small")
    editing.order_states(penguins, column(penguins, "species"), ["Gentoo"])
    editing.choose(penguins, "species", gap_markers=["unknown"])
    assert column(penguins, "species").states == ["Gentoo", "small"]
    assert "unknown" in column(penguins, "species").markers


def test_a_merged_bin_can_be_filtered_away_and_had_back(penguins):
    editing.choose(penguins, "body_mass_g", cuts=["3500", "4500", "5500"])
    low = column(penguins, "body_mass_g").states[:2]
    editing.merge_states(penguins, column(penguins, "body_mass_g"), low, "light")
    editing.keep_rows(penguins, "body_mass_g", {"from": "4600"})
    assert "light" not in column(penguins, "body_mass_g").states
    steering.undo(penguins)
    assert column(penguins, "body_mass_g").states[0] == "light"


def test_a_refused_filter_changes_nothing(penguins):
    before = penguins.settings
    with pytest.raises(K2GAError, match="No row is left"):
        editing.keep_rows(penguins, "body_mass_g", {"from": "99999"})
    assert penguins.settings is before and not penguins.undo


def test_a_filter_brings_back_no_column_and_new_rows_outside_it_are_counted():
    table = chain(rows=400).assign(deck=np.repeat(["upper", "lower"], [340, 60]))
    table["cabin"] = [f"c{i}" for i in range(340)] + ["f", "g"] * 30
    session = opened(table)
    editing.keep_rows(session, "deck", ["lower"])
    assert "cabin" not in session.prepared.schema.names
    new = pd.DataFrame({"deck": ["upper", "lower", "", "upper"]})
    assert rows_outside(new, session.settings) == {"deck": 2}


@pytest.mark.parametrize("text", ["18,65", "18, 65", "18; 65"])
def test_cuts_are_typed_with_commas_or_semicolons(text):
    assert editing.typed_cuts(text, ".") == ["18", "65"]


@pytest.mark.parametrize(("text", "decimal"), [("18,65", ","), ("1,500", ".")])
def test_a_comma_that_could_be_part_of_a_cut_is_asked_about(text, decimal):
    with pytest.raises(K2GAError, match="one cut or more"):
        editing.typed_cuts(text, decimal)


def test_rows_to_predict_for_are_read_with_the_tables_separator():
    content = csv(chain()).replace(b",", b"~")
    session = opening.open_file(Session(), Source("t.txt", content), separator="~")
    opening.take_new_rows(session, Source("new.txt", b"a~b\nyes~no\n"))
    assert list(session.new_rows.rows) == ["a", "b"]


def test_refusals_use_the_pages_words_and_leave_the_users_alone():
    with pytest.raises(K2GAError) as refusal:
        steering.set_option(Session(), "edge_penalty", -1)
    assert in_page_words(refusal.value).startswith("Edge penalty must be")
    assert in_page_words('There is no "edge_penalty".') == 'There is no "edge_penalty".'
    assert [typed_number(text) for text in ("", "2.5", "1,500")] == [None, 2.5, 1500]
    with pytest.raises(K2GAError, match="not a number"):
        typed_number("2,5")
