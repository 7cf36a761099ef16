"""What the user forbids and requires, checked once and turned into matrices for the search."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np

from k2ga_core import limits
from k2ga_core.data.cases.steps import steps
from k2ga_core.errors import K2GAError, unknown
from k2ga_core.settings import Settings


class Rules(NamedTuple):
    """Constraints by column number. Both matrices are indexed [child, parent]."""

    allowed: np.ndarray
    required: np.ndarray
    max_parents: int


def make_rules(settings: Settings, names: Sequence[str], arity: Sequence[int]) -> Rules:
    """Check the constraints against the columns and against each other."""
    n, number = len(names), {name: i for i, name in enumerate(names)}

    def find(name: str) -> int:
        if name not in number:
            raise unknown("column in use named", name, names)
        return number[name]

    def edges(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        matrix = np.zeros((n, n), bool)
        for parent, child in pairs:
            if find(parent) == find(child):
                raise K2GAError(f'"{child}" cannot be connected to itself.')
            matrix[find(child), find(parent)] = True
        return matrix

    bans = {}
    if settings.forbidden_pairs:
        apart = edges(settings.forbidden_pairs)
        bans["their connection is forbidden"] = apart | apart.T
    if settings.forbidden_edges:
        bans["it is also forbidden"] = edges(settings.forbidden_edges)
    if settings.tiers:
        tier = np.full(n, np.nan)
        for level, group in enumerate(settings.tiers):
            for name in set(group):
                if not np.isnan(tier[find(name)]):
                    raise K2GAError(f'"{name}" is in two tiers. Keep it in one.')
                tier[find(name)] = level
        bans["it runs from a later tier to an earlier one"] = tier[:, None] < tier
    if settings.closed_tiers:
        inside = bans["both are in a closed tier"] = np.zeros((n, n), bool)
        for group in settings.closed_tiers:
            members = [find(name) for name in group]
            inside[np.ix_(members, members)] = True
    if timed := steps(names) if settings.lags else {}:
        # What never changes comes before every step.
        lag = np.array([timed[name].lag if name in timed else np.inf for name in names])
        bans["it runs backwards in time"] = lag[:, None] > lag
    if not isinstance(settings.initial_connections, str):
        zero = given_connections(settings, names) == 0
        bans["the starting heatmap has a zero for them"] = zero | zero.T

    allowed, required = ~np.eye(n, dtype=bool), edges(settings.required_edges)
    for reason, banned in bans.items():
        for child, parent in np.argwhere(banned & required):
            raise K2GAError(f'"{names[parent]}" → "{names[child]}" is required, but {reason}.')
        allowed &= ~banned
    if timed:  # the past is given: edges into it would repeat those into the present, or mislead
        past = np.isfinite(lag) & (lag > 0)
        allowed[past] = required[past]
    if settings.required_edges:
        _check_required(settings, dict(zip(names, map(int, arity), strict=True)))
        allowed &= ~required.T
    if settings.target is not None:  # a column that may predict the target is not its child
        aim = find(settings.target)
        allowed[allowed[aim].copy(), aim] = False
    return Rules(allowed, required, min(settings.max_parents, limits.PARENTS, n - 1))


def given_connections(settings: Settings, names: Sequence[str]) -> np.ndarray:
    """The user's own starting C, in the order of `names`."""
    frame = settings.initial_connections.rename(index=str, columns=str)
    for labels in (frame.index, frame.columns):
        if labels.has_duplicates:
            raise K2GAError(f'The starting heatmap names "{labels[labels.duplicated()][0]}" twice.')
        if missing := [name for name in names if name not in labels]:
            raise K2GAError(f'The starting heatmap needs a row and a column for "{missing[0]}".')
    try:
        weights = np.array(frame.loc[list(names), list(names)], float)
    except (TypeError, ValueError) as error:
        raise K2GAError(f"The starting heatmap must hold only numbers: {error}.") from error
    np.fill_diagonal(weights, 0)
    for i, j in np.argwhere(~np.isfinite(weights) | (weights < 0)):
        raise K2GAError(
            f'The starting heatmap has {weights[i, j]} for "{names[i]}" and "{names[j]}". '
            "Each cell must be zero or more."
        )
    return weights


def k2_order(settings: Settings, names: Sequence[str]) -> list[int]:
    """The places in `names` of the columns in `order`. With no order given, the table's own."""
    place = {name: i for i, name in enumerate(names)}
    for name in settings.order:
        if name not in place:
            raise unknown("column in use named", name, names)
    times = Counter(settings.order or names)
    for name in names:
        if times[name] != 1:
            raise K2GAError(f'The order must name "{name}" once, not {times[name]} times.')
    return [place[name] for name in times]


def _check_required(settings: Settings, arity: dict[str, int]) -> None:
    graph = nx.DiGraph(list(settings.required_edges))
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [parent for parent, _ in nx.find_cycle(graph)]
        path = " → ".join(f'"{name}"' for name in [*cycle, cycle[0]])
        raise K2GAError(f"The required edges form a cycle: {path}.")
    for child, count in graph.in_degree:
        cells = arity[child] * math.prod(arity[parent] for parent in graph.predecessors(child))
        if cells > limits.TABLE_CELLS:
            raise K2GAError(
                f'The {count} required parents of "{child}" give it a table of {cells:,} cells; '
                f"the limit is {limits.TABLE_CELLS:,}. Require fewer."
            )
        if count > settings.max_parents:
            raise K2GAError(
                f'"{child}" has {count} required parents, but max_parents is '
                f"{settings.max_parents}. Require fewer, or raise it."
            )
