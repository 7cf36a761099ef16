"""The column or the pair that was clicked. A click only selects: the buttons here do the acting."""

import streamlit as st

from dashboard.charts import relationship, style
from dashboard.components import local_model, messages
from dashboard.session import steering
from dashboard.session.scene import Scene
from dashboard.session.state import Session
from dashboard.text import counted, plain, shortened
from k2ga_core.graph.constraint_list import (
    FORBID_CONNECTION,
    FORBID_DIRECTION,
    REQUIRE,
    Constraint,
)


def select(session: Session, *names: str) -> None:
    session.forms.learn.selected = list(dict.fromkeys(names))


def selected(session: Session, scene: Scene) -> list[str]:
    """What is selected, if it is in the picture. An edge comes parent first."""
    names = session.forms.learn.selected
    if not all(name in scene.graph for name in names):
        return []
    return names[::-1] if len(names) == 2 and scene.graph.has_edge(*names[::-1]) else names


def show_actions(session: Session, scene: Scene) -> bool:
    """Name the selected pair, if there is one, beside what can be done to it."""
    if len(pair := selected(session, scene)) != 2:
        return False
    (source, target), joined = pair, scene.graph.has_edge(*pair)
    about = scene.graph.get_edge_data(source, target, {})
    arrow = "→" if about.get("firm", about.get("compelled")) else "–"
    ends = [plain(shortened(name, 60)) for name in pair]
    st.markdown(f"**{ends[0]} {arrow} {ends[1]}**", width="content")
    apart, ahead, back = (
        Constraint(FORBID_CONNECTION, source, target),
        Constraint(REQUIRE, source, target),
        Constraint(REQUIRE, target, source),
    )
    if apart in session.constraints:
        offers = [("Allow again", apart, "")]
    elif joined:
        offers = [
            ("Forbid", apart, "No edge between them, either way"),
            (
                "Forbid direction",
                Constraint(FORBID_DIRECTION, source, target),
                "The reverse may appear",
            ),
            ("Reverse", back, ""),
            ("Release" if ahead in session.constraints else "Require", ahead, ""),
        ]
    else:
        offers = [("Forbid", apart, "No edge between them, either way"), ("Require", ahead, "")]
    for label, constraint, more in offers:
        # The pair is in the key, so that a click meant for one pair never reaches another.
        key, help = f"act-{hash((label, constraint))}", f"{plain(constraint)}. {more}"
        messages.button(label, _toggle, session, constraint, key=key, help=help, size="small")
    messages.button("Cancel", select, session, type="tertiary", size="small")
    return True


def show_details(session: Session, scene: Scene) -> bool:
    """Show the selected column's local model, or the rows behind the selected pair."""
    if not (scene.finished and (names := selected(session, scene))):
        return False
    back, network = ":material/arrow_back:", scene.made.network
    messages.button("Back to the charts", select, session, type="tertiary", icon=back)
    with messages.refusals():
        if len(names) == 1:
            local_model.show(network, names[0])
        else:
            found = session.remember("pair", (network, names), lambda: network.relationship(*names))
            st.markdown(
                f"**{plain(names[1])}** against **{plain(names[0])}**, "
                f"in {counted(found.rows, 'row')}"
            )
            style.show(relationship.chart(found), "relationship")
            st.caption("This is the pair alone. An edge is what remains, given the other parents.")
    return True


def _toggle(session: Session, constraint: Constraint) -> None:
    act = steering.release if constraint in session.constraints else steering.constrain
    act(session, constraint)
    select(session)
