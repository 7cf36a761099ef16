"""Questions: say what is seen and what is set, and watch the other columns' chances move."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from dashboard.charts import states, style
from dashboard.components import fields, progress
from dashboard.session import ranges
from dashboard.session.state import Session
from dashboard.text import counted, plain, shortened
from dashboard.views.use import choices
from k2ga_core.learning.result import Result
from k2ga_core.network import Network

FIRST_COLUMNS, MOST_COLUMNS, MOST_STATES = 15, 60, 12
SHORT_NAME = 18


def show(session: Session, result: Result) -> None:
    form, network, names = session.forms.use, result.network, result.schema.names
    left, right = st.columns([1, 3], gap="medium")
    with left:
        about = "You learn that a column has this value. It tells about causes and effects alike."
        seen = _evidence(network, form.seen, "Seen", about, names)
        about = "You make a column take this value. That can move only what it causes."
        free = [name for name in names if name not in seen]
        do = _evidence(network, form.do, "Set by intervention", about, free)
        slot = fields.of(form, "watched")
        watched = fields.several("Columns to show", slot, names, placeholder="Those that move most")
        label = "Show every column" if len(names) <= MOST_COLUMNS else "Show more columns"
        many = len(names) > FIRST_COLUMNS and not watched
        more = many and fields.tick(label, fields.of(form, "more"))
        _cautions(network, seen, do)
    with right:
        with st.spinner("Working it out…"):
            question = (network, tuple(seen.items()), tuple(do.items()))
            answer = session.remember("answer", question, lambda: _answer(network, seen, do))
        choices.say_error(answer.attrs["error"])
        moved = answer[["low", "high"]].sub(answer["before"], axis=0).abs().max(axis=1).round(9)
        by_column = moved.groupby(level="column", sort=False).max().drop([*seen, *do])
        shown = watched or list(by_column.sort_values(ascending=False, kind="stable").index)
        total, shown = len(shown), shown[: MOST_COLUMNS if watched or more else FIRST_COLUMNS]
        if not shown:
            st.info("Every column is seen or set, so none is left to move.")
            return
        answer = answer.loc[shown]
        with st.container():
            if do:
                answer = ranges.widened(session, result, answer, do, seen)
                progress.watch(session, ranges.JOB)
        _key(bool(seen), bool(do), answer.attrs.get("resamples", 0))
        _bars(answer, shown)
        if total > len(shown):
            st.caption(f"These are {len(shown)} of {total:,} columns. Ask for others at the left.")


def _evidence(
    network: Network, given: dict[str, str], label: str, about: str, names: Sequence[str]
) -> dict[str, str]:
    """A state that this network lacks is asked for again, and never replaced by another."""
    kind, found = label.split()[0].lower(), {}

    def pick(columns: list[str]) -> None:
        for name in names:
            if name not in columns:
                given.pop(name, None)
        for name in columns:
            given.setdefault(name, network.schema.states[name][0])

    with st.container(border=True, key=f"evidence-{kind}"):
        slot = fields.Slot(f"use-{kind}", list(given), pick)
        for name in fields.several(label, slot, names, help=about, placeholder="Pick columns"):
            slot, options = fields.entry(f"use-{kind}", given, name), network.schema.states[name]
            if (state := fields.select(plain(shortened(name, 120)), slot, options)) is not None:
                found[name] = state
    return found


def _answer(network: Network, seen: dict[str, str], do: dict[str, str]) -> pd.DataFrame:
    """With something set, `before` has what is seen, so that the bars show the setting alone."""
    before = network.marginals(seen if do else None)
    if do:
        answer = network.effects(do, seen)
    else:
        now = network.marginals(seen) if seen else before
        answer = now.to_frame("low").assign(high=now, path=True)
    answer["before"] = before
    answer.attrs["error"] = max(answer.attrs["error"], before.attrs["error"])
    return answer


def _cautions(network: Network, seen: dict[str, str], do: dict[str, str]) -> None:
    if seen or do:
        if rows := network.rows_matching(seen | do):
            st.caption(f"These values occur in {counted(rows, 'row')} of the table.")
        else:
            st.warning("No row has these values together. The answer rests on the network alone.")
    if do:
        st.caption(
            "Setting a column reads the arrows as causes, and assumes that there are no hidden "
            "common causes. The rows alone cannot show that this is so."
        )


def _key(seen: bool, ranged: bool, resamples: int) -> None:
    before = "Before setting, with what is seen" if seen and ranged else "Before"
    marks = [(style.BLUE, "Now"), (states.PALE_GREY, before)] if seen or ranged else []
    if ranged:
        marks.append((states.PALE_BLUE, "Range over equivalent networks"))
    if resamples:
        marks.append((style.ORANGE, f"Range with {counted(resamples, 'resampled network')}"))
    text = " &ensp; ".join(
        f'<span style="color:{colour}">■</span> {name}' for colour, name in marks
    )
    text = text or "Each column's chances with nothing known. Pick a column that is seen, or set."
    with st.container(key="bars-key"):
        st.html(f"<small>{text}</small>")


def _bars(answer: pd.DataFrame, shown: list[str]) -> None:
    likeliest = answer[["before", "high"]].max(axis=1).groupby(level="column")
    kept = likeliest.rank("first", ascending=False) <= MOST_STATES
    notes = dict.fromkeys(
        answer.index[~kept].unique("column"), f"its {MOST_STATES} likeliest states"
    ) | dict.fromkeys(answer.index[~answer["path"]].unique("column"), "no path in this network")
    short = max(len(text) for line in answer.index for text in line) <= SHORT_NAME
    across, letters = (3, 40) if short else (2, 58)
    for number, place in enumerate(st.columns(across)):
        if columns := shown[number::across]:
            with place:
                style.show(
                    states.chances(answer[kept].loc[columns], notes, letters), f"bars-{number}"
                )
