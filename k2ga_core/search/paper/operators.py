"""The operators as Faulkner published them: equations 2 and 3, and Algorithms 2 to 4."""

import numpy as np

from k2ga_core.compute.team import Tasks, next_task
from k2ga_core.graph.constraints import Rules
from k2ga_core.scoring.contract import Scoring, Scratch, local, scoring_kernel, set_size
from k2ga_core.search.connections import draw_partners
from k2ga_core.search.evolution import Operators
from k2ga_core.search.population import Population, no_links, unscored


class PaperOperators(Operators):
    def start(self, connections: np.ndarray) -> Population:
        """Random orders, each with the connections of one mutation."""
        members = super().start(connections)
        return self.mutate(members, np.ones(members.size, bool), connections)

    def breed(self, mothers: Population, fathers: Population) -> Population:
        weight = mothers_weight(mothers.scores, fathers.scores)[:, None]
        theta = rescaled(weight * mothers.theta + (1 - weight) * fathers.theta)
        hers = self.rng.random(theta.shape) <= mothers_weight(mothers.local, fathers.local)
        links = [rows_of(mothers.links, hers), rows_of(fathers.links, ~hers)]
        return unscored(theta, np.concatenate(links, axis=2))

    def mutate(
        self, members: Population, chosen: np.ndarray, connections: np.ndarray
    ) -> Population:
        shape, chosen = members.theta.shape, chosen[:, None]
        step = self.rng.uniform(-0.5, 0.5, shape) * self.settings.order_step / shape[1]
        wanted = self.rng.integers(self.settings.max_new_connections + 1, size=shape) * chosen
        drawn = draw_partners(connections, members.links, wanted, self.rng)
        theta = np.where(chosen, rescaled(members.theta + step), members.theta)
        return unscored(theta, np.concatenate([members.links, drawn], axis=2))

    def optimise(self, members: Population) -> Population:
        problem, scorer, (size, n, width) = self.problem, self.problem.scorer, members.links.shape
        result = unscored(problem.repaired(members.theta), no_links(size, n, problem.width))

        def job(thread: int, tasks: Tasks) -> None:
            lists = np.empty((2, n + n * width), np.int64)
            _modified_k2(
                scorer.scoring, scorer.scratch(thread), tasks,
                problem.rules, problem.required, members.links, result, lists,
            )  # fmt: skip

        problem.team.run(job, size, size * n * scorer.pass_seconds / 5)
        return result


def mothers_weight(hers: np.ndarray, his: np.ndarray) -> np.ndarray:
    """The weight of equations 2 and 3, larger for the better score, whatever its sign."""
    total = (abs(hers) + abs(his)).astype(float)
    return 0.5 + np.divide(hers - his, 2 * total, out=np.zeros(total.shape), where=total != 0)


def rescaled(theta: np.ndarray) -> np.ndarray:
    """Stretch each Θ over [0, 1]. Averaging alone would draw every value toward 0.5."""
    spread = theta - theta.min(axis=1, keepdims=True)
    return spread / spread.max(axis=1, keepdims=True)


def rows_of(links: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """The links that lie in a taken row of B. B is symmetric, so either end will do."""
    other_end = taken[np.arange(len(links))[:, None, None], links]
    return np.where(taken[:, :, None] | other_end, links, np.int16(-1))


@scoring_kernel
def _modified_k2(
    scoring: Scoring,
    scratch: Scratch,
    tasks: Tasks,
    rules: Rules,
    required: np.ndarray,
    links: np.ndarray,
    result: Population,
    lists: np.ndarray,
) -> None:
    """Algorithm 4: each column greedily takes parents from the earlier columns that B offers it."""
    n, following, candidate = len(required), lists[0], lists[1]
    while True:
        member = next_task(tasks)
        if member < 0:
            return
        theta, used = result.theta[member], n
        for x in range(n):
            following[x] = -1
        for x in range(n):
            for link in links[member, x]:
                other = np.int64(link)
                if other >= 0 and theta[other] != theta[x]:
                    parent, child = (other, x) if theta[other] < theta[x] else (x, other)
                    entry = following[child]
                    while entry >= 0 and candidate[entry] != parent:
                        entry = following[entry]
                    if entry < 0 and rules.allowed[child, parent] > rules.required[child, parent]:
                        following[used], candidate[used] = following[child], parent
                        following[child], used = used, used + 1

        for child in range(n):
            parents, fixed = result.links[member, child], set_size(required[child])
            for i in range(fixed):
                parents[i] = required[child, i]
            score = local(scoring, scratch, child, parents[:fixed], fixed)
            for size in range(fixed, rules.max_parents):
                best, entry = -1, following[child]
                while entry >= 0:
                    if candidate[entry] >= 0:
                        parents[size] = candidate[entry]
                        wider = local(scoring, scratch, child, parents[: size + 1], fixed)
                        if wider > score:
                            best, score = entry, wider
                    entry = following[entry]
                parents[size] = candidate[best] if best >= 0 else -1
                if best < 0:
                    break
                candidate[best] = -1
            result.local[member, child] = score
        result.scored[member] = True
