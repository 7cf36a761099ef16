"""The pool, the moves and the grafting, each against a plain twin."""

import networkx as nx
import numba
import numpy as np
import pytest

from k2ga_core.search.methods import make_method
from k2ga_core.search.pooled import growth, moves, pool
from k2ga_core.search.pooled.grafting import graft
from k2ga_core.search.population import Population
from tests import naive
from tests.problems import links_of, lists_of, problem_for


def random_pool(rng, n, sets_each, capacity=128):
    """A pool of random sets with random scores, and every set that was offered to it."""
    made, offered, ages = pool.make_pool(n, 3, capacity), [], growth.make_room().ages
    for child in range(n):
        others = np.delete(np.arange(n, dtype=np.int16), child)
        drawn = [frozenset(rng.choice(others, rng.integers(1, 4))) for _ in range(sets_each)]
        offered.append({frozenset(): -1000} | {each: int(rng.integers(-1100, 0)) for each in drawn})
        for parents, score in offered[child].items():
            made.clock[0] += 1
            ENTER(made, child, np.array(list(parents), np.int16), score, ages)
    return made, offered


def callable_from_python(inner):
    return numba.njit(lambda *arguments: inner(*arguments), _nrt=False)


ENTER, BEST_PLACE = map(callable_from_python, (pool.enter, moves.best_place))


def order_score(offered, order):
    before = {x: set(order[:i]) for i, x in enumerate(order)}
    return sum(max(v for each, v in offered[x].items() if each <= before[x]) for x in order)


def pooled_sets(made, child):
    return [frozenset(each) for each in lists_of(made.parents[child, : made.size[child]])]


@pytest.mark.parametrize(("n", "sets_each"), [(5, 6), (12, 40), (90, 100)])
def test_a_column_moves_to_the_place_that_trying_every_place_finds(n, sets_each):
    rng = np.random.default_rng(n)
    made, offered = random_pool(rng, n, sets_each)
    order, walk, users = rng.permutation(n).tolist(), moves.make_walk(n), pool.users_of(made)
    walk.order[:], walk.place[:] = order, np.argsort(order)
    for x in range(n):
        earlier, partners = set(order[: walk.place[x]]), made.partners[x, : made.partner_count[x]]
        walk.chosen[x] = next(k for k, each in enumerate(pooled_sets(made, x)) if each <= earlier)
        walk.value[x] = made.score[x, walk.chosen[x]]
        walk.late[x] = sum(1 << i for i, p in enumerate(partners[:63]) if p not in earlier)
    assert walk.value.sum() == order_score(offered, order)
    for v in order[:: n // 4]:
        rest = [x for x in order if x != v]
        scores = [order_score(offered, [*rest[:at], v, *rest[at:]]) for at in range(n)]
        there, gain = BEST_PLACE(made, users, walk, v)
        assert scores[there] == max(scores) == walk.value.sum() + gain


@pytest.mark.parametrize(("n", "capacity"), [(30, 16), (300, 512)])
def test_a_full_pool_keeps_its_smallest_and_newest_sets_in_order(n, capacity):
    made, offered = random_pool(np.random.default_rng(0), n, 200, capacity)
    for child in range(0, n, 7):
        sets, scores = pooled_sets(made, child), made.score[child, : made.size[child]].tolist()
        assert frozenset() in sets and len(sets) < len(offered[child])
        assert scores == [offered[child][each] for each in sets] == sorted(scores, reverse=True)
        newest, score = list(offered[child].items())[-1]
        assert any(each <= newest and offered[child][each] >= score for each in sets)
        assert set().union(*sets) <= set(made.partners[child, : made.partner_count[child]])


def test_a_search_whose_pool_and_cache_overflow_still_scores_right(monkeypatch):
    rng = np.random.default_rng(0)
    codes = (rng.random((40, 3000)) < rng.random(3000)).astype(np.uint8)

    def search(threads):
        problem = problem_for(codes, threads=threads)
        method = make_method(problem)
        for _ in range(10):
            method.step()
        return problem, method.operators.pool

    roomy, large_pool = search(1)
    monkeypatch.setattr(pool, "MOST_SETS_EACH", 128)
    monkeypatch.setattr("k2ga_core.scoring.tables.scorer.PASS_CACHE_BYTES", 20_000)
    (one, small_pool), (four, _) = search(1), search(4)
    cache, sets, nats = one.scorer.model.passes, lists_of(one.best.parents), one.scorer.nats
    assert large_pool.size.max() > 128 == small_pool.parents.shape[1]
    assert cache.hand[0] > 10 * len(cache.rows)
    assert sets == lists_of(four.best.parents)
    again = sum(naive.local_score(codes, x, parents) for x, parents in enumerate(sets))
    assert nats(one.best.score) == pytest.approx(again, abs=1e-3)
    empty = one.required_scores.sum()
    assert one.best.score - empty > 0.99 * (roomy.best.score - empty)


def donors(links, local):
    return Population(np.zeros((1, len(local))), links, np.array([local]), np.ones(1, bool))


def test_grafting_takes_only_the_regions_in_which_the_donor_is_better():
    links, local = links_of([[], [0], [], [2]])[0], np.array([-5, -1, -5, -1])
    graft(links, local, donors(links_of([[1], [], [3], []]), [-1, -4, -1, -7]))
    assert (lists_of(links), local.tolist()) == ([[1], [], [], [2]], [-1, -4, -5, -1])


def test_grafting_never_closes_a_cycle_or_loses_score():
    rng = np.random.default_rng(0)

    def network():
        order = rng.permutation(8).tolist()
        sets = [[p for p in order[: order.index(x)][-2:] if rng.random() < 0.5] for x in range(8)]
        return links_of(sets), [score_of(x, parents) for x, parents in enumerate(sets)]

    def score_of(x, parents):
        return hash((x, *sorted(parents))) % 1000

    gains = 0
    for _ in range(200):
        (links,), local = network()
        before, local = sum(local), np.array(local)
        graft(links, local, donors(*network()))
        sets = lists_of(links)
        assert nx.is_directed_acyclic_graph(nx.DiGraph(dict(enumerate(sets))))
        assert local.tolist() == [score_of(x, parents) for x, parents in enumerate(sets)]
        assert local.sum() >= before
        gains += local.sum() > before
    assert gains > 50


def test_parents_that_each_lose_alone_are_found_together():
    rng = np.random.default_rng(0)
    codes = (rng.random((60, 10_000)) < 0.5).astype(np.uint8)
    codes[0] = rng.random(10_000) < np.where(codes[1:6].all(axis=0), 0.9, 0.4)
    problem = problem_for(codes, score="blend", edge_penalty=None, max_new_connections=0)
    method = make_method(problem)
    for _ in range(3):
        method.step()
    assert len(lists_of(problem.best.parents)[0]) < 5
    method.step()
    assert lists_of(problem.best.parents)[0] == [1, 2, 3, 4, 5]
