"""The smooth score, and `score="gaussian"`, which is its plain linear case."""

import math
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.team import Team
from k2ga_core.data.dataset import Dataset
from k2ga_core.data.thinning import thinned
from k2ga_core.errors import K2GAError
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.scoring.smooth import costs
from k2ga_core.scoring.smooth.curves import with_curves
from k2ga_core.scoring.smooth.features import Features, straight_features
from k2ga_core.scoring.smooth.moments import Moments, moments_of
from k2ga_core.scoring.smooth.sweep import Gram, Room, make_room
from k2ga_core.settings import Settings

MOST_FEATURES = 12_000  # of a table; their Gram matrix takes a gigabyte
_CURVE_ROWS, _CURVE_CELLS = 50_000, 10_000_000  # of the sample on which curves are chosen
_RIDGE, _COPY_RIDGE = 1e-11, 1e-6


class Summary(NamedTuple):
    """All that the score needs of the rows, with the columns in the search's order."""

    columns: list[Features]
    start: np.ndarray
    moments: Moments
    misfit: np.ndarray | None  # None for the plain linear score

    @property
    def is_linear(self) -> bool:
        """Whether straight lines through the values themselves seem to be all there is."""
        return all(
            each.straight and len(each) == 1 and each.scale and len(each.scale.knots) > 2
            for each in self.columns
            if len(each)
        )


def summarise(dataset: Dataset, position: np.ndarray, plain: bool, team: Team) -> Summary:
    order, misfit = position.tolist(), None
    columns = [straight_features(dataset, x, plain) for x in order]
    if (width := sum(map(len, columns))) > MOST_FEATURES:
        raise K2GAError(
            f"The columns have {width:,} numbers and states in all, and the smooth model takes "
            f'{MOST_FEATURES:,}. Set the model to "tables", or leave some columns out.'
        )
    if not plain:
        sample = thinned(dataset, min(_CURVE_ROWS, _CURVE_CELLS // max(width, 1)))
        columns, misfit = with_curves(sample, order, columns)
    moments = moments_of(dataset, order, columns, team.going)
    _steady(moments.correlation)
    return Summary(columns, np.cumsum([0, *map(len, columns)]), moments, misfit)


def _steady(matrix: np.ndarray) -> None:
    """Add a trace of noise to each feature, and more to one that earlier ones determine.

    With equal noise, three copies of a column would each tell something about the others.
    """
    diagonal = np.diag_indices_from(matrix)
    matrix[diagonal] += _RIDGE * max(1, len(matrix) / 100)
    matrix[diagonal] += _COPY_RIDGE * (
        np.linalg.cholesky(matrix).diagonal() ** 2 < _COPY_RIDGE / 10
    )


class SmoothScorer(Scorer):
    """It reads the rows as they came: gaps are estimated, whatever guesses the dataset has."""

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        team: Team,
        position: np.ndarray,
        like: SmoothScorer | None = None,
    ) -> None:
        plain, cases, n = settings.score == "gaussian", dataset.size, len(position)
        if like and (like.summary.misfit is None) == plain:
            self.summary: Summary = like.summary
        else:
            self.summary = summarise(dataset.observed, position, plain, team)
        _, start, moments, misfit = self.summary
        penalty, sizes = settings.penalty(n), np.diff(start)
        if misfit is None:
            nats = costs.gaussian_costs(moments, start, cases, penalty)
            offsets = _normal_constants(self.summary, cases)
        else:
            nats = costs.edge_costs(moments, start, cases, settings.edge_penalty)
            nats += cases * costs.floor(misfit, self.summary.is_linear)
            offsets = np.zeros(n)
        # Coarse enough that the order of a sum does not show in a score.
        scale = 2 ** int(np.clip(32 - math.log2(cases + 1), 0, 24))
        gram = Gram(
            moments.correlation,
            start,
            cases / 2 * scale,
            np.rint(offsets * scale).astype(np.int64),
            np.rint(np.minimum((nats - penalty) * scale, 2.0**46)).astype(np.int64),
            int(min(cases / max(settings.min_rows, 1), cases - 2)),
        )
        seconds = 3e-7 + 2e-8 * float((sizes**2).sum())
        super().__init__(gram, team, sizes, penalty, scale, seconds)

    def make_scratch(self) -> Room:
        return make_room(self.model)

    def mutual_information(self) -> np.ndarray:
        _, start, moments, _ = self.summary
        return costs.by_column(costs.information(moments.correlation**2), start)


def _normal_constants(summary: Summary, cases: float) -> np.ndarray:
    """What the BIC of each column has besides its correlations: its units, mean and variance."""
    columns, start, moments, _ = summary
    each = cases * (np.log(moments.spread) + math.log(2 * math.pi * math.e) / 2) + math.log(cases)
    units = cases * np.log([column.unit for column in columns])
    return -np.diff(np.append(0, np.cumsum(each))[start]) - units
