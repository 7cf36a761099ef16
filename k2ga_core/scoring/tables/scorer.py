"""The scorer of probability tables: the rows laid out for counting, a formula and its caches."""

import numpy as np

from k2ga_core.compute.cache import make_cache
from k2ga_core.compute.kernels import kernel
from k2ga_core.compute.team import Tasks, Team, next_task
from k2ga_core.data.dataset import Dataset
from k2ga_core.limits import PARENTS
from k2ga_core.scoring.scorer import Scorer, scale_for
from k2ga_core.scoring.tables.counting import Rows, make_cells, make_rows
from k2ga_core.scoring.tables.families import Space, Tables, sum_cells
from k2ga_core.scoring.tables.formulas import SCORES, make_terms, parameter_cost
from k2ga_core.settings import Settings

PASS_CACHE_BYTES = 256 * 1024**2
LOCAL_CACHE_BYTES = 16 * 1024**2


class TableScorer(Scorer):
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        team: Team,
        position: np.ndarray,
        like: Scorer | None = None,
    ) -> None:
        n, arity, score = len(position), dataset.schema.arity[position], settings.table_score
        rows = like.model.rows if like else make_rows(dataset.codes, arity, position)
        if like and (SCORES[like.model.score], like.model.ess) == (score, settings.ess):
            caches = like.model.passes, like.model.locals
        else:
            caches = (
                make_cache(2 * n + 2, 2**17, PASS_CACHE_BYTES),
                make_cache(2, 2**18, LOCAL_CACHE_BYTES),
            )
        scale = scale_for(dataset.size, n)
        model = Tables(
            rows,
            SCORES.index(score),
            settings.ess,
            round(parameter_cost(score, dataset.size) * scale),
            int(dataset.size / max(settings.min_rows, 1)),
            *caches,
        )
        seconds = 1e-6 + rows.length * (100 + len(rows.totals)) * 5e-12
        super().__init__(model, team, arity - 1, settings.penalty(n), scale, seconds)

    def make_scratch(self) -> Space:
        width = self.columns + 1
        return Space(
            make_cells(self.model.rows),
            make_terms(self.scale),
            np.empty((2, width)),
            np.empty((2, 2 * width), np.int64),
            np.empty(PARENTS + 1, np.int16),
        )

    def mutual_information(self) -> np.ndarray:
        """In nats; zero where a halt cut it short."""
        n, rows = self.columns, self.model.rows
        information = np.zeros((n, n))
        self.team.run(
            lambda thread, tasks: _information(rows, self.scratch(thread).own, tasks, information),
            n,
            n * self.pass_seconds / 3,
        )
        return information

    def twins(self) -> dict[int, int]:
        rows, first, n = self.model.rows, {}, self.columns
        alike: dict[tuple[int, int], list[int]] = {}
        alone = self.locals(np.arange(n), np.full((n, 1), -1, np.int16), np.zeros(n, np.int64))
        for x, key in enumerate(zip(alone.tolist(), rows.arity.tolist(), strict=False)):
            for earlier in alike.setdefault(key, []):
                if _relabels(rows.codes[earlier], rows.codes[x]):
                    first[x] = earlier
                    break
            else:
                alike[key] = [*alike[key][-7:], x]  # in a balanced design, all columns score alike
        return first


def _relabels(one: np.ndarray, other: np.ndarray) -> bool:
    there, back = np.zeros((2, 256), np.uint8)
    there[one], back[other] = other, one
    return bool((there[one] == other).all() and (back[other] == one).all())


@kernel
def _information(rows: Rows, space: Space, tasks: Tasks, information: np.ndarray) -> None:
    n, prior, alone, joint = len(rows.codes), space.priors[0], space.sums[0], space.sums[1]
    for z in range(n + 1):
        prior[z] = 0.0
    sum_cells(rows, space, space.family[:0], prior, alone)
    while True:
        x = next_task(tasks)
        if x < 0:
            return
        space.family[0] = x
        sum_cells(rows, space, space.family[:1], prior, joint)
        for z in range(n):
            gain = joint[z] - alone[x] - alone[z] + alone[n]
            information[x, z] = max(gain, 0) / space.terms.scale / rows.length
