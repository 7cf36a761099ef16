import math
from collections import Counter

import numpy as np
import pytest

from k2ga_core.scoring.contract import ASKED, FOUND, IMPOSSIBLE
from k2ga_core.scoring.tables import scorer as scorer_module
from k2ga_core.scoring.tables.formulas import SCORES
from tests import naive
from tests.problems import problem_for

SCALE = 2**28


def scorer_for(codes, **options):
    return problem_for(codes, **options).scorer


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("rows", [64, 65, 700])
def test_both_calls_match_the_textbook(score, rows):
    rng = np.random.default_rng(rows)
    codes = naive.random_codes(rng, rows, [2, 3, 40, 5, 2, 30, 4])
    scorer = scorer_for(codes, score=score, ess=3.5, edge_penalty=0.25)
    for _ in range(15):
        child, *parents = rng.permutation(7)[: rng.integers(1, 5)].tolist()
        found = scorer.extensions(child, parents)
        assert found[-1] == scorer.local(child, parents)
        for z in set(range(7)) - {child, *parents}:
            wanted = naive.local_score(codes, child, [*parents, z], score, 3.5)
            assert found[z] / SCALE == pytest.approx(wanted - (len(parents) + 1) / 4, rel=1e-8)
            assert found[z] == scorer.local(child, [z, *parents])


def test_a_long_table_is_counted_across_tiles():
    codes = naive.random_codes(np.random.default_rng(0), 70_001, [2, 3, 4, 33])
    found = scorer_for(codes).extensions(1, [0])
    for z in (2, 3):
        assert found[z] / SCALE == pytest.approx(naive.local_score(codes, 1, [0, z]), abs=1e-4)


@pytest.mark.parametrize(
    ("score", "wanted"), [("k2", -3.5835), ("bdeu", -3.6323), ("bds", -3.4782)]
)
def test_three_rows_score_as_worked_by_hand(score, wanted):
    codes = np.array([[0, 0, 1], [0, 0, 1], [0, 1, 2]], np.uint8)
    found = scorer_for(codes, score=score, ess=10).local(2, [0, 1])
    assert found / SCALE == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("score", ["bdeu", "bic", "aic"])
def test_equivalent_networks_tie_exactly(score):
    scorer = scorer_for(naive.random_codes(np.random.default_rng(1), 5000, [3, 4, 2]), score=score)
    chain = scorer.local(0, []) + scorer.local(1, [0]) + scorer.local(2, [1])
    assert chain == scorer.local(2, []) + scorer.local(1, [2]) + scorer.local(0, [1])


def test_min_rows_rules_out_thin_parent_sets_but_not_required_ones():
    codes = np.random.default_rng(2).integers(5, size=(3, 60), dtype=np.uint8)
    scorer = scorer_for(codes, min_rows=5)
    assert naive.occupied(codes, [0, 1]) > 12
    assert scorer.extensions(2, [0])[1] == scorer.local(2, [0, 1]) == IMPOSSIBLE
    assert scorer.local(2, [0, 1], exempt=2) > IMPOSSIBLE


def test_a_set_whose_table_would_pass_the_limit_is_impossible():
    scorer = scorer_for(naive.random_codes(np.random.default_rng(3), 300, [250] * 3))
    assert scorer.extensions(0, [1])[2] == scorer.local(0, [1, 2]) == IMPOSSIBLE


def test_mutual_information_matches_its_definition():
    codes = naive.random_codes(np.random.default_rng(4), 500, [2, 3, 35])
    found = scorer_for(codes).mutual_information()
    for a, b in [(0, 1), (2, 0), (1, 2)]:
        one, two = Counter(codes[a]), Counter(codes[b])
        joint = Counter(zip(codes[a], codes[b], strict=True))
        wanted = sum(n / 500 * math.log(500 * n / one[i] / two[j]) for (i, j), n in joint.items())
        assert found[a, b] == pytest.approx(wanted, abs=1e-8)


def test_a_full_cache_keeps_what_is_read_and_evicts_the_rest(monkeypatch):
    monkeypatch.setattr(scorer_module, "LOCAL_CACHE_BYTES", 16 * 40)
    codes = naive.random_codes(np.random.default_rng(5), 100, [2] * 12)
    scorer = scorer_for(codes)
    scorer.clear_tallies()
    for child in range(1, 12):
        for parent in range(child):
            scorer.local(0, [5])
            wanted = naive.local_score(codes, child, [parent])
            assert scorer.local(child, [parent]) / SCALE == pytest.approx(wanted)
    assert scorer.tally(ASKED) == 132
    assert scorer.tally(FOUND) >= 60
    before = scorer.tally(FOUND)
    scorer.local(1, [0])
    assert scorer.tally(FOUND) == before
