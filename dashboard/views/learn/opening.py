"""Where the work comes from: an upload, a sample, a saved project, or earlier work."""

import time
from functools import partial

import streamlit as st

from dashboard import navigation, tabs, warmup
from dashboard.components import fields, messages
from dashboard.session import opening
from dashboard.session.shelf import Entry
from dashboard.session.state import Session, Source
from dashboard.text import counted, plain, shortened
from k2ga_core.export import holds_tables
from sample_data import SAMPLES

_RECENT = 3


def welcome(session: Session) -> None:
    """The first screen."""
    st.title("Find out what depends on what", anchor=False)
    st.markdown(
        "K2GA learns a Bayesian network from a table, with one row for each case. "
        "Blanks, ids and decimals need no cleaning, and nothing leaves this machine."
    )
    _uploader(session)
    _earlier_work(session)
    st.caption("Or try a sample")
    with st.grid(len(SAMPLES), min_column_width=220, border=True) as grid:
        for title, sample in SAMPLES.items():
            with grid.cell():
                _sample_button(session, title)
                st.caption(plain(sample.description))
    _compiling_note()


def another(session: Session) -> None:
    """The same choice, once there is a table."""
    with st.container(width=520):
        _uploader(session)
        with st.container(horizontal=True):
            for title in SAMPLES:
                _sample_button(session, title)
            messages.button("Close this table", lambda: tabs.switch(Session()))
        st.caption("The work on this table is kept, and is offered here again.")
        _earlier_work(session)


def unread(session: Session) -> None:
    """Why the last file could not be read, and the way to the reading options."""
    if failed := session.unread:
        with st.container(gap="xsmall"):
            messages.error(f'"{failed.source.name}": {failed.reason}')
            with st.container(horizontal=True, vertical_alignment="center"):
                navigation.link("data", "Set the separator, header row or sheet")
                messages.button("Dismiss", opening.dismiss_unread, session)


def _uploader(session: Session) -> None:
    label = "A table (CSV, Excel, Parquet, SPSS and others), a .k2ga project, or a BIF network"
    fields.uploader(label, "upload", partial(_take, session))


def _take(session: Session, source: Source) -> None:
    if holds_tables(source.name):
        opening.open_network(session, source)
        st.switch_page(navigation.page("use"))
    else:
        with st.spinner("Reading the file…", show_time=True):
            tabs.switch(opening.open_file(session, source))


def _sample_button(session: Session, title: str) -> None:
    def take() -> None:
        path = SAMPLES[title].path
        _take(session, Source(path.name, path.read_bytes()))

    messages.button(plain(title), take, key=f"sample-{title}", icon=":material/table:")


def _earlier_work(session: Session) -> None:
    offers = [each for each in tabs.keeper().offers(tabs.owner()) if each.id != session.id]
    if not offers:
        return
    st.caption("Your earlier work. It is saved on this machine, for this browser alone.")
    with st.container(key="earlier-work", gap="xsmall"):
        for each in offers[:_RECENT]:
            _offer(each)
        if len(offers) > _RECENT:
            with (older := st.expander("Older", key="older", type="compact", on_change="rerun")):
                for each in offers[_RECENT:] if older.open else ():
                    _offer(each)


def _offer(entry: Entry) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        messages.button("Carry on", tabs.reopen, entry.id, key=f"reopen-{entry.id}")
        st.container(key=f"beside-{entry.id}").markdown(_described(entry))
        with st.popover("Delete", type="tertiary", key=f"ask-{entry.id}"):
            delete = partial(tabs.keeper().delete, tabs.owner(), entry.id)
            messages.button("Delete it for good", delete, key=f"delete-{entry.id}")


def _described(entry: Entry) -> str:
    minutes = max(0, round((time.time() - entry.changed) / 60))
    hours = round(minutes / 60)
    age = counted(minutes, "minute") if minutes < 90 else counted(hours, "hour")
    age = counted(round(hours / 24), "day") if hours >= 48 else age
    facts = [counted(entry.runs, "run")]
    facts += [f"{entry.studies} {'study' if entry.studies == 1 else 'studies'}"] * bool(
        entry.studies
    )
    facts.append("still running" if entry.running else f"{age} ago" if minutes else "just now")
    return f"**{plain(shortened(entry.name, 60))}** &ensp; :gray[{' · '.join(facts)}]"


def _compiling_note() -> None:
    was_ready = warmup.wait()

    @st.fragment(run_every=None if was_ready else 1)
    def note() -> None:
        if warmup.wait() != was_ready:
            st.rerun()
        if not was_ready:
            st.caption(warmup.NOTE)

    note()
