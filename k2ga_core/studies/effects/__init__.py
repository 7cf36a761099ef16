"""The effect of one column on another, with an interval, measured on the rows."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from k2ga_core.data import Dataset
from k2ga_core.errors import K2GAError
from k2ga_core.learning.chances import with_chances
from k2ga_core.learning.result import Result
from k2ga_core.network.evidence import by_name
from k2ga_core.studies.effects.answer import Doubts, Effect, listed
from k2ga_core.studies.effects.estimators import Measured, NoOverlap, measure
from k2ga_core.studies.effects.models import Covariate
from k2ga_core.studies.effects.question import FEWEST_IN_A_STATE, Question, amounts, ask
from k2ga_core.studies.effects.readings import Ordering, readings_of
from k2ga_core.studies.effects.sample import Sample

__all__ = ["Effect", "estimate"]

_FEWEST_CASES, _FEWEST_UNITS = 30, 5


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
    seen = by_name(evidence)
    asked: dict[str, Any] = {
        "outcome": outcome,
        "cause": cause,
        "state": question.state,
        "evidence": seen,
    }
    asked |= {"values": question.labels or None, "cases": int(sample.count.sum())}
    asked["code"] = _code(outcome, cause, state=state, values=values, evidence=seen or None)
    if dataset.schema.columns[cause].kind == "dates":
        asked["unit"] = "day"
    if dataset.schema.columns[outcome].kind == "dates":
        asked["outcome_unit"] = "days"
    graph, tiers = with_chances(result), result.settings.tiers
    ordering = Ordering(graph, tiers, cause, outcome)
    if outcome in ordering.earlier:
        return Effect(0.0, 0.0, 0.0, [], doubts=Doubts(ruled_out=True), **asked)

    covariate = cache(lambda name: Covariate(dataset, name, sample))

    @cache
    def attempt(*names: str) -> Measured | None:
        try:
            return measure(sample, question, [*map(covariate, names)])
        except NoOverlap:
            return None

    with threadpool_limits(1):  # small fits gain nothing from threads, and sums keep their order
        readings, terms = readings_of(ordering, sample, question, covariate), []
        if question.kind != "states" and not attempt(*readings.adjusted[0]):
            terms = _formula(dataset, ordering, readings.adjusted[0], attempt)
        if terms:
            ordering = Ordering(graph, tiers, cause, outcome, later=terms)
            readings = readings_of(ordering, sample, question, covariate)
        if not (first := attempt(*(names := readings.adjusted[0]))):
            raise _no_overlap(ordering, question, names)
        found = [attempt(*each) for each in readings.adjusted]
    reach = [end for each in found if each for end in each.interval]
    doubts = Doubts(
        either=readings.either,
        unmatched=first.unmatched,
        unmeasured=not all(found),
        formula=tuple(terms),
        reversed=ordering.reversed,
        seen_after=tuple(sorted(set(seen) & ordering.after(ordering.unsure + ordering.suspects))),
    )
    adjusted_for = [name for name in dataset.schema.names if name in names]
    middle = first.interval.estimate
    return Effect(middle, min(reach), max(reach), adjusted_for, doubts=doubts, **asked)


def _formula(
    dataset: Dataset, ordering: Ordering, names: list[str], attempt: Callable[..., Measured | None]
) -> list[str]:
    """The numbers that decide the cause together but not alone, as in total = price × amount.

    Each term of a formula follows from the others, so the rows cannot say which came first.
    """
    terms = [
        name
        for name in names
        if name in ordering.links[ordering.cause]
        and name not in ordering.earlier
        and not ordering.links.edges[name, ordering.cause]["required"]
        and amounts(dataset, name) is not None
    ]
    return terms if len(terms) > 1 and all(map(attempt, terms)) else []


def _code(outcome: str, cause: str, **options: Any) -> str:
    with np.printoptions(legacy="1.25"):  # NumPy's numbers as plain ones
        given = [f", {name}={each!r}" for name, each in options.items() if each is not None]
    return f"print(result.effect({outcome!r}, {cause!r}{''.join(given)}))"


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
            and (count := counts[question.cause == end].sum()) < FEWEST_IN_A_STATE
        ):
            raise K2GAError(
                f'Only {count:,.0f} of the rows have "{cause}" at "{label}"; an effect needs '
                f"{FEWEST_IN_A_STATE} on each side. Compare other values, or give less evidence."
            )
    if question.state is not None:
        hits = counts[question.outcome == 1].sum()
        if min(hits, counts.sum() - hits) < FEWEST_IN_A_STATE:
            raise K2GAError(
                f'"{outcome}" is "{question.state}" in {hits:,.0f} of {counts.sum():,.0f} rows; an '
                f"effect needs {FEWEST_IN_A_STATE} in that state and as many out of it. Name "
                "another state, or give less evidence."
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


def _no_overlap(ordering: Ordering, question: Question, names: list[str]) -> K2GAError:
    near = [name for name in names if name in ordering.links[ordering.cause]] or names
    sides = " and ".join(f'"{label}"' for label in question.labels)
    return K2GAError(
        f"The groups do not overlap: {listed(near)} all but decide{'s' * (len(near) == 1)} "
        f'"{ordering.cause}", so there are too few like rows to compare'
        f"{f' at {sides}' if sides else ''}. Give evidence that picks out rows where it varies. "
        f'If such a column comes after "{ordering.cause}", say so with tiers.'
    )
