"""What drives a column: the others ranked, and the outcome's rate in each of their states."""

import pandas as pd
import streamlit as st

from dashboard import messages
from dashboard.charts import states, style
from dashboard.text import plain, shortened
from dashboard.views import use_choices
from dashboard.workspace import Workspace
from k2ga_core.graph.constraint_list import FORBID_DIRECTION, Constraint
from k2ga_core.network import Network

CHARTED, MOST_STATES = 5, 12
_LINKS = (
    "direct: joined by an edge. indirect: through other columns. only with others: it tells "
    "something only once another column is known. no path: not connected in this network."
)


def show(workspace: Workspace, network: Network) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outcome = use_choices.column(workspace, network, "Outcome")
        overall = network.query(outcome)
        options = network.schema.states[outcome]
        name = f"state-{network.schema.names.index(outcome)}"
        first = overall.idxmin() if len(options) == 2 else overall.idxmax()
        key = use_choices.kept(workspace, name, first, options)
        state = st.selectbox("State to chart", options, width=300, **key)
        _causes_nothing(workspace, network, outcome)
    with st.spinner("Ranking the columns…"):
        ranked = workspace.remember("drivers", (network, outcome), lambda: network.drivers(outcome))
    use_choices.say_error(ranked.attrs["error"])
    left, right = st.columns(2, gap="medium")
    with left:
        charted = _ranking(ranked, f"{id(network)}-{network.schema.names.index(outcome)}")
    with right:
        if not charted:
            st.info(f"No other column tells about {plain(outcome)} alone, in this network.")
            return
        rates = workspace.remember(
            "rates", (network, outcome, *charted), lambda: network.rates(outcome, charted)
        ).xs(state, level="outcome")
        common = rates.groupby(level="column")["rows"].rank("first", ascending=False) <= MOST_STATES
        st.markdown(
            f"The rate of **{plain(shortened(state, 60))}**, which is {overall[state]:.1%} overall"
        )
        style.show(states.rates(rates[common], overall[state]), "rates")
        if not common.all():
            st.caption(f"Each column shows its {MOST_STATES} commonest states.")


def _ranking(ranked: pd.DataFrame, edition: str) -> list[str]:
    """Show the ranking, and return the columns to chart."""
    names = [shortened(name, 52) for name in ranked.index]
    listed = pd.DataFrame({"column": names, "share": 100 * ranked["share"], "link": ranked["link"]})
    with st.container(key="drivers"):
        chosen = st.dataframe(
            listed,
            key=f"ranking-{edition}",
            hide_index=True,
            height="content" if len(ranked) < 15 else 496,
            on_select="rerun",
            column_config={
                "column": st.column_config.TextColumn("Column", width=340),
                "share": st.column_config.ProgressColumn(
                    "Tells",
                    width=120,
                    help="The share of the uncertainty about the outcome that goes when this "
                    "column alone is known.",
                    format="%.1f%%",
                    min_value=0,
                    max_value=100,
                    color=style.BLUE,
                ),
                "link": st.column_config.TextColumn("Link", width=115, help=_LINKS),
            },
        ).selection.rows
    st.caption("Tick columns to chart them. To tell about an outcome is not to cause it.")
    return list(ranked.index[chosen] if chosen else ranked.index[ranked["share"] > 0][:CHARTED])


def _causes_nothing(workspace: Workspace, network: Network, outcome: str) -> None:
    others = (name for name in network.schema.names if name != outcome)
    wanted = workspace.constraints.add(*(Constraint(FORBID_DIRECTION, outcome, n) for n in others))
    st.button(
        "This outcome causes nothing",
        icon=":material/block:",
        help="Forbid every arrow out of it, and learn again. The Learn view can undo it.",
        disabled=wanted == workspace.constraints,
        on_click=messages.attempt,
        args=(workspace, workspace.steer, wanted),
    )
