"""The few things to know before trusting a network, most serious first, each with its remedy."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from k2ga_core.data import GAP, Dataset, Prepared
from k2ga_core.data.cases import repeats
from k2ga_core.data.cases.series import first_tie
from k2ga_core.data.cases.source import words
from k2ga_core.data.cases.steps import steps
from k2ga_core.data.filters import filter_values
from k2ga_core.data.report import describe_block
from k2ga_core.reading.spelling import counted, quoted
from k2ga_core.settings import Settings

MOST = 6
_UNDO = {"missing-code": "Keep them as values"}
_WEIGHT_NAME = re.compile(
    r"(?P<sure>(sampl(e|ing)|survey|design|final|person|household|case|population) ?(weight|wt)s?"
    r"|[pf]weights?|\w*(wgt|wght)\w*|(per|hh)wt)|weights?|wt"
)
_BODY_NAME = re.compile(r"\b(height|ht|bmi|length|width|mpg|horsepower|hp)\b")


class Note(NamedTuple):
    """`remedy` labels a button, which gives `changes` to `Settings.but`. Both may be empty."""

    text: str
    remedy: str = ""
    changes: Mapping[str, Any] = {}


class Run(Protocol):
    """What the notes need of a result."""

    dataset: Dataset
    settings: Settings
    account: Any
    stop_reason: str


def find(result: Run) -> list[Note]:
    """The notes on a result. Those that need its table are missing if it has none."""
    notes = [*_repeats(result), *_few_rows(result)]
    if isinstance(prepared := result.account, Prepared):
        for more in (_roles, _weights, _skipped, _columns):
            notes += more(prepared, result.settings)
    return [*notes, *_blanks(result), *_cut_short(result)][:MOST]


def _repeats(result: Run) -> Iterator[Note]:
    dataset = result.dataset.observed
    expected = dataset.groups is not None and dataset.times is None  # a unit may well repeat itself
    if expected or dataset.counts is not None or result.settings.distinct:
        return
    if (times := repeats.copies(dataset)) > 1:
        text = f"Every row is there {times:,} times"
    elif surplus := repeats.surplus(dataset):
        text = f"{surplus:,} of the {len(dataset):,} rows repeat another exactly"
    elif times := repeats.copies_of_one_row(dataset):
        text = f"One row is there {times:,} times, and few others resemble it"
    else:
        return
    harm = "Copies can make chance look like evidence."
    yield Note(f"{text}. {harm}", "Count each once", {"distinct": True})


def _few_rows(result: Run) -> Iterator[Note]:
    cases, columns = round(result.dataset.size), len(result.dataset.schema.names)
    if cases < max(50, columns):
        yield Note(
            f"With {counted(cases, 'case')} for {columns:,} columns, only the strongest "
            "relationships can show. A missing edge says little."
        )


def _roles(prepared: Prepared, settings: Settings) -> Iterator[Note]:
    roles, dataset = prepared.roles, prepared.dataset
    if dataset.counts is not None and not settings.counts:
        yield Note(
            f'"{roles.counts}" was taken as counts: the rows stand for '
            f"{dataset.counts.sum():,.0f} cases.",
            "Treat it as a column",
            {"counts": False},
        )
    if dataset.groups is not None and not settings.groups:
        yield Note(
            f'"{roles.groups}" was taken to name {len(np.unique(dataset.groups)):,} groups. Rows '
            "of one group are alike, so they count as less evidence than separate rows.",
            "Treat the rows as separate",
            {"groups": False},
        )
    if roles.time and not settings.lags and _can_lag(prepared):
        yield Note(
            f'The rows follow each other by "{roles.time}", and neighbours count as less evidence '
            "than separate rows. Lags would show what leads to what.",
            "Add lags",
            {"time": roles.time, "lags": 1},
        )
    if settings.lags and not roles.time:
        yield Note("No column gives the time, so lags follow the order of the rows in the table.")


def _can_lag(prepared: Prepared) -> bool:
    dataset = prepared.dataset
    return dataset.times is not None and first_tie(dataset.times, dataset.groups) is None


def _weights(prepared: Prepared, settings: Settings) -> Iterator[Note]:
    if settings.weights:
        return
    spelt = {each.source: words(each.source) for each in prepared.outcomes}
    bodies = any(map(_BODY_NAME.search, spelt.values()))
    for i, column in enumerate(prepared.schema.columns.values()):
        named = _WEIGHT_NAME.fullmatch(spelt.get(column.source, ""))
        if not named or (bodies and not named["sure"]) or column.name == settings.target:
            continue
        if (values := prepared.dataset.values(i)) is not None and (values >= 0).all():
            yield Note(
                f'If "{column.source}" holds sampling weights, shares are those of the sample and '
                "not of the population until it is used as such.",
                "Use it as weights",
                {"weights": column.source},
            )
            return


def _skipped(prepared: Prepared, settings: Settings) -> Iterator[Note]:
    for block in prepared.skipped[:1]:
        column = prepared.schema.columns[block.column]
        text = f"{describe_block(block)} Their answers there are guessed, but were never asked for."
        if (prepared.codes[prepared.schema.names.index(block.blanks[0])] != GAP).all():
            text = f"{describe_block(block)} Their blanks join those columns to each other."
        if column.source not in prepared.table.columns:
            yield Note(text)
            continue
        values = filter_values(prepared.table[column.source].array.take(prepared.rows))
        kept = block.other_answers(prepared.schema, values)
        yield Note(
            text, "Leave those rows out", {"filters": {**settings.filters, column.source: kept}}
        )


def _columns(prepared: Prepared, settings: Settings) -> Iterator[Note]:
    """One note for each kind of doubt about how columns were read."""
    by_kind: dict[str, list[tuple[str, Any]]] = {}
    for outcome in prepared.outcomes:
        for caution in outcome.warnings:
            by_kind.setdefault(caution.kind, []).append((outcome.source, caution))
    for (source, first), *rest in by_kind.values():
        text = first.text + f" See also {quoted(name for name, _ in rest)}." * bool(rest)
        undone = {
            name: {**settings.columns.get(name, {}), **caution.undo}
            for name, caution in [(source, first), *rest]
            if caution.undo
        }
        remedy = _UNDO.get(first.kind, "Read it the other way")
        yield (
            Note(text, remedy, {"columns": {**settings.columns, **undone}})
            if undone
            else Note(text)
        )


def _blanks(result: Run) -> Iterator[Note]:
    if (guessed := result.dataset.guessed) is None:
        return
    shares = np.average(guessed, axis=1, weights=result.dataset.counts)
    if names := [result.dataset.schema.names[i] for i in np.flatnonzero(shares > 0.5)]:
        yield Note(
            f"Over half of {quoted(names)} is blank, and was taken to be unknown. That is wrong "
            "if a blank is itself an answer.",
            "Make blanks a state",
            {"columns": _with_choice(result, names, gaps="state")},
        )


def _with_choice(result: Run, names: list[str], **choice: Any) -> dict[str, Any]:
    own, timed = (
        result.settings.columns,
        steps(result.dataset.schema.names) if result.settings.lags else {},
    )
    present = (timed[name].source if name in timed else name for name in names)
    sources = (result.dataset.schema.columns[name].source for name in present)
    return {**own, **{source: {**own.get(source, {}), **choice} for source in sources}}


def _cut_short(result: Run) -> Iterator[Note]:
    text = "The search was cut short, so a better network may exist."
    if result.stop_reason == "time_limit":
        yield Note(text, "Lift the time limit", {"time_limit": None})
