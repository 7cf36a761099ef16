import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.search.orders import fitted, mixed
from k2ga_core.search.others.matrix_ga import MatrixOperators
from k2ga_core.search.population import unscored
from tests import naive, shared
from tests.problems import links_of, lists_of, problem_for

PLAIN = {"score": "bdeu", "edge_penalty": 0, "min_rows": 0}


def test_k2_matches_algorithm_1_on_the_given_order():
    codes = naive.random_codes(np.random.default_rng(0), 600, [2, 3, 2, 3, 2, 2])
    order, edges = [3, 0, 5, 1, 4, 2], set()
    for place, child in enumerate(order):
        parents = []
        while len(parents) < min(place, 2):
            wider = [[*parents, z] for z in order[:place] if z not in parents]
            best = max([parents, *wider], key=lambda ps: naive.local_score(codes, child, ps))
            if best == parents:
                break
            parents = best
        edges |= {(f"c{parent}", f"c{child}") for parent in parents}
    names = [f"c{x}" for x in order]
    table = naive.as_table(codes)
    for rows, given in ((table, names), (table[names], [])):
        assert (
            set(k2ga.learn(rows, method="k2", order=given, max_parents=2, **PLAIN).edges) == edges
        )


@pytest.mark.parametrize("seed", range(4))
def test_hill_climbing_ends_where_no_single_change_gains(seed):
    codes = naive.random_codes(np.random.default_rng(seed), 300, [2, 3, 2, 3, 2])
    result = k2ga.learn(naive.as_table(codes), method="hill-climbing", **PLAIN)
    edges = {(int(a[1:]), int(b[1:])) for a, b in result.edges}
    for edge in itertools.permutations(range(5), 2):
        changed = (edges ^ {edge}) - {edge[::-1]}
        if nx.is_directed_acyclic_graph(nx.DiGraph(changed)):
            families = [(x, [p for p, child in changed if child == x]) for x in range(5)]
            assert sum(naive.local_score(codes, *each) for each in families) < result.score + 1e-4


@pytest.mark.parametrize("name", ["asia", "child"])
def test_ges_recovers_the_true_class_from_a_large_sample(name):
    result = k2ga.learn(shared.sampled_table(name, 300_000), method="ges", edge_penalty=0)
    assert shared.referee().errors(result.graph, shared.known_network(name).graph)["shd"] == 0


def test_order_crossover_rearranges_only_the_taken_columns():
    hers, his = np.array([[0.1, 0.2, 0.3, 0.4]]), np.array([[0.9, 0.8, 0.7, 0.6]])
    taken = np.array([[True, False, True, True]])
    assert mixed(hers, his, taken).tolist() == [[0.4, 0.2, 0.3, 0.1]]


def test_fitting_an_order_pulls_parents_ahead_and_leaves_the_rest():
    theta = np.array([[0.1, 0.2, 0.3, 0.4]])
    assert fitted(theta, links_of([[], [3], [], []])).tolist() == [[0.1, 0.3, 0.4, 0.2]]


def test_the_repair_breaks_a_cycle_by_dropping_one_edge():
    codes = naive.random_codes(np.random.default_rng(0), 50, [2] * 4)
    cyclic = unscored(np.zeros((1, 4)), links_of([[2], [0], [1], [0]]))
    repaired = lists_of(MatrixOperators(problem_for(codes)).optimise(cyclic).links[0])
    assert sum(map(len, repaired[:3])) == 2 and repaired[3] == [0]


@pytest.mark.parametrize("method", ["order-ga", "matrix-ga", "ges", "hill-climbing"])
def test_each_learner_finds_a_collider(method):
    a, b, noise = np.random.default_rng(0).random((3, 3000))
    table = pd.DataFrame({"c": (a > 0.5) | (b > 0.5) ^ (noise < 0.1), "a": a > 0.5, "b": b > 0.5})
    graph = k2ga.learn(table, method=method).graph
    assert {frozenset("ac"), frozenset("bc")} <= set(map(frozenset, graph.edges))
    assert method == "hill-climbing" or set(graph.edges) == {("a", "c"), ("b", "c")}
