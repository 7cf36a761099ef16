"""Predict a column for uploaded rows, and draw synthetic rows."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from dashboard.components import fields, sheet
from dashboard.session import opening
from dashboard.session.state import Session
from dashboard.text import counted, plain, shortened
from dashboard.views.use import choices
from k2ga_core.data.preparation import rows_outside
from k2ga_core.network import Network
from k2ga_core.reading.layout import distinct_names

PREVIEW_ROWS, PREVIEW_COLUMNS, NAMED = 50, 60, 5
MOST_CELLS = 40_000_000


def show(session: Session, network: Network) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        target = choices.column(session, network, "Column to predict")
    with right:
        label = "Rows with the same columns. Blanks and absent columns are fine."
        fields.uploader(label, "rows", partial(opening.take_new_rows, session))
    if session.new_rows is None:
        st.caption("Upload rows to get a prediction for each, or to have their gaps filled.")
        return
    upload = session.new_rows
    name, rows = upload.name, upload.rows
    run = choices.run(session)

    def work() -> tuple[pd.DataFrame, pd.Series, dict[str, int]]:
        chances = network.predict_probabilities(rows, target)
        is_number = network.schema.columns[target].bin_codes
        predicted = network.predict(rows, target) if is_number else network.likeliest(chances)
        return chances, predicted, rows_outside(rows, run.settings) if run else {}

    with st.spinner("Predicting…", show_time=True):
        chances, predicted, outside = session.remember("predicted", (network, target, upload), work)
    choices.caution(chances.attrs)
    for column, count in outside.items():
        st.warning(
            f"The filter on {plain(column)} would leave out {counted(count, 'row')} of these. "
            "The network has learned from no such row, so do not trust those predictions."
        )

    def joined(count: int) -> pd.DataFrame:
        some = chances.head(count)
        whole = pd.concat([predicted.head(count), some, rows.head(count)], axis=1)
        added = [f"predicted {target}", *(f"P({state})" for state in some.columns)]
        return whole.set_axis(distinct_names([*added, *rows.columns]), axis=1)

    with st.container(horizontal=True, vertical_alignment="center"):
        sheet.download(
            "Download the predictions",
            lambda: joined(len(rows)),
            f"{Path(name).stem}-predicted.csv",
            type="primary",
        )
        sheet.download(
            "With every gap filled",
            lambda: network.impute(rows),
            f"{Path(name).stem}-filled.csv",
            icon=None,
        )
    st.container(key="prediction-report").markdown(_report(name, chances))
    _preview(joined(PREVIEW_ROWS))


def show_synthetic(session: Session, network: Network) -> None:
    form = session.forms.use
    most = min(1_000_000, MOST_CELLS // len(network.graph))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = fields.number("Rows", fields.of(form, "rows"), 1, most, step=1000, width=160)
        seed = fields.number("Seed", fields.of(form, "seed"), 0, 2**31, width=160)
        with st.spinner("Drawing…"):
            rows = session.remember(
                "synthetic", (network, count, seed), lambda: network.sample(count, seed)
            )
        sheet.download(
            "Download the rows",
            lambda: rows,
            "synthetic.csv",
            type="primary",
        )
    st.caption(
        "Rows drawn from the network. They are not anonymous: "
        "a rare combination in your table can come out again."
    )
    _preview(rows.head(PREVIEW_ROWS))


def _report(name: str, chances: pd.DataFrame) -> str:
    def listed(items: list[str]) -> str:
        more = f" and {len(items) - NAMED:,} more" if len(items) > NAMED else ""
        return ", ".join(items[:NAMED]) + more

    text = f"{counted(len(chances), 'row')} of {plain(name)}."
    if unseen := chances.attrs["unseen"]:
        named = listed([f"{plain(shortened(column, 40))} ({n:,})" for column, n in unseen.items()])
        text += f" Values never seen before, taken as unknown: {named}."
    if absent := chances.attrs["absent"]:
        text += f" No known value in: {listed([plain(shortened(each, 40)) for each in absent])}."
    return text


def _preview(rows: pd.DataFrame) -> None:
    sheet.show(rows.iloc[:, :PREVIEW_COLUMNS], "rows-preview", cards=False)
    if rows.shape[1] > PREVIEW_COLUMNS:
        st.caption(f"The download has all {rows.shape[1]:,} columns.")
