"""Keep text from being run as a formula when a spreadsheet opens it, and get it back again."""

import re

# Apostrophes ahead of a formula are escaped too, so that `unescape` can undo every escape.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def escape(cell: object) -> object:
    """Put an apostrophe before text that would be taken for a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def unescape(cell: str) -> str:
    """The text that `escape` was given."""
    return cell[1:] if cell.startswith("'") and escape(cell[1:]) == cell else cell
