"""Move the cuts of a dataset's number columns. States that are words stay as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from k2ga_core import limits
from k2ga_core.data.columns.binning import bin_numbers, label_bins, without_empty_bins
from k2ga_core.data.dataset import Dataset
from k2ga_core.data.schema import GAP, Column, Schema


def sorted_numbers(dataset: Dataset, column: int) -> np.ndarray:
    """The column's finite numbers, as `choose_cuts` takes them."""
    values = dataset.numbers[column]
    ordered = np.sort(values[np.isfinite(values)])
    return ordered if len(ordered) else np.zeros(1)


def most_ranges(column: Column) -> int:
    return limits.STATES - len(_words(column))


def recut(dataset: Dataset, cuts: Mapping[int, Sequence[float]]) -> Dataset:
    """The dataset with these cuts for some of its `numbers`, less any that leave a range empty."""
    columns = list(dataset.schema.columns.values())
    for number, wanted in cuts.items():
        columns[number] = _with_cuts(columns[number], wanted, sorted_numbers(dataset, number))
    return recoded(dataset, Schema.of(columns))


def recoded(dataset: Dataset, schema: Schema) -> Dataset:
    """The dataset under a schema that differs from its own in cuts alone.

    A gap that was given a state, but no number, is a gap again.
    """
    codes = dataset.codes.copy()
    for number, values in dataset.numbers.items():
        old, new = (each.columns[each.names[number]] for each in (dataset.schema, schema))
        if (old.cuts, old.bin_codes) != (new.cuts, new.bin_codes):
            moved = np.full(GAP + 1, GAP, np.uint8)
            moved[_words(old)] = _words(new)
            ranged = np.array(new.bin_codes, np.uint8)[bin_numbers(values, new.cuts)]
            codes[number] = np.where(np.isnan(values), moved[codes[number]], ranged)
    return replace(dataset, schema=schema, codes=codes)


def _words(column: Column) -> list[int]:
    return sorted(set(range(len(column.states))) - set(column.bin_codes))


def _with_cuts(column: Column, wanted: Sequence[float], ordered: np.ndarray) -> Column:
    cuts, words = without_empty_bins(wanted, ordered), _words(column)
    labels = label_bins(cuts, ordered, None if column.kind == "dates" else column.template)
    first = min(column.bin_codes)  # a bound such as "<0.5" comes before the ranges
    moved = {GAP: GAP} | {old: i + len(labels) * (i >= first) for i, old in enumerate(words)}
    states = [column.states[code] for code in words]
    states[first:first] = labels
    levels = [*[None] * first, *range(len(labels)), *[None] * (len(words) - first)]
    return replace(
        column,
        states=states,
        values=list(states),
        spellings={text: moved[code] for text, code in column.spellings.items() if code in moved},
        cuts=cuts,
        bin_codes=list(range(first, first + len(labels))),
        blank=moved[column.blank],
        levels=levels if column.levels else [],
    )
