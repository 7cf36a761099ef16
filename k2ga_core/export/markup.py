"""Users' text inside XML."""

import re

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: object) -> str:
    """The text, with any control character that XML cannot hold spelt out as in Python."""
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], str(text))
