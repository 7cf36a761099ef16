"""Write a run's settings as Python, or as a command line, that repeats it."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from k2ga_core.settings import OPTIONS, Settings

SHELL = "powershell" if os.name == "nt" else "bash"
_WIDTH = 88


def as_python(
    settings: Settings, table_name: str, read_options: Mapping[str, Any] | None = None
) -> str:
    """A script that leaves the run in `result`."""
    given = _keywords(settings)
    arguments = {name: repr(value) for name, value in given.items()}
    imports = ["import k2ga_core as k2ga"]
    if isinstance(matrix := given.get("initial_connections"), dict):
        arguments["initial_connections"] = f"pd.DataFrame(**{matrix!r})"
        imports.append("import pandas as pd")
    reading = {name: repr(value) for name, value in _read_keywords(read_options).items()}
    calls = [
        _call("table = k2ga.read_table", repr(str(table_name)), reading),
        _call("result = k2ga.learn", "table", arguments),
    ]
    return "\n".join([*imports, "", *calls])


def as_command(
    settings: Settings,
    table_name: str,
    read_options: Mapping[str, Any] | None = None,
    shell: str = SHELL,
) -> str:
    """A `k2ga learn` command for "bash" and its kin, or for "powershell"."""
    name, quote = str(table_name), _QUOTES[shell]
    parts = [f"k2ga learn {quote('./' + name if name.startswith('-') else name)}"]
    parts += as_flags(_read_keywords(read_options) | _keywords(settings), shell)
    next_line = " `\n  " if shell == "powershell" else " \\\n  "
    return (" " if sum(map(len, parts)) < _WIDTH else next_line).join(parts)


def as_flags(keywords: Mapping[str, Any], shell: str = SHELL) -> list[str]:
    """Each use of a flag that these keywords take."""
    parts, quote = [], _QUOTES[shell]
    for option, value in _plain(keywords).items():
        if option in OPTIONS and OPTIONS[option].kind == "bool":
            parts.append(flag(option if value else f"no_{option}"))
        else:
            parts += [f"{flag(option)} {quote(text)}" for text in _spellings(option, value)]
    return parts


def flag(keyword: str) -> str:
    """The command line's name for a keyword."""
    return "--" + keyword.replace("_", "-")


def _for_powershell(text: str) -> str:
    """It also ends a string at a curly apostrophe, and reads a bare comma as a list."""
    if re.fullmatch(r"\w[\w./-]*", text, re.ASCII):
        return text
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"


_QUOTES = {"bash": shlex.quote, "powershell": _for_powershell}


def _call(start: str, first: str, keywords: dict[str, str]) -> str:
    arguments = [first, *(f"{name}={value}" for name, value in keywords.items())]
    if len(line := f"{start}({', '.join(arguments)})") <= _WIDTH:
        return line
    return "".join([f"{start}(\n", *(f"    {each},\n" for each in arguments), ")"])


def _keywords(settings: Settings) -> dict[str, Any]:
    return {name: _plain(value) for name, value in settings.keywords().items()}


def _read_keywords(options: Mapping[str, Any] | None) -> dict[str, Any]:
    given = (options or {}).items()
    return {name: _plain(value) for name, value in given if value is not None and name != "name"}


def _plain(value: Any) -> Any:
    """The value in types that Python and JSON both spell."""
    if hasattr(value, "columns"):
        value = value.rename(index=str, columns=str).to_dict("split")
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(each) for each in value]
    if type(value).__module__ == "numpy" and value.dtype.kind in "biuf":
        value = value.item()
    if isinstance(value, float) and value != value:
        return None
    return value if isinstance(value, str | int | float | None) else str(value)


def _spellings(option: str, value: Any) -> Iterator[str]:
    """The text after each use of the option's flag."""
    kind = OPTIONS[option].kind if option in OPTIONS else ""
    if kind in ("pairs", "tiers"):
        yield from map(_listed, value)
    elif kind in ("names", "rates"):
        yield _listed(value)
    elif isinstance(value, dict | list):
        yield json.dumps(value, ensure_ascii=False)
    elif value is None or isinstance(value, bool):
        yield str(value).lower()
    else:
        yield "tab" if (option, value) == ("separator", "\t") else str(value)


def _listed(items: Iterable[Any]) -> str:
    """The items as one line of CSV."""

    def cell(text: str) -> str:
        bare = text and text == text.strip() and not set(text) & set(',"\r\n')
        return text if bare else '"' + text.replace('"', '""') + '"'

    return ",".join(cell(str(item)) for item in items)
