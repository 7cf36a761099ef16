"""Deal the rows into folds. Bins and gaps are learned inside each, from its training rows.

Which columns are used, and which categories exist, is settled once on the whole table. So every
fold has the same columns, and a category that only held-out rows have is scored, not skipped.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from k2ga_core.data import GAP, Dataset, Prepared, Schema
from k2ga_core.errors import K2GAError
from k2ga_core.network import Network, rowwise
from k2ga_core.network.evidence import column_number
from k2ga_core.settings import Settings
from k2ga_core.studies.rebinning import binned_columns
from k2ga_core.studies.site import SHORTEST_SEARCH, Site

MOST_FOLDS = 1_000
HELD_BACK, NEVER_TESTED, WHOLE = -1, -2, -3  # marks beside the folds' own numbers
HOLD_BACK_EVERY = 5
KEPT_CELLS = 500_000_000  # in the prepared folds that one machine remembers


def bare(codes: np.ndarray, schema: Schema) -> Prepared:
    """Codes to learn from, without their table: small to send, and with nothing to report."""
    return Prepared(pd.DataFrame(), Dataset(schema, codes), np.arange(codes.shape[1]), list)


class Fold(NamedTuple):
    """Training rows with their gaps filled, and the codes of the test rows."""

    training: Prepared
    test: np.ndarray
    target: int | None

    def log_likelihoods(self, network: Network) -> np.ndarray:
        return rowwise.log_likelihoods(network.model, self.test)

    def forecast(self, network: Network) -> tuple[np.ndarray, np.ndarray]:
        """The target's code in each test row that has one, and its chances [row, state]."""
        if self.target is None:
            return np.empty(0, np.uint8), np.empty((0, 0))
        rows = self.test.compress(self.test[self.target] != GAP, axis=1)
        return rows[self.target], rowwise.posteriors(network.model, rows, self.target)[0].T


class Folds:
    """A table dealt into `count` folds. This is what travels to each worker.

    With a target they are stratified, and the target keeps the whole table's bins: they define what
    is to be predicted. `hold_back` first sets a fifth of the rows aside, for no fold to see.
    """

    def __init__(
        self,
        prepared: Prepared,
        settings: Settings,
        count: int,
        target: str | None = None,
        hold_back: bool = False,
    ) -> None:
        self.codes, self.schema, self.settings = prepared.codes, prepared.schema, settings
        self.count = count
        self.target = None if target is None else column_number(self.schema, target)
        self.binned = binned_columns(prepared, settings)
        rows = np.random.default_rng(settings.seed).permutation(self.codes.shape[1])
        self.marks = np.full(len(rows), NEVER_TESTED, np.int16)
        if self.target is not None:
            self.binned.pop(self.target, None)
            rows = rows[self.codes[self.target, rows] != GAP]
            rows = rows[np.argsort(self.codes[self.target, rows], kind="stable")]
        usable = len(rows)
        if hold_back:
            self.marks[rows[HOLD_BACK_EVERY // 2 :: HOLD_BACK_EVERY]] = HELD_BACK
            rows = rows[self.marks[rows] != HELD_BACK]
        if len(rows) < count or (hold_back and usable < 2 * HOLD_BACK_EVERY):
            raise K2GAError(
                f"{usable} usable rows are too few for {count} folds"
                f"{' and a held-back fifth' * hold_back}. Use more rows, or fewer folds."
            )
        self.marks[rows] = np.arange(len(rows)) % count

    def split(self, mark: int, bins: int | None) -> tuple[Prepared, np.ndarray]:
        """The training rows, gaps and all, and the test rows of one fold."""
        if mark == WHOLE:
            return bare(self.codes, self.schema), self.codes[:, :0]
        tested = self.marks == mark
        trained = ~tested & (self.marks != HELD_BACK)
        training, test = (self.codes.compress(rows, axis=1) for rows in (trained, tested))
        columns = list(self.schema.columns.values())
        for number, binned in self.binned.items():
            columns[number], codes = binned.recut(
                columns[number], self.codes[number], trained, bins
            )
            training[number], test[number] = codes[trained], codes[tested]
        return bare(training, Schema.of(columns)), test


def fold_at(site: Site[Folds], mark: int, bins: int | None) -> Fold:
    """A fold, made once on each machine. Its gaps are filled under the study's own settings."""
    folds = site.material

    def make() -> Fold:
        training, test = folds.split(mark, bins)
        if training.codes.max() == GAP:
            filled = site.learn(training, folds.settings.but(**SHORTEST_SEARCH)).dataset.codes
            training = bare(filled, training.schema)
        return Fold(training, test, folds.target)

    return site.remembered((mark, bins), make, max(2, KEPT_CELLS // folds.codes.size))
