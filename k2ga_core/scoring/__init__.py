"""How well a column's parents explain it: one contract, with each model's score behind it."""

from typing import Any

lazy import numpy as np

lazy from k2ga_core.compute.team import Team
lazy from k2ga_core.data.dataset import Dataset
lazy from k2ga_core.scoring.dependence import design_effects, surcharge
lazy from k2ga_core.scoring.scorer import Scorer
lazy from k2ga_core.scoring.smooth.scorer import SmoothScorer
lazy from k2ga_core.scoring.tables.scorer import TableScorer
lazy from k2ga_core.settings import Settings


def make_scorer(
    dataset: Dataset,
    model: str,
    settings: Settings,
    team: Team,
    position: np.ndarray,
    like: Scorer | None = None,
) -> Scorer:
    """The scorer of a dataset, whose `position[i]` is its column i. Tables take no gaps.

    Made `like` an earlier scorer of the same dataset and model, it shares what the settings allow.
    """
    kind: Any = TableScorer if model == "tables" else SmoothScorer
    alike = isinstance(like, kind) and like.dataset is dataset
    scorer = kind(dataset, settings, team, position, like if alike else None)
    scorer.dataset = dataset
    scored = dataset if model == "tables" or dataset.guessed is None else dataset.observed
    classic = settings.table_score != "blend"  # such a score keeps its exact meaning
    effects = design_effects(scored, repeats=not classic and settings.groups is not False)
    if effects is not None:
        scorer.allow_for_likeness(effects.diagonal()[position])
    freedom = scorer.freedom[np.argsort(position)]
    extra = surcharge(scored, effects, freedom, settings.penalty(len(position)))
    if extra is not None:
        scorer.charge(extra[np.ix_(position, position)])
    return scorer
