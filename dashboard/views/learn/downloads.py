"""Every download of the Learn view. Each file is made only when its button is clicked."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from dashboard.session import saving
from dashboard.session.scene import Scene
from dashboard.session.state import Session
from dashboard.text import plain
from k2ga_core.export import FORMATS, exchange, render
from k2ga_core.export.spreadsheet import safe_csv


def show(session: Session, scene: Scene | None) -> None:
    stem = Path(session.name).name.partition(".")[0] or "network"
    with st.container(width=420, gap="xsmall"):
        if scene and scene.finished:
            st.caption("One page for someone else to read: the picture, the notes, the studies")
            _button("Report", f"{stem}-report.html", partial(saving.report, session, scene.made))
        if scene and scene.course:
            st.caption("A picture, or the edges" + ", as they stand" * (not scene.finished))
            _formats(stem, scene, tables=False)
            if scene.finished:
                st.caption("The network with its probability tables")
                _formats(stem, scene, tables=True)
                if caution := exchange.caution(scene.made.network):
                    st.caption(plain(caution))
            st.caption("Where the search looked last")
            _button("Heatmap as CSV", f"{stem}-heatmap.csv", partial(_heatmap, scene))
        st.caption("All the work. This file contains the table's rows: share it as you would them.")
        _button("Save project", f"{stem}.k2ga", lambda: saving.to_project(session).to_bytes())


def _formats(stem: str, scene: Scene, tables: bool) -> None:
    def make(suffix: str) -> bytes:
        return render(scene.made.network if tables else scene.graph, suffix)

    with st.container(horizontal=True):
        for suffix, each in FORMATS.items():
            if each.tables == tables:
                _button(each.label, f"{stem}.{suffix}", partial(make, suffix), each.help)


def _button(label: str, file_name: str, make: Callable[[], bytes], help: str = "") -> None:
    # As a plain file, an HTML export is never opened as a page of this server.
    mime = "application/octet-stream"
    st.download_button(label, make, file_name, mime, help=help or None, on_click="ignore")


def _heatmap(scene: Scene) -> bytes:
    return safe_csv(scene.course.connection_probabilities.rename_axis("column"), index=True)
