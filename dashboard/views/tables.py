"""A column's probability table, with the number of rows behind each line."""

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


def show_table(network: Network, column: str, letters: int = 80) -> None:
    """The table under a line that names it. Its headings share about this many letters."""
    table, rows, parents = network.table(column), network.support(column), network.parents(column)
    given = ", given " + ", ".join(plain(shortened(p, letters)) for p in parents) if parents else ""
    st.markdown(f"The chance of each state of **{plain(column)}**{given}")
    shown = np.sort(np.argsort(-rows.to_numpy(), kind="stable")[:MOST_LINES])
    frame = _flat(table.iloc[shown], rows.iloc[shown], parents)
    show_frame(frame, "probability-table", max(16, letters // len(frame.columns)))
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


def show_frame(frame: pd.DataFrame, key: str, letters: int) -> None:
    """A frame whose headings are users' text. Those over `letters` long are whole on hovering."""
    ids = [f"c{number}" for number in range(frame.shape[1])]  # names may repeat, or be reserved
    headings = [
        st.column_config.NumberColumn(shortened(name, letters), help=plain(name), format="%.4f")
        if column.dtype.kind == "f" and column.between(0, 1).all()
        else st.column_config.Column(shortened(name, letters), help=plain(name))
        for name, column in frame.items()
    ]
    # A grid measures its columns once, so other headings need a grid of their own.
    with st.container(key=key), st.container(key=f"grid{hash(tuple(frame))}"):
        config = dict(zip(ids, headings, strict=True))
        st.dataframe(frame.set_axis(ids, axis=1), hide_index=True, column_config=config)


def _flat(table: pd.DataFrame, rows: pd.Series, parents: list[str]) -> pd.DataFrame:
    return pd.concat([rows, table], axis=1).reset_index(drop=not parents, allow_duplicates=True)
