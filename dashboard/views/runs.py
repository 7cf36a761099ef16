"""The Runs view: every run with its settings, compared with another or with a known network."""

from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd
import streamlit as st

from dashboard import messages, navigation, options
from dashboard.charts import convergence, style
from dashboard.text import counted, plain
from dashboard.views import methods
from dashboard.views.run_status import ENDINGS
from dashboard.workspace import Workspace
from k2ga_core import recipe
from k2ga_core.graph.comparison import compare, read_reference
from k2ga_core.learning.result import Result
from sample_data import SAMPLES


def show(workspace: Workspace) -> None:
    if navigation.needs_result(workspace):
        return
    runs, number_column = workspace.runs, st.column_config.NumberColumn
    columns = {
        "Run": number_column(width=40),
        "Score": number_column(format="%,.1f", width=90),
        "Scale": number_column(width=40, help="Only scores on one scale can be compared."),
        "Edges": number_column(width=40),
        "Seconds": number_column(format="%.2f", width=50),
        "From the cache": number_column(format="percent", width=90),
    }
    _table(_listing(runs), 4, columns)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = workspace.number(workspace.result) if workspace.result else 1
        number = _pick(workspace, "Look at", shown)
        st.button(
            "Go back to this run",
            help="Show it in the other views, and take up its settings and constraints again.",
            disabled=number == shown or workspace.jobs.running("learn"),
            on_click=workspace.return_to,
            args=(runs[number - 1],),
        )
    parts = {
        "Compare two runs": lambda: _two_runs(workspace, number),
        "Compare with a known network": lambda: _reference(workspace, number),
        "Other methods": lambda: methods.show(workspace),
        "Repeat in code": lambda: _recipes(workspace, runs[number - 1]),
    }
    for tab, draw in zip(st.tabs(list(parts)), parts.values(), strict=True):
        with tab, messages.refusals():
            draw()


def _table(rows: pd.DataFrame, in_view: int, columns: dict[str, Any] | None = None) -> None:
    height: Any = "auto" if len(rows) <= in_view else 33 * (in_view + 1)
    st.dataframe(rows, hide_index=True, height=height, column_config=columns)


def _listing(runs: list[Result]) -> pd.DataFrame:
    """Newest first. Runs whose scores can be compared share a scale."""
    scales: dict[str, int] = {}
    rows = [
        {
            "Run": number,
            "Score": run.score,
            "Scale": scales.setdefault(run.fingerprint, len(scales) + 1),
            "Edges": len(run.edges),
            "Seconds": run.seconds,
            "From the cache": run.cache_hit_rate,
            "Ending": ENDINGS[run.stop_reason] + (", steered" if run.steered else ""),
            "Settings": ", ".join(_brief(*each) for each in run.settings.keywords().items())
            or "defaults",
        }
        for number, run in enumerate(runs, 1)
    ]
    return pd.DataFrame(rows[::-1]).drop(columns=["Scale"] if len(scales) == 1 else [])


def _brief(name: str, value: object) -> str:
    if isinstance(value, pd.DataFrame):
        return "uploaded heatmap"
    if isinstance(value, tuple | dict) and name != "learning_rates":
        return f"{name}: {len(value)}"
    return f"{name}={value}"


def _pick(workspace: Workspace, label: str, default: int) -> int:
    numbers = range(1, len(workspace.runs) + 1)
    return int(st.selectbox(label, numbers, default - 1, "Run {}".format, width=160) or default)


def _two_runs(workspace: Workspace, number: int) -> None:
    if len(workspace.runs) < 2:
        st.caption("Learn again, with other options or constraints, to have a run to compare with.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        other = _pick(workspace, "Compare with", number - 1 or 2)
        this, that = workspace.runs[number - 1], workspace.runs[other - 1]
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


def _reference(workspace: Workspace, number: int) -> None:
    left, right = st.columns(2, gap="medium")
    with right:
        label = "A known network: an edge list as CSV, GraphML, or BIF and the like"
        options.uploader(workspace, label, "reference", _take_reference)
    name, reference = workspace.state.get("reference") or workspace.remember(
        "truth", None, lambda: _sample_truth(workspace)
    )
    with left:
        if reference is None:
            st.caption("Upload a network to see the edges that this run misses, adds or turns.")
            return
        st.markdown(f"Run {number} against {plain(name)}")
        titles = ("missing", "extra", "misdirected")
        _differences(workspace.runs[number - 1].graph, reference, titles, "against-reference")


def _sample_truth(workspace: Workspace) -> tuple[str, nx.DiGraph | None]:
    for title, sample in SAMPLES.items():
        if sample.truth and workspace.name == Path(sample.path).name:
            truth = read_reference(sample.truth)
            if workspace.table is not None and set(truth) <= set(workspace.table.columns):
                return f"the true {title} network", truth
    return "", None


def _take_reference(workspace: Workspace, name: str, content: bytes) -> None:
    workspace.state["reference"] = (name, read_reference(content, name=name))


def _differences(
    graph: nx.DiGraph, reference: nx.DiGraph, titles: tuple[str, str, str], key: str
) -> None:
    found = compare(graph, reference)
    groups = dict(zip(titles, (found.missing, found.extra, found.misdirected), strict=True))
    with st.container(key=key):
        st.markdown(" · ".join(f"**{len(edges)}** {title}" for title, edges in groups.items()))
        rows = [(*edge, title) for title, edges in groups.items() for edge in edges]
        if rows:
            table = pd.DataFrame(rows, columns=["From", "To", "Difference"])
            _table(table, 6)
        ignored = counted(len(found.ignored), "node")
        left_out = f" Left out: {ignored} that the run does not have." if found.ignored else ""
        st.caption(f"An arrow that could point either way is no difference.{left_out}")


def _recipes(workspace: Workspace, run: Result) -> None:
    if run.repeatable:
        st.caption("Each of these repeats the run exactly.")
    else:
        st.caption("This run was steered or cut short. These have its settings, but may differ.")
    arguments = (run.settings, workspace.name, workspace.read_options)
    left, right = st.columns(2, gap="medium")
    left.container(key="as-python").code(recipe.as_python(*arguments), "python", wrap_lines=True)
    right.container(key="as-command").code(recipe.as_command(*arguments), "bash", wrap_lines=True)
