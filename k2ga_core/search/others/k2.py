"""Cooper and Herskovits's K2 on a given order: Algorithm 1."""

import numpy as np

from k2ga_core.search.method import Method
from k2ga_core.search.population import Population, unscored
from k2ga_core.search.problem import Problem


class K2(Method):
    def step(self) -> str | None:
        theta = np.argsort(self.problem.order)[None] / self.problem.columns
        member = full_k2(self.problem, theta)
        self.problem.offer(member.links[0], member.scores[0])
        return "converged"


def full_k2(problem: Problem, theta: np.ndarray) -> Population:
    """For each order, let each column greedily take parents from all the earlier ones."""
    members = unscored(problem.repaired(theta), np.tile(problem.required, (len(theta), 1, 1)))
    members.local[:] = problem.required_scores
    for member, child in np.ndindex(theta.shape):
        if not problem.team.going():
            break
        parents, place = members.links[member, child], members.theta[member]
        offered = np.flatnonzero(problem.rules.allowed[child] & (place < place[child]))
        for size in range(problem.required_counts[child], problem.rules.max_parents):
            scores = problem.scorer.extensions(child, parents[:size])[offered]
            if not len(offered) or scores.max() <= members.local[member, child]:
                break
            parents[size], members.local[member, child] = offered[scores.argmax()], scores.max()
    members.scored[:] = True
    return members
