"""With default settings, answers agree with what the rows plainly show."""

import numpy as np
import pandas as pd
import pytest

from k2ga_core import learn
from tests.shared import shared_path


def test_a_threshold_in_the_tail_is_found():
    x = np.random.default_rng(0).normal(size=5000)
    network = learn(pd.DataFrame({"x": x, "y": x > 2.5}), threads=1).network
    assert network.query("y", {"x": 3.5})["True"] > 0.95


def test_a_small_boy_survives_the_titanic():
    network = learn(shared_path("inputs/titanic.csv"), threads=1).network
    assert network.query("Survived", {"Age": 4, "Sex": "male"})["1"] > 0.5


@pytest.fixture(scope="module")
def churn():
    return learn(shared_path("inputs/telco-churn.csv"), threads=1).network


def test_churn_has_its_drivers(churn):
    assert 6 <= churn.drivers("Churn").index.get_loc("PaymentMethod") + 1 <= 8


@pytest.mark.parametrize(
    ("seen", "rate"), [({"tenure": 1}, 0.62), ({"PaymentMethod": "Electronic check"}, 0.45)]
)
def test_churn_has_its_rates(churn, seen, rate):
    assert churn.query("Churn", seen)["Yes"] == pytest.approx(rate, abs=0.04)
