import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.graph.constraints import make_rules
from k2ga_core.settings import Settings
from k2ga_core.studies.bootstrap import Resampled, learn_on_half
from k2ga_core.studies.consensus import consensus_edges
from k2ga_core.studies.interpreter import Interpreter
from k2ga_core.studies.site import Site
from tests import shared
from tests.data import made_up
from tests.studies.tables import THOROUGH, chain, collider, noise, with_gaps


def by_pair(edges):
    return {(source, target): rest for source, target, *rest in edges.itertuples(index=False)}


def test_a_settled_arrow_counts_whole_and_an_unsettled_one_half():
    settled = by_pair(k2ga.bootstrap(collider(), 10, **THOROUGH).edges)
    assert settled["a", "c"] == settled["b", "c"] == settled["c", "d"] == [1, 1]
    unsettled = by_pair(k2ga.bootstrap(chain(), 10, **THOROUGH).edges)
    assert unsettled["a", "b"] == unsettled["b", "c"] == [1, 0.5]


def test_the_edges_are_a_plain_count_over_the_graphs():
    resampled = k2ga.bootstrap(collider(120), 40, edge_penalty=0, ess=10, score="bdeu")
    edges, graphs = resampled.edges, resampled.graphs
    assert list(edges) == ["source", "target", "strength", "direction"]
    assert len(edges) == len({frozenset(edge) for graph in graphs for edge in graph.edges})
    assert edges["strength"].is_monotonic_decreasing and edges["strength"].min() < 0.5
    for (a, b), (strength, direction) in by_pair(edges).items():
        votes = [1 if g[a][b]["compelled"] else 0.5 for g in graphs if g.has_edge(a, b)]
        votes += [0 if g[b][a]["compelled"] else 0.5 for g in graphs if g.has_edge(b, a)]
        assert (strength, direction) == pytest.approx((len(votes) / 40, np.mean(votes)))


@pytest.mark.parametrize(("rows", "states"), [(100, 5), (200, 10), (1000, 10), (1000, 2)])
def test_noise_has_no_strong_connection(rows, states):
    edges = k2ga.bootstrap(noise(rows, states), 30).edges
    assert edges[edges["strength"] > 0.5].empty


def test_alarm_has_its_true_connections_and_hardly_a_false_one():
    truth = {frozenset(edge) for edge in shared.known_network("alarm").graph.edges}
    strong = k2ga.bootstrap(shared.sampled_table("alarm"), 40, score="bdeu").above(0.5)
    found = set(map(frozenset, by_pair(strong)))
    assert len(found & truth) >= 43
    assert len(found - truth) <= 1


def test_constraints_hold_in_every_resample_and_in_the_consensus():
    rules = {"forbidden_edges": [("a", "c")], "required_edges": [("b", "d")]}
    resampled = k2ga.bootstrap(collider(), 12, **rules)
    for graph in [*resampled.graphs, resampled.consensus(0).graph, resampled.consensus(1).graph]:
        assert not graph.has_edge("a", "c")
        assert graph.has_edge("c", "a")
        assert graph["b"]["d"]["required"]


def test_one_seed_gives_one_result_on_any_executor():
    table, keywords = with_gaps(collider(150)), {"resamples": 8, "edge_penalty": 0, "ess": 10}
    alone = k2ga.bootstrap(table, threads=1, **keywords).edges
    for executor in ThreadPoolExecutor(5), ProcessPoolExecutor(1, get_context("spawn")):
        with executor:
            found = k2ga.bootstrap(table, executor=executor, **keywords).edges
        pd.testing.assert_frame_equal(found, alone)
    assert not k2ga.bootstrap(table, seed=1, **keywords).edges.equals(alone)


def test_a_stop_keeps_the_first_resamples_and_a_second_run_ends_the_rest():
    table = collider(120)
    resampled = k2ga.bootstrap(table, 30, on_progress=lambda so_far: so_far.done >= 5)
    assert (resampled.done, resampled.stop_reason) == (5, "stopped")
    assert resampled.edges.equals(k2ga.bootstrap(table, 5).edges)
    assert resampled.run().edges.equals(k2ga.bootstrap(table, 30).edges)
    assert (resampled.progress, resampled.stop_reason) == (1, "finished")


def test_ctrl_c_keeps_what_has_ended():
    def interrupt(so_far):
        if so_far.done == 3:
            raise KeyboardInterrupt

    assert len(k2ga.bootstrap(chain(), 30, on_progress=interrupt).graphs) == 3


def test_the_consensus_is_used_like_a_learned_result(tmp_path):
    table = collider()
    consensus, learned = k2ga.bootstrap(table, 10).consensus(), k2ga.learn(table)
    assert dict(consensus.graph.edges) == dict(learned.graph.edges)
    assert consensus.score == pytest.approx(learned.score)
    assert consensus.fingerprint == learned.fingerprint and not consensus.repeatable
    assert consensus.network.query("d", {"a": "1"}).equals(learned.network.query("d", {"a": "1"}))
    consensus.export(tmp_path / "consensus.graphml")
    assert nx.read_graphml(tmp_path / "consensus.graphml").size() == 3


def test_the_consensus_leaves_unsettled_arrows_unsettled():
    graph = k2ga.bootstrap(with_gaps(chain()), 6).consensus().graph
    assert [compelled for *_, compelled in graph.edges(data="compelled")] == [False, False]


def free_rules(count, **keywords):
    return make_rules(Settings.of(**keywords), list(map(str, range(count))), [2] * count)


def test_the_weakest_arrow_of_a_cycle_gives_way():
    votes = [(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0)]
    assert consensus_edges(votes, free_rules(3), np.full(3, 2)) == [(0, 1), (0, 2), (1, 2)]
    rules = free_rules(3, forbidden_edges=[("0", "2")])
    assert consensus_edges(votes, rules, np.full(3, 2)) == [(0, 1), (1, 2)]


def test_unsettled_votes_make_no_collider():
    votes = [(0, 1, 0.6), (2, 1, 0.6), (3, 1, 0.5), (4, 3, 0.5)]
    graph = nx.DiGraph(consensus_edges(votes, free_rules(5), np.full(5, 2)))
    assert graph.size() == 4
    assert max(degree for _, degree in graph.in_degree) == 1


@pytest.mark.parametrize("seed", range(20))
def test_any_votes_give_an_acyclic_graph_within_the_rules(seed):
    rng = np.random.default_rng(seed)
    pairs = [rng.permutation(pair).tolist() for pair in nx.gnm_random_graph(8, 18, seed).edges]
    votes = [(a, b, rng.uniform(0.5, 1)) for a, b in pairs]
    rules = free_rules(8, max_parents=2, tiers=[["0", "1"], ["2"]], required_edges=[("3", "4")])
    graph = nx.DiGraph(consensus_edges(votes, rules, np.full(8, 2)))
    assert nx.is_directed_acyclic_graph(graph) and graph.has_edge(3, 4)
    assert all(rules.allowed[child, parent] for parent, child in graph.edges)
    assert max(degree for _, degree in graph.in_degree) <= 2


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"resamples": 0}, "resamples must be a whole number"),
        ({"executor": "threads"}, "must be a concurrent.futures.Executor"),
        ({"required_edges": [("a", "e")]}, '"e"'),
        ({"resample": 3}, "no option"),
    ],
)
def test_bad_input_is_refused(keywords, words):
    with pytest.raises(k2ga.K2GAError, match=words):
        k2ga.bootstrap(chain(), **keywords)


def test_an_executor_that_is_shut_down_gives_a_message():
    executor = ThreadPoolExecutor()
    executor.shutdown()
    with pytest.raises(k2ga.K2GAError, match="takes no more work"):
        k2ga.bootstrap(chain(), executor=executor)


def test_other_processes_give_what_threads_give_and_one_that_dies_costs_nothing(monkeypatch):
    table, plan, calls = collider(200), {"edge_penalty": 0, "ess": 10, "score": "bdeu"}, []
    alone, call = k2ga.bootstrap(table, 30, threads=1, **plan), Interpreter.call
    interpreter, learn, lost = Interpreter(), Site.learn, threading.Event()
    study = Resampled(table, **plan)
    interpreter.hold(Site((study.prepared.dataset, study.light_settings)))
    assert len(interpreter.call(learn_on_half, 0))
    interpreter.rest()

    def answer_thrice(self, *task):
        if len(calls) == 3:
            self.end()
            lost.set()
        calls.append(call(self, *task))
        return calls[-1]

    def leave_work_for_the_process(*given):
        lost.wait(0.5)
        return learn(*given)

    monkeypatch.setattr(Interpreter, "call", answer_thrice)
    monkeypatch.setattr(Site, "learn", leave_work_for_the_process)
    pd.testing.assert_frame_equal(k2ga.bootstrap(table, 30, threads=2, **plan).edges, alone.edges)
    assert len(calls) == 3


@pytest.mark.parametrize("model", ["tables", "smooth"])
def test_a_panel_is_resampled_by_whole_people_under_either_model(model):
    found = k2ga.bootstrap(made_up.panel(moving=4), 8, model=model, threads=1)
    assert [set(edge) for edge in found.consensus().edges] == [{"t0", "t1"}]
    assert found.consensus().model == model
