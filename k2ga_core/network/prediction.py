"""Predict a column for new rows, and fill their gaps."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from k2ga_core.data import GAP, Schema
from k2ga_core.data.columns.cells import Cells
from k2ga_core.data.schema import UNSEEN
from k2ga_core.errors import K2GAError
from k2ga_core.network import rowwise, values
from k2ga_core.network.grid import Grid
from k2ga_core.network.local.protocol import Model
from k2ga_core.network.sampling import TOLERANCE
from k2ga_core.reading.spelling import counted, number_text
from k2ga_core.reading.table import as_frame

BATCH_CELLS = 10_000_000
MEAN_TOLERANCE = 0.05  # the standard error of a sampled mean, in the spread of what it stands for

type Rows = pd.DataFrame | str | os.PathLike[str]


class Placed(NamedTuple):
    """New rows as slots [column, row]. `places` has where each column stands in the frame."""

    frame: pd.DataFrame
    slots: np.ndarray
    places: dict[int, int]
    unseen: dict[str, int]

    @property
    def lacking(self) -> set[int]:
        return set(range(len(self.slots))) - set(self.places)


def place(grids: Sequence[Grid], rows: Rows, only: list[int] | None = None) -> Placed:
    """With `only`, the other columns are not read."""
    frame = as_frame(rows, keep_blank_rows=True)
    schema = grids[0].dataset.schema
    if not (found := schema.locate(frame)):
        raise K2GAError(
            f'The rows have none of the network\'s columns, such as "{schema.names[0]}". '
            "Check their header and separator."
        )
    places = {number: found[name] for number, name in enumerate(schema.names) if name in found}
    wanted = [number for number in only or () if number in places]
    some = frame.iloc[:, [places[number] for number in wanted]]
    some = some.set_axis([grids[number].column.source for number in wanted], axis=1)
    encoded = schema.encode(frame if only is None else some)
    slots = encoded.codes
    for number, numbers in encoded.numbers.items():
        slots[number] = grids[number].place(slots[number], numbers)
    return Placed(frame, slots, places, encoded.unseen)


def project(
    model: Model, slots: np.ndarray, target: int, onto: np.ndarray, **how: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's chances of the target's slots, times a matrix; and each row's sampling error."""
    step, parts, errors = BATCH_CELLS // len(onto), [], []
    for start in range(0, max(slots.shape[1], 1), step):
        chances, error = rowwise.posteriors(model, slots[:, start : start + step], target, **how)
        parts.append(chances.T @ onto)
        errors.append(error)
    return np.concatenate(parts), np.concatenate(errors)


def probabilities(model: Model, grid: Grid, rows: Placed) -> pd.DataFrame:
    """A row that sampling cannot answer well enough gets NaN."""
    column, target = grid.column, grid.number
    onto = np.eye(len(column.states))[grid.states]
    chances, errors = project(model, rows.slots, target, onto, lacking=rows.lacking)
    chances[errors > TOLERANCE] = np.nan
    answer = pd.DataFrame(chances, rows.frame.index, pd.Index(column.states, name=column.name))
    empty = np.flatnonzero(rows.slots.min(axis=1, initial=GAP) == GAP)
    absent = [grid.dataset.schema.names[number] for number in empty if number != target]
    answer.attrs = _attrs(rows, errors, TOLERANCE) | {"absent": absent}
    return answer


def likeliest(schema: Schema, chances: pd.DataFrame) -> pd.Series:
    numbers = chances.to_numpy()
    codes = np.where(np.isnan(numbers[:, 0]), GAP, numbers.argmax(axis=1))
    answer = schema.decode(chances.columns.name, codes).set_axis(chances.index)
    answer.attrs = {key: chances.attrs[key] for key in ("error", "unseen", "note")}
    return answer


def predict(model: Model, grid: Grid, rows: Placed, rounded: bool = False) -> pd.Series:
    """A number's mean, unless one of its words is likelier than a number. Else the likeliest."""
    if not grid.is_number:
        return likeliest(grid.dataset.schema, probabilities(model, grid, rows))
    known = ~np.isnan(grid.means)
    words = np.setdiff1d(grid.states, grid.column.bin_codes)
    onto = np.column_stack([np.nan_to_num(grid.means), known, grid.states[:, None] == words])
    how = {"lacking": rows.lacking, "aim": MEAN_TOLERANCE}
    found, errors = project(model, rows.slots, grid.number, onto, **how)
    with np.errstate(invalid="ignore"):
        means = np.where(errors > MEAN_TOLERANCE, np.nan, found[:, 0] / found[:, 1])
    means = values.rounded(grid, means) if rounded else means
    answer = values.with_words(grid, means, np.append(-1, words)[found[:, 1:].argmax(axis=1)])
    answer = answer.set_axis(rows.frame.index)
    answer.attrs = _attrs(rows, errors, MEAN_TOLERANCE)
    return answer


def impute(model: Model, grids: Sequence[Grid], rows: Placed) -> pd.DataFrame:
    """A value that was never seen is no gap, and stays."""
    filled, errors, counts = rows.frame.copy(), [0.0], {}
    left = 0
    for number, at in rows.places.items():
        grid, cells, gaps = grids[number], rows.frame.iloc[:, at], rows.slots[number] == GAP
        if grid.column.name in rows.unseen:
            read = Cells.of(cells.array)
            gaps &= read.by_row(grid.column.read(read)) != UNSEEN
        if gaps.any():
            some = rows._replace(frame=rows.frame.iloc[gaps, :0], slots=rows.slots[:, gaps])
            guesses = predict(model, grid, some, rounded=True)
            filled.isetitem(at, _filled(grid, cells, gaps, guesses))
            counts[grid.column.name] = int(guesses.count())
            errors.append(guesses.attrs["error"])
            left += int(guesses.isna().sum())
    filled.attrs = rows.frame.attrs | {"error": max(errors), "unseen": rows.unseen}
    filled.attrs |= {"filled": counts, "note": _refusal(left, "cell")}
    return filled


def _filled(grid: Grid, cells: pd.Series, gaps: np.ndarray, guesses: pd.Series) -> pd.Series:
    """The column with its guesses, in the type that it came in if that can hold them."""
    merged = cells.to_numpy(object, copy=True)
    if pd.api.types.infer_dtype(merged[~gaps]) == "string":
        merged[gaps] = [_text(grid, guess) for guess in guesses]
    else:
        merged[gaps] = guesses.to_numpy(object)
    found = pd.Series(merged, cells.index, object)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        known = cells.cat.categories
        categories = [*known, *found[gaps & ~found.isin(known)].dropna().unique()]
        return found.astype(pd.CategoricalDtype(categories, cells.cat.ordered))
    try:
        same = found.astype(cells.dtype)
    except TypeError, ValueError:
        return found.infer_objects()
    return (
        same
        if same.dtype.kind == "f" or same.astype(object).equals(found)
        else found.infer_objects()
    )


def _text(grid: Grid, guess: Any) -> str | None:
    if pd.isna(guess) or isinstance(guess, str):
        return None if pd.isna(guess) else guess
    if isinstance(guess, pd.Timestamp):
        return str(guess).removesuffix(" 00:00:00")
    if isinstance(guess, bool):
        return str(guess)
    return grid.column.template.format(number_text(guess).replace(".", grid.column.decimal))


def _attrs(rows: Placed, errors: np.ndarray, tolerance: float) -> dict[str, Any]:
    error = float(errors[errors <= tolerance].max(initial=0))
    note = _refusal(int((errors > tolerance).sum()), "row")
    return {"error": error, "unseen": rows.unseen, "note": note}


def _refusal(count: int, noun: str) -> str:
    if not count:
        return ""
    return (
        f"Left blank: {counted(count, noun)} whose other values are too unlikely together for "
        "the network to give a sound answer."
    )
