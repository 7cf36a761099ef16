import numpy as np
import pytest

import k2ga_core as k2ga
from dashboard.session import editing, saving, searching, steering, studying
from dashboard.session.studying import CHECKING, RESAMPLING, TUNING
from k2ga_core.graph.constraint_list import FORBID_CONNECTION, Constraint
from tests.dashboard.tables import chain, connections, done, opened


def under_way(session, kind):
    studying.start(session, kind)
    while studying.on_show(session, kind) is None:
        assert not session.jobs.get(kind.job).wait(0.001)
    return studying.on_show(session, kind)


def test_the_consensus_obeys_a_constraint_that_came_after_the_resamples():
    session = opened(chain())
    session.forms.confidence.resamples = 4
    study = studying.on_show(done(studying.start, session, RESAMPLING), RESAMPLING)
    steering.constrain(session, Constraint(FORBID_CONNECTION, "b", "c"))
    done(studying.use_consensus, session, study)
    assert connections(session.result.edges) == {"ab", "cd"}


def test_a_save_during_a_study_has_what_has_ended():
    session = opened(chain())
    session.forms.confidence.resamples = 100_000
    under_way(session, RESAMPLING)
    [saved] = k2ga.load(saving.to_project(session).to_bytes()).studies
    session.jobs.stop_all()
    session.jobs.wait()
    assert 0 < saved.done < saved.planned


def test_a_stopped_study_replaces_no_finished_one_until_it_is_continued():
    session = opened(chain())
    session.forms.check.folds = 2
    finished = studying.on_show(done(studying.start, session, CHECKING), CHECKING)
    session.forms.check.folds = 150
    partial = under_way(session, CHECKING)
    session.jobs.stop_all()
    session.jobs.wait()
    assert partial.done < 150 and session.studies == [finished, partial]
    done(studying.resume, session, CHECKING, partial)
    assert partial.done == 150 and session.studies == [partial]


def test_learning_with_the_best_keeps_later_choices_about_columns():
    session = opened(chain(rows=200).assign(size=np.random.default_rng(0).random(200)))
    form = session.forms.tune
    form.goal, form.target, form.trials, form.folds = "predict", "size", 2, 2
    study = studying.on_show(done(studying.start, session, TUNING), TUNING)
    editing.use(session, "d", False)
    done(studying.learn_with_best, session, study)
    assert "d" not in session.result.graph and not session.jobs.get(searching.LEARN).error


def test_a_search_that_always_finds_one_network_has_nothing_to_tune():
    session = opened(chain())
    session.forms.tune.goal, session.forms.tune.trials, session.forms.tune.folds = "search", 6, 2
    study = studying.on_show(done(studying.start, session, TUNING), TUNING)
    assert studying.makes_no_difference(study)


def test_a_backward_range_is_refused_in_the_forms_words():
    session = opened(chain())
    session.forms.tune.ranges["edge_penalty"] = [5.0, 1.0]
    with pytest.raises(k2ga.K2GAError, match="Edge penalty runs from 5 down to 1"):
        studying.start(session, TUNING)
