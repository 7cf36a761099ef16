"""The options of the search and of the prior."""

from functools import partial

import streamlit as st

from dashboard.components import fields, messages, options
from dashboard.session import searching, steering
from dashboard.session.state import Session, Source
from dashboard.text import counted
from k2ga_core.export.spreadsheet import read_matrix
from k2ga_core.graph.reference import read_reference
from k2ga_core.settings import OPTIONS, PRESETS


def show(session: Session) -> None:
    with st.container(width=620):
        prior, search, stopping, start = st.tabs(["Prior", "Search", "Stopping", "Start"])
        with prior, messages.refusals():
            options.edit(session, options.in_group("prior"))
        with search, messages.refusals():
            options.edit(session, options.in_group("search"))
            if session.settings.method == "k2":
                _order(session)
        with stopping:
            options.edit(session, options.in_group("stopping", "run"))
        with start:
            _own_network(session)
            _starting_heatmap(session)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Options take effect at the next run.")
            messages.button("Reset options", steering.reset_options, session, type="tertiary")


def _order(session: Session) -> None:
    option, write = OPTIONS["order"], partial(steering.set_option, session, "order")
    slot = fields.Slot("option-order", session.settings.order, write)
    fields.several(option.label, slot, session.prepared.schema.names, help=option.help)


def _own_network(session: Session) -> None:
    start_from = partial(steering.set_option, session, "start")

    def take(source: Source) -> None:
        start_from(read_reference(source.content, name=source.name))

    if not (edges := session.settings.start):
        fields.uploader("A network of your own, to start from or to fit as it is", "network", take)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"The search starts from your {counted(len(edges), 'edge')}.")
        messages.button("Fit it as it is", searching.fit_own_network, session)
        messages.button("Remove", start_from, ())


def _starting_heatmap(session: Session) -> None:
    start_from = partial(steering.set_option, session, "initial_connections")

    def take(source: Source) -> None:
        start_from(read_matrix(source.content, source.name))

    st.markdown(
        "A CSV with the columns' names across the top and down the side, and a weight in each "
        "cell. A zero forbids the pair. A run's own heatmap, under Download, has this form."
    )
    if isinstance(session.settings.initial_connections, str):
        fields.uploader("Your own starting heatmap", "start", take)
    else:
        usual = PRESETS[session.settings.preset].initial_connections
        messages.button("Remove the uploaded heatmap", start_from, usual)
