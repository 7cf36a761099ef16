import numpy as np
import pytest

from k2ga_core import K2GAError
from k2ga_core.settings import Settings


def test_a_keyword_that_is_left_out_takes_the_presets_value():
    settings = Settings.of(preset="paper", generations=7)
    assert (settings.generations, settings.population_size, settings.max_parents) == (7, 200, 3)
    assert settings.keywords() == {"preset": "paper", "generations": 7}


def test_numpy_values_and_lists_become_plain():
    settings = Settings.of(seed=np.int64(3), ess=np.float32(2), required_edges=[[1, "b"]])
    assert repr(settings.keywords()) == "{'ess': 2.0, 'required_edges': (('1', 'b'),), 'seed': 3}"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"max_parent": 2}, 'The nearest is "max_parents"'),
        ({"score": "bde"}, "one of bdeu, k2"),
        ({"ess": 0}, "ess must be a number from 0.001"),
        ({"ess": float("nan")}, "ess must be a number"),
        ({"generations": 2.5}, "whole number"),
        ({"required_edges": ("a", "b")}, "where a list belongs"),
        ({"forbidden_pairs": [("a", "b", "c")]}, "list of pairs"),
        ({"learning_rates": [0.1]}, "two numbers"),
        ({"adaptive": "no"}, "true or false"),
    ],
)
def test_a_bad_value_is_refused_with_what_is_allowed(keywords, message):
    with pytest.raises(K2GAError, match=message):
        Settings.of(**keywords)
