"""What comes before the search, once for a learner and its variants: the model, cuts and gaps."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from k2ga_core.compute.team import Team
from k2ga_core.data import Dataset
from k2ga_core.learning import gaps
from k2ga_core.learning.choice import Choice, choose
from k2ga_core.learning.problems import rules_of, scorer_of
from k2ga_core.learning.progress import Labels
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.search.problem import Problem
from k2ga_core.settings import Settings


class Ground(NamedTuple):
    model: str
    reason: str
    scorer: Scorer
    network: np.ndarray | None  # if a halt cut the work short, the last that it found


class Groundwork:
    """Given a `model`, it takes that and the dataset's cuts as they are."""

    def __init__(self, dataset: Dataset, settings: Settings, model: str | None = None) -> None:
        self._dataset, self._settings = dataset, settings
        self._choice = Choice(model, "The model was given.", dataset) if model else None

    def suits(self, settings: Settings) -> bool:
        model = self._choice.model if self._choice else self._settings.named_model
        return settings.named_model in (None, model)

    def lay(
        self, settings: Settings, team: Team, show: Callable[[str, Problem, float], None]
    ) -> Ground:
        """A scorer for these settings. Work that a halt cuts short is done again next time."""
        first, position = self._settings, Labels(self._dataset.schema.names).position
        modelling = partial(show, "model")
        choice = self._choice or choose(self._dataset, first, team, modelling)
        dataset, network = choice.dataset, choice.network
        if choice.model == "tables" and dataset.has_gaps:
            rules, report = rules_of(dataset, first), partial(show, "gaps")
            dataset, network = gaps.fill(dataset, position, rules, first, team, report)
        scorer = scorer_of(dataset, choice.model, settings, team, choice.scorer, modelling)
        reason = f"{choice.reason} {scorer.remark}".rstrip()
        if team.halted:
            return Ground(choice.model, reason, scorer, network)
        self._choice = choice._replace(dataset=dataset, scorer=scorer, network=None)
        return Ground(choice.model, reason, scorer, None)

    @property
    def laid(self) -> bool:
        return self._choice is not None and self._choice.scorer is not None
