"""Say what was done to a table: in one line, and column by column."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from k2ga_core.data.columns.outcome import Outcome
from k2ga_core.data.dataset import Dataset
from k2ga_core.data.patterns import SkippedBlock, repeats
from k2ga_core.data.schema import Schema
from k2ga_core.reading.layout import distinct_names, renamings
from k2ga_core.reading.spelling import counted
from k2ga_core.reading.table import how_read


def as_learned(outcomes: list[Outcome], dataset: Dataset, smooth: bool) -> list[Outcome]:
    """The outcomes once a network has been learned from `dataset`, whose cuts may have moved."""
    numbers = {dataset.schema.names[column] for column in dataset.numbers}

    def told(outcome: Outcome) -> Outcome:
        if not outcome.column or outcome.name not in numbers:
            return outcome
        column, cutting = dataset.schema.columns[outcome.name], outcome.cutting
        if smooth:
            ranges = counted(len(column.bin_codes), "range")
            cutting = f"Learned as a number. Answers about it come in {ranges}."
        elif column.cuts != outcome.column.cuts or outcome.as_number:
            bins = counted(len(column.bin_codes), "bin")
            cutting = f"Cut into {bins} where they tell most about its neighbours."
        return replace(outcome, column=column, cutting=cutting, as_number=smooth)

    return [*map(told, outcomes)]


def summary(table: pd.DataFrame, outcomes: list[Outcome], rows: int) -> str:
    """Such as "891 rows, 8 columns used: 4 columns left out, 2 binned, 179 gaps"."""
    used = [each for each in outcomes if each.column]
    binned = sum(bool(each.column.bin_codes) for each in used if each.column and not each.as_number)
    left_out = len(outcomes) - len(used)
    counts = [
        (left_out, counted(left_out, "column") + " left out"),
        (binned, f"{binned:,} binned"),
        (gaps := sum(each.gaps for each in used), counted(gaps, "gap")),
        (len(table) - rows, counted(len(table) - rows, "row") + " dropped"),
    ]
    done = ", ".join(text for count, text in counts if count)
    line = f"{counted(rows, 'row')} and {counted(len(used), 'column')} used{done and ': '}{done}."
    return " ".join([line, *how_read(table).get("notes", [])])


def column_report(
    table: pd.DataFrame,
    outcomes: list[Outcome],
    codes: np.ndarray,
    schema: Schema,
    skipped: list[SkippedBlock],
) -> pd.DataFrame:
    """The table that `result.columns` gives."""
    renamed, about = (how_read(table).get(key, {}) for key in ("renamed", "about"))
    renamed = renamed | renamings(list(table.columns), distinct_names(table.columns))
    found = defaultdict(list, {name: [note] for name, note in repeats(codes, schema).items()})
    for block in skipped:
        found[block.column].append(describe_block(block) + " A filter can leave them out.")
    rows = []
    for each in outcomes:
        states = each.column.states if each.column else []
        notes = [
            renamed.get(each.source, ""),
            about.get(each.source, ""),
            each.cutting,
            *each.notes,
            *found[each.name],
        ]
        rows.append(
            {
                "column": each.source,
                "name": each.name,
                "kind": each.kind,
                "used": bool(states),
                "states": len(states),
                "labels": " | ".join(_words(each) if each.as_number else states),
                "gaps": each.gaps,
                "notes": " ".join(filter(None, notes)),
            }
        )
    return pd.DataFrame(rows)


def _words(outcome: Outcome) -> list[str]:
    """The states of a column of numbers that are no ranges."""
    column = outcome.column
    return [s for i, s in enumerate(column.states) if i not in column.bin_codes] if column else []


def describe_block(block: SkippedBlock) -> str:
    return (
        f'The {counted(block.rows, "row")} where "{block.column}" is "{block.state}" '
        f"skipped {counted(len(block.blanks), 'other column')}."
    )
