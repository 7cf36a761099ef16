"""The user's constraints as one list: add, remove, save as CSV, and hand to `Settings`.

The CSV has the columns `kind`, `from`, `to` and `tier`:

    kind,from,to,tier
    forbid connection,Asia,Smoker,
    forbid direction,Cancer,Smoker,
    require,Cancer,XRay,
    tier,Smoker,,1
    closed tier,Smoker,,1
"""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from k2ga_core.errors import K2GAError, unknown
from k2ga_core.formulas import escape, unescape
from k2ga_core.settings import Settings
lazy from k2ga_core.data import read_table

FORBID_CONNECTION, FORBID_DIRECTION = "forbid connection", "forbid direction"
REQUIRE, TIER, CLOSED_TIER = "require", "tier", "closed tier"
_KEYWORDS = {
    FORBID_CONNECTION: "forbidden_pairs",
    FORBID_DIRECTION: "forbidden_edges",
    REQUIRE: "required_edges",
}
_HEADER = ("kind", "from", "to", "tier")
_KNOWLEDGE = re.compile(rb"(\xef\xbb\xbf)?\s*(//.*\s*)*+/knowledge\b", re.IGNORECASE)
_SECTIONS = {"addtemporal": TIER, "forbiddirect": FORBID_DIRECTION, "requiredirect": REQUIRE}


class Constraint(NamedTuple):
    """One line of the list. A tier has a column in `source` and a number, counted from 1."""

    kind: str
    source: str
    target: str = ""
    tier: int = 0

    def __str__(self) -> str:
        if self.kind in (TIER, CLOSED_TIER):
            return f"{self.kind.capitalize()} {self.tier}: {self.source}"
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
        return cls().add(*pairs).with_tiers(settings.tiers).with_closed_tiers(settings.closed_tiers)

    def add(self, *constraints: Constraint) -> ConstraintList:
        return ConstraintList(tuple(dict.fromkeys(c.normal() for c in (*self, *constraints))))

    def remove(self, *constraints: Constraint) -> ConstraintList:
        gone = {constraint.normal() for constraint in constraints}
        return ConstraintList(tuple(each for each in self if each not in gone))

    def with_tiers(self, tiers: Iterable[Sequence[str]]) -> ConstraintList:
        """The same list with these tiers, earliest first, in place of its own."""
        return self._with_groups(TIER, tiers)

    def with_closed_tiers(self, tiers: Iterable[Sequence[str]]) -> ConstraintList:
        """The same list with these groups, inside which no edge may run, in place of its own."""
        return self._with_groups(CLOSED_TIER, tiers)

    @property
    def tiers(self) -> tuple[tuple[str, ...], ...]:
        """The tiers that hold a column, earliest first."""
        return self._groups(TIER)

    @property
    def closed_tiers(self) -> tuple[tuple[str, ...], ...]:
        return self._groups(CLOSED_TIER)

    def _with_groups(self, kind: str, groups: Iterable[Sequence[str]]) -> ConstraintList:
        placed = (
            Constraint(kind, name, tier=number)
            for number, names in enumerate(groups, 1)
            for name in names
        )
        return self.remove(*(each for each in self if each.kind == kind)).add(*placed)

    def _groups(self, kind: str) -> tuple[tuple[str, ...], ...]:
        groups: dict[int, list[str]] = {}
        for each in self:
            if each.kind == kind:
                groups.setdefault(each.tier, []).append(each.source)
        return tuple(tuple(groups[number]) for number in sorted(groups))

    def ruled_out(self, edges: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        """Those of the edges that these constraints do not allow."""
        own, tier = set(self), {each.source: each.tier for each in self if each.kind == TIER}
        closed = list(map(set, self.closed_tiers))
        return [
            (parent, child)
            for parent, child in edges
            if Constraint(FORBID_CONNECTION, parent, child).normal() in own
            or Constraint(FORBID_DIRECTION, parent, child) in own
            or Constraint(REQUIRE, child, parent) in own
            or tier.get(parent, -1) > tier.get(child, math.inf)
            or any({parent, child} <= group for group in closed)
        ]

    def keywords(self) -> dict[str, Any]:
        """All the constraint keywords, for `learn` or `Settings.but`."""
        return {
            keyword: tuple((each.source, each.target) for each in self if each.kind == kind)
            for kind, keyword in _KEYWORDS.items()
        } | {"tiers": self.tiers, "closed_tiers": self.closed_tiers}

    def to_csv(self) -> bytes:
        rows = [(each.kind, each.source, each.target, str(each.tier or "")) for each in self]
        csv.writer(text := io.StringIO()).writerows(map(escape, row) for row in [_HEADER, *rows])
        # Without a byte order mark, Excel takes UTF-8 for the system's own encoding.
        return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")

    @classmethod
    def from_csv(cls, source: str | os.PathLike[str] | bytes) -> ConstraintList:
        """Read a list from a path or from a file's bytes, however a spreadsheet has saved it.

        A knowledge file of Tetrad's is read too.
        """
        if knowledge := _knowledge_text(source):
            return cls().add(*_knowledge(knowledge))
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
    if kind not in (kinds := (*_KEYWORDS, TIER, CLOSED_TIER)):
        raise K2GAError(f"Constraint {number}: {unknown('kind', kind, kinds)}")
    if kind in _KEYWORDS:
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


def _knowledge_text(source: str | os.PathLike[str] | bytes) -> str | None:
    if not isinstance(source, bytes):
        try:
            with Path(source).open("rb") as file:
                head = file.read(4096)
                source = head + file.read() if _KNOWLEDGE.match(head) else b""
        except OSError, TypeError:  # `read_table` says what is wrong
            return None
    return source.decode("utf-8-sig", "replace") if _KNOWLEDGE.match(source[:4096]) else None


def _knowledge(text: str) -> Iterator[Constraint]:
    """Tetrad's sections. After a tier's number, * closes it and - lets it cause only the next."""
    kind, tiers, only_next = None, dict[int, list[str]](), []
    for number, line in enumerate(text.splitlines(), 1):
        words = [word.strip('"') for word in re.findall(r'"[^"]*"|[^\s,]+', line)]
        if not words or words[0].startswith("//") or words[0].casefold() == "/knowledge":
            continue
        tier = re.fullmatch(r"(\d{1,9})([*-]*)", words[0])
        if len(words) == 1 and words[0].casefold() in _SECTIONS:
            kind = _SECTIONS[words[0].casefold()]
        elif kind == TIER and tier:
            level = int(tier[1])
            tiers.setdefault(level, []).extend(words[1:])
            only_next += [level] * ("-" in tier[2])
            for each in (TIER, CLOSED_TIER)[: 1 + ("*" in tier[2])]:
                yield from (Constraint(each, name, tier=level) for name in words[1:])
        elif kind in _KEYWORDS and len(words) == 2:
            yield Constraint(kind, words[0], words[1])
        else:
            raise K2GAError(
                f'Line {number} of the knowledge file, "{line.strip()[:60]}", is not a tier\'s '
                f"number and its columns, a pair of columns, or one of {', '.join(_SECTIONS)}."
            )
    for level in only_next:
        far = [name for other, names in tiers.items() if other > level + 1 for name in names]
        yield from (Constraint(FORBID_DIRECTION, a, b) for a in tiers[level] for b in far)
