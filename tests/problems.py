"""Small problems for the tests of single operators."""

import numpy as np

from k2ga_core.compute.team import Team
from k2ga_core.data.dataset import Dataset
from k2ga_core.data.schema import Column, Schema
from k2ga_core.graph.constraints import make_rules
from k2ga_core.scoring import make_scorer
from k2ga_core.search.population import no_links
from k2ga_core.search.problem import Problem
from k2ga_core.settings import Settings


def problem_for(codes, mass=None, **options):
    """A problem whose columns are c0, c1 and so on, with no edge penalty and no `min_rows`."""
    settings = Settings.of(**{"score": "bdeu", "edge_penalty": 0, "min_rows": 0} | options)
    dataset = dataset_of(codes, mass)
    scorer = make_scorer(
        dataset, "tables", settings, Team(settings.threads or 2), np.arange(len(codes))
    )
    return Problem(scorer, make_rules(settings, dataset.schema.names, scorer.freedom + 1), settings)


def dataset_of(codes, mass=None):
    """The codes as they are, with each row's `mass` as its count."""
    columns = []
    for x, last in enumerate(codes.max(axis=1).tolist()):
        states = [str(state) for state in range(last + 1)]
        columns.append(Column(f"c{x}", f"c{x}", "categories", states, states, {}))
    schema = Schema.of(columns)
    return Dataset(schema, codes, counts=mass)


def links_of(*members, width=2):
    """Links from one list of lists for each member."""
    links = no_links(len(members), len(members[0]), width)
    for m, member in enumerate(members):
        for x, others in enumerate(member):
            links[m, x, : len(others)] = others
    return links


def lists_of(links):
    return [sorted(other for other in row if other >= 0) for row in links.tolist()]
