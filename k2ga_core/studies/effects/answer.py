"""An effect, and the sentences that say what it rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from math import floor, log10
from typing import Any, NamedTuple

_MOST_NAMED = 12


class Doubts(NamedTuple):
    """What qualifies an effect."""

    either: tuple[str, ...] = ()  # columns that may be confounders or mediators
    unmatched: float = 0  # the share of cases left out for want of overlap
    unmeasured: bool = False  # a second reading had no overlap
    formula: tuple[
        str, ...
    ] = ()  # numbers that together decide the cause, and are taken to follow it
    reversed: bool = False  # the network firmly has the outcome before the cause
    ruled_out: bool = False  # the constraints do
    seen_after: tuple[str, ...] = ()  # evidence that the cause may change


@dataclass(frozen=True)
class Effect:
    """A change in the outcome's own units, or in the chance of its `state`, with a 95% interval.

    `values` are the cause's (from, to), or None if the change is for one more `unit` of it.
    """

    estimate: float
    low: float
    high: float
    adjusted_for: list[str]
    _: KW_ONLY
    outcome: str
    cause: str
    state: str | None
    values: tuple[str, ...] | None
    evidence: Mapping[str, Any]
    cases: int
    code: str = field(repr=False)  # the line of Python that repeats it
    unit: str = "unit"
    outcome_unit: str = ""
    doubts: Doubts = field(default=Doubts(), repr=False)

    def __str__(self) -> str:
        return self.summary

    @property
    def headline(self) -> str:
        """The answer alone, in one sentence."""
        if self.values:
            change = f'Changing "{self.cause}" from {self.values[0]} to {self.values[1]}'
        else:
            change = f'On average, each {self.unit} more of "{self.cause}"'
        among = " and ".join(f'"{name}" is {_seen(each)}' for name, each in self.evidence.items())
        what, scale, units = f'"{self.outcome}"', 1, f" {self.outcome_unit}".rstrip()
        if self.state is not None:
            what, scale, units = (
                f"the chance that {what} is {self.state}",
                100,
                " percentage points",
            )
        if self.doubts.ruled_out:
            return f"{change} cannot change {what}."
        places = max(0, 1 - floor(log10(scale * (self.high - self.low) or 1)))
        middle, low, high = (
            f"{scale * each:+z,.{places}f}" for each in (self.estimate, self.low, self.high)
        )
        return (
            f"{change} changes {what} by {middle}{units} (95% interval {low} to {high})"
            f"{f', where {among}' if among else ''}."
        )

    @property
    def summary(self) -> str:
        """The answer, what was adjusted for, and what is assumed."""
        doubts, cause, outcome = self.doubts, f'"{self.cause}"', f'"{self.outcome}"'
        if doubts.ruled_out:
            return f"{self.headline} Your constraints put {outcome} before {cause}."
        sentences = [
            (True, self.headline),
            (self.low <= 0 <= self.high, "The effect may be none at all."),
            (
                True,
                f"This rests on {self.cases:,} cases, adjusted for "
                f"{listed(self.adjusted_for) or 'no other column'}, and assumes that {cause} "
                f"comes before {outcome} and that nothing else drives both.",
            ),
            (
                doubts.either,
                f"{listed(doubts.either)} may come before {cause} (a confounder) or after it (a "
                "mediator)"
                + (
                    ". One reading leaves no like rows to compare, so the interval omits it"
                    if doubts.unmeasured
                    else ", so the interval spans both readings"
                )
                + "; tiers would settle it.",
            ),
            (
                doubts.formula,
                f"{listed(doubts.formula)} all but decide {cause}, so they are taken to come after "
                "it. If they come before it, the rows cannot show its effect.",
            ),
            (
                doubts.reversed,
                f"The network itself has {outcome} before {cause}; if it is right, there is no "
                "effect.",
            ),
            (
                doubts.unmatched,
                f"It leaves out {doubts.unmatched:.0%} of the cases, whose like are hardly ever "
                f"seen with both values of {cause}.",
            ),
            (
                doubts.seen_after,
                f"{cause} may itself change {listed(doubts.seen_after)}, and choosing rows by "
                "that can bias the answer.",
            ),
        ]
        return " ".join(sentence for applies, sentence in sentences if applies)


def listed(names: Sequence[str]) -> str:
    """Such as: "a", "b" and "c"."""
    parts = [f'"{name}"' for name in names]
    if len(parts) > _MOST_NAMED + 1:
        parts[_MOST_NAMED:] = [f"{len(parts) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _seen(value: Any) -> str:
    if isinstance(value, tuple) and len(value) == 2:
        low, high = value
        if low is None or high is None:
            return f"at most {high}" if low is None else f"at least {low}"
        return f"from {low} to {high}"
    return " or ".join(map(str, value)) if isinstance(value, list | set | tuple) else str(value)
