"""Widgets made from `settings.OPTIONS`, so that each option has one label, range and help."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from dashboard.messages import attempt
from dashboard.workspace import Workspace
from k2ga_core.settings import OPTIONS, PRESETS

_LARGEST = 2**53 - 1  # the browser's largest whole number
_WITH_WIDGETS = ("choice", "int", "float", "bool", "rates")


def in_group(group: str) -> list[str]:
    """The options of one group that `edit` can show."""
    return [n for n, each in OPTIONS.items() if each.group == group and each.kind in _WITH_WIDGETS]


def edit(workspace: Workspace, names: Iterable[str], across: int = 1) -> None:
    """Widgets that change these options of the workspace's settings, `across` to a row."""
    fields = [(n, part) for n in names for part in range(1 + (OPTIONS[n].kind == "rates"))]
    for place, field in enumerate(fields):
        if place % across == 0:
            row = st.columns(across, vertical_alignment="bottom")
        with row[place % across]:
            _bound(workspace, *field)


def widget(name: str, key: str, **more: Any) -> Any:
    """One option's widget, tied to nothing. It shows and returns `st.session_state[key]`."""
    option = OPTIONS[name]
    common: dict[str, Any] = {"label": option.label, "help": option.help, "key": key} | more
    if option.kind == "choice":
        return st.selectbox(options=option.choices, **common)
    if option.kind == "bool":
        return st.toggle(**common)
    whole = option.kind == "int"
    low, high = (
        None if math.isinf(bound) else min(int(bound), _LARGEST) if whole else float(bound)
        for bound in (option.low, option.high)
    )
    number_input: Any = st.number_input  # its overloads cannot follow a type chosen at run time
    return number_input(
        min_value=low,
        max_value=high,
        value=None if option.optional else "min",
        step=1 if whole else 0.05 if option.high <= 1 else 1.0,
        format="%d" if whole else "%g",
        placeholder="not set",
        **common,
    )


def uploader(
    workspace: Workspace, label: str, key: str, take: Callable[[Workspace, str, bytes], object]
) -> None:
    """Hand each upload's name and bytes to `take`. The widget then empties, and frees its copy."""
    count = st.session_state.get(f"{key}-count", 0)

    def arrived() -> None:
        if file := st.session_state.get(f"{key}-{count}"):
            st.session_state[f"{key}-count"] = count + 1
            attempt(workspace, take, workspace, file.name, file.getvalue())

    st.file_uploader(label, key=f"{key}-{count}", on_change=arrived)


def _bound(workspace: Workspace, name: str, part: int) -> None:
    """`part` is which of a pair of rates."""
    value, option, key = getattr(workspace.settings, name), OPTIONS[name], f"option-{name}-{part}"
    if option.kind == "choice" and not isinstance(value, str):
        st.text_input(option.label, "uploaded", help=option.help, disabled=True)
        return
    rates = option.kind == "rates"

    def apply() -> None:
        new = st.session_state[key]
        if name == "preset":
            _switch_preset(workspace, new)
        elif rates:
            workspace.change(**{name: (value[0], new) if part else (new, value[1])})
        else:
            workspace.change(**{name: new})

    shown = value[part] if rates else value
    if key not in st.session_state or st.session_state[key] != shown:
        st.session_state[key] = shown
    label = ("First learning rate", "Last learning rate")[part] if rates else option.label
    widget(name, key, label=label, on_change=attempt, args=(workspace, apply))


def _switch_preset(workspace: Workspace, preset: str) -> None:
    """Take the new preset's value for each option in which the presets differ."""
    old, new = vars(PRESETS[workspace.settings.preset]), vars(PRESETS[preset])
    changes = {name: value for name, value in new.items() if value != old[name]}
    if not isinstance(workspace.settings.initial_connections, str):
        changes.pop("initial_connections", None)
    workspace.change(**changes)
