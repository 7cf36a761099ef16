"""The network in the Learn view: find a column, select an edge or a node, and see what changed."""

from collections.abc import Collection
from functools import partial
from itertools import islice

import networkx as nx
import streamlit as st

from dashboard.components import fields, messages, network, places
from dashboard.session.scene import Scene
from dashboard.session.state import Session
from dashboard.text import plain, shortened
from dashboard.views.learn import selection
from k2ga_core.graph.comparison import compare

_DRAWN_WHOLE, _NEIGHBOURHOOD, _NAMED = 1000, 40, 6


def show(session: Session, scene: Scene) -> None:
    form = session.forms.learn
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="selection"):
        if not selection.show_actions(session, scene):
            st.container(key="beside-finder").caption("Click an edge to see it, or to forbid it.")
            _finder(session, list(scene.graph))
    found = form.found if form.found in scene.graph else None
    graph, note = _part(scene.graph, found, form.blanket)
    if graph is scene.graph:
        where = places.of(session, graph, scene.finished)
    else:
        where = session.remember("part", set(graph), lambda: places.arranged(graph))
    drawing = st.container()
    with st.container(key="change", gap=None):
        fresh = _report_change(session, scene)
        if note:
            st.caption(note)
        if scene.finished and scene.made.dataset.numbers:
            st.caption(plain(scene.made.model_reason))
    with drawing:
        network.draw(
            graph,
            "network",
            where,
            height=places.height(where),
            fresh=fresh,
            selected=selection.selected(session, scene) or [found] * bool(found),
            on_click=partial(messages.attempt, selection.select, session),
            on_tidy=partial(messages.attempt, places.forget, session),
        )


def _finder(session: Session, names: list[str]) -> None:
    form = session.forms.learn

    def find(name: str | None) -> None:
        form.found, form.window, form.selected = name, [name] if name else [], []

    found = fields.select(
        "Find a column",
        fields.Slot("learn-found", form.found, find),
        names,
        none="Find a column",
        label_visibility="collapsed",
        width=190,
    )
    fields.tick(
        "Blanket",
        fields.of(form, "blanket"),
        disabled=found is None,
        help="Show only the found column's Markov blanket: its parents, its children and their "
        "other parents. Given those, no other column tells anything more about it.",
    )


def _part(graph: nx.DiGraph, found: str | None, blanket: bool) -> tuple[nx.DiGraph, str]:
    """What to draw of the network, and a note if that is not what was asked for."""
    if found is not None and blanket:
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


def _report_change(session: Session, scene: Scene) -> Collection[tuple[str, str]]:
    """Say what the last change of constraints did. Returns the edges that came with it."""
    search = session.search
    if not (search and (before := search.before) and (result := search.after)):
        return ()
    if result is not scene.made or before.graph.nodes.keys() != scene.graph.nodes.keys():
        return ()
    found = session.remember("change", search, lambda: compare(scene.graph, before.graph))
    gain = result.score - before.score
    parts = [f"**{plain(shortened(search.label, 120))}**"]
    if before.fingerprint == result.fingerprint:
        verb = "Cost" if gain < 0 else "Gained"
        parts.append(f"{verb} {abs(gain):,.1f} in score" if abs(gain) >= 0.05 else "Cost nothing")
    for title, edges in (
        ("Went", found.missing),
        (":green[Came]", found.extra),
        ("Changed direction", found.misdirected),
    ):
        if edges:
            named = [plain(f"{shortened(a, 30)} – {shortened(b, 30)}") for a, b in edges]
            more = f" and {len(named) - _NAMED} more" if len(named) > _NAMED else ""
            parts.append(f"{title}: {', '.join(named[:_NAMED])}{more}")
    st.markdown(f":small[{' · '.join(parts)}]")
    return set(found.extra)
