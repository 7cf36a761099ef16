"""A dataset as JSON and frames, for the project file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from k2ga_core.data.dataset import BY_ROW, Dataset
from k2ga_core.data.schema import Schema

type Parts = tuple[dict[str, Any], dict[str, pd.DataFrame]]


def take_apart(dataset: Dataset) -> Parts:
    """Of a dataset with no gaps left. Its guesses are kept apart from its numbers, so that runs on
    one table give equal frames of those."""
    codes, guessed = dataset.codes, dataset.guessed
    guessed = np.zeros(codes.shape, bool) if guessed is None else guessed
    frames = {"cells": pd.DataFrame({"code": codes.ravel(), "gap": guessed.ravel()}, copy=False)}
    if dataset.numbers:
        seen = {str(column): values for column, values in dataset.observed.numbers.items()}
        guesses = [values[guessed[column]] for column, values in dataset.numbers.items()]
        frames["numbers"] = pd.DataFrame(seen, copy=False)
        frames["guesses"] = pd.DataFrame({"value": np.concatenate(guesses)})
    if by_row := {name: each for name in BY_ROW if (each := getattr(dataset, name)) is not None}:
        frames["rows"] = pd.DataFrame(by_row, copy=False)
    return {"schema": dataset.schema.to_json()}, frames


def put_together(saved: Mapping[str, Any], frames: Mapping[str, pd.DataFrame]) -> Dataset:
    """What `take_apart` was given. Damaged parts raise."""
    schema = Schema.from_json(saved["schema"])
    codes, guessed = (
        frames["cells"][name].to_numpy(kind).reshape(len(schema.names), -1)
        for name, kind in (("code", np.uint8), ("gap", np.bool_))
    )
    numbers, used = {}, 0
    for label, seen in frames.get("numbers", {}).items():
        gaps = guessed[int(label)]
        numbers[int(label)] = values = seen.to_numpy(float, copy=True)
        values[gaps] = frames["guesses"]["value"].to_numpy(float)[used : used + gaps.sum()]
        used += gaps.sum()
    by_row = {str(name): each.to_numpy() for name, each in frames.get("rows", {}).items()}
    if (codes.max(axis=1) >= schema.arity).any() or not all(
        name in BY_ROW and len(each) == codes.shape[1] and np.isfinite(each).all()
        for name, each in by_row.items()
    ):
        raise ValueError("a number is out of range")
    return Dataset(schema, codes, numbers, guessed if guessed.any() else None, **by_row)
