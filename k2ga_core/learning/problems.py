"""Set up the problem that a run searches, and the brief searches that come before it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from k2ga_core.compute.team import Team
from k2ga_core.data import Dataset
from k2ga_core.graph.constraints import Rules, given_connections, k2_order, make_rules
from k2ga_core.learning.progress import Labels
from k2ga_core.scoring import make_scorer
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.search.methods import make_method
from k2ga_core.search.problem import Problem, start_links
from k2ga_core.settings import Settings
lazy from k2ga_core.learning import bogus

type Show = Callable[[Problem, float], None]  # gets a brief search, and the share of a stage done

_BRIEF_GENERATIONS = 3


class Examination(NamedTuple):
    prior: tuple[object, ...]  # the settings that the score depended on
    bogus_edges: int


EXAMINED: WeakKeyDictionary[Scorer, Examination] = WeakKeyDictionary()


def rules_of(dataset: Dataset, settings: Settings) -> Rules:
    labels = Labels(dataset.schema.names)
    return make_rules(settings, labels.sorted, dataset.schema.arity[labels.position].tolist())


def scorer_of(
    dataset: Dataset,
    model: str,
    settings: Settings,
    team: Team,
    like: Scorer | None = None,
    show: Show = lambda *_: None,
) -> Scorer:
    """With its bogus edges priced out. Made `like` another, it shares what the settings allow."""
    position = Labels(dataset.schema.names).position
    scorer = make_scorer(dataset, model, settings, team, position, like)
    if model == "tables" and not (settings.learns_cuts and dataset.numbers):
        return scorer
    prior = type(scorer), settings.score, settings.ess, settings.edge_penalty, settings.min_rows
    done = EXAMINED.get(like) if like and like.dataset is dataset else None
    if like and done and done.prior == prior:
        scorer.scoring = scorer.scoring._replace(edge_costs=like.scoring.edge_costs)
    else:
        search = partial(search_briefly, scorer, Settings(), show, 0)
        done = Examination(prior, bogus.price_out(scorer, search))
    if not team.halted:
        EXAMINED[scorer] = done
    return scorer


def problem_on(scorer: Scorer, rules: Rules, settings: Settings) -> Problem:
    labels = Labels(scorer.dataset.schema.names)
    named = isinstance(settings.initial_connections, str)
    given = None if named else given_connections(settings, labels.sorted)
    order = labels.number[k2_order(settings, labels.names)]
    return Problem(scorer, rules, settings, order, given, start_links(settings, labels.sorted))


def problem_of(dataset: Dataset, settings: Settings, model: str) -> Problem:
    """What a result with these parts was searched under. Columns are numbered as by `Labels`."""
    scorer = scorer_of(dataset, model, settings, Team(settings.threads))
    return problem_on(scorer, rules_of(dataset, settings), settings)


def search_briefly(
    scorer: Scorer, settings: Settings, show: Show, done: float, start: np.ndarray | None = None
) -> np.ndarray:
    """The parent lists of a good network.

    Neither the seed, the method nor the constraints have a say, so that runs which differ only in
    those get the same model and cuts, and their scores can be compared.
    """
    brief = Settings.of(population_size=4, max_parents=min(settings.max_parents, 8))
    problem = Problem(scorer, rules_of(scorer.dataset, brief), brief, start=start)
    show(problem, done)
    method = make_method(problem)
    for _ in range(_BRIEF_GENERATIONS):
        method.step()
    return problem.best.parents
