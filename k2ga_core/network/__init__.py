"""A graph with its probability tables, and the questions that it answers."""

from k2ga_core.network.model import Network

__all__ = ["Network"]
