"""The user's overrides for one column, checked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from k2ga_core.errors import K2GAError, unknown
from k2ga_core.reading.spelling import cell_text
from k2ga_core.settings import Settings

KINDS = ("categories", "numbers", "dates")
_WANTED = {
    "use": "true or false",
    "day_first": "true or false",
    "name": "some text",
    "kind": "one of " + ", ".join(KINDS),
    "decimal": '"." or ","',
    "merge": "a mapping from each new state to a list of old ones",
}


@dataclass(frozen=True)
class Choices:
    """What `columns={name: {...}}` may hold. None leaves the matter to K2GA."""

    use: bool | None = None
    name: str | None = None
    kind: str | None = None
    bins: int | None = None
    binning: str | None = None
    cuts: tuple[str, ...] | None = None
    merge: Mapping[str, tuple[str, ...]] | None = None
    order: tuple[str, ...] | None = None
    gap_markers: tuple[str, ...] | None = None
    gaps: str | None = None
    decimal: str | None = None
    day_first: bool | None = None

    @classmethod
    def of(cls, column: str, given: Any) -> Choices:
        """Check one column's overrides."""
        try:
            if not isinstance(given, Mapping):
                raise K2GAError(f'give a mapping such as {{"bins": 4}}, not {given!r}.')
            return cls(
                **{key: _checked(key, each) for key, each in given.items() if each is not None}
            )
        except K2GAError as error:
            raise K2GAError(f'In the choices for "{column}": {error}') from None

    @property
    def ask_for_bins(self) -> bool:
        return self.kind != "categories" and (
            self.kind == "numbers" or (self.bins, self.binning, self.cuts) != (None, None, None)
        )


CHOICES = tuple(each.name for each in fields(Choices))


def as_texts(values: Any) -> tuple[str, ...]:
    """One value or several, as a file would spell them."""
    several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    return tuple(map(cell_text, values if several else [values]))


def _checked(key: str, value: Any) -> Any:
    match key, value:
        case "bins" | "binning" | "gaps", _:
            return getattr(Settings().but(**{key: value}), key)
        case "cuts" | "order" | "gap_markers", _:
            return as_texts(value)
        case "use" | "day_first", _ if value in (True, False):
            return bool(value)
        case "name", str() if value.strip():
            return value.strip()
        case "kind", str() if value in KINDS:
            return value
        case "decimal", "." | ",":
            return value
        case "merge", Mapping() if all(cell_text(new).strip() for new in value):
            return {cell_text(new): as_texts(old) for new, old in value.items()}
    if key not in CHOICES:
        raise unknown("choice", key, CHOICES)
    raise K2GAError(f"{key} must be {_WANTED[key]}, not {value!r}.")
