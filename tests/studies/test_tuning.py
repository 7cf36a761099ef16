from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import k2ga_core as k2ga
from k2ga_core.data import Dataset, prepare
from k2ga_core.settings import Settings
from k2ga_core.studies.folds import HELD_BACK, Folds
from k2ga_core.studies.goals import Fit, Measured
from k2ga_core.studies.optimizers import OPTIMIZERS
from k2ga_core.studies.site import Site
from k2ga_core.studies.tuning import Study
from sample_data import SAMPLES
from tests import shared
from tests.studies.tables import THOROUGH, banded, chain, collider, with_gaps


@pytest.fixture
def searches(monkeypatch):
    """The result of every search that a study runs."""
    results, learn = [], Site.learn
    monkeypatch.setattr(Site, "learn", lambda *given: (r := learn(*given), results.append(r))[0])
    return results


@pytest.fixture(scope="module")
def alarm():
    (sample,) = (each for title, each in SAMPLES.items() if "Alarm" in title)
    return k2ga.read_table(sample.path).head(500).astype("category")


def test_there_is_a_row_for_each_trial_and_the_first_is_the_current_settings():
    table = collider(200)
    study = k2ga.tune(table, trials=7, ess=500, min_rows=2, model="tables")
    trials = study.trials
    assert list(trials) == [
        "trial",
        "model",
        "score",
        "ess",
        "edge_penalty",
        "max_parents",
        "value",
        "error",
        "dropped",
    ]
    assert trials["trial"].tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert trials.iloc[0, 1:6].tolist() == ["tables", Settings().table_score, 500, np.log(4), 8]
    best = trials.loc[trials["value"].idxmax()]
    assert best["value"] > trials["value"][0]
    settings = k2ga.learn(table, **study.best_settings).settings
    assert (settings.score, settings.edge_penalty) == (best["score"], best["edge_penalty"])
    assert (settings.min_rows, settings.patience) == (2, k2ga.learn(table).settings.patience)


def test_the_value_is_the_mean_over_folds_and_the_gain_is_from_other_rows():
    table = collider(500)
    study = k2ga.tune(
        table, trials=4, folds=3, edge_penalty=1000, ranges={"max_parents": 3}, **THOROUGH
    )
    marks = Folds(study.prepared, study.settings, 3, hold_back=True).marks

    def measure(mark, keywords):
        training = table[(marks != mark) & (marks != HELD_BACK)]
        return k2ga.learn(training, **keywords).network.log_likelihood(table[marks == mark])

    values = [measure(fold, study.best_settings) for fold in range(3)]
    assert study.best.value == pytest.approx(np.mean(values))
    assert study.gain.before == pytest.approx(measure(HELD_BACK, {"edge_penalty": 1000}))
    assert study.gain.after == pytest.approx(measure(HELD_BACK, study.best_settings))
    assert 0 < 2 * study.gain.error < study.gain.value
    assert "a clear gain" in study.summary


def test_the_held_back_rows_take_no_part_in_choosing(monkeypatch):
    table = collider(300)
    study = k2ga.tune(table, trials=6)
    held = Folds(study.prepared, study.settings, 5, hold_back=True).marks == HELD_BACK
    table.loc[held, "d"] = "0"
    monkeypatch.setattr(Dataset, "order", study.prepared.dataset.order)  # the same deal
    other = k2ga.tune(table, trials=6)
    assert other.trials.equals(study.trials)
    assert other.gain != study.gain


def test_a_lead_that_could_be_chance_does_not_unseat_the_current_settings(monkeypatch):
    def luck(self, site, settings, part):
        rng = np.random.default_rng([int(1000 * (settings.edge_penalty or 0)), part + 1])
        return Measured.of(rng.normal(size=50))

    monkeypatch.setattr(Fit, "values", luck)
    table, plan = collider(100), {"trials": 12, "folds": 2, "optimizer": "random"}
    study = k2ga.tune(table, **plan, on_progress=lambda study: study.done >= 1).extend(11)
    assert study.trials["value"].max() > study.trials["value"][0]
    [opened] = k2ga.load(k2ga.Project(table, studies=[study]).to_bytes()).studies
    for each in (study, opened):
        assert Settings.of(**each.best_settings).keywords() == {}
        assert each.gain.value == 0
        assert "its lead could be chance" in each.summary


@pytest.mark.parametrize("optimizer", ["tpe", "gp"])
def test_one_seed_gives_one_study_on_any_threads_and_however_it_is_continued(optimizer):
    table, plan = with_gaps(collider(100)), {"optimizer": optimizer, "folds": 2}
    whole = k2ga.tune(table, trials=15, threads=1, **plan)
    with ThreadPoolExecutor(6) as executor:
        parts = k2ga.tune(table, trials=15, on_progress=lambda s: s.done >= 9, **plan)
        assert (parts.done, parts.stop_reason) == (9, "stopped")
        assert parts.gain is not None
        parts.extend(6, executor)
    pd.testing.assert_frame_equal(parts.trials, whole.trials)
    assert parts.gain == whole.gain
    assert not k2ga.tune(table, trials=15, seed=1, **plan).trials.equals(whole.trials)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimiser_keeps_to_the_ranges(optimizer):
    ranges = {"score": ["k2", "bds"], "ess": (2, 3), "max_parents": 2, "model": "tables"}
    trials = k2ga.tune(chain(100), "fit", optimizer, 14, folds=2, ranges=ranges).trials[1:]
    assert len(trials) == 13 and trials["value"].notna().all()
    assert set(trials["score"]) == {"k2", "bds"} and set(trials["max_parents"]) == {2}
    assert trials["ess"].between(2, 3).all()


@pytest.mark.parametrize("goal", ["fit", "predict", "search"])
def test_constraints_hold_in_every_trial(goal, searches):
    rules = {"forbidden_edges": [("a", "c")], "required_edges": [("a", "d"), ("b", "d")]}
    target = "c" if goal == "predict" else None
    study = k2ga.tune(collider(300), goal, trials=4, folds=2, target=target, max_parents=2, **rules)
    assert len(searches) >= 8 and not any(study.trials["error"])
    for result in [*searches, k2ga.learn(collider(), **study.best_settings)]:
        assert ("a", "c") not in result.edges
        assert {("a", "d"), ("b", "d")} <= set(result.edges)
        assert max(degree for _, degree in result.graph.in_degree) <= 2


def test_fit_finds_the_cuts_that_three_bins_miss():
    study = k2ga.tune(banded(), "fit", "sobol", 10, folds=2, bins=3)
    assert study.best_settings["bins"] in (None, 5)
    assert study.gain.value > 0.3
    assert study.importance.sum() == pytest.approx(1)


def test_predict_measures_the_log_chance_of_the_target():
    study = k2ga.tune(collider(300), "predict", trials=2, folds=2, target="d", max_parents=0)
    assert study.trials["value"][0] == pytest.approx(-0.6, abs=0.05)  # two thirds are ones
    assert study.best_settings["target"] == "d" and study.settings.target is None


def test_a_study_of_older_folds_tries_its_points_again_when_it_is_continued():
    study = k2ga.tune(collider(200), trials=3, folds=2)
    parts = study.to_parts() | {"dealing": None}
    parts["trials"] = [(point, -9.0, "", None) for point, *_ in parts["trials"]]
    assert type(study).from_parts(study.table, parts).extend(1).trials[:3].equals(study.trials)


def test_a_hopeless_trial_is_dropped_after_one_fold(searches):
    ranges = {"edge_penalty": (1e4, 1e5)}
    trials = k2ga.tune(collider(), trials=5, ranges=ranges, model="tables").trials
    assert trials["dropped"].tolist() == [False, True, True, True, True]
    assert (trials["value"][1:] < trials["value"][0] - 0.3).all()
    assert sum((each.settings.edge_penalty or 0) >= 1e4 for each in searches) == 4


def test_both_models_are_tried_with_no_warning(recwarn):
    trials = k2ga.tune(banded(300), trials=14, folds=2).trials
    assert set(trials["model"]) == {"tables", "smooth"} and not any(trials["error"])
    assert trials["score"].isna().equals(trials["model"] == "smooth")
    assert not recwarn.list


def test_bins_are_not_tuned_where_there_is_nothing_to_cut():
    assert "bins" not in k2ga.tune(chain(), trials=2).trials


def test_a_tuned_number_of_bins_leaves_the_targets_alone():
    table = banded(150).assign(twin=lambda rows: rows["x"] * 2)
    study = Study(table, "predict", trials=2, target="x", bins=3)
    trials = [({**study.space.current(study.settings, 4), "bins": b}, b, "", None) for b in (3, 6)]
    study = Study.from_parts(table, study.to_parts() | {"trials": trials})
    states = prepare(table, Settings.of(**study.best_settings)).schema.states
    assert (len(states["x"]), len(states["twin"])) == (3, 6)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_search_gives_each_trial_the_same_work_and_score_and_confirms_on_fresh_seeds(
    preset, alarm, searches
):
    quick = {"generations": 4, "population_size": 40} if preset == "paper" else {}
    study = k2ga.tune(alarm, "search", trials=4, folds=2, preset=preset, **quick)
    _, calibration, *runs = searches
    assert study.work_limit == calibration.work
    assert {run.stop_reason for run in runs} == {"work_limit"}
    assert {run.fingerprint for run in runs} == {calibration.fingerprint}
    assert all(1 <= run.work / study.work_limit < 3 for run in runs)
    assert len({run.settings.seed for run in runs}) == 4
    assert "mutation_rate" in study.best_settings and "ess" not in study.best_settings


def test_a_failed_trial_has_its_reason_and_the_study_goes_on():
    required = [("a", "c"), ("b", "c")]
    ranges = {"max_parents": (1, 2)}
    study = k2ga.tune(collider(200), trials=14, required_edges=required, ranges=ranges)
    trials = study.trials
    failed = trials["max_parents"] == 1
    assert len(trials) == 14 and failed.any()
    assert trials["value"].isna().equals(failed)
    assert trials["error"].str.contains("2 required parents").equals(failed)


def test_a_grid_that_runs_out_ends_the_study():
    ranges = {"score": ["bic", "aic"], "edge_penalty": 0, "max_parents": 2, "ess": 1}
    study = k2ga.tune(chain(), optimizer="grid", ranges=ranges, model="tables")
    assert (study.done, study.progress, study.stop_reason) == (3, 1, "finished")


def test_tuning_on_a_few_rows_of_plants_pays_on_its_test_rows():
    table, test = shared.real_table("plants").head(500), shared.real_table("plants-test")
    tuned = k2ga.learn(table, **k2ga.tune(table, trials=12, folds=2).best_settings).network
    assert tuned.log_likelihood(test) > k2ga.learn(table).network.log_likelihood(test) + 0.4


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"goal": "speed"}, "one of fit, predict, search"),
        ({"optimizer": "atpe"}, "one of tpe"),
        ({"goal": "predict"}, "needs a target"),
        ({"target": "a"}, 'use the goal "predict"'),
        ({"goal": "search", "method": "ges"}, "tunes the method k2ga"),
        ({"trials": 2.5}, "whole number"),
        ({"folds": 1}, "folds must be"),
        ({"ranges": {"seed": (2, 4)}}, "This goal tunes model"),
        ({"forbidden_pairs": [("a", "z")]}, '"z"'),
    ],
)
def test_bad_input_is_refused(keywords, words):
    with pytest.raises(k2ga.K2GAError, match=words):
        k2ga.tune(chain(), **keywords)
