"""Widgets made from `settings.OPTIONS`, so that each option has one label, range and help."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from dashboard.components import fields
from dashboard.components.fields import Slot
from dashboard.session import editing, steering
from dashboard.session.state import Session
from dashboard.session.wording import typed_number
from k2ga_core.reading.layout import distinct_names
from k2ga_core.settings import OPTIONS, Option

_LARGEST = 2**53 - 1  # the browser's largest whole number
_WITH_WIDGETS = ("choice", "int", "float", "bool", "rates", "column")


def in_group(*groups: str) -> list[str]:
    """The options of these groups that `edit` can show."""
    return [n for n, each in OPTIONS.items() if each.group in groups and each.kind in _WITH_WIDGETS]


def edit(session: Session, names: Iterable[str]) -> None:
    """Widgets that change these options of the session's settings."""
    with st.grid(min_column_width=180, vertical_alignment="bottom"):
        for name in names:
            value, option = getattr(session.settings, name), OPTIONS[name]
            slot = Slot(f"option-{name}", value, partial(steering.set_option, session, name))
            if option.kind == "rates":
                _rates(slot, option)
            elif option.kind == "column":
                column(slot, option, session.prepared.schema.names)
            else:
                widget(slot, option)


def edit_data(session: Session, names: Iterable[str]) -> None:
    """As `edit`, for the options that change the table. Each change is a step of Undo."""
    assert session.table is not None
    with st.grid(4, min_column_width=180, vertical_alignment="bottom"):
        for name in names:
            value, option = getattr(session.settings, name), OPTIONS[name]
            slot = Slot(f"option-{name}", value, partial(editing.change_data, session, name))
            if option.kind == "column":
                column(slot, option, distinct_names(session.table.columns))
            else:
                widget(slot, option)


def column(slot: Slot, option: Option, names: Iterable[str]) -> None:
    none = "automatic" if option.choices else "none"
    offered = [*option.choices, *names]
    spelt = {False: "none"}
    fields.select(option.label, slot, offered, lambda n: spelt.get(n, n), none, help=option.help)


def widget(slot: Slot, option: Option) -> None:
    label, help = option.label, option.help
    if hasattr(slot.value, "columns"):
        st.text_input(label, "uploaded", help=help, disabled=True)
    elif option.kind == "choice":
        none = "automatic" if option.optional else None
        fields.select(label, slot, option.choices, none=none, help=help)
    elif option.kind == "bool":
        fields.tick(label, slot, help=help)
    elif option.kind == "names":
        listed = Slot(slot.name, "; ".join(slot.value), lambda t: slot.write(editing.typed_list(t)))
        fields.text(label, listed, help=help, placeholder="-99; refused")
    elif option.optional:  # a number's own widget cannot be emptied
        typed = "" if slot.value is None else f"{slot.value:.15g}"
        as_text = Slot(slot.name, typed, lambda text: slot.write(typed_number(text)))
        fields.text(label, as_text, help=help, placeholder="not set")
    else:
        _number(label, slot, option)


def _rates(slot: Slot, option: Option) -> None:
    first, last = slot.value
    for word, value, write in (
        ("First", first, lambda new: slot.write((new, last))),
        ("Last", last, lambda new: slot.write((first, new))),
    ):
        _number(f"{word} learning rate", Slot(f"{slot.name}-{word}", value, write), option)


def _number(label: str, slot: Slot, option: Option) -> None:
    whole = option.kind == "int"
    bounds: list[Any] = [
        None if math.isinf(bound) else min(int(bound), _LARGEST) if whole else float(bound)
        for bound in (option.low, option.high)
    ]
    step = 1 if whole else 0.05 if option.high <= 1 else 1.0
    fields.number(label, slot, *bounds, step=step, format="%d" if whole else "%g", help=option.help)
