"""The options that every command with a table shares, made from `settings.OPTIONS`."""

import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

import typer

from k2ga_core.cli import parsing
from k2ga_core.cli.work import Work
from k2ga_core.recipe import flag
from k2ga_core.settings import OPTIONS, PRESETS

Out = Annotated[
    list[Path] | None,
    typer.Option("--out", "-o", metavar="FILE", help="A .csv file to write in place of printing."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object on standard output.")]

_READING = {
    "separator": ("MARK", "One character, or tab or space."),
    "header": ("yes|no|ROW", "Whether a row holds the names, or which. Rows count from 0."),
    "skip_rows": ("N", "How many rows to skip at the top, or a list of rows such as [1,7]."),
    "sheet": ("NAME", "The sheet of a workbook."),
    "encoding": ("NAME", "The text encoding, such as cp1250."),
}
_METAVARS = {
    "int": "N",
    "float": "X",
    "rates": "X,Y",
    "names": "A,B,...",
    "pairs": "A,B",
    "tiers": "A,B,...",
    "choice": "NAME",
    "column": "COLUMN",
}
_HINTS = {
    "columns": "As Age.bins=4 or Name.use=no, or JSON, or a .json file.",
    "filters": "As Embarked=C,Q or Age=18..65, or JSON, or a .json file.",
    "start": "Or a network's file.",
    "initial_connections": "Or a CSV file of the matrix.",
}
_REPEATED = ("pairs", "tiers", "mapping")
_GROUPS = ("reading", "data", "rows", "constraints", "prior", "stopping", "search", "run")


def takes_table(
    command: Callable[..., Any], shown: Collection[str] = _GROUPS
) -> Callable[..., Any]:
    """Give a command the shared options. It gets them, and its table, as a `Work`."""
    _, *own = inspect.signature(command, eval_str=True).parameters.values()

    def run(table: Path, constraints: Path | None, **given: Any) -> Any:
        keywords, reading = {}, {}
        for name in [*OPTIONS, *_READING]:
            if (text := given.pop(name)) is not None and name in OPTIONS:
                keywords[name] = parsing.setting(name, text)
            elif text is not None:
                reading[name] = parsing.read_option(name, text)
        return command(Work(table, reading, keywords, constraints), **given)

    source = typer.Argument(help="A table's file, or a saved .k2ga project.")
    parameters = [
        inspect.Parameter(
            "table", inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[Path, source]
        ),
        *(each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in own),
        *(each for group in _GROUPS for each in _group(group, group not in shown)),
    ]
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _group(group: str, hidden: bool) -> list[inspect.Parameter]:
    def parameter(name: str, kind: Any, metavar: str | None, help: str) -> inspect.Parameter:
        flags = f"{flag(name)}/{flag('no_' + name)}" if kind is bool else flag(name)
        option = typer.Option(
            flags, metavar=metavar, help=help, hidden=hidden, rich_help_panel=group.capitalize()
        )
        return inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, option],
        )

    if group == "reading":
        return [parameter(name, str, *about) for name, about in _READING.items()]
    parameters = []
    for name, option in OPTIONS.items():
        if option.group == group:
            kind = bool if option.kind == "bool" else list[str] if option.kind in _REPEATED else str
            metavar = None if kind is bool else _METAVARS.get(option.kind, "CHOICE")
            parameters.append(parameter(name, kind, metavar, _help(name)))
    if group == "constraints":
        about = "A CSV list of constraints, as the dashboard saves it, or Tetrad's knowledge."
        parameters.append(parameter("constraints", Path, "FILE", about))
    return parameters


def _help(name: str) -> str:
    option, default = OPTIONS[name], getattr(PRESETS["default"], name)
    shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
    parts = [
        option.help,
        option.kind == "choice" and f"One of {', '.join(option.choices)}.",
        False in option.choices and "Takes false, for no such column.",
        _HINTS.get(name),
        option.kind in _REPEATED and "May be repeated.",
        option.optional and default is not None and "Takes none.",
        (shown or shown == 0) and f"Default: {shown}.",
    ]
    return " ".join(part for part in parts if isinstance(part, str))
