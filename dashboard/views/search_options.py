"""The options of the search and of the prior."""

import streamlit as st

from dashboard import messages, options
from dashboard.workspace import Workspace
from k2ga_core.settings import OPTIONS, PRESETS


def show(workspace: Workspace) -> None:
    with st.container(width=640):
        prior, search, stopping, start = st.tabs(
            ["Prior", "Search", "Stopping", "Starting heatmap"]
        )
        with prior:
            options.edit(workspace, options.in_group("prior"), across=2)
        with search:
            options.edit(workspace, options.in_group("search"), across=3)
            if workspace.settings.method == "k2":
                _order(workspace)
        with stopping:
            options.edit(workspace, options.in_group("stopping") + options.in_group("run"), 2)
        with start:
            _starting_heatmap(workspace)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Options take effect at the next run.")
            st.button("Reset options", type="tertiary", on_click=_reset, args=(workspace,))


def _reset(workspace: Workspace) -> None:
    kept = ("constraints", "data")
    defaults = vars(PRESETS["default"]).items()
    workspace.change(**{name: value for name, value in defaults if OPTIONS[name].group not in kept})


def _order(workspace: Workspace) -> None:
    with messages.refusals():
        names = workspace.prepared.schema.names
        st.session_state["order"] = [name for name in workspace.settings.order if name in names]

        def apply() -> None:
            workspace.change(order=st.session_state["order"])

        option = OPTIONS["order"]
        st.multiselect(option.label, names, key="order", help=option.help, on_change=apply)


def _starting_heatmap(workspace: Workspace) -> None:
    st.markdown(
        "A CSV with the columns' names across the top and down the side, and a weight in each "
        "cell. A zero forbids the pair. A run's own heatmap, under Download, has this form."
    )
    if isinstance(workspace.settings.initial_connections, str):
        options.uploader(workspace, "Your own starting heatmap", "start", _take)
    else:
        default = PRESETS[workspace.settings.preset].initial_connections
        st.button(
            "Remove the uploaded heatmap",
            on_click=workspace.change,
            kwargs={"initial_connections": default},
        )


def _take(workspace: Workspace, name: str, content: bytes) -> None:
    from k2ga_core.export.spreadsheet import read_matrix

    matrix = read_matrix(content, name)
    workspace.settings = workspace.checked(workspace.settings.but(initial_connections=matrix))
