import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from k2ga_core.compute.team import Team
from k2ga_core.scoring import make_scorer
from k2ga_core.scoring.contract import ASKED, FOUND, IMPOSSIBLE
from k2ga_core.scoring.tables import scorer as scorer_module
from k2ga_core.scoring.tables.formulas import SCORES
from k2ga_core.settings import Settings
from tests import naive
from tests.problems import dataset_of, problem_for

SCALE = 2**28


def scorer_for(codes, **options):
    return problem_for(codes, **options).scorer


def common_codes(rng, rows, arity):
    """Random codes in which no state is rare."""
    codes = naive.random_codes(rng, rows, arity)
    for column, states in zip(codes, arity, strict=True):
        column[: 3 * states] = np.arange(3 * states) % states
    return codes


def families(rng, n, count):
    for _ in range(count):
        child, *parents = rng.permutation(n)[: rng.integers(1, 5)].tolist()
        yield child, parents


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("rows", [128, 129, 700])
def test_both_calls_match_the_textbook(score, rows):
    rng = np.random.default_rng(rows)
    codes = common_codes(rng, rows, [2, 3, 40, 12, 2, 30, 4])
    scorer = scorer_for(codes, score=score, ess=3.5, edge_penalty=0.25)
    slack = 2e-3 if score == "blend" else 1e-4
    for child, parents in families(rng, 7, 10):
        found = scorer.extensions(child, parents)
        assert found[-1] == scorer.local(child, parents)
        for z in set(range(7)) - {child, *parents}:
            wanted = naive.local_score(codes, child, [*parents, z], score, 3.5)
            assert found[z] / SCALE == pytest.approx(wanted - (len(parents) + 1) / 4, 1e-8, slack)
            assert found[z] == scorer.local(child, [z, *parents])


@pytest.mark.parametrize("most", [1, 4])
def test_strips_count_thin_cells_as_one_family_at_a_time_does(most):
    """The table has two tiles and three strips, and its cells outgrow a strip's counters."""
    rng = np.random.default_rng(most)
    codes = common_codes(rng, 40_000, [30, 5, 2] + [8] * 75)
    codes[3] *= rng.random(40_000) < 0.01
    mass = rng.integers(1, most, 40_000) if most > 1 else None
    scorer = scorer_for(codes, mass=mass, score="bdeu")
    for parents in ([], [1], [1, 2]):
        found = scorer.extensions(0, parents)[3:-1].tolist()
        assert found == [scorer.local(0, [*parents, z]) for z in range(3, 78)]


def test_the_blend_is_right_for_counts_beyond_its_list():
    codes = common_codes(np.random.default_rng(0), 9000, [2, 3, 2])
    found = scorer_for(codes, score="blend").extensions(1, [0])[2]
    assert found / SCALE == pytest.approx(naive.local_score(codes, 1, [0, 2], "blend"), abs=0.02)


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("most", [3, 900])
def test_counts_score_exactly_as_the_expanded_table(score, most):
    rng = np.random.default_rng(most)
    codes, counts = naive.random_codes(rng, 200, [2, 3, 40, 12, 2]), rng.integers(1, most, 200)
    counted = scorer_for(codes, mass=counts, score=score, min_rows=5)
    expanded = scorer_for(codes.repeat(counts, axis=1), score=score, min_rows=5)
    for family in families(rng, 5, 15):
        assert counted.extensions(*family).tolist() == expanded.extensions(*family).tolist()
        assert counted.local(*family) == expanded.local(*family)
    assert (counted.mutual_information() == expanded.mutual_information()).all()


@pytest.mark.parametrize("score", ["bdeu", "blend"])
def test_a_trillion_cases_do_not_overflow(score):
    codes = np.tile(np.arange(64, dtype=np.uint8) % 2, (30, 1))
    scorer = scorer_for(codes, mass=np.full(64, 10**12 // 64), score=score)
    total = scorer.locals(np.arange(30), np.full((30, 1), -1, np.int16), np.zeros(30, int)).sum()
    assert scorer.nats(total) == pytest.approx(-30e12 * math.log(2))


def weighted(codes, weights, score):
    dataset = replace(dataset_of(codes), weights=weights)
    settings = Settings.of(score=score, edge_penalty=0, min_rows=0)
    return make_scorer(dataset, "tables", settings, Team(1), np.arange(len(codes)))


def test_weights_give_the_weighted_likelihood():
    rng = np.random.default_rng(1)
    codes = common_codes(rng, 4000, [2, 3, 12, 2])
    scorer = weighted(codes, rng.lognormal(codes[0] == codes[3], 0.5), "aic")

    def entropy(columns):
        cells = np.unique(codes[columns], axis=1, return_inverse=True)[1]
        mass = np.bincount(cells, scorer.dataset.mass)
        return mass @ np.log(mass)

    for child, z in itertools.permutations(range(4), 2):
        found = scorer.extensions(child, [z])[-1]
        parameters = scorer.freedom[child] * (scorer.freedom[z] + 1)
        assert found == scorer.local(child, [z]) == scorer.extensions(child, [])[z]
        wanted = entropy([child, z]) - entropy([z]) - parameters
        assert scorer.nats(found) == pytest.approx(wanted, rel=2e-3)  # weights share classes


@pytest.mark.parametrize("score", ["bdeu", "blend"])
def test_weights_that_are_all_but_equal_score_as_none(score):
    rng = np.random.default_rng(1)
    codes = common_codes(rng, 3000, [2, 3, 40, 2])
    scorer, plain = (
        weighted(codes, rng.normal(7, 0.02, 3000), score),
        scorer_for(codes, score=score),
    )
    assert scorer.model.rows.shift
    for family in families(rng, 4, 10):
        wanted = plain.nats(plain.extensions(*family))
        assert scorer.nats(scorer.extensions(*family)) == pytest.approx(wanted, abs=0.5)


@pytest.mark.parametrize("score", ["bdeu", "bds", "blend"])
def test_columns_passed_over_for_min_rows_are_counted_when_a_variant_needs_them(score):
    rng = np.random.default_rng(2)
    dataset = dataset_of(common_codes(rng, 300, [2, 3, 40, 12, 30, 5]))

    def scorer(min_rows, like=None):
        settings = Settings.of(score=score, min_rows=min_rows)
        return make_scorer(dataset, "tables", settings, Team(1), np.arange(6), like)

    strict, fresh = scorer(5), scorer(0)
    for child, parents in families(rng, 6, 30):
        found = strict.extensions(child, parents)
        assert found[-1] == fresh.local(child, parents)
        for z in set(range(6)) - {child, *parents}:
            assert found[z] == strict.local(child, [*parents, z])
        shared = scorer(0, strict).extensions(child, parents)
        assert shared.tolist() == fresh.extensions(child, parents).tolist()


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
