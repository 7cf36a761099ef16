"""Deal the rows into folds. The model, cuts and gaps are learned inside each.

Which columns are used, and which categories exist, is settled once on the whole table. So every
fold has the same columns, and a category that only held-out rows have is scored, not skipped.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from k2ga_core.data import GAP, Dataset, Prepared
from k2ga_core.data.cases import repeats, splitting
from k2ga_core.data.cases.splitting import HELD_BACK
from k2ga_core.data.cases.steps import steps
from k2ga_core.data.columns.binning import choose_cuts
from k2ga_core.data.columns.choices import Choices
from k2ga_core.data.recutting import most_ranges, recut
from k2ga_core.errors import K2GAError
from k2ga_core.network.evidence import column_number
from k2ga_core.settings import Settings
from k2ga_core.studies.site import Ground, Site

MOST_FOLDS = 1_000
DEALING = 2  # changes when one seed deals other folds, so that no saved study mixes two deals
NEVER_TESTED, WHOLE = -2, -3  # marks beside the folds' own numbers
KEPT_BYTES = 500_000_000  # in the prepared folds that one machine remembers


class Test(NamedTuple):
    """Held-out rows, what each counts for, and which of them belong together."""

    dataset: Dataset
    mass: np.ndarray
    units: np.ndarray | None


class Folds:
    """A table dealt into `count` folds. This is what travels to each worker.

    With a target they are stratified, and the test rows keep the whole table's ranges: those define
    what is to be predicted. `hold_back` first sets a fifth of the rows aside, for no fold to see.
    """

    def __init__(
        self, prepared: Prepared, settings: Settings, count: int, hold_back: bool = False
    ) -> None:
        dataset, self.settings, self.count = prepared.dataset, settings, count
        aim = self.target = (
            None if settings.target is None else column_number(dataset.schema, settings.target)
        )
        self.binned = _binned(prepared, aim)
        # A copy of a test row among the training rows would flatter any network.
        tied = dataset.groups is None and dataset.counts is None and repeats.surplus(dataset)
        if tied:
            dataset = replace(dataset, groups=np.unique_inverse(dataset.hashes).inverse_indices)
        dataset, marks = splitting.deal(dataset, count, settings.seed, aim, hold_back)
        if aim is not None:
            marks[dataset.codes[aim] == GAP] = NEVER_TESTED
        if len(np.unique(marks[marks != NEVER_TESTED])) < count + hold_back:
            raise K2GAError(
                f"{np.count_nonzero(marks != NEVER_TESTED):,} usable rows are too few for {count} "
                f"folds{' and a held-back fifth' * hold_back}. Use more rows, or fewer folds."
            )
        self.units = splitting.units(dataset, max(splitting.BLOCKS, count))
        self.dataset, self.marks = replace(dataset, groups=None) if tied else dataset, marks

    def training(self, mark: int, settings: Settings) -> Dataset:
        """The rows to learn from without one fold, cut into ranges that only they have shaped."""
        if mark == WHOLE:
            return self.dataset
        rows, cuts = self.dataset.take((self.marks != mark) & (self.marks != HELD_BACK)), {}
        columns = list(rows.schema.columns.values())
        for x, own in self.binned.items():
            values = rows.numbers[x]
            if len(order := np.flatnonzero(np.isfinite(values))):
                order = order[np.argsort(values[order])]
                cuts[x] = choose_cuts(
                    values[order],
                    min(own.bins or settings.cutting.bins, most_ranges(columns[x])),
                    own.binning or settings.cutting.method,
                    columns[x].kind == "dates",
                    None if rows.counts is None else rows.counts[order],
                )
        return recut(rows, cuts) if cuts else rows

    def test(self, mark: int) -> Test:
        rows = np.flatnonzero(self.marks == mark)
        units = None if self.units is None else self.units[rows]
        return Test(self.dataset.take(rows), self.dataset.masses[rows], units)


def ground_at(site: Site[Folds], mark: int, settings: Settings) -> Ground:
    """A fold's model, cuts and filled gaps, made once on each machine for the trials to share.

    Only the settings' model and cutting have a say; the rest are the study's own.
    """
    folds = site.material
    shape = {"model": settings.named_model or "auto", "bins": settings.bins}
    shape["binning"] = settings.binning
    if not settings.learns_cuts and settings.named_model == "tables":
        shape["bins"], shape["binning"] = settings.cutting
    own = folds.settings.but(**shape)
    size = folds.dataset.codes.size + 8 * len(folds.dataset) * len(folds.dataset.numbers)
    return site.remembered(
        (mark, *shape.values()),
        lambda: site.ground(folds.training(mark, own), own),
        max(2, KEPT_BYTES // size),
    )


def _binned(prepared: Prepared, target: int | None) -> dict[int, Choices]:
    """By number, the user's choices for each column that a fold cuts again."""
    columns, timed = list(prepared.schema.columns.values()), steps(prepared.schema.names)
    found = {}
    for x in prepared.dataset.numbers.keys() - {target}:
        name = columns[x].name
        source = prepared.schema.columns[timed[name].source if name in timed else name].source
        found[x] = prepared.choices.get(source, Choices())
    return found
