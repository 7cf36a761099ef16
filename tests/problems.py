"""Small problems for the tests of single operators."""

import numpy as np

from k2ga_core.compute.team import Team
from k2ga_core.graph.constraints import make_rules
from k2ga_core.scoring.scorer import Scorer
from k2ga_core.scoring.tables.counting import make_rows
from k2ga_core.search.population import no_links
from k2ga_core.search.problem import Problem
from k2ga_core.settings import Settings


def problem_for(codes, **options):
    """A problem whose columns are c0, c1 and so on, with no edge penalty and no `min_rows`."""
    settings = Settings.of(**{"edge_penalty": 0, "min_rows": 0} | options)
    arity, names = codes.max(axis=1).astype(np.int64) + 1, [f"c{x}" for x in range(len(codes))]
    scorer = Scorer(make_rows(codes, arity, np.arange(len(codes))), settings, Team(2))
    return Problem(scorer, make_rules(settings, names, arity), settings)


def links_of(*members, width=2):
    """Links from one list of lists for each member."""
    links = no_links(len(members), len(members[0]), width)
    for m, member in enumerate(members):
        for x, others in enumerate(member):
            links[m, x, : len(others)] = others
    return links


def lists_of(links):
    return [sorted(other for other in row if other >= 0) for row in links.tolist()]
