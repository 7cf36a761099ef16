"""The network in the Learn view: find a column, click an edge to steer, click a node to read."""

from collections.abc import Collection
from itertools import islice

import networkx as nx
import streamlit as st

from dashboard import messages, places
from dashboard.components import network
from dashboard.text import plain, shortened
from dashboard.views.scene import Scene
from dashboard.workspace import Workspace
from k2ga_core.graph.comparison import compare
from k2ga_core.graph.constraint_list import (
    FORBID_CONNECTION,
    FORBID_DIRECTION,
    REQUIRE,
    Constraint,
)

_ACTIONS = {
    "Forbid": "Click to forbid any edge between {from} and {to}",
    "Forbid direction": "Click to forbid {from} → {to}. The reverse may still appear.",
    "Reverse": "Click to require {to} → {from}",
    "Require": "Click to require {from} → {to}",
}
_DRAWN_WHOLE, _NEIGHBOURHOOD, _NAMED = 1000, 40, 6


def show(workspace: Workspace, scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Click an edge to**")
        action = st.segmented_control(
            "A click on an edge will",
            list(_ACTIONS),
            default="Forbid",
            required=True,
            size="small",
            key="edge-action",
            label_visibility="collapsed",
        )
        st.space("stretch")
        found = _finder(workspace, list(scene.graph))
    graph, note = _part(scene.graph, found)
    with st.container(key="change", gap=None):
        fresh = _report_change(workspace, scene)
        if note:
            st.caption(note)
    if graph is scene.graph:
        where = places.of(workspace, graph, scene.finished)
    else:
        where = workspace.remember("part", set(graph), lambda: places.arranged(graph))

    def clicked_edge(source: str, target: str) -> None:
        messages.attempt(workspace, _steer, workspace, str(action), source, target)

    network.draw(
        graph,
        "network",
        where,
        height=places.height(where),
        fresh=fresh,
        found=found or workspace.state.get("clicked-node"),
        hints={"edge": _ACTIONS[str(action)]}
        | ({"node": "Click for its probability table"} if scene.finished else {}),
        on_edge=clicked_edge,
        on_node=lambda name: workspace.state.update({"clicked-node": name}),
        on_tidy=lambda: places.forget(workspace),
    )


def show_clicked_table(workspace: Workspace, scene: Scene) -> bool:
    """Show the probability table of the node that was clicked, if there is one."""
    name = workspace.state.get("clicked-node")
    if not scene.finished or name not in scene.graph:
        workspace.state.pop("clicked-node", None)
        return False
    from dashboard.views.tables import show_table

    st.button(
        "Back to the charts",
        type="tertiary",
        icon=":material/arrow_back:",
        on_click=workspace.state.pop,
        args=("clicked-node", None),
    )
    with messages.refusals():
        show_table(scene.search.network, str(name))
    return True


def _finder(workspace: Workspace, names: list[str]) -> str | None:
    def follow() -> None:
        workspace.state["heatmap-window"] = st.session_state[key]

    key = f"find-{workspace.edition}"
    found = st.selectbox(
        "Find a column",
        names,
        None,
        key=key,
        on_change=follow,
        placeholder="Find a column",
        label_visibility="collapsed",
        width=170,
    )
    st.checkbox(
        "Blanket",
        key="blanket",
        disabled=found is None,
        help="Show only the found column's Markov blanket: its parents, its children and their "
        "other parents. Given those, no other column tells anything more about it.",
    )
    return found


def _part(graph: nx.DiGraph, found: str | None) -> tuple[nx.DiGraph, str]:
    """What to draw of the network, and a note if that is not what was asked for."""
    if found is not None and st.session_state.get("blanket"):
        family = {found, *graph.successors(found)}
        return graph.subgraph(family.union(*map(graph.predecessors, family))), ""
    if len(graph) <= _DRAWN_WHOLE:
        return graph, ""
    centre = found or max(graph, key=graph.degree)
    walk = nx.bfs_edges(graph.to_undirected(as_view=True), centre)
    near = [centre, *(name for _, name in islice(walk, _NEIGHBOURHOOD))]
    return graph.subgraph(near), (
        f"Of {len(graph):,} columns, these are nearest to {plain(centre)}. "
        "Find a column to look elsewhere."
    )


def _steer(workspace: Workspace, action: str, source: str, target: str) -> None:
    constraints = workspace.constraints
    if action == "Reverse":
        released = constraints.remove(Constraint(REQUIRE, source, target))
        workspace.steer(released.add(Constraint(REQUIRE, target, source)))
    else:
        kind = {"Forbid": FORBID_CONNECTION, "Forbid direction": FORBID_DIRECTION}.get(action)
        workspace.steer(constraints.add(Constraint(kind or REQUIRE, source, target)))


def _report_change(workspace: Workspace, scene: Scene) -> Collection[tuple[str, str]]:
    """Say what the last change of constraints did. Returns the edges that came with it."""
    change, result = workspace.search.change, workspace.result
    if not (change and result and scene.finished and change.after is result):
        return ()
    if change.graph.nodes.keys() != scene.graph.nodes.keys():
        return ()
    found = workspace.remember("change", change, lambda: compare(scene.graph, change.graph))
    gain = result.score - change.score
    parts = [f"**{plain(shortened(change.label, 120))}**"]
    if change.fingerprint in (None, result.fingerprint):
        verb = "Cost" if gain < 0 else "Gained"
        parts.append(f"{verb} {abs(gain):,.1f} in score" if abs(gain) >= 0.05 else "Cost nothing")
    for title, edges, joint in (
        ("Went", found.missing, "–"),
        (":green[Came]", found.extra, "–"),
        ("Changed direction", found.misdirected, "–"),
    ):
        if edges:
            named = [plain(f"{shortened(a, 30)} {joint} {shortened(b, 30)}") for a, b in edges]
            more = f" and {len(named) - _NAMED} more" if len(named) > _NAMED else ""
            parts.append(f"{title}: {', '.join(named[:_NAMED])}{more}")
    st.markdown(f":small[{' · '.join(parts)}]")
    return set(found.extra)
