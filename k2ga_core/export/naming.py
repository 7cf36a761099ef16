"""Names for formats that cannot hold every name. Each renaming is unique, and is listed."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from k2ga_core.export.markup import xml_safe

_SPELT = str.maketrans(
    {"<": " lt ", ">": " gt ", "≤": " le ", "≥": " ge ", "+": " plus ", "%": " pct ", "–": " to "}
    | {"−": "-", "ß": "ss", "ø": "o", "Ø": "O", "æ": "ae", "Æ": "AE", "ł": "l", "Ł": "L"}
)
_BIF_WORDS = {
    "default",
    "discrete",
    "network",
    "probability",
    "property",
    "table",
    "type",
    "variable",
}
_NET_WORDS = {
    "class",
    "continuous",
    "data",
    "decision",
    "discrete",
    "net",
    "node",
    "potential",
    "utility",
}


class Rules(NamedTuple):
    """How one format spells a column's name, and a state."""

    column: Callable[[str], str]
    state: Callable[[str], str]


def unique_names(names: Sequence[str], make_legal: Callable[[str], str]) -> dict[str, str]:
    """A legal, distinct name for each. One that is legal as typed is never changed."""
    legal = {name: make_legal(name) for name in names}
    taken = {new for old, new in legal.items() if new == old}
    for old, base in legal.items():
        if base != old:
            copy = 1
            while legal[old] in taken:
                copy += 1
                legal[old] = f"{base}_{copy}"
            taken.add(legal[old])
    return legal


def note(column: str, state: str | None, written: str) -> str:
    """A renaming, for a comment. Names are quoted as in JSON, so that none can end the comment."""

    def quoted(name: str) -> str:
        return json.dumps(name, ensure_ascii=not name.isprintable()).replace("--", "-\\u002d")

    which = "" if state is None else f", state {quoted(state)}"
    return f"renamed: column {quoted(column)}{which} is written {quoted(written)}"


def _ascii(name: str) -> str:
    """Accents go, and other letters become their code points, so that they stay distinct."""
    letters = unicodedata.normalize("NFKD", name)
    return "".join(
        f"u{ord(letter):04x}" if letter.isalnum() and not letter.isascii() else letter
        for letter in letters
        if not unicodedata.combining(letter)
    )


def _identifier(name: str, marks: str = "") -> str:
    """A letter, and then letters, digits, underscores and any of `marks`."""
    if re.fullmatch(rf"[A-Za-z][\w{marks}]*", name, re.ASCII):
        return name
    spelt = re.sub(r"(?<!\w)-(?=\.?\d)", " minus ", name.translate(_SPELT))
    word = "_".join(re.findall(rf"[\w{marks}]+", _ascii(spelt), re.ASCII))
    return word if word[:1].isalpha() else f"x{word}"


def _bif_word(name: str, marks: str = "") -> str:
    word = _identifier(name, marks)
    return f"{word}_" if word in _BIF_WORDS else word


def _bif_state(name: str) -> str:
    return name if re.fullmatch(r"-?[0-9]+", name) else _bif_word(name, ".-")


def _net_word(name: str) -> str:
    word = _identifier(name)
    return f"{word}_" if word in _NET_WORDS else word


def net_text(name: str) -> str:
    """What can stand between quotation marks in a NET file."""
    text = _ascii(name.replace("≤", "<=").replace("≥", ">=").replace("–", "-").replace("−", "-"))
    return re.sub(r"[^ -~]|\\", "_", text.replace('"', "'")) or "_"


def xml_text(name: str) -> str:
    """Readers trim the text of an element, and merge its spaces."""
    return re.sub(r"[ \t\r\n]+", " ", xml_safe(name)).strip(" ") or "_"


RULES = {
    "bif": Rules(_bif_word, _bif_state),
    "net": Rules(_net_word, net_text),
    "xdsl": Rules(_identifier, _identifier),
    "xmlbif": Rules(xml_text, xml_text),
}
