"""Compare a network with another, or with a file."""

from k2ga_core.graph.comparison import compare
from k2ga_core.graph.reference import read_reference

__all__ = ["compare", "read_reference"]
