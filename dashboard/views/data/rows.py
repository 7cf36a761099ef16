"""A preview of the rows, and the filters that choose among them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from dashboard.components import fields, messages, options, sheet
from dashboard.components.fields import Slot
from dashboard.session import editing
from dashboard.session.state import Session
from dashboard.text import counted, plain
from k2ga_core.data import Prepared
from k2ga_core.data.columns.choices import as_texts
from k2ga_core.data.report import describe_block
from k2ga_core.reading.layout import distinct_names
from k2ga_core.reading.spelling import cell_text, fold, quoted

_PREVIEW_CELLS, _PREVIEW_ROWS, _PREVIEW_COLUMNS = 3_000, 100, 100
_MOST_OFFERS, _MOST_LISTED = 2, 5_000


def offer_filters(session: Session, prepared: Prepared) -> None:
    """Where one answer explains a block of blanks, offer to leave out the rows that gave it."""
    for number, block in enumerate(prepared.skipped[:_MOST_OFFERS]):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.container(key=f"beside-skipped-{number}").info(
                plain(describe_block(block)), icon=":material/filter_alt:"
            )
            label = f"Leave out these {counted(block.rows, 'row')}"
            messages.button(label, editing.leave_out_block, session, block, key=f"skipped-{number}")


def show(session: Session, prepared: Prepared | None) -> None:
    table = session.table
    assert table is not None
    names = distinct_names(table.columns)
    _filters(session, names)
    with st.expander("Counts, weights, groups and time", key="roles"):
        if prepared and (found := prepared.roles.summary(prepared.dataset)):
            st.caption(plain(found))
        options.edit_data(session, options.in_group("rows"))
    count = min(_PREVIEW_ROWS, max(12, _PREVIEW_CELLS // len(names)))
    head = table.iloc[prepared.rows[:count]] if prepared else table.head(count)
    kept = len(prepared.rows) if prepared else len(table)
    st.container(key="table-summary").caption(
        f"The first {len(head):,} of {counted(kept, 'row')} in use, as they were read."
    )
    cells = head.set_axis(names, axis=1).iloc[:, :_PREVIEW_COLUMNS].astype(object).map(cell_text)
    sheet.show(cells, "preview", cards=False)


def _filters(session: Session, names: list[str]) -> None:
    filters = session.settings.filters
    left, right = st.columns([2, 3])
    with left:
        slot = fields.of(session.forms.data, "filtered")
        source = fields.select("Keep only the rows where", slot, names)
    if source is not None:
        with right, messages.refusals():
            _condition(session, source, filters.get(source, ()))
    for number, (name, kept) in enumerate(filters.items()):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            messages.button("Remove", editing.keep_rows, session, name, [], key=f"filter-{number}")
            st.text(f'"{name}" is {_described(kept)}')


def _condition(session: Session, source: str, given: Any) -> None:
    outcome = next(each for each in editing.unfiltered(session).outcomes if each.source == source)
    keep, is_range = partial(editing.keep_rows, session, source), isinstance(given, Mapping)
    if outcome.kind == "dates" or outcome.histogram or is_range:
        ends = {key: cell_text(end) for key, end in given.items()} if is_range else {}

        def move(key: str, text: str) -> None:
            keep({name: end for name, end in (ends | {key: text.strip()}).items() if end})

        with st.grid(2, min_column_width=120):
            for key, label in (("from", "is from"), ("to", "up to")):
                slot = Slot(f"filter-{key}-{source}", ends.get(key, ""), partial(move, key))
                fields.text(label, slot, placeholder="any")
    elif len(values := editing.values_of(session, source)) > _MOST_LISTED:
        typed = "; ".join(as_texts(given))
        slot = Slot(f"filter-{source}", typed, lambda text: keep(editing.typed_list(text) or []))
        fields.text("is one of", slot, placeholder="values, with semicolons between them")
    else:
        wanted = {fold(text) for text in as_texts(given)}
        slot = Slot(f"filter-{source}", [each for each in values if fold(each) in wanted], keep)
        fields.several("is one of", slot, values, placeholder="any value")


def _described(kept: Any) -> str:
    if isinstance(kept, Mapping):
        words = {"from": "from", "to": "up to"}
        return " ".join(
            f"{word} {cell_text(kept[key])}" for key, word in words.items() if key in kept
        )
    return f"one of {quoted(as_texts(kept), 8)}"
