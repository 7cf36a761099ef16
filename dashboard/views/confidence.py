"""The Confidence view: which connections come back when the rows are resampled."""

from functools import partial
from typing import Any

import networkx as nx
import streamlit as st

from dashboard import navigation, places, progress
from dashboard.components import network
from dashboard.text import counted
from dashboard.views import study_jobs
from dashboard.workspace import Workspace
from k2ga_core.export import layout
from k2ga_core.export.interactive import Places
from k2ga_core.export.spreadsheet import safe_csv
from k2ga_core.export.style import Stroke
from k2ga_core.studies.bootstrap import MOST_RESAMPLES, Resampled
from k2ga_core.studies.consensus import SETTLED

_JOB, _CONSENSUS = "bootstrap", "consensus"
_DRAWN_NODES, _LABELLED_EDGES = 1000, 80
_ONE_LINE = 20  # characters of a name in the table
_SAMPLE = Stroke("", "", 2, True, False, None)
_LEGEND = [
    (_SAMPLE, f"Points this way at least {SETTLED:.0%} of the time"),
    (_SAMPLE._replace(head=False), "Unsettled: the arrow often flips"),
    (_SAMPLE._replace(head=False, width=4), "Wider: in more resamples"),
]


def show(workspace: Workspace) -> None:
    if navigation.needs_table(workspace):
        return
    busy = workspace.jobs.running(_JOB)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        resamples = st.number_input("Resamples", 1, MOST_RESAMPLES, 200, 50, width=140)
        study_jobs.scheduler_field(workspace)
        study_jobs.start_button(workspace, "Resample", busy, _start, resamples)
        st.caption(
            "Learns a network on each of many random halves of the rows. "
            "A connection that is real comes back in most of them."
        )
    with st.container():
        progress.watch(workspace, _CONSENSUS)
    study_jobs.watch(workspace, _JOB, busy, lambda: _draw(workspace))


def _start(workspace: Workspace, resamples: int) -> None:
    def keep(study: Resampled) -> None:
        study_jobs.keep_only(workspace, study)
        workspace.resampled = study

    study = Resampled(workspace.table, resamples, **workspace.settings.keywords())
    study_jobs.start(workspace, _JOB, study, "resamples", keep)


def _draw(workspace: Workspace) -> None:
    study = study_jobs.on_show(workspace, _JOB, workspace.resampled)
    if study is None:
        return
    left, right = st.columns([3, 2])
    with right.container(border=True):
        threshold = _threshold(workspace)
        graph = study.strength_graph(threshold)
        with st.container(key="confidence-summary"):
            st.markdown(
                f"**{counted(graph.size(), 'connection')}** over {threshold:.0%}, "
                f"in {counted(study.done, 'resample')}"
            )
            study_jobs.note_if_outdated(workspace, study)
        _table(study)
        _actions(workspace, study, threshold)
    with left.container(border=True):
        _picture(workspace, study, graph)


def _threshold(workspace: Workspace) -> float:
    def keep() -> None:
        workspace.state["threshold"] = st.session_state["threshold"]

    st.session_state.setdefault("threshold", workspace.state.get("threshold", 50))
    label = "Show connections found in more than"
    return st.slider(label, 0, 100, step=5, format="%d%%", key="threshold", on_change=keep) / 100


def _picture(workspace: Workspace, study: Resampled, graph: nx.DiGraph) -> None:
    if len(graph) > _DRAWN_NODES:
        strongest = study.edges[["source", "target"]].head(_DRAWN_NODES // 4)
        graph = graph.subgraph(strongest.to_numpy().ravel())
        st.caption("Only the columns of the strongest connections are drawn.")
    looks = {}
    for source, target, about in graph.edges(data=True):
        strength = about["weight"]
        look: dict[str, Any] = {
            "width": round(0.5 + 2.5 * strength**2, 1),
            "label": f"{strength:.0%}"
            if strength < 0.995 and graph.size() <= _LABELLED_EDGES
            else " ",
            "font": {"align": "top", "size": 12},
            "title": f"Adjacent in {strength:.0%} of resamples\n"
            f"{source} → {target} in {about['direction']:.0%} of those",
        }
        looks[source, target] = look
    where = _places(workspace, study, graph)
    network.draw(graph, "confidence-network", where, height=500, edge_looks=looks, legend=_LEGEND)


def _places(workspace: Workspace, study: Resampled, graph: nx.DiGraph) -> Places:
    """The Learn view's places, or else ones for the usual threshold: the slider moves no node."""
    if workspace.result and workspace.result.graph.nodes.keys() == graph.nodes.keys():
        return places.of(workspace, workspace.result.graph, finished=True)

    def lay_out() -> Places:
        return layout.positions(study.strength_graph().subgraph(graph))

    return workspace.remember("confidence-places", (study, study.stop_reason, set(graph)), lay_out)


def _table(study: Resampled) -> None:
    share = partial(st.column_config.NumberColumn, format="%.2f", width=70)
    st.dataframe(
        study.edges.rename(columns=str.capitalize),
        height=350,
        row_height=100 if max(map(len, study.names)) > _ONE_LINE else None,
        hide_index=True,
        column_config={
            "Source": st.column_config.TextColumn(width=165),
            "Target": st.column_config.TextColumn(width=165),
            "Strength": share(help="The share of resamples in which the two are adjacent."),
            "Direction": share(
                help="The share of those that point from source to target. "
                "An arrow that could point either way counts half."
            ),
        },
    )


def _actions(workspace: Workspace, study: Resampled, threshold: float) -> None:
    with st.container(horizontal=True):
        st.button(
            "Use the consensus",
            help="Makes these connections a network with no cycle that obeys the constraints, "
            "and keeps it as a run: see it in Learn, and ask it questions in Use.",
            disabled=any(map(workspace.jobs.running, (_JOB, _CONSENSUS, "learn"))),
            on_click=_keep_consensus,
            args=(workspace, study, threshold),
        )
        st.download_button(
            "Edges as CSV",
            lambda: safe_csv(study.edges),
            "edge-strengths.csv",
            on_click="ignore",
            icon=":material/download:",
        )
    if (made := workspace.result) and workspace.state.get(_CONSENSUS) == made:
        navigation.link("learn", f"The consensus is run {workspace.number(made)}. See it in Learn")


def _keep_consensus(workspace: Workspace, study: Resampled, threshold: float) -> None:
    def keep(result: Any) -> None:
        workspace.keep(result)
        workspace.state[_CONSENSUS] = result

    workspace.jobs.start(_CONSENSUS, lambda _: study.consensus(threshold), keep).wait(0.3)
