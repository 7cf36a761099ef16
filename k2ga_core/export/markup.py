"""Users' text inside XML and HTML."""

import re
from pathlib import Path

lazy import jinja2

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TURNS_TEXT = re.compile("[\u202a-\u202e\u2066-\u2069]")


def xml_safe(text: object) -> str:
    """The text, with any control character that XML cannot hold spelt out as in Python."""
    return _NOT_IN_XML.sub(_spelt, str(text))


def page_safe(text: str) -> str:
    """The same, and also the marks that would turn the rest of a sentence backwards."""
    return _TURNS_TEXT.sub(_spelt, xml_safe(text))


def _spelt(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1]


def templates() -> jinja2.Environment:
    """The templates in this folder. They escape every value."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
