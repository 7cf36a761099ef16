"""A scorer with no rows and no states: a family earns 100, and a given prize for each parent."""

from typing import NamedTuple

import numpy as np

from k2ga_core.compute.kernels import inner
from k2ga_core.compute.team import Team
from k2ga_core.scoring.contract import implement
from k2ga_core.scoring.scorer import Scorer


class Prizes(NamedTuple):
    of: np.ndarray  # [child, parent]


@inner
def local(prizes, scratch, child, parents, exempt):
    score = 100
    for parent in parents:
        score += prizes.of[child, parent]
    return score


@inner
def extensions(prizes, scratch, child, parents):
    scratch.scores[-1] = local(prizes, scratch, child, parents, True)
    for z in range(len(prizes.of)):
        scratch.scores[z] = scratch.scores[-1] + prizes.of[child, z]
    return True


implement(Prizes, local=local, extensions=extensions, fits=inner(lambda prizes, x, parents: True))


def toy_scorer(prizes):
    return Scorer(Prizes(prizes), Team(1), np.ones(len(prizes)), 0, scale=1, pass_seconds=1e-6)
