"""Learn a Bayesian network from a table.

Names load on first use, so that `k2ga --help` and the page's first screen wait for no heavy import.
"""

import sys
from types import ModuleType

from k2ga_core.errors import K2GAError
lazy from k2ga_core.learning.fitting import fit
lazy from k2ga_core.learning.learner import learn
lazy from k2ga_core.network.formats import read_network
lazy from k2ga_core.project import Project, load
lazy from k2ga_core.reading.table import read_table
lazy from k2ga_core.studies.bootstrap import bootstrap
lazy from k2ga_core.studies.cross_validation import cross_validate
lazy from k2ga_core.studies.tuning import tune

__all__ = [
    "K2GAError",
    "Project",
    "bootstrap",
    "cross_validate",
    "fit",
    "learn",
    "load",
    "read_network",
    "read_table",
    "tune",
]


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing the module `learn` would otherwise hide the function of that name.
        if not (name == "learn" and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
