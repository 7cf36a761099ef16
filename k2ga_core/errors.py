"""The one exception that users meet, and the wording that many refusals share."""

from collections.abc import Iterable
from difflib import get_close_matches


class K2GAError(ValueError):
    """A refusal, with a message meant for the user."""


def unknown(kind: str, name: object, known: Iterable[str]) -> K2GAError:
    """The error for a name that does not exist. It offers the nearest one that does."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0)
    hint = f' The nearest is "{by_folded[nearest[0]]}".' if nearest else ""
    return K2GAError(f'There is no {kind} "{name}".{hint}')
