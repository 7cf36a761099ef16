"""The list of constraints, and the ways to add to it that need no click on the network."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from dashboard.components import fields, messages
from dashboard.session import steering
from dashboard.session.state import Session, Source
from dashboard.text import plain
from k2ga_core.graph.constraint_list import (
    FORBID_CONNECTION,
    FORBID_DIRECTION,
    REQUIRE,
    Constraint,
    ConstraintList,
)
from k2ga_core.settings import OPTIONS

_KINDS = {
    FORBID_CONNECTION: "Forbid: no edge either way",
    FORBID_DIRECTION: "Forbid direction: the reverse may appear",
    REQUIRE: "Require: always present",
}
_LISTED = 30


def show(session: Session) -> None:
    with st.container(width=560), messages.refusals():
        listed, add, tiers, file = st.tabs(["List", "Add", "Tiers", "Save or load"])
        with listed:
            _list(session)
        with file:
            _file(session)
        names = session.prepared.schema.names
        with add:
            _add(session, names)
        with tiers:
            _tiers(session, names)


def _list(session: Session) -> None:
    if not (found := list(session.constraints)):
        st.markdown("None yet. Click an edge or a cell of the heatmap, or use the tabs above.")
        return
    every = len(found)
    if every > _LISTED:
        wanted = fields.text("Find", fields.of(session.forms.constraint, "search")).casefold()
        found = [each for each in found if wanted in str(each).casefold()]
    with st.container(key="constraint-list", gap=None):
        for each in found[:_LISTED]:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(plain(each), width="stretch")
                key = f"remove-{hash(each)}"
                messages.button("Remove", steering.release, session, each, key=key, type="tertiary")
    if len(found) > _LISTED:
        st.caption(f"And {len(found) - _LISTED:,} more.")
    label = "Remove all" if len(found) == every else f"Remove these {len(found):,}"
    messages.button(label, steering.release, session, *found)


def _add(session: Session, names: Sequence[str]) -> None:
    form = session.forms.constraint
    fields.select("Kind", fields.of(form, "kind"), _KINDS, _KINDS.__getitem__)
    with st.grid(2):
        source = fields.select("From", fields.of(form, "source"), names)
        target = fields.select("To", fields.of(form, "target"), names)

    def add() -> None:
        steering.constrain(session, Constraint(form.kind, str(form.source), str(form.target)))

    messages.button("Add constraint", add, disabled=source is None or target is None)


def _tiers(session: Session, names: Sequence[str]) -> None:
    st.caption(f"{OPTIONS['tiers'].help} A column in no tier is free.")
    form = session.forms.constraint

    def drafted() -> list[list[str]]:
        tiers = list(map(list, session.constraints.tiers)) if form.tiers is None else form.tiers
        tiers = [[name for name in tier if name in names] for tier in tiers]
        while len(tiers) < 2 or tiers[-1]:
            tiers.append([])
        return tiers

    def closed() -> list[int]:
        if form.tiers is not None:
            return form.closed
        groups = list(map(set, session.constraints.closed_tiers))
        return [number for number, tier in enumerate(drafted()) if set(tier) in groups]

    def place(number: int, picked: list[str]) -> None:
        tiers = [[name for name in tier if name not in picked] for tier in drafted()]
        form.closed, form.tiers = closed(), [*tiers[:number], picked, *tiers[number + 1 :]]

    def close(number: int, _: bool) -> None:
        form.closed, form.tiers = sorted(set(closed()) ^ {number}), drafted()

    def apply() -> None:
        tiers, old = drafted(), session.constraints
        own = [each for each in old.closed_tiers if set(each) not in map(set, old.tiers)]
        own += [tuple(tier) for number, tier in enumerate(tiers) if number in closed()]
        new = old.with_tiers(filter(None, tiers)).with_closed_tiers(filter(None, own))
        steering.steer(session, new)

    for number, tier in enumerate(drafted()):
        slot = fields.Slot(f"tier-{number}", tier, partial(place, number))
        fields.several(f"Tier {number + 1}", slot, names)
        if len(tier) > 1:
            slot = fields.Slot(f"closed-{number}", number in closed(), partial(close, number))
            fields.tick(f"No edges within tier {number + 1}", slot)
    messages.button("Apply tiers", apply)


def _file(session: Session) -> None:
    def load(source: Source) -> None:
        steering.steer(session, ConstraintList.from_csv(source.content))

    st.download_button(
        "Save as CSV", session.constraints.to_csv, "constraints.csv", on_click="ignore"
    )
    fields.uploader(
        "Load a saved list or a Tetrad knowledge file, in place of this one", "constraints", load
    )
