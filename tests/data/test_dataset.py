from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from k2ga_core.data import GAP, prepare
from k2ga_core.data.recutting import recut
from k2ga_core.data.scale import Scale
from k2ga_core.settings import Settings

PAY = [str(10.5 + i) for i in range(20)] + ["refused"] * 5 + [""] * 5


def dataset_of(**keywords):
    table = pd.DataFrame({"pay": PAY, "stars": [*"125"] * 10, "town": [*"ab"] * 15})
    return prepare(table, Settings.of(**keywords)).dataset


def test_numbers_and_scales_have_values_but_words_and_categories_none():
    dataset = dataset_of()
    assert_array_equal(dataset.values(0), [*np.arange(10.5, 30), *[np.nan] * 10])
    assert_array_equal(dataset.values(1), [1, 2, 5] * 10)
    assert dataset.values(2) is None
    assert dataset_of(columns={"stars": {"kind": "categories"}}).values(1) is None


def test_a_column_with_its_own_cuts_is_a_scale_of_those_ranges():
    values = dataset_of(columns={"pay": {"cuts": [15]}}).values(0)
    assert_array_equal(values, [0] * 5 + [1] * 15 + [np.nan] * 10)


def test_taking_rows_takes_all_that_belongs_to_them():
    dataset = replace(dataset_of(), counts=np.arange(30), groups=np.arange(30) // 3)
    some = dataset.take(np.array([7, 2]))
    assert_array_equal(some.codes, dataset.codes[:, [7, 2]])
    assert (some.numbers[0].tolist(), some.groups.tolist(), some.size) == ([17.5, 12.5], [2, 0], 9)
    assert some.fingerprint != dataset.take(np.array([2, 7])).fingerprint


def test_filling_gaps_forgets_nothing_of_what_was_observed():
    dataset = dataset_of()
    guesses = {0: np.where(dataset.codes[0] == GAP, 11, dataset.numbers[0])}
    filled = dataset.filled(np.where(dataset.codes == GAP, 0, dataset.codes), guesses)
    assert dataset.has_gaps and not filled.has_gaps
    assert filled.observed.fingerprint == dataset.fingerprint != filled.fingerprint


def test_weights_are_worth_their_effective_number_of_cases_on_any_scale():
    weights = np.array([1.0, 3.0] * 15)
    for unit in (1, 1000):
        assert replace(dataset_of(), weights=unit * weights).size == pytest.approx(60**2 / 150)


@pytest.mark.parametrize(("rows", "error"), [(300, 1e-12), (50_000, 2e-3)])
def test_a_scale_gives_mid_ranks(rows, error):
    values = np.random.default_rng(0).lognormal(size=rows).round(3)
    shares = Scale.of(np.append(values, np.nan)).share(values)
    assert_allclose(shares, (stats.rankdata(values) - 0.5) / rows, atol=error)


def test_a_scale_counts_a_row_as_its_cases():
    values, counts = np.array([3.0, 1, 2]), np.array([2, 5, 1])
    assert_allclose(Scale.of(values, counts), Scale.of(np.repeat(values, counts)))


def test_recutting_moves_ranges_and_keeps_words_and_gaps():
    dataset = recut(dataset_of(), {0: [12, 99]})
    assert dataset.schema.states["pay"] == ("under 12", "12 and over", "refused")
    assert dataset.codes[0].tolist() == [0] * 2 + [1] * 18 + [2] * 5 + [GAP] * 5
    encoded = dataset.schema.encode(pd.DataFrame({"pay": PAY}))
    assert_array_equal(encoded.codes[0], dataset.codes[0])
    assert_array_equal(encoded.numbers[0], dataset.numbers[0])
