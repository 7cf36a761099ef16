"""The scorer of probability tables: the rows laid out for counting, a formula and its caches."""

import numpy as np

from k2ga_core.compute.cache import make_cache
from k2ga_core.compute.kernels import kernel
from k2ga_core.compute.team import Tasks, Team, next_task
from k2ga_core.data.dataset import Dataset
from k2ga_core.limits import PARENTS
from k2ga_core.scoring.scorer import Scorer, scale_for
from k2ga_core.scoring.tables import blend
from k2ga_core.scoring.tables.counting import make_cells, partition
from k2ga_core.scoring.tables.families import Tables
from k2ga_core.scoring.tables.formulas import BLEND, SCORES, make_terms, parameter_cost
from k2ga_core.scoring.tables.layout import Rows, make_rows
from k2ga_core.scoring.tables.passes import Prior, Space, sum_cells
from k2ga_core.settings import Settings

PASS_CACHE_BYTES = 256 * 1024**2
LOCAL_CACHE_BYTES = 16 * 1024**2
_CHANCE_GAIN = 1.0  # nats for a coefficient: twice what chance gives it on average


class TableScorer(Scorer):
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        team: Team,
        position: np.ndarray,
        like: Scorer | None = None,
    ) -> None:
        n, name, size = len(position), settings.table_score, dataset.size
        score, states = SCORES.index(name), np.append(dataset.schema.arity[position], 1)
        self._blends = blends = score == BLEND
        self._size, self._sum_width = size, (n + 1) * (5 if blends else 2) + 1
        if like and (like.model.score == BLEND) == blends:
            rows, shares = like.model.rows, like.model.shares
        else:
            rows, shares = _laid_out(dataset, position, blends)
        if like and (like.model.score, like.model.ess) == (score, settings.ess):
            caches = like.model.passes, like.model.locals
        else:
            caches = (
                make_cache(self._sum_width, 2**17, PASS_CACHE_BYTES),
                make_cache(2, 2**18, LOCAL_CACHE_BYTES),
            )
        scale = scale_for(size, n)
        cost = round(parameter_cost(name, size) * scale)
        most = int(size / max(settings.min_rows, 1))
        breadth = np.rint(blend.breadths(rows.arity, size) * scale**0.5 * blends).astype(np.int64)
        prior = score, settings.ess, cost, most
        model = Tables(rows, states, shares, breadth, np.zeros(n + 1), 0, *prior, *caches)
        penalty = settings.penalty(n) + (blend.edge_cost(n, size) if blends else 0)
        seconds = 1e-6 + rows.codes.shape[1] * (100 + int(rows.arity.sum()) - n) * 5e-12
        super().__init__(model, team, rows.arity[:-1] - 1, penalty, scale, seconds)

    def allow_for_likeness(self, effects: np.ndarray) -> None:
        """A coefficient that some columns share has the design effect 1 + (m − 1) Π ρ.

        Edges pay for those of pairs. Unless families pay for the rest, a wide table learns to tell
        one person from the next. Quarters keep the products exact, so equivalent networks tie.
        """
        if (excess := effects.max() - 1) > 0:
            alike = self.freedom * np.sqrt(np.maximum(effects - 1, 0) / excess)
            cost = round(4 * _CHANCE_GAIN * excess) * self.scale // 4
            quarters = np.append(np.rint(4 * alike) / 4, 0)
            self.model = self.model._replace(alike=quarters, alike_cost=cost)
            self.scoring = self.scoring._replace(model=self.model)

    def last_settings(self) -> int:
        """How many settings occur of the parents whose `extensions` were last asked for."""
        stride = self._sum_width // (self.columns + 1)
        return int(self.scratch().own.sums[0, self.columns * stride])

    def make_scratch(self) -> Space:
        unused = np.empty((0, 0, 0), np.int64)
        return Space(
            make_cells(self.model.rows),
            make_terms(self.scale),
            blend.blend_table(self.model.ess, self.scale) if self._blends else unused,
            np.empty((2, self.columns + 1)),
            np.empty((2, self._sum_width), np.int64),
            np.empty(PARENTS + 1, np.int16),
        )

    def mutual_information(self) -> np.ndarray:
        """In nats; zero where a halt cut it short."""
        n, rows = self.columns, self.model.rows
        information = np.zeros((n, n))

        def job(thread: int, tasks: Tasks) -> None:
            plain = Prior(np.zeros(n + 1), np.empty(0, np.uint8), 0)
            _information(rows, self.scratch(thread).own, plain, tasks, information)

        self.team.run(job, n, n * self.pass_seconds / 6)
        return self.nats(information) / self._size

    def twins(self) -> dict[int, int]:
        rows, first, n = self.model.rows, {}, self.columns
        alike: dict[tuple[int, int], list[int]] = {}
        alone = self.locals(np.arange(n), np.full((n, 1), -1, np.int16), np.zeros(n, np.int64))
        for x, key in enumerate(zip(alone.tolist(), rows.arity.tolist(), strict=False)):
            for earlier in alike.setdefault(key, []):
                one, other = rows.codes[earlier], rows.codes[x]
                if _relabels(one[:256], other[:256]) and _relabels(one, other):
                    first[x] = earlier
                    break
            else:
                alike[key] = [*alike[key][-7:], x]  # in a balanced design, all columns score alike
        return first


def _laid_out(dataset: Dataset, position: np.ndarray, blends: bool) -> tuple[Rows, np.ndarray]:
    """The rows, and for the blend each state's share of the prior, less one."""
    columns, arity = [dataset.codes[x] for x in position], dataset.schema.arity[position]
    shares = np.full((len(columns) + 1, blend.PARTS * blends), blend.PARTS - 1, np.uint8)
    if not blends:
        return make_rows(columns, arity, dataset.mass), shares
    cases = [np.bincount(codes, dataset.counts, arity[x]) for x, codes in enumerate(columns)]
    odd = blend.odd_rows(columns, cases)
    for x, (codes, mass) in enumerate(zip(columns, cases, strict=True)):
        columns[x], arity[x] = blend.without_rare_states(codes, mass, odd)
        if columns[x] is not codes or dataset.weights is not None:
            mass = np.bincount(columns[x], dataset.mass, arity[x])
        shares[x, : arity[x]] = blend.prior_shares(mass) - 1
    return make_rows(columns, arity, dataset.mass), shares


def _relabels(one: np.ndarray, other: np.ndarray) -> bool:
    there, back = np.zeros((2, 256), np.uint8)
    there[one], back[other] = other, one
    return bool((there[one] == other).all() and (back[other] == one).all())


@kernel
def _information(rows: Rows, space: Space, plain: Prior, tasks: Tasks, gains: np.ndarray) -> None:
    """Each pair is counted once, by the column with more states."""
    n, side = len(rows.codes), np.int64(0)
    alone, joint, family = space.sums[0, : 2 * n + 3], space.sums[1, : 2 * n + 3], space.family
    sum_cells(rows, space, side, partition(rows, space.cells, family[:0]), plain, n + 1, alone)
    while True:
        task = next_task(tasks)
        if task < 0:
            return
        rank = n - task
        x = rows.ranked[rank]
        if x < n:
            family[0] = x
            count = partition(rows, space.cells, family[:1])
            sum_cells(rows, space, 1 - side, count, plain, rank, joint)
            for z in rows.ranked[:rank]:
                if z < n:
                    gain = joint[2 * z + 1] - alone[2 * x + 1] - alone[2 * z + 1] + alone[2 * n + 1]
                    gains[x, z] = gains[z, x] = max(gain, 0)
