"""Turn the text after a flag into a keyword's value. `Settings` then checks it."""

import csv
import json
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import pandas as pd

from k2ga_core.errors import K2GAError
from k2ga_core.recipe import flag
from k2ga_core.settings import OPTIONS
lazy from k2ga_core.export.spreadsheet import read_matrix
lazy from k2ga_core.graph.reference import read_reference

_WORDS = {"none": None, "true": True, "yes": True, "false": False, "no": False}
_LISTED_CHOICES = ("cuts", "order", "gap_markers")


def setting(name: str, given: Any) -> Any:
    """The value of one of `settings.OPTIONS`."""
    option = OPTIONS[name]
    match option.kind:
        case "int" | "float":
            return scalar(given)
        case "column" if option.choices and given.lower() == "false":
            return False
        case "choice" if option.optional and given == "none":
            return None
        case "rates":
            return [scalar(each) for each in listed(given)]
        case "names":
            return listed(given)
        case "pairs" if name == "start" and Path(given[0]).is_file():
            return list(read_reference(given[0]).edges)
        case "pairs" | "tiers":
            return [listed(each) for each in given]
        case "mapping":
            return _mapping(name, given)
    if name == "initial_connections" and given not in option.choices:
        return _matrix(given)
    return given


def read_option(name: str, given: str) -> Any:
    """The value of one of `read_table`'s keywords."""
    if name == "skip_rows" and given.startswith("["):
        return _json(name, given)
    return scalar(given) if name in ("header", "skip_rows") else given


def scalar(text: str) -> Any:
    """A number, true, false or none. Any other text stays as it is."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return _WORDS.get(text.lower(), text)


def listed(text: str) -> list[str]:
    """Items with commas between them. One that holds a comma goes in double quotes."""
    try:
        return next(csv.reader([text], skipinitialspace=True))
    except csv.Error as error:
        raise K2GAError(f"{text!r} is not a list with commas between its items.") from error


def span(text: str) -> dict[str, str] | None:
    """LOW..HIGH, where one end may be left out. None for any other text."""
    end = r"(-?\d(?:[\d :T-]|\.(?=\d))*)?"
    found = re.fullmatch(rf"{end}\.\.{end}", text.strip())
    ends = zip(("from", "to"), found.groups() if found else ("", ""), strict=True)
    return {key: value for key, value in ends if value} or None


def evidence(text: str, states: Collection[str]) -> Any:
    """A state, a range such as 0..6, or as JSON a list of states or the weight of each."""
    if text in states:
        return text
    if ends := span(text):
        return scalar(ends.get("from", "none")), scalar(ends.get("to", "none"))
    return _json("evidence", text) if text.startswith(("[", "{")) else text


def assignment(text: str, option: str, names: Any = ()) -> tuple[str, str]:
    """NAME=VALUE as its two sides. Either may hold "=", if the name is one of `names`."""
    sides = [(text[:i], text[i + 1 :]) for i, mark in enumerate(text) if mark == "=" and i]
    if not sides:
        raise K2GAError(f'{flag(option)} takes NAME=VALUE, not "{text}".')
    return next((pair for pair in sides if pair[0] in names), sides[0])


def _mapping(name: str, texts: list[str]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for text in texts:
        if text.lstrip().startswith("{") or (text.endswith(".json") and "=" not in text):
            part = _json(name, text)
        elif name == "filters":
            column, values = assignment(text, name)
            part = {column: span(values) or listed(values) or [""]}
        else:
            part = _one_choice(text)
        if not isinstance(part, dict):
            raise K2GAError(f'"{text}" must hold a JSON object, with a key for each column.')
        for column, value in part.items():
            both = [merged.get(column), value]
            if all(isinstance(each, dict) for each in both):
                value = both[0] | value
            elif all(isinstance(each, list) for each in both):
                value = both[0] + value
            merged[column] = value
    return merged


def _one_choice(text: str) -> dict[str, Any]:
    left, value = assignment(text, "columns")
    column, dot, choice = left.rpartition(".")
    if not dot:
        raise K2GAError(f'--columns takes COLUMN.CHOICE=VALUE, as in Age.bins=4; not "{text}".')
    choice = choice.replace("-", "_")
    if choice in _LISTED_CHOICES:
        return {column: {choice: listed(value)}}
    if choice == "merge" and value.startswith("{"):
        return {column: {choice: _json("columns", value)}}
    return {column: {choice: value if choice == "name" else scalar(value)}}


def _json(name: str, text: str) -> Any:
    try:
        return json.loads(text if text.lstrip()[0] in "{[" else Path(text).read_bytes())
    except OSError as error:
        raise K2GAError(f'Could not read "{text}": {error.strerror}.') from error
    except (ValueError, RecursionError) as error:
        raise K2GAError(f"{flag(name)} is not valid JSON: {error}.") from error


def _matrix(text: str) -> Any:
    """A starting heatmap from a table file, or from JSON. A misspelt choice is left for refusal."""
    if not text.startswith("{"):
        return read_matrix(text) if Path(text).suffix else text
    parts = _json("initial_connections", text)
    try:
        return pd.DataFrame(**parts)
    except (TypeError, ValueError) as error:
        raise K2GAError("The starting heatmap's JSON needs index, columns and data.") from error
