"""The list of constraints, and the ways to add to it that need no click on the network."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard import messages, options
from dashboard.messages import attempt
from dashboard.text import plain
from dashboard.workspace import Workspace
from k2ga_core.graph.constraint_list import (
    FORBID_CONNECTION,
    FORBID_DIRECTION,
    REQUIRE,
    Constraint,
    ConstraintList,
)
from k2ga_core.settings import OPTIONS

_KINDS = {FORBID_CONNECTION: "Forbid", FORBID_DIRECTION: "Forbid direction", REQUIRE: "Require"}
_WITH_BUTTONS = 30


def show(workspace: Workspace) -> None:
    with st.container(width=560), messages.refusals():
        listed, add, tiers, file = st.tabs(["List", "Add", "Tiers", "Save or load"])
        with listed:
            _list(workspace)
        with file:
            _file(workspace)
        names = workspace.prepared.schema.names
        with add:
            _add(workspace, names)
        with tiers:
            _tiers(workspace, names)


def _list(workspace: Workspace) -> None:
    constraints = workspace.constraints

    def remove(*gone: Constraint) -> None:
        attempt(workspace, workspace.steer, workspace.constraints.remove(*gone))

    if not constraints:
        st.markdown("None yet. Click an edge or a cell of the heatmap, or use the tabs above.")
        return
    with st.container(key="constraint-list", gap=None):
        if len(constraints) <= _WITH_BUTTONS:
            for each in constraints:
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    st.markdown(plain(each), width="stretch")
                    key = f"remove-{hash(each)}"
                    st.button("Remove", key, type="tertiary", on_click=remove, args=(each,))
        else:
            rows = pd.DataFrame({"Constraint": list(map(str, constraints))})
            key = f"constraint-rows-{hash(constraints)}"
            picked = st.dataframe(rows, height=280, hide_index=True, key=key, on_select="rerun")
            chosen = [constraints.items[row] for row in picked["selection"]["rows"]]
            st.button("Remove selected", disabled=not chosen, on_click=remove, args=chosen)
    st.button("Remove all", on_click=remove, args=constraints.items)


def _add(workspace: Workspace, names: Sequence[str]) -> None:
    kind = st.radio(
        "Kind",
        _KINDS,
        format_func=_KINDS.__getitem__,
        captions=["No edge either way", "The reverse may appear", "Always present"],
        horizontal=True,
        label_visibility="collapsed",
    )
    left, right = st.columns(2)
    source = left.selectbox("From", names, None)
    target = right.selectbox("To", names, None)

    def add() -> None:
        workspace.steer(workspace.constraints.add(Constraint(kind, str(source), str(target))))

    ready = source is not None and target is not None
    st.button("Add constraint", disabled=not ready, on_click=attempt, args=(workspace, add))


def _tiers(workspace: Workspace, names: Sequence[str]) -> None:
    st.caption(f"{OPTIONS['tiers'].help} A column in no tier is free.")
    saved = workspace.constraints.tiers
    prefix, known = f"tier-{workspace.edition}-{hash(saved)}", set(names)
    tiers: list[list[str]] = []
    while len(tiers) < max(2, len(saved)) or tiers[-1]:
        before = saved[len(tiers)] if len(tiers) < len(saved) else ()
        label, default = f"Tier {len(tiers) + 1}", [name for name in before if name in known]
        tiers.append(st.multiselect(label, names, default, key=f"{prefix}-{len(tiers)}"))

    def apply() -> None:
        workspace.steer(workspace.constraints.with_tiers(filter(None, tiers)))

    st.button("Apply tiers", on_click=attempt, args=(workspace, apply))


def _file(workspace: Workspace) -> None:
    st.download_button(
        "Save as CSV", workspace.constraints.to_csv, "constraints.csv", on_click="ignore"
    )
    options.uploader(workspace, "Load a saved list, in place of this one", "constraints", _load)


def _load(workspace: Workspace, name: str, content: bytes) -> None:
    workspace.steer(ConstraintList.from_csv(content))
