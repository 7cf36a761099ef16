import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.learning.learner import Learner
from k2ga_core.learning.result import Result
from k2ga_core.scoring.tables.formulas import SCORES
from k2ga_core.settings import Settings
from tests import naive, shared


@pytest.fixture(scope="module")
def table():
    return naive.as_table(naive.random_codes(np.random.default_rng(0), 3000, [2, 3, 4] * 6))


@pytest.mark.parametrize("seed", range(25))
def test_it_finds_the_brute_force_optimum_under_random_constraints(seed):
    rng = np.random.default_rng(seed)
    codes = naive.random_codes(rng, int(rng.integers(30, 300)), rng.integers(2, 5, 6))
    options = naive.random_constraints(rng, [f"c{x}" for x in range(6)])
    score, penalty, min_rows = SCORES[seed % 5], float(seed % 2), 5 * (seed % 3 == 0)
    prior = {"score": score, "edge_penalty": penalty, "min_rows": min_rows}
    result = k2ga.learn(naive.as_table(codes), **prior, **options)
    wanted = naive.best_score(codes, options, score, penalty, min_rows)
    assert result.score == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(("score", "optimum"), [("bdeu", -1255.3581), ("bic", -1258.4459)])
def test_it_finds_the_proven_optima_of_wine(score, optimum):
    result = k2ga.learn(shared.real_table("wine"), score=score, edge_penalty=0)
    assert result.score == pytest.approx(optimum, abs=1e-3)


@pytest.mark.parametrize(("name", "goal"), [("alarm", -105_067), ("mushroom", -75_500)])
def test_it_reaches_the_known_scores_and_the_referee_agrees(name, goal):
    rows = shared.sampled_table(name) if name == "alarm" else shared.real_table(name)
    result = k2ga.learn(rows, score="bdeu", edge_penalty=0)
    assert result.score >= goal
    assert result.score == pytest.approx(shared.referee().bdeu(rows, result.graph), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_parents_that_only_matter_together(seed):
    codes = np.random.default_rng(seed).integers(2, size=(23, 1000))
    codes[2] = codes[0] ^ codes[1]
    edges = k2ga.learn(naive.as_table(codes), seed=seed).edges
    assert len(edges) == 2 and {name for edge in edges for name in edge} == {"c0", "c1", "c2"}


@pytest.mark.parametrize(("rows", "states"), [(100, 5), (200, 10), (1000, 10), (25_000, 15)])
def test_noise_gives_no_edge(rows, states):
    codes = np.random.default_rng(rows).integers(states, size=(30, rows))
    assert k2ga.learn(naive.as_table(codes)).edges == []


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_one_seed_gives_one_result_on_any_threads_and_any_order(table, preset):
    twinned = table.assign(twin=table["c3"])
    shuffled = twinned.sample(frac=1, random_state=0).iloc[:, ::-1]
    runs = [
        k2ga.learn(rows, preset=preset, generations=8, threads=threads)
        for rows, threads in ((twinned, 1), (twinned, 2), (shuffled, 5))
    ]
    assert len({(frozenset(run.edges), run.work, tuple(run.history["mean"])) for run in runs}) == 1


def test_the_hash_seed_changes_nothing_and_a_later_start_compiles_nothing():
    script = """
import numba.core.event, k2ga_core as k2ga
from k2ga_core.learning.learner import warm_up
with numba.core.event.install_recorder("numba:compile") as compiled:
    warm_up()
    table = k2ga.read_table("sample_data/asia.csv")
    print(k2ga.learn(table.assign(twin=table.iloc[:, 0])).edges)
print(len(compiled.buffer))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=shared.ROOT,
            env=os.environ | {"PYTHONHASHSEED": seed},
        ).splitlines()
        for seed in "12"
    )
    assert first[0] == second[0]
    assert second[1] == b"0"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"patience": 2}, "converged"),
        ({"generations": 3, "patience": None}, "generations"),
        ({"time_limit": 0}, "time_limit"),
        ({"work_limit": 1}, "work_limit"),
        ({"target_score": -1e9}, "target_score"),
    ],
)
def test_a_run_says_why_it_ended_and_its_progress_ends_full(table, options, reason):
    seen = []
    result = k2ga.learn(table, on_progress=seen.append, **options)
    assert result.stop_reason == reason
    assert (seen[-1].progress, seen[-1].best) == (1, result.score)
    assert result.history["best"].is_monotonic_increasing
    assert result.history["best"].iloc[-1] == pytest.approx(naive.network_score(table, result))


def test_returning_true_stops_the_run_and_keeps_the_best(table):
    result = k2ga.learn(table, on_progress=lambda snapshot: snapshot.generation >= 2)
    assert (result.stop_reason, len(result.history), result.repeatable) == ("stopped", 2, False)
    assert result.edges


def test_ctrl_c_gives_a_learners_best_so_far_but_reaches_the_caller_of_learn(table):
    def interrupt(_):
        raise KeyboardInterrupt

    result = Learner(table, Settings.of()).run(interrupt)
    assert result.stop_reason == "stopped" and result.edges
    with pytest.raises(KeyboardInterrupt):
        k2ga.learn(table, on_progress=interrupt)


def test_an_edges_weight_is_what_the_score_loses_without_it(table):
    result = k2ga.learn(table, score="bdeu", edge_penalty=2, patience=2)
    codes = np.array([table[name].cat.codes for name in table])
    for parent, child, weight in list(result.graph.edges(data="weight"))[:8]:
        x, parents = int(child[1:]), [int(p[1:]) for p in result.graph.predecessors(child)]
        rest = [p for p in parents if p != int(parent[1:])]
        lost = naive.local_score(codes, x, parents) - naive.local_score(codes, x, rest) - 2
        assert weight == pytest.approx(lost, abs=1e-4)


def test_c_steers_the_default_search():
    codes = np.random.default_rng(0).integers(2, size=(60, 1000))
    codes[2] = codes[0] ^ codes[1]
    table = naive.as_table(codes)
    toward, away = (pd.DataFrame(1.0, table.columns, table.columns) for _ in range(2))
    toward.iloc[:3, :3], away.iloc[:3, :3] = 1e6, 1e-9
    options = {"generations": 12, "adaptive": False, "max_new_connections": 1, "edge_penalty": 15}
    assert len(k2ga.learn(table, initial_connections=toward, **options).edges) == 2
    assert k2ga.learn(table, initial_connections=away, **options).edges == []


def test_a_variant_shares_the_cache_and_gives_what_a_fresh_learner_gives(table):
    learner, other = (
        Learner(table, Settings.of(generations=3)),
        Settings.of(generations=3, edge_penalty=9),
    )
    learner.run()
    variant, fresh = learner.variant(other).run(), Learner(table, other).run()
    assert (variant.score, variant.edges) == (fresh.score, fresh.edges)
    assert variant.cache_hit_rate > fresh.cache_hit_rate


def test_frames_of_c_are_capped_and_a_result_survives_its_parts(table):
    result = k2ga.learn(table.iloc[:, :5], generations=150, patience=None)
    assert len(result.frames) <= 41 and {0, 150} <= set(result.frames)
    back = Result.from_parts(*result.to_parts())
    assert (back.score, back.edges, back.fingerprint) == (
        result.score,
        result.edges,
        result.fingerprint,
    )
    assert all(back.frames[at].equals(frame) for at, frame in result.frames.items())


def test_no_parents_allowed_gives_no_edges(table):
    for preset in ("default", "paper"):
        assert k2ga.learn(table, max_parents=0, preset=preset, generations=3).edges == []


@pytest.mark.parametrize("seed", range(4))
def test_the_children_of_identical_columns_end_on_one_of_them(seed):
    rng = np.random.default_rng(0)
    hub = rng.integers(3, size=3000)
    children = np.where(rng.random((8, 3000)) < 0.4, rng.integers(3, size=(8, 3000)), hub)
    table = naive.as_table([hub, (hub + 1) % 3, *children])
    result = k2ga.learn(table, seed=seed, required_edges=[("c1", "c9")], patience=5)
    assert set(result.graph.successors("c1")) <= {"c0", "c9"} and result.graph.size() == 9
    assert naive.obeys(result.graph, {"required_edges": [("c1", "c9")]})
    assert result.score == pytest.approx(naive.network_score(table, result))
