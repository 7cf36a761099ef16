"""A preview of the rows, and the filters that choose among them."""

import streamlit as st

from dashboard import messages
from dashboard.text import counted, plain
from dashboard.views import data_choices
from dashboard.workspace import Workspace
from k2ga_core import limits
from k2ga_core.data import Prepared
from k2ga_core.data.cells import cell_text
from k2ga_core.data.choices import as_texts
from k2ga_core.data.filters import filter_values
from k2ga_core.data.patterns import SkippedBlock
from k2ga_core.data.report import describe_block
from k2ga_core.reading.layout import distinct_names
from k2ga_core.reading.spelling import fold, quoted

_PREVIEW_CELLS, _PREVIEW_ROWS, _MOST_OFFERS = 20_000, 200, 2


def offer_filters(workspace: Workspace, prepared: Prepared) -> None:
    """Where one answer explains a block of blanks, offer to leave out the rows that gave it."""
    for number, block in enumerate(prepared.skipped[:_MOST_OFFERS]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.info(plain(describe_block(block)), icon=":material/filter_alt:")
            st.button(
                f"Leave out these {counted(block.rows, 'row')}",
                key=f"skipped-{number}",
                on_click=messages.attempt,
                args=(workspace, _leave_out, workspace, prepared, block),
            )


def show(workspace: Workspace, prepared: Prepared | None) -> None:
    table = workspace.table
    assert table is not None
    names = distinct_names(table.columns)
    _filters(workspace, names)
    count = min(_PREVIEW_ROWS, max(12, _PREVIEW_CELLS // len(names)))
    head = table.iloc[prepared.rows[:count]] if prepared else table.head(count)
    kept = len(prepared.rows) if prepared else len(table)
    st.caption(f"The first {len(head):,} of {counted(kept, 'row')} in use, as they were read.")
    cells = head.astype(object).map(cell_text).set_axis(names, axis=1)
    st.dataframe(cells, hide_index=True, height=min(390, 38 + 35 * len(head)), key="preview")


def _filters(workspace: Workspace, names: list[str]) -> None:
    filters = workspace.settings.filters
    left, right = st.columns([2, 3])
    source = left.selectbox(
        "Keep only the rows where",
        names,
        None,
        key=f"filter-column-{workspace.edition}",
        placeholder="Choose a column",
    )
    if source is not None and len(values := _values(workspace, source)) > limits.STATES:
        right.text_input(
            "is one of", f"It has {len(values):,} values: too many to list.", disabled=True
        )
    elif source is not None:
        wanted = {fold(text) for text in as_texts(filters.get(source, ()))}
        key = f"filter-values-{workspace.edition}-{hash((source, frozenset(wanted)))}"
        right.multiselect(
            "is one of",
            values,
            [value for value in values if fold(value) in wanted],
            key=key,
            placeholder="any value",
            on_change=messages.attempt,
            args=(workspace, lambda: _keep(workspace, source, st.session_state[key])),
        )
    for number, (name, kept) in enumerate(filters.items()):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            arguments = (workspace, _keep, workspace, name, list[str]())
            st.button("Remove", key=f"filter-{number}", on_click=messages.attempt, args=arguments)
            st.text(f'"{name}" is one of {quoted(as_texts(kept), 8)}')


def _values(workspace: Workspace, source: str) -> list[str]:
    table = workspace.table
    assert table is not None
    array = table.iloc[:, distinct_names(table.columns).index(source)].array
    return workspace.remember("filter values", source, lambda: filter_values(array))


def _keep(workspace: Workspace, source: str, values: list[str]) -> None:
    filters = {**workspace.settings.filters, source: values}
    data_choices.apply(
        workspace, filters={name: kept for name, kept in filters.items() if kept != []}
    )


def _leave_out(workspace: Workspace, prepared: Prepared, block: SkippedBlock) -> None:
    column = prepared.schema.columns[block.column]
    values = list(
        as_texts(workspace.settings.filters.get(column.source, _values(workspace, column.source)))
    )
    skipping, codes = column.states.index(block.state), column.look_up(values)
    _keep(
        workspace,
        column.source,
        [v for v, code in zip(values, codes, strict=True) if code != skipping],
    )
