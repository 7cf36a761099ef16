"""The file's first rows as they stand, and the options for reading it another way."""

from typing import Any

import pandas as pd
import streamlit as st

from dashboard import messages
from dashboard.workspace import Source, Workspace
from k2ga_core.errors import K2GAError
from k2ga_core.reading.delimited import SEPARATORS
from k2ga_core.reading.table import Glance, glance, how_read

_FIND, _NO_HEADER = "automatic", "none: every row is data"
_SHOWN_COLUMNS = 50


def show(workspace: Workspace) -> None:
    failed = workspace.unread
    source = failed.source if failed else workspace.source
    if source is None:
        st.caption("A project holds its table, not the file. Open the file to read it another way.")
        return
    given = failed.read_options if failed else workspace.read_options
    how = {} if failed or workspace.table is None else how_read(workspace.table)
    key = (id(source.content), repr(given))
    seen = workspace.remember("glance", key, lambda: _glance(source, given))
    if not (failed or seen.rows):
        st.caption("A Parquet file names its own columns, so there is nothing to set.")
        return
    _options(workspace, source, given, how, seen, f"file-{workspace.edition}-{hash(key)}")
    if seen.rows:
        st.caption("The first rows, as they stand in the file.")
        st.container(key="first-rows").dataframe(
            _marked(seen.rows, how), hide_index=True, height="content", placeholder=""
        )


def _glance(source: Source, options: dict[str, Any]) -> Glance:
    try:
        return glance(source.content, *map(options.get, ("separator", "sheet", "encoding")))
    except K2GAError:  # the reason is already on the page
        return Glance([], [])


def _options(
    workspace: Workspace,
    source: Source,
    given: dict[str, Any],
    how: dict[str, Any],
    seen: Glance,
    key: str,
) -> None:
    numbers = [str(row + 1) for row in range(len(seen.rows))]
    listed = given.get("skip_rows")
    skipped = [
        str(row + 1) for row in (listed if isinstance(listed, list) else how.get("skipped", []))
    ]
    header = given.get("header")
    header = _FIND if header is None else _NO_HEADER if header is False else f"row {header + 1}"
    separators = {mark: word for word, mark in SEPARATORS.items()}
    separator = given.get("separator") or _FIND

    def read_again() -> None:
        def chosen(name: str) -> Any:
            value = st.session_state.get(f"{key}-{name}")
            return None if value in (_FIND, "") else value

        options = {name: chosen(name) for name in ("separator", "sheet", "encoding")}
        if row := chosen("header"):
            options["header"] = False if row == _NO_HEADER else int(row.removeprefix("row ")) - 1
        rows = chosen("skip")
        if not all(row.strip().isdecimal() and int(row) for row in rows):
            raise K2GAError("Give the rows to skip by their numbers, counting from 1.")
        if rows != skipped or listed is not None or (rows and "header" in options):
            options["skip_rows"] = sorted(int(row) - 1 for row in rows)
        workspace.open(source, **{name: each for name, each in options.items() if each is not None})

    def pick(label: str, name: str, options: list[str], current: str, **more: Any) -> None:
        options = list(dict.fromkeys([*options, current]))
        st.selectbox(label, options, options.index(current), key=f"{key}-{name}", **more)

    with st.form(key, border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if seen.sheets:
                pick("Sheet", "sheet", [_FIND, *seen.sheets], given.get("sheet", _FIND))
            else:
                words = [_FIND, *SEPARATORS]
                pick(
                    "Separator",
                    "separator",
                    words,
                    separators.get(separator, separator),
                    accept_new_options=True,
                )
                st.text_input(
                    "Encoding", given.get("encoding", ""), key=f"{key}-encoding", placeholder=_FIND
                )
            pick(
                "Header row", "header", [_FIND, _NO_HEADER, *(f"row {n}" for n in numbers)], header
            )
            st.multiselect(
                "Rows to skip",
                list(dict.fromkeys([*numbers, *skipped])),
                skipped,
                key=f"{key}-skip",
                placeholder="none",
                accept_new_options=True,
            )
            st.form_submit_button(
                "Read again",
                type="primary",
                on_click=messages.attempt,
                args=(workspace, read_again),
            )
            if workspace.unread and workspace.table is not None:
                st.form_submit_button(
                    "Back to the open table", on_click=setattr, args=(workspace, "unread", None)
                )
        if workspace.runs or workspace.settings.columns or workspace.constraints:
            st.caption(
                "Reading again starts a new table, without these runs, choices and constraints. "
                "Save the project first to keep them."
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
