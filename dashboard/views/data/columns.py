"""Which columns are used, and what became of each."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.components import fields, options, sheet
from dashboard.session import editing
from dashboard.session.state import Session
from dashboard.text import plain
from dashboard.views.data import rows
from k2ga_core.data import Prepared
from k2ga_core.data.columns.outcome import Outcome

_TO_A_PAGE = 60
_SHORT_NAME = 24


def show(session: Session, prepared: Prepared) -> None:
    places = _page(session, prepared)
    outcomes = [prepared.outcomes[place] for place in places]
    # The ticks come before all that a tick changes, so that they never move.
    width = 190 if all(len(each.source) <= _SHORT_NAME for each in outcomes) else 340
    with st.grid(min_column_width=width, gap=("xxsmall", "small"), key="column-ticks"):
        for each in outcomes:
            use = partial(editing.use, session, each.source)
            fields.tick(
                plain(each.source), fields.Slot(f"use-{each.source}", bool(each.column), use)
            )
    account = session.account if len(prepared.schema.names) > 1 else prepared
    st.container(key="table-summary").markdown(plain(account.summary))
    rows.offer_filters(session, prepared)
    lines = session.remember(
        "column lines",
        (id(account), prepared, places),
        lambda: _lines(prepared, account.report, places),
    )
    sheet.show(lines, "column-table", {"Values": sheet.histogram}, height=None)
    options.edit_data(session, ["gaps", "gap_markers", "bins", "binning"])


def _page(session: Session, prepared: Prepared) -> list[int]:
    """The places of the columns on show."""
    form, places = session.forms.data, list(range(len(prepared.outcomes)))
    if len(places) <= _TO_A_PAGE:
        return places
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = fields.text("Find columns", fields.of(form, "search"), width=260).casefold()
        places = [i for i in places if wanted in prepared.outcomes[i].source.casefold()]
        pages = max(1, -(-len(places) // _TO_A_PAGE))
        page = fields.number(f"Page, of {pages}", fields.of(form, "page"), 1, pages, width=140)
    return places[(page - 1) * _TO_A_PAGE : page * _TO_A_PAGE]


def _lines(prepared: Prepared, report: pd.DataFrame, places: list[int]) -> pd.DataFrame:
    report, outcomes = report.iloc[places], [prepared.outcomes[i] for i in places]
    renamed = (" (as " + report["name"] + ")").where(report["name"] != report["column"], "")
    return pd.DataFrame(
        {
            "Column": report["column"] + renamed,
            "Kind": report["kind"],
            "States": report["states"].where(report["used"]).astype("Int64"),
            "Gaps": report["gaps"].where(report["gaps"] > 0).astype("Int64"),
            "Values": pd.Series([_bars(prepared, each) for each in outcomes], report.index, object),
            "What was done": report["notes"],
        }
    )


def _bars(prepared: Prepared, outcome: Outcome) -> list[int] | None:
    if outcome.histogram or not outcome.column:
        return outcome.histogram or None
    codes = prepared.codes[prepared.schema.names.index(outcome.name)]
    return np.bincount(codes)[: len(outcome.column.states)].tolist()
