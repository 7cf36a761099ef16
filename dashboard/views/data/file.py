"""The file's first rows as they stand, and the options for reading it another way."""

from typing import Any

import pandas as pd
import streamlit as st

from dashboard import tabs
from dashboard.components import fields, messages, sheet
from dashboard.session import opening
from dashboard.session.state import Session, Source
from k2ga_core.errors import K2GAError
from k2ga_core.reading.delimited import SEPARATORS
from k2ga_core.reading.table import Glance, glance, how_read

_FIND = "automatic"
_SHOWN_COLUMNS = 50


def show(session: Session) -> None:
    failed = session.unread
    source = failed.source if failed else session.source
    if source is None:
        st.caption("A project holds its table, not the file. Open the file to read it another way.")
        return
    given = failed.read_options if failed else session.read_options
    how = {} if failed or session.table is None else how_read(session.table)
    seen = session.remember("glance", (source, given), lambda: _glance(source, given))
    if not (failed or seen.rows):
        st.caption("This kind of file names its own columns, so there is nothing to set.")
        return
    _options(session, seen, [row + 1 for row in how.get("skipped", [])])
    if seen.rows:
        st.caption("The first rows, as they stand in the file.")
        sheet.show(_marked(seen.rows, how), "first-rows", height=None, cards=False)


def _glance(source: Source, options: dict[str, Any]) -> Glance:
    try:
        return glance(source.content, *map(options.get, ("separator", "sheet", "encoding")))
    except K2GAError:  # the reason is already on the page
        return Glance([], [])


def _options(session: Session, seen: Glance, found_skipped: list[int]) -> None:
    form, numbers = session.forms.file, range(1, len(seen.rows) + 1)
    skipped = found_skipped if form.skipped is None else form.skipped

    def skip(rows: list[Any]) -> None:
        if not all(str(row).strip().isdecimal() and int(row) for row in rows):
            raise K2GAError("Give the rows to skip by their numbers, counting from 1.")
        form.skipped = sorted({int(row) for row in rows})

    with st.grid(4, min_column_width=170):
        if seen.sheets:
            fields.select("Sheet", fields.of(form, "sheet"), seen.sheets, none=_FIND)
        else:
            marks = dict.fromkeys([*SEPARATORS, *filter(None, [form.separator])])
            slot = fields.of(form, "separator")
            fields.select("Separator", slot, marks, none=_FIND, accept_new_options=True)
            fields.text("Encoding", fields.of(form, "encoding"), placeholder=_FIND)
        fields.select(
            "Header row",
            fields.of(form, "header"),
            [0, *numbers],
            lambda row: f"row {row}" if row else "none: every row is data",
            none=_FIND,
        )
        fields.several(
            "Rows to skip",
            fields.Slot("file-skipped", skipped, skip),
            sorted({*numbers, *skipped}),
            placeholder="none",
            accept_new_options=True,
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        messages.button(
            "Read again", lambda: tabs.switch(opening.read_again(session)), type="primary"
        )
        if session.unread and session.table is not None:
            messages.button("Back to the open table", opening.dismiss_unread, session)
        if session.runs or session.studies or session.undo:
            st.container(key="beside-read").caption(
                "Reading again starts a new table. The work so far is kept under Open, in Learn."
            )


def _marked(rows: list[list[str]], how: dict[str, Any]) -> pd.DataFrame:
    def role(number: int) -> str:
        if number == how["header"]:
            return "header"
        passed = number < how["start"] or number in how["skipped"] or not any(rows[number])
        return "skipped" if passed else "data"

    cells = pd.DataFrame([row[:_SHOWN_COLUMNS] for row in rows]).rename(
        columns=lambda j: str(j + 1)
    )
    if how:
        cells.insert(0, "Read as", [role(number) for number in range(len(rows))])
    cells.insert(0, "Row", range(1, len(rows) + 1))
    return cells
