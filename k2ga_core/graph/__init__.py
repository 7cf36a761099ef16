"""Graphs without numbers: equivalence classes, constraints, comparison, and their files."""
