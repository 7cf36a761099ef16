import pytest
from dashboard.workspace import Source, Workspace

from dashboard.views import data_choices
from k2ga_core import K2GAError
from sample_data import SAMPLES


@pytest.fixture
def workspace():
    opened = Workspace()
    opened.open(Source("penguins.csv", SAMPLES["Penguins"].path.read_bytes()))
    return opened


def test_changing_an_option_never_reads_the_file_again(workspace, monkeypatch):
    monkeypatch.delattr("k2ga_core.reading.table.load")
    workspace.change(bins=4, gaps="drop")
    data_choices.choose(workspace, {"year": {"use": False}})
    assert workspace.prepared.codes.shape == (7, 333)


def test_constraints_follow_a_renamed_column_and_keep_it_in_use(workspace):
    workspace.change(required_edges=[("sex", "year")], tiers=[["sex"], ["year"]])
    data_choices.choose(workspace, {"sex": {"name": "Sex"}})
    before = workspace.settings
    assert (before.required_edges, before.tiers) == ((("Sex", "year"),), (("Sex",), ("year",)))
    with pytest.raises(K2GAError, match='leave out "year"'):
        data_choices.choose(workspace, {"year": {"use": False}})
    assert workspace.settings is before
