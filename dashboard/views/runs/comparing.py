"""One run against another, or against a known network."""

import networkx as nx
import pandas as pd
import streamlit as st

from dashboard.charts import convergence, style
from dashboard.components import fields, sheet
from dashboard.session.state import Session, Source
from dashboard.text import counted, plain
from k2ga_core.graph.comparison import compare
from k2ga_core.graph.reference import read_reference
from sample_data import SAMPLES


def pick(session: Session, label: str, field: str, default: int) -> int:
    slot, numbers = fields.of(session.forms.runs, field), range(1, len(session.runs) + 1)
    return int(fields.select(label, slot, numbers, "Run {}".format, default=default, width=160))


def two_runs(session: Session, number: int) -> None:
    if len(session.runs) < 2:
        st.caption("Learn again, with other options or constraints, to have a run to compare with.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        other = pick(session, "Compare with", "other", number - 1 or 2)
        this, that = session.runs[number - 1], session.runs[other - 1]
        shared = [name for name in this.graph if name in that.graph]
        if len(shared) < max(len(this.graph), len(that.graph)):
            st.caption(f"The runs use different columns. These are the {len(shared)} they share.")
        titles = (f"only in run {other}", f"only in run {number}", "directed differently")
        _differences(this.graph.subgraph(shared), that.graph.subgraph(shared), titles, "two-runs")
    with right:
        if this.fingerprint != that.fingerprint:
            st.info(
                "These runs' scores do not mean the same, so their curves are not overlaid: "
                "the prepared table, the score or the prior differs."
            )
            return
        gain = this.score - that.score
        st.markdown(f"Run {number} scores **{gain:+,.1f}** against run {other}.")
        curves = {f"Run {number}": this.history, f"Run {other}": that.history}
        style.show(convergence.overlay(curves, "generation", height=290), "overlay")


def with_reference(session: Session, number: int) -> None:
    def take(source: Source) -> None:
        session.reference = source.name, read_reference(source.content, name=source.name)

    left, right = st.columns(2, gap="medium")
    with right:
        label = "A known network: an edge list as CSV, GraphML, or BIF and the like"
        fields.uploader(label, "reference", take)
    known = session.reference or session.remember("truth", None, lambda: _sample_truth(session))
    with left:
        if known is None:
            st.caption("Upload a network to see the edges that this run misses, adds or turns.")
            return
        st.markdown(f"Run {number} against {plain(known[0])}")
        titles = ("missing", "extra", "misdirected")
        _differences(session.runs[number - 1].graph, known[1], titles, "against-reference")


def _sample_truth(session: Session) -> tuple[str, nx.DiGraph] | None:
    for title, sample in SAMPLES.items():
        if sample.truth and session.name == sample.path.name:
            truth = read_reference(sample.truth)
            if session.table is not None and set(truth) <= set(session.table.columns):
                return f"the true {title} network", truth
    return None


def _differences(
    graph: nx.DiGraph, reference: nx.DiGraph, titles: tuple[str, str, str], key: str
) -> None:
    found = compare(graph, reference)
    groups = dict(zip(titles, (found.missing, found.extra, found.misdirected), strict=True))
    with st.container(key=key):
        st.markdown(" · ".join(f"**{len(edges)}** {title}" for title, edges in groups.items()))
        if lines := [(*edge, title) for title, edges in groups.items() for edge in edges]:
            sheet.show(pd.DataFrame(lines, columns=["From", "To", "Difference"]), "differences")
        ignored = counted(len(found.ignored), "node")
        left_out = f" Left out: {ignored} that the run does not have." if found.ignored else ""
        st.caption(f"An arrow that could point either way is no difference.{left_out}")
