"""A graph with a local model for each column, and the questions that it answers."""

from k2ga_core.network.model import Network
lazy from k2ga_core.network.formats import read_network

__all__ = ["Network", "read_network"]
