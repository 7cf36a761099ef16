"""Slow, obvious twins of the kernels, and small random tables to try them on."""

import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.scoring.tables.blend import PARTS, STRENGTHS, breadths, edge_cost, prior_shares


def random_codes(rng, rows, arity):
    """Columns that lean on earlier ones. Every state occurs."""
    codes = np.zeros((len(arity), rows), np.uint8)
    for x, states in enumerate(arity):
        sources = codes[:x][rng.random(x) < 0.5].sum(axis=0, dtype=int)
        noise = rng.random(rows) < rng.uniform(0.05, 0.8)
        codes[x] = np.where(noise, rng.integers(states, size=rows), sources % states)
        codes[x, :states] = range(states)
    return codes


def as_table(codes):
    return pd.DataFrame({f"c{x}": pd.Categorical(column) for x, column in enumerate(codes)})


def occupied(codes, parents):
    return len({tuple(row) for row in codes[list(parents)].T})


def blend_score(codes, child, parents, ess=1.0):
    """The default score of one family, row by row, on a table with no rare state."""
    rows = [tuple(row) for row in codes[[*parents, child]].T]
    shares, scores = prior_shares(np.bincount(codes[child])) / PARTS, []
    for strength in np.multiply(STRENGTHS, ess):
        total, seen, whole = 0.0, Counter(), Counter(rows) + Counter(row[:-1] for row in rows)
        for row in rows:
            setting, a = row[:-1], strength * shares[row[-1]]
            total += math.log((seen[row] + a) / (seen[setting] + strength)) / 3
            total += math.log((whole[row] - 1 + a) / (whole[setting] - 1 + strength)) * 2 / 3
            seen.update([row, setting])
        scores.append(total)
    return max(scores)


def local_score(codes, child, parents, score="bdeu", ess=1.0):
    """One family's score, straight from the textbook formulas."""
    if score == "blend":
        breadth = breadths(codes.max(axis=1) + 1.0, codes.shape[1])
        costs = edge_cost(*codes.shape) + breadth[child] * breadth[list(parents)]
        return blend_score(codes, child, parents, ess) - costs.sum()
    settings = Counter(tuple(row) for row in codes[list(parents)].T)
    cells = Counter(tuple(row) for row in codes[[*parents, child]].T)
    r, q = len(set(codes[child])), math.prod(len(set(codes[p])) for p in parents)
    if score in ("bic", "aic"):
        fit = sum(n * math.log(n / settings[cell[:-1]]) for cell, n in cells.items())
        return fit - q * (r - 1) * (math.log(codes.shape[1]) / 2 if score == "bic" else 1)
    a = {"bdeu": ess / (q * r), "bds": ess / (len(settings) * r), "k2": 1}[score]
    return sum(math.lgamma(r * a) - math.lgamma(r * a + n) for n in settings.values()) + sum(
        math.lgamma(a + n) - math.lgamma(a) for n in cells.values()
    )


def obeys(graph, options):
    """Whether a graph is acyclic and obeys the constraints among some keywords."""
    tier = {name: i for i, names in enumerate(options.get("tiers", ())) for name in names}
    pairs = list(options.get("forbidden_pairs", ()))
    banned = [*options.get("forbidden_edges", ()), *pairs, *(pair[::-1] for pair in pairs)]
    return (
        nx.is_directed_acyclic_graph(graph)
        and all(graph.has_edge(*edge) for edge in options.get("required_edges", ()))
        and not any(graph.has_edge(*edge) for edge in banned)
        and not any(a in tier and b in tier and tier[a] > tier[b] for a, b in graph.edges)
        and all(degree <= options.get("max_parents", 8) for _, degree in graph.in_degree)
    )


def random_constraints(rng, names):
    """Constraints of every kind that do not contradict each other."""
    order = [str(name) for name in rng.permutation(names)]
    pairs = [
        tuple(pair) for pair in rng.permutation(list(itertools.combinations(order, 2))).tolist()
    ]
    required, forbidden, apart = (rng.integers(3) for _ in range(3))
    return {
        "required_edges": pairs[:required],
        "forbidden_edges": [pair[:: rng.choice([1, -1])] for pair in pairs[2 : 2 + forbidden]],
        "forbidden_pairs": pairs[4 : 4 + apart],
        "tiers": [order[:1], order[-2:]] if rng.random() < 0.5 else [],
        "max_parents": int(rng.integers(2, 6)),
    }


def best_score(codes, options, score="bdeu", penalty=0.0, min_rows=0):
    """The optimum over every order and every parent set that the constraints allow."""
    n, scores = len(codes), {}
    for child in range(n):
        required = [edge for edge in options.get("required_edges", ()) if edge[1] == f"c{child}"]
        for size in range(n):
            for parents in itertools.combinations(set(range(n)) - {child}, size):
                graph = nx.DiGraph((f"c{p}", f"c{child}") for p in parents)
                roomy = occupied(codes, parents) * min_rows <= codes.shape[1]
                if obeys(graph, options | {"required_edges": required}) and (
                    roomy or size == len(required)
                ):
                    value = local_score(codes, child, parents, score) - penalty * size
                    scores.setdefault(child, []).append((set(parents), value))
    return max(
        sum(
            max((v for parents, v in scores[x] if parents <= set(order[:i])), default=-math.inf)
            for i, x in enumerate(order)
        )
        for order in itertools.permutations(range(n))
    )


def network_score(table, result):
    """A result's score, worked out again from its graph and its settings."""
    names, settings = list(table.columns), result.settings
    codes = np.array([table[name].cat.codes for name in names])
    parents = [[names.index(p) for p in result.graph.predecessors(name)] for name in names]
    scores = [
        local_score(codes, x, ps, settings.table_score, settings.ess)
        for x, ps in enumerate(parents)
    ]
    return sum(scores) - settings.penalty(len(names)) * result.graph.size()
