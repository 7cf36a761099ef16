"""How well a column's parents explain it: one contract, with each model's score behind it."""

from typing import Any

lazy import numpy as np

lazy from k2ga_core.compute.team import Team
lazy from k2ga_core.data.dataset import Dataset
lazy from k2ga_core.scoring.dependence import design_effects, surcharge
lazy from k2ga_core.scoring.scorer import Scorer
lazy from k2ga_core.scoring.smooth.scorer import SmoothScorer
lazy from k2ga_core.scoring.tables.near_copies import has_near_copies
lazy from k2ga_core.scoring.tables.scorer import TableScorer
lazy from k2ga_core.settings import Settings

_MOST_COPIES, _MARGIN = 32, 1.5  # a search finds more than the test for near copies does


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
    _allow_for_dependence(scorer, settings, position, model == "tables")
    scorer.clear_tallies()
    return scorer


def _allow_for_dependence(
    scorer: Any, settings: Settings, position: np.ndarray, tables: bool
) -> None:
    """Charge for rows that resemble each other: groups, series, guesses, copies and near copies."""
    dataset = scorer.dataset
    scored = dataset if tables or dataset.guessed is None else dataset.observed
    freedom, penalty = scorer.freedom[np.argsort(position)], settings.penalty(len(position))

    def allow_for(effects: np.ndarray | None) -> None:
        if effects is not None:
            scorer.allow_for_likeness(effects.diagonal()[position])
        if (extra := surcharge(scored, effects, freedom, penalty)) is not None:
            scorer.charge(extra[np.ix_(position, position)])

    # A classic score keeps its exact meaning.
    seeks_copies = settings.table_score == "blend" and settings.groups is not False
    allow_for(effects := design_effects(scored, seeks_copies))
    if seeks_copies and tables and effects is None:
        copies, pairs = 1, (len(position),) * 2
        while copies < _MOST_COPIES and has_near_copies(scorer):
            copies *= 2
            allow_for(np.full(pairs, float(copies)))
        if copies > 1:
            allow_for(effects := np.full(pairs, copies * _MARGIN))
    if effects is not None and dataset.groups is None and dataset.times is None:
        scorer.remark = (
            f"Many rows repeat or nearly repeat others, so {round(effects.max(), 1):,} count as "
            "one case. The groups option overrules this."
        )
