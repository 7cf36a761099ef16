"""The benchmark kit and real files that may lie beside the checkout. Tests skip without them."""

import importlib
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"


def shared_path(name):
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/{name} is not here")
    return SHARED / name


def referee():
    folder = str(shared_path("bench/referee.py").parent)
    if folder not in sys.path:
        sys.path.append(folder)
    return importlib.import_module("referee")


def known_network(name):
    return referee().read_bif(shared_path(f"bench/networks/{name}.bif.gz"))


def sampled_table(name, rows=10_000, seed=1):
    return referee().sample(known_network(name), rows, seed)


def real_table(name):
    return referee().read_table(shared_path(f"bench/tables/{name}.csv.gz"))
