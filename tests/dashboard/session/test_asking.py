import pytest

from dashboard.session import asking
from dashboard.session.state import Session
from k2ga_core import K2GAError
from k2ga_core.data.schema import Column

AGE = Column("age", "age", "numbers", ["under 18", "18 to 64"], [], {}, [18], [0, 1])
TEST = Column("test", "test", "categories", ["neg", "pos"], [], {})


@pytest.mark.parametrize(
    ("column", "given", "likelihoods", "expected"),
    [
        (AGE, [], "", None),
        (AGE, ["37.5"], "", "37.5"),
        (AGE, ["0 to 6"], "", (0, 6)),
        (AGE, ["65.."], "", (65, None)),
        (TEST, ["gone"], "", None),
        (TEST, ["pos", "neg"], "", ["pos", "neg"]),
        (TEST, ["pos", "neg"], "0.8; 0.2", {"pos": 0.8, "neg": 0.2}),
    ],
)
def test_what_is_typed_becomes_evidence(column, given, likelihoods, expected):
    assert asking.evidence(column, given, likelihoods) == expected


def test_a_slow_answer_is_given_for_its_own_question_alone():
    def refuse():
        raise K2GAError("No overlap.")

    session = Session()
    asking.later(session, "first", lambda: 1)
    session.jobs.wait()
    assert asking.later(session, "first", refuse) == 1
    with pytest.raises(K2GAError, match="No overlap"):
        assert asking.later(session, "second", refuse) is None
        session.jobs.wait()
        asking.later(session, "second", refuse)
