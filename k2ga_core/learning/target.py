"""Shape a network to predict one column: give it every parent that helps on held-out rows.

A search keeps only edges that are beyond doubt, and prediction gains from weaker ones too.
"""

import networkx as nx

from k2ga_core.data import Dataset
from k2ga_core.graph.constraints import make_rules
from k2ga_core.graph.structure import Arrows
from k2ga_core.settings import Settings
lazy from k2ga_core.network.drivers import observed_information
lazy from k2ga_core.network.local.fitter import Fitter

MOST_PARENTS = 100
SURE = 0.5  # standard errors by which a parent must help


def shaped(dataset: Dataset, arrows: Arrows, settings: Settings) -> Arrows:
    """The search's arrows, with more into the target. They obey the constraints.

    `max_parents` binds the target only if it was changed, as its default is meant for tables.
    """
    if (target := settings.target) is None:
        return arrows
    names = dataset.schema.names
    rules, aim = make_rules(settings, names, dataset.schema.arity.tolist()), names.index(target)
    graph = nx.DiGraph(arrows.edges)
    graph.add_node(target)
    below, own = nx.descendants(graph, target), set(graph.pred[target])
    allowed = [c for c, name in enumerate(names) if rules.allowed[aim, c] and name not in below]
    most = MOST_PARENTS if settings.max_parents == Settings.max_parents else settings.max_parents
    if len(own) >= most or {names[c] for c in allowed} <= own:
        return arrows
    fitter = Fitter(dataset, settings.ess, True, aim, ())
    if len(allowed) > MOST_PARENTS:
        bits = observed_information(fitter.grids, aim)
        allowed.sort(key=lambda c: (names[c] not in own, -bits[c], names[c]))
    found = fitter.importances(allowed[:MOST_PARENTS])
    helping = {names[c]: lost for c, (lost, error) in found.items() if lost > SURE * error}
    more = sorted(set(helping) - own, key=lambda name: (-helping[name], name))[: most - len(own)]
    added = {(name, target): helping[name] for name in more}
    place = {name: number for number, name in enumerate(names)}
    return Arrows(
        sorted([*arrows.edges, *added], key=lambda edge: (place[edge[0]], place[edge[1]])),
        {*arrows.pinned, *added},
        arrows.required,
        {**(arrows.weights or {}), **added},
    )
