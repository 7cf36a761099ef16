"""Whatever is done to a session, in whatever order, it shows nothing false and loses nothing."""

from contextlib import suppress
from copy import deepcopy

from hypothesis import Phase, settings
from hypothesis import strategies as draw
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import k2ga_core as k2ga
from dashboard.session import editing, saving, scene, searching, staleness, steering, studying
from k2ga_core.graph.constraint_list import (
    FORBID_CONNECTION,
    FORBID_DIRECTION,
    REQUIRE,
    Constraint,
)
from tests.dashboard.tables import chain, learned

NAMES = draw.sampled_from("abcde")
KINDS = draw.sampled_from([studying.RESAMPLING, studying.CHECKING])


def described(session):
    """All that a project keeps."""
    return {
        "table": session.table.to_csv(),
        "settings": repr(session.settings.keywords()),
        "runs": [(run.edges, run.score, repr(run.settings.keywords())) for run in session.runs],
        "shown": session.shown,
        "studies": [(type(each), each.done, each.planned) for each in session.studies],
        "undo": [(step.label, repr(step.before), step.shown) for step in session.undo],
        "forms": deepcopy(session.forms),
    }


class Tab(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.session = learned(chain("abcde", rows=200), generations=3)
        self.session.forms.confidence.resamples = self.session.forms.check.folds = 2

    def act(self, action, *arguments):
        """A refusal must change nothing."""
        before = described(self.session)
        try:
            action(self.session, *arguments)
        except k2ga.K2GAError:
            assert described(self.session) == before
        self.check_the_scene()  # as it is while the search runs
        self.session.jobs.wait()

    @rule(name=NAMES, wanted=draw.booleans())
    def tick(self, name, wanted):
        self.act(editing.use, name, wanted)

    @rule(name=NAMES, kept=draw.sampled_from([[], ["yes"], ["never"]]))
    def filter(self, name, kept):
        self.act(editing.keep_rows, name, kept)

    @rule(change=draw.sampled_from([("ess", 1), ("ess", 9), ("max_parents", 0), ("seed", -1)]))
    def set_option(self, change):
        self.act(steering.set_option, *change)

    @rule()
    def learn(self):
        self.act(searching.learn)

    @rule(kind=draw.sampled_from([FORBID_CONNECTION, FORBID_DIRECTION, REQUIRE]), a=NAMES, b=NAMES)
    def constrain(self, kind, a, b):
        self.act(steering.constrain, Constraint(kind, a, b))

    @rule()
    def undo(self):
        self.act(steering.undo)

    @rule(pick=draw.integers(0, 50))
    def go_back(self, pick):
        self.act(steering.go_back, 1 + pick % len(self.session.runs))

    @rule(kind=KINDS)
    def study(self, kind):
        self.act(studying.start, kind)

    @precondition(lambda self: studying.latest(self.session, studying.RESAMPLING))
    @rule()
    def use_consensus(self):
        self.act(studying.use_consensus, studying.latest(self.session, studying.RESAMPLING))

    @rule()
    def carry_on_from_the_file(self):
        self.session = self.reopened()

    def reopened(self):
        return saving.from_project(k2ga.load(saving.to_project(self.session).to_bytes()))

    @invariant()
    def check_the_scene(self):
        session = self.session
        with session.jobs.lock, suppress(k2ga.K2GAError):
            shown = scene.current(session)
            if not staleness.changes(session, shown.made):
                assert tuple(shown.graph) == session.prepared.schema.names
                assert not session.constraints.ruled_out(shown.graph.edges)
                if shown.finished:
                    assert set(session.settings.required_edges) <= set(shown.graph.edges)
                    assert len(shown.made.dataset) == len(session.prepared.dataset)

    @invariant()
    def a_study_obeys_the_constraints_or_is_marked(self):
        study = studying.on_show(self.session, studying.RESAMPLING)
        if study and not staleness.changes(self.session, study):
            assert not any(self.session.constraints.ruled_out(g.edges) for g in study.graphs)

    @invariant()
    def looking_and_saving_change_nothing_and_the_file_has_it_all(self):
        before = described(self.session)
        with suppress(k2ga.K2GAError):
            scene.current(self.session)
            editing.unfiltered(self.session)
        editing.values_of(self.session, "a")
        studying.dimensions(self.session)
        assert described(self.reopened()) == before == described(self.session)


TestTab = Tab.TestCase
TestTab.settings = settings(
    max_examples=12,
    stateful_step_count=14,
    deadline=None,
    derandomize=True,
    phases=[Phase.generate],  # shrinking a run of searches takes minutes
)
