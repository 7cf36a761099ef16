"""Predict a column for uploaded rows, and draw synthetic rows."""

from pathlib import Path

import pandas as pd
import streamlit as st

from dashboard import options
from dashboard.text import counted, plain, shortened
from dashboard.views import use_choices
from dashboard.views.tables import show_frame
from dashboard.workspace import Workspace
from k2ga_core.data import read_table
from k2ga_core.export.spreadsheet import safe_csv
from k2ga_core.network import Network
from k2ga_core.reading.layout import distinct_names

PREVIEW_ROWS, PREVIEW_COLUMNS, NAMED = 100, 60, 5
MOST_CELLS = 40_000_000


def show(workspace: Workspace, network: Network) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        target = use_choices.column(workspace, network, "Column to predict")
    with right:
        label = "Rows with the same columns. Blanks and absent columns are fine."
        options.uploader(workspace, label, "rows", _take_rows)
    if "rows-to-predict" not in workspace.state:
        st.caption(
            "Upload rows to get the likeliest state for each, and the chance of every state."
        )
        return
    name, rows, edition = workspace.state["rows-to-predict"]
    with st.spinner("Predicting…", show_time=True):
        chances = workspace.remember(
            "predicted",
            (network, target, edition),
            lambda: network.predict_probabilities(rows, target),
        )
    use_choices.say_error(chances.attrs["error"])

    def joined(count: int) -> pd.DataFrame:
        some = chances.head(count)
        whole = pd.concat([network.likeliest(some), some, rows.head(count)], axis=1)
        added = [f"predicted {target}", *(f"P({state})" for state in some.columns)]
        return whole.set_axis(distinct_names([*added, *rows.columns]), axis=1)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the predictions",
            lambda: safe_csv(joined(len(rows))),
            f"{Path(name).stem}-predicted.csv",
            "text/csv",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
        with st.container(key="prediction-report"):
            st.markdown(_report(name, chances))
    _preview(joined(PREVIEW_ROWS))


def show_synthetic(workspace: Workspace, network: Network) -> None:
    most = min(1_000_000, MOST_CELLS // len(network.graph))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = use_choices.kept(workspace, "rows", 1000, range(1, most + 1))
        count = st.number_input("Rows", 1, most, step=1000, width=180, **key)
        seed = st.number_input(
            "Seed", 0, 2**31, width=180, **use_choices.kept(workspace, "seed", 0)
        )
        with st.spinner("Drawing…"):
            rows = workspace.remember(
                "synthetic", (network, count, seed), lambda: network.sample(count, seed)
            )
        st.download_button(
            "Download the rows",
            lambda: safe_csv(rows),
            "synthetic.csv",
            "text/csv",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
    st.caption(
        "Rows drawn from the network. A binned column gives its ranges. They are not anonymous: "
        "a rare combination in your table can come out again."
    )
    _preview(rows.head(PREVIEW_ROWS))


def _take_rows(workspace: Workspace, name: str, content: bytes) -> None:
    headless = workspace.read_options.get("header") is False
    rows = read_table(content, name=name, header=False if headless else None)
    workspace.state["rows-to-predict"] = (name, rows, object())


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
    show_frame(rows.iloc[:, :PREVIEW_COLUMNS], "rows-preview", 32)
    if rows.shape[1] > PREVIEW_COLUMNS:
        st.caption(f"The download has all {rows.shape[1]:,} columns.")
