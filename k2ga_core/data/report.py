"""Say what was done to a table: in one line, and column by column."""

from collections import defaultdict

import numpy as np
import pandas as pd

from k2ga_core.data.columns.outcome import Outcome
from k2ga_core.data.patterns import SkippedBlock, repeats
from k2ga_core.data.schema import Schema
from k2ga_core.reading.layout import distinct_names, renamings
from k2ga_core.reading.spelling import counted
from k2ga_core.reading.table import how_read


def summary(table: pd.DataFrame, outcomes: list[Outcome], rows: int) -> str:
    """Such as "891 rows, 8 columns used: 4 columns left out, 2 binned, 179 gaps"."""
    used = [each for each in outcomes if each.column]
    binned = sum(bool(each.column.bin_codes) for each in used if each.column)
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
    renamed = how_read(table).get("renamed", {})
    renamed = renamed | renamings(list(table.columns), distinct_names(table.columns))
    found = defaultdict(list, {name: [note] for name, note in repeats(codes, schema).items()})
    for block in skipped:
        found[block.column].append(describe_block(block) + " A filter can leave them out.")
    rows = []
    for each in outcomes:
        states = each.column.states if each.column else []
        notes = [renamed.get(each.source, ""), *each.notes, *found[each.name]]
        rows.append(
            {
                "column": each.source,
                "name": each.name,
                "kind": each.kind,
                "used": bool(states),
                "states": len(states),
                "labels": " | ".join(states),
                "gaps": each.gaps,
                "notes": " ".join(filter(None, notes)),
            }
        )
    return pd.DataFrame(rows)


def describe_block(block: SkippedBlock) -> str:
    return (
        f'The {counted(block.rows, "row")} where "{block.column}" is "{block.state}" '
        f"skipped {counted(len(block.blanks), 'other column')}."
    )
