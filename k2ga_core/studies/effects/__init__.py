"""The effect of one column on another, with an interval, measured on the rows."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

from k2ga_core.errors import K2GAError
from k2ga_core.learning.chances import with_chances
from k2ga_core.studies.effects.answer import Doubts, Effect, listed
from k2ga_core.studies.effects.estimators import Measured, NoOverlap, measure
from k2ga_core.studies.effects.models import Covariate
from k2ga_core.studies.effects.question import Question, ask
from k2ga_core.studies.effects.readings import Ordering
from k2ga_core.studies.effects.sample import Sample

if TYPE_CHECKING:
    from k2ga_core.learning.result import Result

__all__ = ["Effect", "estimate"]

_FEWEST_CASES, _FEWEST_IN_A_STATE, _FEWEST_UNITS = 30, 10, 5


def estimate(
    result: Result,
    outcome: str,
    cause: str,
    *,
    state: Any = None,
    values: Sequence[Any] | None = None,
    evidence: Mapping[str, Any] | None = None,
) -> Effect:
    """How much the outcome would change if the cause were set, with a 95% interval.

    `values` are the cause's (from, to). Without them a number is taken per unit, and categories
    go from the first to the last. `state` is the outcome's state whose chance is measured: the
    last, unless the outcome is a number. `evidence` keeps only the rows that fit it.
    """
    dataset, outcome, cause = result.dataset.observed, str(outcome), str(cause)
    question = ask(dataset, outcome, cause, state, values, evidence)
    sample = _enough(result, question, outcome, cause)
    seen = {} if evidence is None else {str(name): each for name, each in evidence.items()}
    asked = {"outcome": outcome, "cause": cause, "state": question.state, "evidence": seen}
    asked |= {"values": question.labels or None, "cases": int(sample.count.sum())}
    if dataset.schema.columns[cause].kind == "dates":
        asked["unit"] = "day"
    ordering = Ordering(with_chances(result), result.settings.tiers, cause, outcome)
    if outcome in ordering.earlier:
        return Effect(0.0, 0.0, 0.0, [], doubts=Doubts(ruled_out=True), **asked)

    covariate = cache(lambda name: Covariate(dataset, name, sample))
    with threadpool_limits(1):  # small fits gain nothing from threads, and sums keep their order
        readings, either = _readings(ordering, sample, question, covariate)
        found: list[Measured] = []
        for names in readings:
            try:
                found.append(measure(sample, question, [*map(covariate, names)]))
            except NoOverlap:
                if not found:
                    raise _no_overlap(ordering, question, names) from None
    reach = [end for each in found for end in each.interval] + [0.0] * ordering.reversed
    doubts = Doubts(
        either=either,
        unmatched=found[0].unmatched,
        unmeasured=len(found) < len(readings),
        reversed=ordering.reversed,
        seen_after=tuple(sorted(set(seen) & ordering.after(ordering.leaning_before))),
    )
    adjusted_for = [name for name in dataset.schema.names if name in readings[0]]
    middle = found[0].interval.estimate
    return Effect(middle, min(reach), max(reach), adjusted_for, doubts=doubts, **asked)


def _enough(result: Result, question: Question, outcome: str, cause: str) -> Sample:
    """The question's sample, unless it is too small to answer from."""
    dataset, rows = result.dataset.observed, question.rows
    counts = rows if dataset.counts is None else dataset.counts * rows
    if counts.sum() < _FEWEST_CASES:
        raise K2GAError(
            f'Only {counts.sum():,.0f} rows have both "{cause}" and "{outcome}" and fit any '
            f"evidence; an effect needs {_FEWEST_CASES}. Ask about more of the rows."
        )
    given = question.cause[rows]
    for end, label in zip(question.ends, question.labels, strict=True):
        if question.kind == "values" and not given.min() <= end <= given.max():
            raise K2GAError(
                f'No row has "{cause}" as {"low" if end < given.min() else "high"} as {label}, so '
                "the groups do not overlap there. Choose values that the rows reach."
            )
        if (
            question.kind == "states"
            and (count := counts[question.cause == end].sum()) < _FEWEST_IN_A_STATE
        ):
            raise K2GAError(
                f'Only {count:,.0f} of the rows have "{cause}" at "{label}"; an effect needs '
                f"{_FEWEST_IN_A_STATE} on each side. Compare other values, or give less evidence."
            )
    for name, column in (cause, given), (outcome, question.outcome[rows]):
        if np.ptp(column) == 0:
            raise K2GAError(f'"{name}" never changes in these rows. Ask about more of them.')
    sample = Sample.of(dataset, question, result.settings.seed)
    if sample.unit is not None and (units := sample.unit.max() + 1) < _FEWEST_UNITS:
        raise K2GAError(
            f"The rows fall in only {units} groups or times; an interval needs {_FEWEST_UNITS}. "
            "If the rows are independent cases, learn with groups=False and no time."
        )
    return sample


def _readings(
    ordering: Ordering, sample: Sample, question: Question, covariate: Callable[[str], Covariate]
) -> tuple[list[list[str]], tuple[str, ...]]:
    """The best guess at what to adjust for, then the readings that would move the answer most.

    Also the columns on which those turn. Least squares finds them, as a full estimate of every
    reading would take too long.
    """
    lines = sample.cases(sample.count > 0)
    root = np.sqrt(sample.weight[lines])[:, None]
    features = cache(lambda name: covariate(name).features(lines))
    cause = sample.cause[lines, None]
    if question.kind == "states":
        cause = cause == [question.ends[1], *np.setdiff1d(cause, question.ends)]
    cause = (cause - cause.mean(axis=0)) / cause.std(axis=0).clip(1e-300)

    def fit(names: Sequence[str]) -> tuple[float, float, int]:
        """The cause's coefficient, the sum of squared errors, and the number of coefficients."""
        design = root * np.column_stack([cause, np.ones(len(lines)), *map(features, names)])
        target = root[:, 0] * sample.outcome[lines]
        slopes, _, rank, _ = np.linalg.lstsq(design.T @ design, design.T @ target, rcond=1e-10)
        return slopes[0], np.sum((target - design @ slopes) ** 2), int(rank)

    guess = ordering.leaning_before
    first = ordering.before(guess)
    moves: dict[str, bool] = {}
    if ordering.unsure:
        own = fit(first)
    for name in ordering.unsure:
        other = fit(sorted(set(first) ^ {name}))
        (_, short, few), (_, long, many) = (other, own) if name in first else (own, other)
        gain = (short - long) / max(long, 1e-300) * (len(lines) - many)
        tells = many > few and stats.chi2.sf(gain, many - few) < 0.05
        if tells or ordering.touches_outcome(name):
            moves[name] = other[0] > own[0]
        elif ordering.is_loose(name):
            guess -= {name}  # it tells nothing of the outcome, and would only blur the cause
    flips = [{name for name, up in moves.items() if up == way} for way in (True, False)]
    return [ordering.before(guess ^ flip) for flip in [set(), *filter(None, flips)]], tuple(moves)


def _no_overlap(ordering: Ordering, question: Question, names: list[str]) -> K2GAError:
    near = [name for name in names if ordering.touches_cause(name)] or names
    sides = " and ".join(f'"{label}"' for label in question.labels)
    return K2GAError(
        f"The groups do not overlap: {listed(near)} all but decide{'s' * (len(near) == 1)} "
        f'"{ordering.cause}", so there are too few like rows to compare'
        f"{f' at {sides}' if sides else ''}. Give evidence that picks out rows where it varies. "
        f'If such a column comes after "{ordering.cause}", say so with tiers.'
    )
