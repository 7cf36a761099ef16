import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import k2ga_core as k2ga
from k2ga_core.data import GAP, prepare
from k2ga_core.settings import Settings
from k2ga_core.studies.folds import HELD_BACK, Folds
from tests.data import made_up
from tests.studies.tables import THOROUGH, banded, chain, collider, noise, with_gaps


def dealt(table, count, target=None, hold_back=False, **keywords):
    settings = Settings.of(**keywords, target=target)
    return Folds(prepare(table, settings), settings, count, hold_back)


def split(folds, mark, bins):
    return folds.training(mark, Settings.of(bins=bins)), folds.test(mark).dataset.codes


def test_the_figures_match_a_plain_loop_and_scikit_learn():
    table = collider(900)
    checked, marks = k2ga.cross_validate(table, 3, "c", **THOROUGH), dealt(table, 3, "c").marks
    fits, bare, chances = [], [], []
    for fold in range(3):
        training, test = table[marks != fold], table[marks == fold]
        network = k2ga.learn(training, target="c").network
        fits.append(network.log_likelihood(test))
        bare.append(k2ga.learn(training, max_parents=0).network.log_likelihood(test))
        chances.append(network.predict_probabilities(test, "c"))
    chances = pd.concat(chances).sort_index()
    guesses = chances.idxmax(axis=1)
    assert checked.folds["log_likelihood"].tolist() == pytest.approx(fits)
    assert (checked.log_likelihood, checked.no_edges) == pytest.approx(np.mean([fits, bare], 1))
    assert checked.log_likelihood > checked.no_edges + 0.3
    assert (checked.confusion == metrics.confusion_matrix(table["c"], guesses)).all(axis=None)
    assert checked.f1 == pytest.approx(metrics.f1_score(table["c"], guesses, average="macro"))
    assert checked.accuracy == pytest.approx(metrics.accuracy_score(table["c"], guesses))
    assert checked.log_loss == pytest.approx(metrics.log_loss(table["c"], chances))
    assert list(checked.rivals.index) == ["Network", "Logistic regression", "Gradient boosting"]
    assert checked.rivals["log_loss"].between(0.1, 0.3).all()
    assert (checked.settings.target, checked.target) == (None, "c")
    area = metrics.roc_auc_score(table["c"] == "1", chances["1"])
    assert checked.by_state["auc"]["1"] == pytest.approx(area, abs=1e-3)
    curve = checked.roc.query("state == '1'").iloc[[0, -1], 1:]
    assert curve.to_numpy().tolist() == [[0, 0], [1, 1]]


def test_a_state_seen_only_in_the_held_out_fold_has_a_finite_likelihood():
    table = chain(100).astype(str)
    table.loc[0, "a"] = "once"
    checked = k2ga.cross_validate(table, 2, "a")
    assert np.isfinite(checked.folds.to_numpy()).all()
    assert checked.confusion.loc["once"].sum() == 1


def test_folds_are_stratified_and_the_held_back_rows_are_in_none():
    table = pd.DataFrame({"id": pd.Categorical(range(200)), "y": ["rare"] * 25 + ["usual"] * 175})
    folds = dealt(table, 4, "y", True)
    held = set(split(folds, HELD_BACK, 3)[1][0])
    assert len(held) == 40
    for number in range(4):
        training, test = split(folds, number, 3)
        assert (test[1] == 0).sum() == 5
        assert sorted([*training.codes[0], *test[0], *held]) == list(range(200))


def test_bins_are_those_that_the_training_rows_alone_would_give():
    table = with_gaps(banded(300)).astype({"y": object})
    table.loc[:20, "y"] = "refused"
    folds = dealt(table, 3)
    training, _ = split(folds, 0, 4)
    alone = prepare(table[folds.marks != 0], Settings.of(bins=4))
    assert training.schema.arity.tolist() == [4, 2, 5]
    assert np.array_equal(training.codes, alone.codes)


def test_the_target_and_the_users_own_bins_are_not_cut_again():
    table = banded().assign(z=lambda rows: rows["x"] * 7, w=lambda rows: -rows["y"])
    folds = dealt(table, 3, "x", columns={"y": {"cuts": [0]}, "z": {"bins": 4}})
    assert split(folds, 0, 7)[0].schema.arity.tolist() == [3, 2, 2, 4, 7]


def test_rows_without_a_target_are_learned_from_but_never_scored():
    table = with_gaps(chain(300))
    assert k2ga.cross_validate(table, 2, "b").confusion.sum(axis=None) == table["b"].count()
    training, test = split(dealt(table, 5, "b"), 0, 3)
    assert GAP not in test[1]
    assert (training.codes[1] == GAP).sum() == table["b"].isna().sum()


def test_filters_and_short_names_hold_in_the_folds():
    table, short = chain(), {"a": {"name": "first"}}
    checked = k2ga.cross_validate(table, 2, "first", columns=short, filters={"d": ["0", "1"]})
    assert checked.folds["rows"].sum() == (table["d"] != "2").sum()


def test_a_panels_noise_cannot_be_predicted_from_the_same_peoples_other_rows():
    table = made_up.panel(moving=4).assign(t7=lambda rows: rows["t7"] > 0)
    checked = k2ga.cross_validate(table, 2, "t7")
    assert checked.by_state["auc"].between(0.35, 0.65).all()
    assert checked.rivals["accuracy"].max() < 0.65


def test_counted_rows_are_checked_as_their_cases_and_survive_a_save():
    table = made_up.counted(made_up.cases())
    checked, whole = k2ga.cross_validate(table, 2, "wet"), k2ga.cross_validate(made_up.cases(), 2)
    assert checked.folds["rows"].sum() == checked.confusion.sum(axis=None) == 2000
    assert checked.log_likelihood == pytest.approx(whole.log_likelihood, abs=0.02)
    [opened] = k2ga.load(k2ga.Project(table, studies=[checked]).to_bytes()).studies
    assert opened.rivals.equals(checked.rivals) and opened.summary == checked.summary


def test_copies_of_a_row_stay_in_one_fold():
    folds = dealt(pd.concat([noise(100, 3, 14)] * 4), 5)
    assert (folds.marks.reshape(4, -1) == folds.marks[:100]).all()


def test_bad_input_is_refused():
    with pytest.raises(k2ga.K2GAError, match="too few for 30 folds"):
        k2ga.cross_validate(chain(20), 30)
    with pytest.raises(k2ga.K2GAError, match='nearest is "label"'):
        k2ga.cross_validate(banded(), target="lable")
    with pytest.raises(k2ga.K2GAError, match="target="):
        _ = k2ga.cross_validate(chain()).confusion
