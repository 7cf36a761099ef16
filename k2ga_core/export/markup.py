"""Users' text inside XML and HTML."""

import re
from pathlib import Path

lazy import jinja2

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: object) -> str:
    """The text, with any control character that XML cannot hold spelt out as in Python."""
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], str(text))


def templates() -> jinja2.Environment:
    """The templates in this folder. They escape every value."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
