"""A table whose text wraps, so that every word can be read at any width."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

lazy from k2ga_core.export.spreadsheet import safe_csv

MOST_LINES = 300

type Form = str | Callable[[Any], str]


def show(
    frame: pd.DataFrame,
    key: str,
    forms: Mapping[str, Form] | None = None,
    height: int | None = 420,
    cards: bool = True,
) -> None:
    """`forms` has a format for some columns, or a function from a value to its HTML.

    With `cards`, a phone shows each line of a wide table as a card, and need not scroll sideways.
    """
    head, shown = "", frame.head(MOST_LINES)
    columns = []
    for name, values in shown.items():
        form, side = (forms or {}).get(str(name), ""), ' class="figure"' * _is_figure(values)
        head += f"<th{side}>{escape(str(name))}</th>"
        label = f' data-label="{escape(str(name))}"'
        columns.append([f"<td{side}{label}>{_cell(value, form)}</td>" for value in values])
    body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True))
    limit = f' style="max-height: {height}px"' if height else ""
    kind = "sheet many" if cards and len(columns) > 4 else "sheet"
    with st.container(key=key, gap="xsmall"):
        st.html(
            f'<div class="{kind}" tabindex="0"{limit}><table>'
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        )
        if len(frame) > MOST_LINES:
            st.caption(f"These are the first {MOST_LINES} of {len(frame):,} lines.")


def download(label: str, make: Callable[[], pd.DataFrame], file_name: str, **more: Any) -> None:
    """A button that saves a table as CSV. The table is made only at the click."""
    look: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}
    st.download_button(label, lambda: safe_csv(make()), file_name, "text/csv", **look | more)


def share(value: float) -> str:
    """A share as a bar beside its figure."""
    return f'{value:.1%}<span class="share"><i style="width: {value:.1%}"></i></span>'


def histogram(counts: list[float]) -> str:
    most = max(counts, default=0) or 1
    bars = "".join(f'<i style="height: {count / most:.0%}"></i>' for count in counts)
    return f'<span class="histogram">{bars}</span>'


def _is_figure(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf"


def _cell(value: Any, form: Form) -> str:
    if pd.isna(value) is True:
        return ""
    if callable(form):
        return form(value)
    if isinstance(value, str):
        return escape(value)
    usual = ".4g" if isinstance(value, float) else "," if isinstance(value, int) else ""
    return escape(format(value, form or usual))
