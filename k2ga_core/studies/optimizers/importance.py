"""Which settings matter, judged from the trials so far."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
lazy from sklearn.ensemble import ExtraTreesRegressor

from k2ga_core.studies.space import Point, Space

FEWEST_TRIALS = 6


def importance(space: Space, points: Sequence[Point], values: Sequence[float]) -> pd.Series:
    """Each setting's share of what a forest explains of the trials' ranks, largest first.

    Ranks keep one dreadful trial from deciding it. Empty while there are too few trials to tell.
    """
    shares = pd.Series(name="importance", dtype=float)
    if len(points) >= FEWEST_TRIALS and len(set(values)) > 1:
        blocks = space.features(points)
        forest = ExtraTreesRegressor(40, min_samples_leaf=2, random_state=0)
        forest.fit(np.hstack(blocks), pd.Series(values).rank())
        owners = np.repeat(space.names, [block.shape[1] for block in blocks])
        shares = pd.Series(forest.feature_importances_, name="importance").groupby(owners).sum()
    return shares.sort_values(ascending=False, kind="stable").rename_axis("setting")
