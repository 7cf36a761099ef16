"""A column's probability table, with the number of rows behind each line."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.text import counted, plain, shortened
from k2ga_core.export.spreadsheet import safe_csv

if TYPE_CHECKING:
    from k2ga_core.network import Network

MOST_LINES = 1000
FEW_ROWS = 5


def show_table(network: Network, column: str, lines_in_view: int = 9) -> None:
    """The table under a line that names it. It fits half of the page's width."""
    table, rows, parents = network.table(column), network.support(column), network.parents(column)
    given = ", given " + ", ".join(plain(shortened(p, 70)) for p in parents) if parents else ""
    st.markdown(f"The chance of each state of **{plain(column)}**{given}")
    shown = np.sort(np.argsort(-rows.to_numpy(), kind="stable")[:MOST_LINES])
    frame = _flat(table.iloc[shown], rows.iloc[shown], parents)
    width = max(12, 70 // len(frame.columns))
    settings = [st.column_config.TextColumn(shortened(p, width), help=plain(p)) for p in parents]
    count = st.column_config.NumberColumn("Rows", format="localized")
    chances = [
        st.column_config.NumberColumn(shortened(state, width), help=plain(state), format="%.3f")
        for state in table.columns
    ]
    keys = [f"c{number}" for number in range(len(frame.columns))]
    with st.container(key="probability-table"):
        st.dataframe(
            frame.set_axis(keys, axis=1),
            hide_index=True,
            height=38 + 35 * min(len(frame), lines_in_view),
            column_config=dict(zip(keys, [*settings, count, *chances], strict=True)),
        )
    notes = [f"Smoothed with an equivalent sample size of {network.ess:g}."]
    if len(shown) < len(table):
        notes.append(f"Of {len(table):,} lines, these have the most rows.")
    if few := int((rows < FEW_ROWS).sum()):
        notes.append(f"Under {FEW_ROWS} rows stand behind {counted(few, 'line')}.")
    st.caption(" ".join(notes))
    st.download_button(
        "Table as CSV",
        lambda: safe_csv(_flat(table, rows, parents)),
        "probabilities.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
        type="tertiary",
    )


def _flat(table: pd.DataFrame, rows: pd.Series, parents: list[str]) -> pd.DataFrame:
    return pd.concat([rows, table], axis=1).reset_index(drop=not parents, allow_duplicates=True)
