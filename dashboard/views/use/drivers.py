"""What drives a column: the others ranked, and the outcome's rate in each of their states."""

import networkx as nx
import pandas as pd
import streamlit as st

from dashboard.charts import states, style
from dashboard.components import fields, messages, sheet
from dashboard.session import steering
from dashboard.session.state import Session
from dashboard.text import plain, shortened
from dashboard.views.use import choices, effect
from k2ga_core.graph.constraint_list import FORBID_DIRECTION, Constraint
from k2ga_core.network import Network

CHARTED, MOST_STATES = 5, 12


def show(session: Session, network: Network) -> None:
    form = session.forms.use
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outcome = choices.column(session, network, "Outcome")
        overall = network.query(outcome)
        first = overall.idxmin() if len(overall) == 2 else overall.idxmax()
        slot = fields.entry("use-state", form.state, outcome)
        state = fields.select("State to chart", slot, overall.index, default=first, width=300)
        _causes_nothing(session, network, outcome)
    with st.spinner("Ranking the columns…"):
        ranked = session.remember("drivers", (network, outcome), lambda: network.drivers(outcome))
    choices.caution(ranked.attrs)
    with st.container(border=True):
        _by_how_much(session, network, outcome, state, list(ranked.index))
    left, right = st.columns(2, gap="medium")
    with left:
        _ranking(ranked)
    with right:
        slot = fields.entry("use-charted", form.charted, outcome, [])
        charted = fields.several(
            "Columns to chart", slot, ranked.index, placeholder="The first few"
        )
        if not (charted := charted or list(ranked.index[ranked["share"] > 0][:CHARTED])):
            st.info(f"No other column tells about {plain(outcome)} alone, in this network.")
            return
        rates = session.remember(
            "rates", (network, outcome, *charted), lambda: network.rates(outcome, charted)
        ).xs(state, level="outcome")
        common = rates.groupby(level="column")["rows"].rank("first", ascending=False) <= MOST_STATES
        st.markdown(
            f"The rate of **{plain(shortened(state, 60))}**, which is {overall[state]:.1%} overall"
        )
        style.show(states.rates(rates[common], overall[state]), "rates")
        if not common.all():
            st.caption(f"Each column shows its {MOST_STATES} commonest states.")


def _by_how_much(
    session: Session, network: Network, outcome: str, state: str, ranked: list[str]
) -> None:
    """It starts on the column that tells most, of those that the outcome does not surely cause."""
    assert session.result
    graph = session.result.annotated_graph
    firm = nx.subgraph_view(graph, filter_edge=lambda *edge: graph.edges[edge]["firm"])
    after = nx.descendants(firm, outcome)
    first = next((name for name in ranked if name not in after), ranked[0])
    slot = fields.entry("use-cause", session.forms.use.cause, outcome)
    cause = fields.select("The effect of", slot, ranked, default=first, width=420)
    is_number = network.schema.columns[outcome].bin_codes
    effect.show(session, session.result, outcome, cause, state=None if is_number else state)


def _ranking(ranked: pd.DataFrame) -> None:
    lines = pd.DataFrame({"Column": ranked.index, "Tells": ranked["share"], "Link": ranked["link"]})
    sheet.show(lines, "drivers", {"Tells": sheet.share}, height=496)
    st.caption(
        "Tells is the share of the uncertainty about the outcome that goes, in the rows, when this "
        "column alone is known. To tell about an outcome is not to cause it. A link is direct by "
        "an edge, indirect through other columns, or matters only with others known."
    )


def _causes_nothing(session: Session, network: Network, outcome: str) -> None:
    names = network.schema.names
    wanted = [Constraint(FORBID_DIRECTION, outcome, name) for name in names if name != outcome]

    def forbid() -> None:
        steering.constrain(session, *wanted, label=f"{outcome} causes nothing")
        session.forms.use.column = outcome

    messages.button(
        "This outcome causes nothing",
        forbid,
        icon=":material/block:",
        help="Forbid every arrow out of it, and learn again.",
        disabled=set(wanted) <= set(session.constraints),
    )
