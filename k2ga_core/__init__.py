"""Learn a discrete Bayesian network from a table.

Names load on first use, so that `k2ga --help` and the page's first screen wait for no heavy import.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from k2ga_core.errors import K2GAError

if TYPE_CHECKING:
    from k2ga_core.data import read_table
    from k2ga_core.learn import learn
    from k2ga_core.project import Project, load
    from k2ga_core.studies.bootstrap import bootstrap
    from k2ga_core.studies.cross_validation import cross_validate
    from k2ga_core.studies.tuning import tune

__all__ = [
    "K2GAError",
    "Project",
    "bootstrap",
    "cross_validate",
    "learn",
    "load",
    "read_table",
    "tune",
]

_HOMES = {
    "read_table": "data",
    "learn": "learn",
    "Project": "project",
    "load": "project",
    "bootstrap": "studies.bootstrap",
    "cross_validate": "studies.cross_validation",
    "tune": "studies.tuning",
}


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'k2ga_core' has no attribute {name!r}")
        return getattr(import_module(f"k2ga_core.{_HOMES[name]}"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the module `learn` would otherwise hide the function of that name.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
