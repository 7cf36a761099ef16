"""Give one column its states: bin it or group its spellings, then apply the user's choices."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from k2ga_core import limits
from k2ga_core.data.columns.binning import choose_cuts, label_bins, without_empty_bins
from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.columns.dates import parse_dates
from k2ga_core.data.columns.kinds import COMMON, Reading
from k2ga_core.data.columns.numbers import label_template, parse_numbers
from k2ga_core.data.schema import GAP, Column
from k2ga_core.errors import K2GAError
from k2ga_core.reading.layout import distinct_names
from k2ga_core.reading.spelling import (
    cell_text,
    counted,
    fold,
    group_spellings,
    in_order,
    number_text,
    quoted,
    side_of,
)
from k2ga_core.settings import Settings

MOST_STATES = 50  # past this, a text column has its rare states grouped
OTHER = "(other)"
_BARS = np.linspace(0, 1, 21)  # where the bars of a histogram meet


@dataclass
class Draft:
    """A column's states while they are being settled."""

    members: dict[str, list[str]] = field(default_factory=dict)  # the spellings under each label
    own: dict[str, Any] = field(default_factory=dict)  # the typed value under each label
    cuts: list[float] = field(default_factory=list)
    bins: list[str] = field(default_factory=list)  # the label of each range
    strays: list[str] = field(default_factory=list)  # spellings that are read as gaps
    histogram: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    first: list[str] = field(default_factory=list)  # the states that the user put in order
    cutting: str = ""  # how the ranges were chosen
    template: str = "{}"

    def column(self, name: str, source: str, reading: Reading) -> Column:
        code = {label: i for i, label in enumerate(self.members)}
        spellings = {text: code[label] for label, texts in self.members.items() for text in texts}
        values = [self.own.get(label) for label in code]
        typed = all(
            isinstance(value, int | float) and np.isfinite(float(value)) for value in values
        )
        return Column(
            name,
            source,
            reading.kind,
            list(code),
            values if typed else list(code),
            spellings | dict.fromkeys(self.strays, GAP),
            self.cuts,
            [code[label] for label in self.bins],
            list(reading.markers),
            decimal=reading.style.decimal,
            unit=reading.style.unit,
            day_first=reading.day_first,
            template=self.template,
            last_year=reading.last_year,
        )


def given_states(array: pd.Categorical, present: list[int]) -> Draft:
    """The categories of a categorical column, just as they are."""
    values = array.categories.take(present).tolist()
    texts = [cell_text(value) for value in values]
    labels = distinct_names(texts, nameless="(empty)")
    return Draft(
        {label: [text] for label, text in zip(labels, texts, strict=True)},
        dict(zip(labels, values, strict=True)),
    )


def find_states(name: str, reading: Reading, choices: Choices, settings: Settings) -> Draft:
    """The states that a column has before the user merges or orders them."""
    cells, draft = reading.cells, Draft()
    if reading.binned:
        draft = _bins(name, reading, choices, settings)
    elif reading.values is not None:
        draft = _each_number(reading.values, reading.known, cells)
    if reading.binned and reading.known.all():
        return draft
    counts = _tally(cells, reading.filled & ~reading.known)
    groups = group_spellings(counts)
    rows = {label: sum(counts[text] for text in texts) for label, texts in groups.items()}
    if merged := [text for texts in groups.values() if len(texts) > 1 for text in sorted(texts)]:
        draft.notes.append(
            f"Merged spellings that differ only in case or spacing: {quoted(merged)}."
        )
    if reading.binned:
        words = [label for label in groups if not side_of(label) and fold(label) != "none"]
        rare = [label for label in words if rows[label] < COMMON]
        draft.strays = [text for label in rare for text in groups.pop(label)]
        if rare:
            draft.notes.append(f"Read as gaps, not being {reading.kind}: {quoted(sorted(rare))}.")
    others = []
    if len(groups) > MOST_STATES and choices.kind != "categories":
        ranked = sorted(groups, key=lambda label: (-rows[label], fold(label)))
        kept = max(1, sum(rows[label] >= COMMON for label in ranked[: MOST_STATES - 1]))
        others = [text for label in ranked[kept:] for text in groups.pop(label)]
        draft.notes.append(f'Grouped {counted(len(ranked) - kept, "rare value")} as "{OTHER}".')
    for label, texts in [*((label, groups[label]) for label in in_order(groups)), (OTHER, others)]:
        if texts:
            draft.members.setdefault(label, []).extend(texts)
    if reading.binned and groups:  # "<0.5" comes before the ranges, and ">9" straight after them
        sides = {label: side_of(label) if label in groups else 0 for label in draft.members}
        places = {label: sides[label] or 2 * (label in groups) for label in sides}
        draft.members = dict(sorted(draft.members.items(), key=lambda item: places[item[0]]))
    if cells.own is not None and not reading.binned:
        at = np.flatnonzero(reading.filled)
        own = dict(zip(cells.spelt(at), cells.own[at].tolist(), strict=True))
        draft.own = {
            label: own[texts[0]] for label, texts in draft.members.items() if label != OTHER
        }
    return draft


def rearrange(name: str, draft: Draft, choices: Choices, exists: Callable[[str], bool]) -> None:
    """Merge and order states as asked. One that only dropped rows hold is passed over."""

    def find(wanted: tuple[str, ...]) -> list[str]:
        exact = {text: label for label, texts in draft.members.items() for text in [*texts, label]}
        loose = {fold(text): label for text, label in exact.items()}
        labels = [exact.get(text, loose.get(fold(text))) for text in wanted]
        for text, label in zip(wanted, labels, strict=True):
            if label is None and not exists(text):
                raise K2GAError(
                    f'"{name}" has no state "{text}". It has {quoted(draft.members, 12)}.'
                )
        return [label for label in labels if label is not None]

    if choices.merge:
        target = {old: new for new, olds in choices.merge.items() for old in find(olds)}
        merged: dict[str, list[str]] = defaultdict(list)
        for label, texts in draft.members.items():
            merged[target.get(label, label)] += [*texts, label]
        draft.members, draft.bins = dict(merged), [target.get(label, label) for label in draft.bins]
        draft.notes += [f'Merged {quoted(old)} as "{new}".' for new, old in choices.merge.items()]
    if choices.order:
        draft.first = [*dict.fromkeys(find(choices.order))]
        draft.members = {label: draft.members[label] for label in draft.first} | draft.members


def check_states(name: str, count: int) -> None:
    if count > limits.STATES:
        raise K2GAError(
            f'"{name}" has {count:,} states; the limit is {limits.STATES}. '
            "Leave it out, or group its values."
        )


def _tally(cells: Cells, which: np.ndarray) -> Counter[str]:
    at = np.flatnonzero(which)
    tally: Counter[str] = Counter()
    for text, count in zip(cells.spelt(at), cells.counts[at].tolist(), strict=True):
        tally[text] += count
    return tally


def _each_number(values: np.ndarray, known: np.ndarray, cells: Cells) -> Draft:
    draft = Draft()
    spellings = defaultdict(list)
    tally, at = _tally(cells, known), np.flatnonzero(known)
    for text, value in dict(zip(cells.spelt(at), values[at].tolist(), strict=True)).items():
        spellings[value].append(text)
    for value, texts in sorted(spellings.items()):
        usual = min(texts, key=lambda text: (-tally[text], text)).strip()
        dressed = usual.strip("+-.,0123456789eE")
        draft.members[usual if dressed else number_text(value)] = texts
    return draft


def _bins(name: str, reading: Reading, choices: Choices, settings: Settings) -> Draft:
    dates, ordered = reading.kind == "dates", reading.ordered
    finite = slice(ordered.searchsorted(-np.inf, "right"), ordered.searchsorted(np.inf))
    ordered, cases = ordered[finite], None if reading.cases is None else reading.cases[finite]
    if not len(ordered):
        ordered, cases = np.zeros(1), None
    if choices.cuts is None:
        method = choices.binning or settings.cutting.method
        asked = choose_cuts(ordered, choices.bins or settings.cutting.bins, method, dates, cases)
    else:
        method, asked = "your cuts", _own_cuts(name, choices.cuts, reading)
    cuts = without_empty_bins(asked, ordered)
    template = "{}"
    if not dates and reading.cells.typed_numbers is None:
        example = reading.cells.spelt(np.array([reading.known.argmax()]))[0].strip()
        template = label_template(example, reading.style.unit)
    labels = label_bins(cuts, ordered, None if dates else template)
    bars = ordered.searchsorted(ordered[0] * (1 - _BARS) + ordered[-1] * _BARS)
    bars[-1] = len(ordered)
    below = bars if cases is None else np.append(0, cases.cumsum())[bars]
    empty = f", leaving out {len(asked) - len(cuts)} with no rows" * (len(asked) > len(cuts))
    return Draft(
        {label: [] for label in labels},
        cuts=cuts,
        bins=labels,
        histogram=(below[1:] - below[:-1]).tolist(),
        cutting=f"Cut into {counted(len(labels), 'bin')} by {method}{empty}.",
        template=template,
    )


def _own_cuts(name: str, texts: tuple[str, ...], reading: Reading) -> list[float]:
    array = pa.array([text.strip() for text in texts], pa.large_string())
    if reading.kind == "dates":
        cuts = parse_dates(array, reading.day_first)
    else:
        cuts = parse_numbers(array, reading.style._replace(decimal="."))
    if not len(cuts) or not np.isfinite(cuts).all():
        raise K2GAError(
            f'The cuts for "{name}" must be {reading.kind}, not {quoted(texts) or "none"}.'
        )
    return sorted(set(cuts.tolist()))
