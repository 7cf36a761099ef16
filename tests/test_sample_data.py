import pandas as pd
import pytest

from k2ga_core import learn
from k2ga_core.data import prepare
from k2ga_core.settings import Settings
from sample_data import SAMPLES, orchard
from tests.shared import known_network, shared_path


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_sample_is_as_described_and_all_of_its_columns_are_used(sample):
    prepared = prepare(sample.path, Settings())
    assert prepared.report["used"].all()
    assert sample.description.startswith(f"{len(prepared.rows):,} ")
    assert f"in {len(prepared.codes)} columns" in sample.description


@pytest.mark.parametrize("title", ["Asia", "Alarm"])
def test_a_drawn_sample_comes_from_its_network(title):
    from sample_data.draw import draw, load

    sample, name = SAMPLES[title], title.lower()
    edges = set(pd.read_csv(sample.truth).itertuples(index=False, name=None))
    assert edges == set(known_network(name).graph.edges)
    drawn = draw(load(shared_path(f"bench/networks/{name}.bif.gz")))
    assert drawn.to_csv(index=False, lineterminator="\n") == sample.path.read_text()


def test_the_orchard_is_as_drawn_and_its_network_is_found():
    sample = SAMPLES["Orchard"]
    assert orchard.draw().to_csv(index=False, lineterminator="\n") == sample.path.read_text()
    result = learn(sample.path, patience=10)
    assert result.model == "smooth"
    assert {*map(frozenset, result.edges)} == {*map(frozenset, pd.read_csv(sample.truth).values)}
