"""A graph with its probability tables, and the questions that it answers."""
