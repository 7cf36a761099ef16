"""The cache of kernels on disk, and the cache of scores in memory."""

import numpy as np
import pytest

from k2ga_core.compute import kernels
from k2ga_core.compute.cache import fetch, make_cache, store


def test_the_kernel_folder_changes_with_a_kernel_in_a_subfolder(tmp_path):
    (deep := tmp_path / "one" / "two").mkdir(parents=True)
    (deep / "work.py").write_text("import k2ga_core.compute.kernels")
    before = kernels.cache_folder(tmp_path)
    (deep / "words.py").write_text("TITLE = 'no kernel here'")
    assert kernels.cache_folder(tmp_path) == before
    (deep / "work.py").write_text("import k2ga_core.compute.kernels; STEP = 2")
    assert kernels.cache_folder(tmp_path) != before


def doubled(number):
    return 2 * number


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("cut", [True, False])
def test_a_damaged_kernel_file_is_compiled_again(tmp_path, monkeypatch, ending, cut):
    def loaded():
        fresh = kernels.kernel(doubled)
        assert fresh(21) == 42
        return bool(fresh.stats.cache_hits)

    monkeypatch.setattr(kernels, "_CACHE_FOLDER", tmp_path)
    assert [loaded(), loaded()] == [False, True]
    (path,) = tmp_path.rglob(f"*.{ending}")
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data[: len(data) // 2] if cut else data)
    assert [loaded(), loaded()] == [False, True]


def test_a_torn_row_whose_errors_would_cancel_in_a_weighted_sum_is_a_miss():
    put = kernels.kernel(lambda *given: store(*given), keep=False)
    get = kernels.kernel(lambda *given: fetch(*given), keep=False)
    cache, found = make_cache(2, 8, 10_000), np.zeros(2, np.int64)
    put(cache, 77, np.array([10, 20]))
    assert get(cache, 77, found) and found.tolist() == [10, 20]
    for torn in ([13, 19], [11, 19], [20, 10]):
        cache.rows[0, -2:] = torn
        assert not get(cache, 77, found)
