"""Names for formats that cannot hold every name."""

from __future__ import annotations

from collections.abc import Callable, Sequence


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
