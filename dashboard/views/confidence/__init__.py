"""The Confidence view: which connections come back when the rows are resampled."""

import networkx as nx
import streamlit as st

from dashboard import navigation
from dashboard.components import fields, messages, network, places, progress, sheet, studies
from dashboard.session import searching, studying
from dashboard.session.state import Session
from dashboard.session.studying import CONSENSUS, RESAMPLING
from dashboard.text import counted
from k2ga_core.export.interactive import Places
from k2ga_core.export.style import Stroke
from k2ga_core.studies.bootstrap import MOST_RESAMPLES, Resampled
from k2ga_core.studies.consensus import SETTLED

_DRAWN_NODES = 1000
_SAMPLE = Stroke("", "", 2, True, False, None)
_LEGEND = [
    (_SAMPLE, f"Points this way at least {SETTLED:.0%} of the time"),
    (_SAMPLE._replace(head=False), "Unsettled: the arrow often flips"),
    (_SAMPLE._replace(head=False, width=4), "Wider: in more resamples"),
]


def show(session: Session) -> None:
    if navigation.needs_table(session):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        slot = fields.of(session.forms.confidence, "resamples")
        fields.number("Resamples", slot, 1, MOST_RESAMPLES, step=50, width=140)
        studies.scheduler_field(session)
        studies.start_button(session, RESAMPLING, "Resample")
        st.container(key="beside-resample").caption(
            "Learns a network on each of many random halves of the rows. "
            "A connection that is real comes back in most of them."
        )
    progress.watch(session, CONSENSUS)
    progress.watch(session, RESAMPLING.job, lambda: _draw(session))
    studies.banner(session, RESAMPLING)


def _draw(session: Session) -> None:
    if (study := studying.on_show(session, RESAMPLING)) is None:
        return
    with st.container():
        studies.mark_if_partial(session, RESAMPLING, study)
    left, right = st.columns([3, 2])
    with right.container(border=True):
        percent = fields.slider(
            "Show connections found in more than",
            fields.of(session.forms.confidence, "threshold"),
            range(0, 101, 5),
            format_func="{}%".format,
        )
        graph = study.strength_graph(percent / 100)
        st.container(key="confidence-summary").markdown(
            f"**{counted(graph.size(), 'connection')}** over {percent}%, "
            f"in {counted(study.done, 'resample')}"
        )
        _actions(session, study)
        shares = {"Strength": ".0%", "Direction": ".0%"}
        sheet.show(study.edges.rename(columns=str.capitalize), "strengths", shares, height=330)
        st.caption(
            "Strength is the share of resamples in which the two are adjacent. Direction is the "
            "share of those that point from source to target; an unsettled arrow counts half."
        )
    with left.container(border=True):
        _picture(session, study, graph)


def _picture(session: Session, study: Resampled, graph: nx.DiGraph) -> None:
    if len(graph) > _DRAWN_NODES:
        strongest = study.edges[["source", "target"]].head(_DRAWN_NODES // 4)
        graph = graph.subgraph(strongest.to_numpy().ravel())
        st.caption("Only the columns of the strongest connections are drawn.")
    looks = {
        (source, target): {
            "width": round(0.5 + 2.5 * about["weight"] ** 2, 1),
            "title": f"Adjacent in {about['weight']:.0%} of resamples\n"
            f"{source} → {target} in {about['direction']:.0%} of those",
        }
        for source, target, about in graph.edges(data=True)
    }
    where = _places(session, study, graph)
    height = places.height(where)
    network.draw(
        graph, "confidence-network", where, height=height, edge_looks=looks, legend=_LEGEND
    )


def _places(session: Session, study: Resampled, graph: nx.DiGraph) -> Places:
    """The Learn view's places, or else ones for the usual threshold: the slider moves no node."""
    if session.result and session.result.graph.nodes.keys() == graph.nodes.keys():
        return places.of(session, session.result.graph, finished=True)

    def lay_out() -> Places:
        return places.arranged(study.strength_graph().subgraph(graph))

    return session.remember("confidence places", (study, study.stop_reason, set(graph)), lay_out)


def _actions(session: Session, study: Resampled) -> None:
    running = session.jobs.under_way
    with st.container(horizontal=True):
        messages.button(
            "Use the consensus",
            studying.use_consensus,
            session,
            study,
            help="Makes these connections a network with no cycle that obeys the constraints, "
            "and keeps it as a run: see it in Learn, and ask it questions in Use.",
            disabled=bool(running & {RESAMPLING.job, CONSENSUS, searching.LEARN}),
        )
        sheet.download(
            "Edges as CSV",
            lambda: study.edges,
            "edge-strengths.csv",
            disabled=RESAMPLING.job in running,  # each live frame would withdraw the file
        )
    if session.result and session.result.stop_reason == CONSENSUS:
        navigation.link("learn", f"A consensus is run {session.shown}. See it in Learn")
