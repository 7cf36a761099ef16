"""From a file to codes: read a table, decide what each column is, and number its states."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from k2ga_core.errors import K2GAError

GAP = 255


def read_table(source: Any, *, name: Any = None, separator: Any = None, **_: Any) -> pd.DataFrame:
    source = io.BytesIO(source) if isinstance(source, bytes) else source
    return pd.read_csv(source, dtype=str, keep_default_na=False, sep=separator or ",")


class Encoded(NamedTuple):
    codes: np.ndarray
    unseen: dict[str, int]


class Schema:
    def __init__(self, states: dict[str, tuple[str, ...]]) -> None:
        self.states, self.names = states, tuple(states)
        self.arity = np.array([len(each) for each in states.values()], np.int64)

    def encode(self, rows: Any) -> Encoded:
        rows = rows if isinstance(rows, pd.DataFrame) else read_table(rows)
        codes, unseen = np.full((len(self.names), len(rows)), GAP, np.uint8), {}
        for i, name in enumerate(self.names):
            if name in rows:
                codes[i] = pd.Index(self.states[name]).get_indexer(rows[name].astype(str))
                if count := int(((codes[i] == GAP) & rows[name].notna() & (rows[name] != "")).sum()):
                    unseen[name] = count
        return Encoded(codes, unseen)

    def decode(self, name: str, codes: np.ndarray) -> pd.Series:
        return pd.Series(np.array(self.states[name], object)[codes], name=name)

    def to_json(self) -> dict[str, Any]:
        return {name: list(states) for name, states in self.states.items()}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Schema:
        return cls({name: tuple(states) for name, states in saved.items()})


@dataclass
class Prepared:
    codes: np.ndarray
    schema: Schema
    rows: np.ndarray
    summary: str = ""

    @property
    def report(self) -> pd.DataFrame:
        return pd.DataFrame({"column": self.schema.names, "states": self.schema.arity})


def prepare(table: Any, settings: Any) -> Prepared:
    table = table if isinstance(table, pd.DataFrame) else read_table(table)
    states, codes = {}, []
    for name, column in table.items():
        found, values = pd.factorize(column.mask(column == ""), sort=True)
        if len(values) <= 250:
            states[str(name)] = tuple(map(str, values))
            codes.append(found.astype(np.uint8))
    if len(states) < 2:
        raise K2GAError("The table has fewer than two usable columns.")
    return Prepared(np.array(codes), Schema(states), np.arange(len(table)))
