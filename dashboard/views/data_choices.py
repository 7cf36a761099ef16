"""Change the choices about columns and rows. One that the table cannot bear changes nothing."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from dashboard.workspace import Workspace
from k2ga_core.data import Prepared
from k2ga_core.data.preparation import survey
from k2ga_core.errors import K2GAError
from k2ga_core.graph.constraint_list import ConstraintList
from k2ga_core.reading.layout import distinct_names
from k2ga_core.settings import Settings

_REMAKE_STATES = ("kind", "bins", "binning", "cuts", "decimal", "day_first", "gap_markers")


def as_far_as_possible(workspace: Workspace) -> Prepared | None:
    """The columns of a table that cannot be learned from yet, so that they can be put right."""
    with suppress(K2GAError):
        table, settings = workspace.table, workspace.settings
        return workspace.remember("survey", settings, lambda: survey(table, settings))
    return None


def of(workspace: Workspace, source: str) -> Mapping[str, Any]:
    return workspace.settings.columns.get(source, {})


def choose(workspace: Workspace, changes: Mapping[str, Mapping[str, Any]]) -> None:
    """Change the choices for these columns. None takes a choice back."""
    columns = dict(workspace.settings.columns)
    for source, new in changes.items():
        stale = {"merge", "order"} if set(new) & set(_REMAKE_STATES) else set()
        if set(new) & {"kind", "bins", "binning"}:
            stale.add("cuts")
        if "kind" in new:
            stale |= {"bins", "binning"}
        kept = {key: value for key, value in of(workspace, source).items() if key not in stale}
        columns[source] = {
            key: value for key, value in (kept | dict(new)).items() if value is not None
        }
    apply(workspace, columns={source: each for source, each in columns.items() if each})


def reset(workspace: Workspace) -> None:
    apply(workspace, columns={}, filters={})


def apply(workspace: Workspace, **changes: Any) -> None:
    """Change data settings. Constraints follow a column that is renamed."""
    assert workspace.table is not None
    before, after = workspace.settings, workspace.settings.but(**changes)
    sources = distinct_names(workspace.table.columns)
    renamed = {_name(before, source): _name(after, source) for source in sources}
    workspace.settings = _with_names(after, renamed)
    try:
        try:
            prepared = workspace.prepared
        except K2GAError:
            prepared = survey(workspace.table, workspace.settings)
        named = {name for each in workspace.constraints for name in (each.source, each.target)}
        if lost := sorted(named - {"", *prepared.schema.names}):
            raise K2GAError(f'That would leave out "{lost[0]}". Remove its constraints first.')
    except K2GAError:
        workspace.settings = before
        raise
    workspace.undo_stack[:] = [_renamed(each, renamed) for each in workspace.undo_stack]


def _name(settings: Settings, source: str) -> str:
    return str(settings.columns.get(source, {}).get("name") or source).strip()


def _renamed(constraints: ConstraintList, names: dict[str, str]) -> ConstraintList:
    return ConstraintList().add(
        *(
            each._replace(
                source=names.get(each.source, each.source),
                target=names.get(each.target, each.target),
            )
            for each in constraints
        )
    )


def _with_names(settings: Settings, names: dict[str, str]) -> Settings:
    if all(old == new for old, new in names.items()):
        return settings
    start = settings.initial_connections
    return settings.but(
        **_renamed(ConstraintList.of(settings), names).keywords(),
        order=[names.get(name, name) for name in settings.order],
        initial_connections=start
        if isinstance(start, str)
        else start.rename(index=names, columns=names),
    )
