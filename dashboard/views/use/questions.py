"""Questions: say what is seen and what is set, and watch the other columns' chances move."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.charts import states, style
from dashboard.components import fields, progress, sheet
from dashboard.session import asking, ranges
from dashboard.session.forms import UseForm
from dashboard.session.state import Session
from dashboard.text import counted, plain, shortened
from dashboard.views.use import choices, effect
from k2ga_core.data.schema import Column
from k2ga_core.learning.result import Result
from k2ga_core.network import Network

FIRST_COLUMNS, MOST_COLUMNS, MOST_STATES = 15, 60, 12
SHORT_NAME = 18
_LABELS = {
    "seen": (
        "Seen",
        "You learn that a column has this value. It tells of causes and effects alike.",
    ),
    "do": (
        "Set by intervention",
        "You make a column take this value. It moves only what it causes.",
    ),
}


def show(session: Session, network: Network) -> None:
    form, names, run = session.forms.use, network.schema.names, choices.run(session)
    left, right = st.columns([1, 3], gap="medium")
    with left:
        seen = _evidence(form, network, "seen", names)
        do = _evidence(form, network, "do", [name for name in names if name not in seen])
        slot = fields.of(form, "watched")
        watched = fields.several("Columns to show", slot, names, placeholder="Those that move most")
        label = "Show every column" if len(names) <= MOST_COLUMNS else "Show more columns"
        many = len(names) > FIRST_COLUMNS and not watched
        more = many and fields.tick(label, fields.of(form, "more"))
        joint = len(watched) > 1 and not do and fields.tick("Together", fields.of(form, "together"))
    with right:
        if run and len(do) == 1:
            _lead_with_effect(session, run, do, seen)
        if joint:
            _together(network, watched, seen)
            return
        with st.spinner("Working it out…"):
            question = (network, seen, do)
            answer = session.remember("chances", question, lambda: _answer(network, seen, do))
        choices.caution(answer.attrs)
        with left:
            _grounds(answer.attrs.get("rows"), seen, do)
        moved = answer[["low", "high"]].sub(answer["before"], axis=0).abs().max(axis=1).round(9)
        by_column = moved.groupby(level="column", sort=False).max().drop([*seen, *do])
        shown = watched or list(by_column.sort_values(ascending=False, kind="stable").index)
        total, shown = len(shown), shown[: MOST_COLUMNS if watched or more else FIRST_COLUMNS]
        if not shown:
            st.info("Every column is seen or set, so none is left to move.")
            return
        answer = answer.loc[shown]
        with st.container():
            if do and run:
                answer = ranges.widened(session, run, answer, do, seen)
                progress.watch(session, ranges.JOB)
            elif not do:
                _means(session, network, shown, seen)
        _key(bool(seen), bool(do), answer.attrs.get("resamples", 0))
        _bars(answer, shown)
        if total > len(shown):
            st.caption(f"These are {len(shown)} of {total:,}. Name others under Columns to show.")


def _evidence(form: UseForm, network: Network, kind: str, names: Sequence[str]) -> dict[str, Any]:
    """A state that this network lacks is asked for again, and never replaced by another."""
    (label, about), given, found = _LABELS[kind], getattr(form, kind), {}
    columns = network.schema.columns

    def pick(picked: list[str]) -> None:
        for name in set(names) - set(picked):
            given.pop(name, None)
        for name in picked:
            given.setdefault(name, [])

    with st.container(border=True, key=f"evidence-{kind}"):
        slot = fields.Slot(f"use-{kind}", list(given), pick)
        for name in fields.several(label, slot, names, help=about, placeholder="Pick columns"):
            likelihoods = _value(
                form, columns[name], fields.entry(f"use-{kind}", given, name), kind
            )
            if (value := asking.evidence(columns[name], given[name], likelihoods)) is not None:
                found[name] = value
    return found


def _value(form: UseForm, column: Column, slot: fields.Slot, kind: str) -> str:
    """The fields for one column. Returns the likelihoods that were typed, if any."""
    label = plain(shortened(column.name, 120))
    one = fields.Slot(slot.name, "".join(slot.value[:1]), lambda new: slot.write([new]))
    if column.bin_codes:
        example = "a value, or 18 to 65" if kind == "seen" else "a value"
        fields.text(label, one, placeholder=example)
    elif kind == "do":
        fields.select(label, one, column.states)
    elif len(fields.several(label, slot, column.states, placeholder="One state, or more")) > 1:
        weights = fields.entry("use-likelihoods", form.likelihoods, column.name, "")
        return fields.text("How well each fits what you saw", weights, placeholder="0.8; 0.2")
    return ""


def _lead_with_effect(
    session: Session, run: Result, do: dict[str, Any], seen: dict[str, Any]
) -> None:
    [(cause, value)] = do.items()
    column, options = run.schema.columns[cause], {"evidence": seen or None}
    if not column.bin_codes:
        other = next((state for state in column.states if state != value), value)
        options["values"] = other, value  # type: ignore[assignment]
    with st.container(border=True):
        outcome = choices.column(session, run.network, "Its effect on", but=cause)
        effect.show(session, run, outcome, cause, **options)
    st.caption("The network's own answers follow. A network leaves weak effects out.")


def _together(network: Network, columns: list[str], seen: dict[str, Any]) -> None:
    chances = network.query(columns, seen)
    choices.caution(chances.attrs)
    lines = chances.sort_values(ascending=False).rename("Chance").reset_index(allow_duplicates=True)
    sheet.show(lines, "together", {"Chance": sheet.share}, height=None)


def _means(session: Session, network: Network, shown: list[str], seen: dict[str, Any]) -> None:
    def work() -> pd.DataFrame:
        lines = [(name, *network.expect(name, seen)) for name in numbers]
        return pd.DataFrame(lines, columns=["Number", "Mean", "Middle 90% from", "to"])

    if numbers := [name for name in shown if network.schema.columns[name].bin_codes]:
        sheet.show(session.remember("means", (network, numbers, seen), work), "means", height=220)


def _answer(network: Network, seen: dict[str, Any], do: dict[str, Any]) -> pd.DataFrame:
    """With something set, `before` has what is seen, so that the bars show the setting alone."""
    before = network.marginals(seen if do else None)
    if do:
        answer = network.effects(do, seen)
    else:
        now = network.marginals(seen) if seen else before
        answer = now.to_frame("low").assign(high=now, path=True)
        answer.attrs = dict(now.attrs)
    answer["before"] = before
    answer.attrs["error"] = max(answer.attrs["error"], before.attrs["error"])
    return answer


def _grounds(rows: int | None, seen: dict[str, Any], do: dict[str, Any]) -> None:
    if rows and (seen or do):
        st.caption(f"These values occur in {counted(rows, 'row')} of the table.")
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
