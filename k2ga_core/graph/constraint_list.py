"""The user's constraints as one list: add, remove, save as CSV, and hand to `Settings`.

The CSV has the columns `kind`, `from`, `to` and `tier`:

    kind,from,to,tier
    forbid connection,Asia,Smoker,
    forbid direction,Cancer,Smoker,
    require,Cancer,XRay,
    tier,Smoker,,1
"""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from k2ga_core.errors import K2GAError, unknown
from k2ga_core.settings import Settings

FORBID_CONNECTION, FORBID_DIRECTION = "forbid connection", "forbid direction"
REQUIRE, TIER = "require", "tier"
_KEYWORDS = {
    FORBID_CONNECTION: "forbidden_pairs",
    FORBID_DIRECTION: "forbidden_edges",
    REQUIRE: "required_edges",
}
_HEADER = ("kind", "from", "to", "tier")


class Constraint(NamedTuple):
    """One line of the list. A tier has a column in `source` and a number, counted from 1."""

    kind: str
    source: str
    target: str = ""
    tier: int = 0

    def __str__(self) -> str:
        if self.kind == TIER:
            return f"Tier {self.tier}: {self.source}"
        if self.kind == FORBID_CONNECTION:
            return f"Forbid {self.source} – {self.target}"
        return f"{'Require' if self.kind == REQUIRE else 'Forbid'} {self.source} → {self.target}"

    def normal(self) -> Constraint:
        """The one spelling of this constraint: a connection has no direction."""
        if self.kind == FORBID_CONNECTION and self.target < self.source:
            return Constraint(self.kind, self.target, self.source)
        return self


@dataclass(frozen=True)
class ConstraintList:
    """An immutable list without repeats. `make_rules` checks it against a table and itself."""

    items: tuple[Constraint, ...] = ()

    def __iter__(self) -> Iterator[Constraint]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __contains__(self, constraint: Constraint) -> bool:
        return constraint.normal() in self.items

    @classmethod
    def of(cls, settings: Settings) -> ConstraintList:
        """The constraints that these settings hold."""
        pairs = (
            Constraint(kind, *pair)
            for kind, keyword in _KEYWORDS.items()
            for pair in getattr(settings, keyword)
        )
        return cls().add(*pairs).with_tiers(settings.tiers)

    def add(self, *constraints: Constraint) -> ConstraintList:
        return ConstraintList(tuple(dict.fromkeys(c.normal() for c in (*self, *constraints))))

    def remove(self, *constraints: Constraint) -> ConstraintList:
        gone = {constraint.normal() for constraint in constraints}
        return ConstraintList(tuple(each for each in self if each not in gone))

    def with_tiers(self, tiers: Iterable[Sequence[str]]) -> ConstraintList:
        """The same list with these tiers, earliest first, in place of its own."""
        placed = (
            Constraint(TIER, name, tier=number)
            for number, names in enumerate(tiers, 1)
            for name in names
        )
        return self.remove(*(each for each in self if each.kind == TIER)).add(*placed)

    @property
    def tiers(self) -> tuple[tuple[str, ...], ...]:
        """The tiers that hold a column, earliest first."""
        groups: dict[int, list[str]] = {}
        for each in self:
            if each.kind == TIER:
                groups.setdefault(each.tier, []).append(each.source)
        return tuple(tuple(groups[number]) for number in sorted(groups))

    def ruled_out(self, edges: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        """Those of the edges that these constraints do not allow."""
        own, tier = set(self), {each.source: each.tier for each in self if each.kind == TIER}
        return [
            (parent, child)
            for parent, child in edges
            if Constraint(FORBID_CONNECTION, parent, child).normal() in own
            or Constraint(FORBID_DIRECTION, parent, child) in own
            or Constraint(REQUIRE, child, parent) in own
            or tier.get(parent, -1) > tier.get(child, math.inf)
        ]

    def keywords(self) -> dict[str, Any]:
        """All four constraint keywords, for `learn` or `Settings.but`."""
        return {
            keyword: tuple((each.source, each.target) for each in self if each.kind == kind)
            for kind, keyword in _KEYWORDS.items()
        } | {"tiers": self.tiers}

    def to_csv(self) -> bytes:
        import pandas as pd

        from k2ga_core.export.spreadsheet import safe_csv

        rows = [(each.kind, each.source, each.target, str(each.tier or "")) for each in self]
        return safe_csv(pd.DataFrame(rows, columns=list(_HEADER)))

    @classmethod
    def from_csv(cls, source: str | os.PathLike[str] | bytes) -> ConstraintList:
        """Read a list from a path or from a file's bytes, however a spreadsheet has saved it."""
        from k2ga_core.data import read_table
        from k2ga_core.export.spreadsheet import unescape

        # Read as data, the header makes a file with no constraints a table of one row.
        table = read_table(source, header=False).astype("string").fillna("")
        header, *rows = ([unescape(cell.strip()) for cell in row] for row in table.to_numpy())
        header = [name.casefold() for name in header]
        if not {"kind", "from"} <= set(header):
            raise K2GAError(
                f"A list of constraints starts with the line {','.join(_HEADER)}. "
                f'This file starts with "{",".join(header)[:80]}".'
            )
        lines = (dict(zip(header, row, strict=True)) for row in rows)
        return cls().add(*(_parsed(line, number) for number, line in enumerate(lines, 1)))


def _parsed(line: dict[str, str], number: int) -> Constraint:
    kind, source, target, tier = (line.get(name, "") for name in _HEADER)
    kind = " ".join(kind.casefold().split())
    if kind not in (*_KEYWORDS, TIER):
        raise K2GAError(f"Constraint {number}: {unknown('kind', kind, (*_KEYWORDS, TIER))}")
    if kind != TIER:
        if not (source and target):
            raise K2GAError(f'Constraint {number} needs a column under "from" and one under "to".')
        return Constraint(kind, source, target)
    digits = tier.removesuffix(".0")
    if target or not (source and digits.isdecimal() and len(digits) < 10):
        raise K2GAError(
            f'Constraint {number} needs a column under "from", nothing under "to", '
            f'and a whole number under "tier" (it has "{tier}").'
        )
    return Constraint(kind, source, tier=int(digits))
