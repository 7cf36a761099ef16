from benchmarks.walk import Walk


def test_a_random_walk_meets_no_exception_and_no_setting_that_it_did_not_change(tab):
    Walk(tab, seed=1).run(25)
