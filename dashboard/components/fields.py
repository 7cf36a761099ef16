"""Widgets that show a value of the session's, and write to it only when the user edits them.

Streamlit keeps a widget's value under its key. Whenever that is not the session's value, after Undo
or a refusal, the widget gets a new key, and so is made afresh from the session.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.components.callbacks import uninterrupted
from dashboard.components.messages import attempt
from dashboard.session.state import Source


class Slot(NamedTuple):
    """A value, and how to change it. No two on one view have the same name."""

    name: str
    value: Any
    write: Callable[[Any], object]


def of(form: object, field: str) -> Slot:
    name = f"{type(form).__name__.removesuffix('Form').lower()}-{field}"
    return Slot(name, getattr(form, field), partial(setattr, form, field))


def entry(name: str, mapping: dict[str, Any], key: str, default: Any = None) -> Slot:
    return Slot(f"{name}-{key}", mapping.get(key, default), partial(mapping.__setitem__, key))


def select(
    label: str,
    slot: Slot,
    options: Iterable[Any],
    spelt: Callable[[Any], str] = str,
    none: str | None = None,
    default: Any = None,
    **more: Any,
) -> Any:
    """`none` labels a first option, for None. A value that is not on offer shows as `default`."""
    listed = [None] * (none is not None) + list(options)
    value = slot.value if slot.value in listed else default
    return st.selectbox(
        label,
        listed,
        listed.index(value) if value in listed else None,
        lambda option: str(none) if option is None else spelt(option),
        placeholder=none,
        **_tied(slot, value, listed),
        **more,
    )


def several(label: str, slot: Slot, options: Iterable[Any], **more: Any) -> list[Any]:
    listed = list(options)
    value = [each for each in slot.value if each in listed]
    return st.multiselect(label, listed, value, **_tied(slot, value, listed), **more)


def segments(label: str, slot: Slot, options: Iterable[str], **more: Any) -> str:
    listed = list(options)
    value = slot.value if slot.value in listed else listed[0]
    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
    st.segmented_control(label, listed, default=value, **look, **_tied(slot, value, listed), **more)
    return str(value)


def number(label: str, slot: Slot, low: Any = None, high: Any = None, **more: Any) -> Any:
    value = slot.value if low is None else max(low, slot.value)
    value = value if high is None else min(high, value)
    return st.number_input(label, low, high, value, **_tied(slot, value, [low, high]), **more)


def text(label: str, slot: Slot, **more: Any) -> str:
    return str(st.text_input(label, slot.value, **_tied(slot, slot.value), **more))


def tick(label: str, slot: Slot, **more: Any) -> bool:
    return st.checkbox(label, slot.value, wrap=True, **_tied(slot, slot.value), **more)


def slider(label: str, slot: Slot, options: Iterable[Any], **more: Any) -> Any:
    """A value that is not on offer shows as the last."""
    listed = list(options)
    value = slot.value if slot.value in listed else listed[-1]
    return st.select_slider(label, listed, value, **_tied(slot, value, listed), **more)


def uploader(label: str, name: str, take: Callable[[Source], object]) -> None:
    """Hand each upload to `take`. The widget then empties, and Streamlit's copy is freed."""
    count = st.session_state.get(f"{name}-uploads", 0)

    @uninterrupted()
    def arrived() -> None:
        if isinstance(file := st.session_state.get(f"{name}-{count}"), UploadedFile):
            attempt(take, Source(file.name, file.getvalue()))
            st.session_state[f"{name}-uploads"] = count + 1
            context = get_script_run_ctx()
            if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)

    st.file_uploader(label, key=f"{name}-{count}", on_change=arrived)


def _tied(slot: Slot, value: Any, shape: object = None) -> dict[str, Any]:
    """The key and the callback of a widget that is to show `value`, among the options `shape`."""
    made = st.session_state.setdefault("fields", {})
    count, last = made.get(slot.name, (0, shape))
    count += last != shape or st.session_state.get(f"{slot.name}--{count}", value) != value
    made[slot.name], key = (count, shape), f"{slot.name}--{count}"
    return {"key": key, "on_change": partial(attempt, lambda: slot.write(st.session_state[key]))}
