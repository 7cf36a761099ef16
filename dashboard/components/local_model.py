"""A column's probability table, with the number of rows behind each line."""

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.components import sheet
from dashboard.text import counted, plain, shortened
lazy from k2ga_core.network import Network

FEW_ROWS = 5


def show(network: Network, column: str) -> None:
    """The table under a line that names it."""
    st.markdown(f"**{plain(column)}.** {plain(network.describe(column))}")
    table, rows, parents = network.table(column), network.support(column), network.parents(column)
    given = ", given " + ", ".join(plain(shortened(p, 80)) for p in parents) if parents else ""
    st.caption(f"The chance of each state{given}")
    shown = np.sort(np.argsort(-rows.to_numpy(), kind="stable")[: sheet.MOST_LINES])
    frame = _flat(table.iloc[shown], rows.iloc[shown], parents)
    sheet.show(frame, "probability-table", dict.fromkeys(table.columns, ".4f"), cards=False)
    notes = []
    if len(shown) < len(table):
        notes.append(f"Of {len(table):,} lines, these have the most rows.")
    if rows.any() and (few := int((rows < FEW_ROWS).sum())):
        notes.append(f"Under {FEW_ROWS} rows stand behind {counted(few, 'line')}.")
    st.caption(" ".join(notes))
    sheet.download(
        "Table as CSV",
        lambda: _flat(table, rows, parents),
        "probabilities.csv",
        type="tertiary",
    )


def _flat(table: pd.DataFrame, rows: pd.Series, parents: list[str]) -> pd.DataFrame:
    return pd.concat([rows, table], axis=1).reset_index(drop=not parents, allow_duplicates=True)
