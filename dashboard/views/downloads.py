"""Every download of the Learn view. Each file is made only when its button is clicked."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from dashboard.workspace import Workspace
from k2ga_core.export import FORMATS, render

if TYPE_CHECKING:
    from k2ga_core.learning.result import Result

_GROUPS = {False: "A picture, or the edges", True: "The network with its probability tables"}


def show(workspace: Workspace) -> None:
    stem, result = Path(workspace.name).name.partition(".")[0] or "network", workspace.result
    with st.container(width=420, gap="xsmall"):
        if result:
            for tables, title in _GROUPS.items():
                st.caption(title)
                with st.container(horizontal=True):
                    for suffix, each in FORMATS.items():
                        if each.tables == tables:
                            make = partial(_rendered, result, suffix)
                            _button(each.label, f"{stem}.{suffix}", make, each.help)
            st.caption("Where the search looked last")
            _button("Heatmap as CSV", f"{stem}-heatmap.csv", partial(_heatmap, result))
        st.caption("All the work. This file contains the table's rows: share it as you would them.")
        _button("Save project", f"{stem}.k2ga", lambda: workspace.project().to_bytes())


def _button(label: str, file_name: str, make: Callable[[], bytes], help: str = "") -> None:
    # As a plain file, an HTML export is never opened as a page of this server.
    mime = "application/octet-stream"
    st.download_button(label, make, file_name, mime, help=help or None, on_click="ignore")


def _rendered(result: Result, suffix: str) -> bytes:
    return render(result.network if FORMATS[suffix].tables else result.graph, suffix)


def _heatmap(result: Result) -> bytes:
    from k2ga_core.export.spreadsheet import safe_csv

    return safe_csv(result.connection_probabilities.rename_axis("column"), index=True)
