"""The one thing that is learned from: coded rows, their numbers, and what each row stands for."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from k2ga_core.data.schema import GAP, Schema

BY_ROW = ("counts", "weights", "groups", "times", "portions")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Nothing in it changes: folds, resamples and filled or recut tables are new datasets."""

    schema: Schema
    codes: np.ndarray  # [column, row], with GAP where a value is unknown
    # By column, for those that are cut into ranges. NaN where the state is a gap or a word.
    numbers: Mapping[int, np.ndarray] = field(default_factory=dict)
    guessed: np.ndarray | None = None  # [column, row]: the gaps that have been filled
    counts: np.ndarray | None = None  # how many cases each row stands for
    weights: np.ndarray | None = None  # sampling weights, on any scale
    groups: np.ndarray | None = None  # the number of the unit that each row belongs to
    times: np.ndarray | None = None  # each row's place in time
    portions: np.ndarray | None = None  # shares of a case, where each group is worth only one

    def __len__(self) -> int:
        """The number of rows."""
        return self.codes.shape[1]

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.codes.max(initial=0) == GAP)

    @cached_property
    def mass(self) -> np.ndarray | None:
        """What each row counts for in a score or a fit, or None if each counts once.

        Weights are scaled to sum to Kish's effective number of cases, (Σw)² / Σw².
        """
        cases = None if self.counts is None else self.counts.astype(float)
        if self.portions is not None:
            cases = self.portions if cases is None else self.portions * cases
        if self.weights is None:
            return cases
        weights = self.weights / self.weights.max(initial=0)  # so that no square overflows
        mass = weights if cases is None else weights * cases
        return mass * (mass.sum() / (mass @ weights))

    @property
    def masses(self) -> np.ndarray:
        """`mass`, written out even where each row counts once."""
        return np.ones(len(self)) if self.mass is None else self.mass

    @property
    def cases(self) -> np.ndarray:
        """`counts`, written out even where each row is one case."""
        return np.ones(len(self), np.int64) if self.counts is None else self.counts

    @cached_property
    def size(self) -> float:
        """The number of cases that the rows are worth."""
        return len(self) if self.mass is None else float(self.mass.sum())

    def values(self, column: int) -> np.ndarray | None:
        """Each row's value on a number or an ordered scale, or None for plain categories.

        It is NaN for a gap, and for a word among the numbers, which keeps a state of its own.
        """
        levels = self.schema.columns[self.schema.names[column]].levels
        if not levels:
            return self.numbers.get(column)
        by_code = np.full(GAP + 1, np.nan)
        by_code[: len(levels)] = np.array(levels, float)
        return by_code[self.codes[column]]

    def hashes_of(self, columns: Iterable[int]) -> np.ndarray:
        """For each row, a number that differs between rows just if these columns' cells do."""
        total = np.zeros(len(self), np.uint64)
        for column in columns:
            name = self.schema.names[column].encode(errors="replace")
            salts = np.frombuffer(hashlib.shake_128(name).digest(8 * (GAP + 2)), "<u8")
            total += salts[self.codes[column]]
            if column in self.numbers:
                total += _stirred(self.numbers[column], salts[-1])
        return total

    @cached_property
    def hashes(self) -> np.ndarray:
        """Equal for rows with the same cells, group and time."""
        total = self.hashes_of(range(len(self.codes)))
        for salt, values in enumerate((self.groups, self.times)):
            if values is not None:
                total += _stirred(values, np.uint64(salt))
        return total

    @cached_property
    def order(self) -> np.ndarray:
        """The rows in an order that depends only on what they hold, for draws to follow."""
        amounts = [each for each in (self.counts, self.weights) if each is not None]
        return np.lexsort((*amounts, self.hashes)) if amounts else np.argsort(self.hashes)

    def take(self, rows: np.ndarray) -> Dataset:
        """These rows, by position or by mask."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return replace(
            self,
            codes=self.codes.take(rows, axis=1),
            numbers={column: values[rows] for column, values in self.numbers.items()},
            guessed=None if self.guessed is None else self.guessed.take(rows, axis=1),
            **{name: each[rows] for name in BY_ROW if (each := getattr(self, name)) is not None},
        )

    def filled(self, codes: np.ndarray, numbers: Mapping[int, np.ndarray] | None = None) -> Dataset:
        """The same rows, with a guess in each gap. `numbers` has the columns that got some."""
        numbers = {**self.numbers, **(numbers or {})}
        return replace(self, codes=codes, numbers=numbers, guessed=self.codes == GAP)

    @cached_property
    def observed(self) -> Dataset:
        """The rows as they came, with a gap again for each guess."""
        if (guessed := self.guessed) is None:
            return replace(self)  # caching `self` would make a cycle, which frees memory late
        return replace(
            self,
            codes=np.where(guessed, np.uint8(GAP), self.codes),
            numbers={
                column: np.where(guessed[column], np.nan, values)
                for column, values in self.numbers.items()
            },
            guessed=None,
        )

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two datasets only if their cells and rows are, whatever they are called."""
        digest = hashlib.sha256(repr((self.schema.arity.tolist(), sorted(self.numbers))).encode())
        arrays = [self.codes, *(self.numbers[column] for column in sorted(self.numbers))]
        for array in [*arrays, *(getattr(self, name) for name in BY_ROW)]:
            digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
        return digest.hexdigest()


def _stirred(values: np.ndarray, salt: np.uint64) -> np.ndarray:
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64) ^ salt
    for _ in range(2):
        bits = (bits ^ bits >> 31) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ bits >> 29
