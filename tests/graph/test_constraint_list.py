import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k2ga_core import K2GAError
from k2ga_core.graph.constraint_list import (
    FORBID_CONNECTION,
    FORBID_DIRECTION,
    REQUIRE,
    Constraint,
    ConstraintList,
)
from k2ga_core.graph.constraints import make_rules
from k2ga_core.settings import Settings

KEYWORDS = {
    "forbidden_pairs": (("a", "b"),),
    "forbidden_edges": (("c", "a"),),
    "required_edges": (("b", "c"),),
    "tiers": (("a", "d"), ("e",)),
}
FULL = ConstraintList.of(Settings.of(**KEYWORDS))
CSV = (
    "kind,from,to,tier\nforbid connection,a,b,\nforbid direction,c,a,\nrequire,b,c,\n"
    "tier,a,,1\ntier,d,,1\ntier,e,,2\n"
)
QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def test_the_list_gives_back_the_keywords_it_came_from():
    assert FULL.keywords() == KEYWORDS | {"closed_tiers": ()}


def test_a_connection_is_one_constraint_either_way_round():
    assert FULL.add(Constraint(FORBID_CONNECTION, "b", "a")) == FULL
    assert FULL.remove(Constraint(FORBID_CONNECTION, "b", "a")).keywords()["forbidden_pairs"] == ()
    assert Constraint(FORBID_DIRECTION, "a", "c") not in FULL


@pytest.mark.parametrize(
    "content",
    [
        CSV.encode(),
        CSV.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace(",", "\t").encode("utf-16"),
        CSV.replace(",", ", ").replace("kind", "Kind").replace("require", "REQUIRE").encode(),
        CSV.replace("\n", "\n\n").replace(",1\n", ",1.0\n").encode(),
        CSV.replace(",\n", "\n").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert ConstraintList.from_csv(content) == FULL


def test_tiers_go_by_their_numbers_and_not_by_their_lines():
    listed = ConstraintList.from_csv(b"kind,from,tier\ntier,late,10\ntier,early,2\n")
    assert listed.tiers == (("early",), ("late",))


@pytest.mark.parametrize("name", ["=1+1", "NA", "007", 'a, "b"; c', "東京", "-x", "'q", "a\nb"])
def test_any_name_survives_a_round_trip(name):
    listed = ConstraintList().add(Constraint(REQUIRE, name, "other")).with_tiers([[name]])
    assert ConstraintList.from_csv(listed.to_csv()) == listed
    assert b",=" not in listed.to_csv()


def test_an_empty_list_survives_a_round_trip():
    assert ConstraintList.from_csv(ConstraintList().to_csv()) == ConstraintList()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"x,y\n1,2\n", "kind,from,to,tier"),
        (b"kind,from,to\nrequier,a,b\n", 'nearest is "require"'),
        (b"kind,from,to\nrequire,a,b\nrequire,a,\n", "Constraint 2"),
        (b"kind,from,to,tier\ntier,a,,first\n", '"first"'),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, words):
    with pytest.raises(K2GAError, match=words):
        ConstraintList.from_csv(content)


cells = st.sampled_from(["tier", "require", "forbid connection", "", "1", "²", '"']) | st.text()
lines = st.lists(st.lists(cells, max_size=5).map(",".join), max_size=4).map("\n".join)
spliced = st.tuples(st.integers(0, len(CSV)), st.binary(max_size=4), st.integers(0, 9)).map(
    lambda cut: CSV.encode()[: cut[0]] + cut[1] + CSV.encode()[cut[0] + cut[2] :]
)


@QUICK
@given(st.binary() | spliced | lines.map(lambda text: f"kind,from,to,tier\n{text}".encode()))
def test_nothing_but_a_refusal_comes_out_of_the_reader(content):
    try:
        listed = ConstraintList.from_csv(content)
    except K2GAError:
        return
    assert len(ConstraintList.of(Settings.of(**listed.keywords()))) == len(listed)


def test_a_closed_tier_has_no_edge_inside_and_survives_a_csv():
    settings = Settings.of(closed_tiers=[["a", "b"]])
    listed = ConstraintList.from_csv(ConstraintList.of(settings).to_csv())
    assert listed.keywords()["closed_tiers"] == (("a", "b"),)
    assert listed.ruled_out([("a", "b"), ("b", "a"), ("a", "c")]) == [("a", "b"), ("b", "a")]
    allowed = make_rules(settings, [*"abc"], [2] * 3).allowed
    assert allowed.astype(int).tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]
    with pytest.raises(K2GAError, match="closed tier"):
        make_rules(settings.but(required_edges=[("a", "b")]), [*"abc"], [2] * 3)


def test_a_knowledge_file_of_tetrads_is_read(tmp_path):
    text = "/knowledge\naddtemporal\n\n1*- a b\n2 c\n3  d\n\n"
    text += "forbiddirect\nc d\n\nrequiredirect\na c\n"
    (path := tmp_path / "knowledge.txt").write_text(text, "utf-8")
    assert ConstraintList.from_csv(path).keywords() == {
        "forbidden_pairs": (),
        "forbidden_edges": (("c", "d"), ("a", "d"), ("b", "d")),
        "required_edges": (("a", "c"),),
        "tiers": (("a", "b"), ("c",), ("d",)),
        "closed_tiers": (("a", "b"),),
    }
    with pytest.raises(K2GAError, match='Line 3 of the knowledge file, "a b c"'):
        ConstraintList.from_csv(b"/knowledge\nforbiddirect\na b c")
